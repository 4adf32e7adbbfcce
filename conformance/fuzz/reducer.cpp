#include "fuzz/reducer.hpp"

#include <algorithm>

namespace ki::conformance {
namespace {

class Reducer {
public:
    Reducer(Program program, const std::function<bool(const Program&)>& keeps_property,
            const std::function<bool()>& has_time)
        : m_program(std::move(program)), m_keeps_property(keeps_property), m_has_time(has_time) {}

    std::vector<Program> steps;

    void run() {
        do {
            m_has_shrunk = false;
            cut(m_program.body);
            shrink_launch();
        } while (m_has_shrunk);
        simplify(m_program.body);
        if (m_has_shrunk) run();
    }

private:
    /// Keeps the change if the property holds with it.
    template <class Part> bool attempt(Part& part, Part replacement) {
        if (!m_has_time()) return false;
        std::swap(part, replacement);
        const bool holds = m_keeps_property(m_program);
        if (holds) steps.push_back(m_program);
        else std::swap(part, replacement);
        m_has_shrunk |= holds;
        return holds;
    }

    bool replace(Block& block, std::size_t first, std::size_t count, const Block& with) {
        Block changed(block.begin(), block.begin() + static_cast<std::ptrdiff_t>(first));
        changed.insert(changed.end(), with.begin(), with.end());
        changed.insert(changed.end(), block.begin() + static_cast<std::ptrdiff_t>(first + count), block.end());
        return attempt(block, std::move(changed));
    }

    void cut(Block& block) {
        for (std::size_t count = block.size(); count > 0; count /= 2)
            for (std::size_t end = block.size(); end >= count; end -= count) replace(block, end - count, count, {});
        for (std::size_t i = 0; i < block.size(); ++i) {
            const std::vector<Block> inner = block[i].blocks;
            if (std::ranges::any_of(inner,
                                    [&](const Block& each) { return !each.empty() && replace(block, i, 1, each); }))
                --i;
            else
                for (Block& each : block[i].blocks) cut(each);
        }
    }

    void shrink_launch() {
        const auto shrink = [&](Sizes groups, Sizes group_size) {
            if (groups == m_program.groups && group_size == m_program.group_size) return true;
            return attempt(m_program, {std::move(groups), std::move(group_size), m_program.body});
        };
        const std::uint64_t items = product(m_program.group_size);
        for (const std::uint64_t size : {std::uint64_t{2}, std::uint64_t{4}, items})
            if (size <= items && shrink({1}, {size})) return;
    }

    void simplify(Block& block) {
        for (Statement& statement : block) {
            // What was the same in all items stays so, or a barrier could become undefined in some dialect.
            for (std::string& expression : statement.expressions)
                if (expression.size() > 2 && !attempt(expression, std::string("n")) &&
                    differs_between_items(expression))
                    attempt(expression, std::string("l"));
            for (Block& inner : statement.blocks) simplify(inner);
        }
    }

    Program m_program;
    const std::function<bool(const Program&)>& m_keeps_property;
    const std::function<bool()>& m_has_time;
    bool m_has_shrunk = false;
};

} // namespace

std::vector<Program> reduce(const Program& program, const std::function<bool(const Program&)>& keeps_property,
                            const std::function<bool()>& has_time) {
    Reducer reducer(program, keeps_property, has_time);
    reducer.steps.push_back(program);
    reducer.run();
    return std::move(reducer.steps);
}

} // namespace ki::conformance
