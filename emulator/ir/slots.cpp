#include "ir/slots.hpp"

#include "ir/loops.hpp"

#include <algorithm>

namespace ki::ir {
namespace {

SlotClass class_of(Type type) {
    if (type == Type::Bool) return SlotClass::Bool;
    return is_wide(type) ? SlotClass::Wide : SlotClass::Narrow;
}

/// Instructions and terminators take two ticks each: operands are read on the first, and a pure result is written on
/// the second.
struct Lifetime {
    std::uint32_t first = none;
    std::uint32_t last = 0;

    void cover(std::uint32_t tick) {
        first = std::min(first, tick);
        last = std::max(last, tick);
    }
};

class Allocator {
public:
    explicit Allocator(const Kernel& kernel)
        : m_kernel(kernel), m_loops(kernel), m_lifetimes(kernel.value_types.size()),
          m_home(kernel.value_types.size(), none) {
        m_starts.push_back(0);
        for (const Block& block : kernel.blocks)
            m_starts.push_back(m_starts.back() + (2 * static_cast<std::uint32_t>(block.instructions.size() + 1)));
    }

    Slots run() {
        for (BlockId block = 0; block < m_kernel.blocks.size(); ++block) measure(block);
        pack();
        m_slots.moves.resize(m_kernel.blocks.size());
        for (BlockId block = 0; block < m_kernel.blocks.size(); ++block)
            for (std::size_t edge = 0; edge < m_kernel.blocks[block].terminator.edges.size(); ++edge)
                m_slots.moves[block][edge] = moves_along(block, m_kernel.blocks[block].terminator.edges[edge]);
        return std::move(m_slots);
    }

private:
    std::uint32_t terminator_tick(BlockId block) const { return m_starts[block + 1] - 2; }

    void define(ValueId value, BlockId block, std::uint32_t tick) {
        m_home[value] = block;
        m_lifetimes[value].cover(tick);
    }

    void use(ValueId value, BlockId block, std::uint32_t tick) {
        if (m_home[value] == none) return;
        // The next iteration needs the value again.
        const BlockId loop = m_loops.outermost_apart(block, m_home[value]);
        m_lifetimes[value].cover(loop == none ? tick : terminator_tick(m_loops.latch(loop)) + 1);
    }

    void measure(BlockId id) {
        const Block& block = m_kernel.blocks[id];
        std::uint32_t tick = m_starts[id];
        for (const ValueId parameter : block.parameters) define(parameter, id, tick);
        for (const Instruction& instruction : block.instructions) {
            for (const ValueId operand : instruction.operands) use(operand, id, tick);
            for (const ValueId result : instruction.results)
                if (result != none) define(result, id, is_pure(instruction.op) ? tick + 1 : tick);
            tick += 2;
        }
        if (block.terminator.condition != none) use(block.terminator.condition, id, tick);
        for (const Edge& edge : block.terminator.edges) {
            for (const ValueId argument : edge.arguments) use(argument, id, tick);
            // Items that leave a loop early keep their arguments there while the others go round again.
            const BlockId left = m_loops.outermost_apart(id, edge.target);
            for (const ValueId parameter : m_kernel.blocks[edge.target].parameters)
                m_lifetimes[parameter].cover(left == none ? tick : m_starts[left]);
        }
    }

    SlotId fresh(SlotClass kind) {
        m_slots.classes.push_back(kind);
        return static_cast<SlotId>(m_slots.classes.size() - 1);
    }

    void pack() {
        m_slots.of_value.assign(m_lifetimes.size(), none);
        for (const Preset& preset : m_kernel.presets) m_slots.of_value[preset.value] = fresh(SlotClass::Preset);

        std::vector<ValueId> by_first;
        for (ValueId value = 0; value < m_home.size(); ++value)
            if (m_home[value] != none) by_first.push_back(value);
        std::vector<ValueId> by_last = by_first;
        std::ranges::stable_sort(by_first, {}, [&](ValueId value) { return m_lifetimes[value].first; });
        std::ranges::stable_sort(by_last, {}, [&](ValueId value) { return m_lifetimes[value].last; });

        std::array<std::vector<SlotId>, 4> unused;
        const auto pool = [&](ValueId value) -> std::vector<SlotId>& {
            return unused[static_cast<std::size_t>(class_of(m_kernel.value_types[value]))];
        };
        auto ended = by_last.begin();
        for (const ValueId value : by_first) {
            for (; m_lifetimes[*ended].last < m_lifetimes[value].first; ++ended)
                pool(*ended).push_back(m_slots.of_value[*ended]);
            std::vector<SlotId>& candidates = pool(value);
            if (candidates.empty()) candidates.push_back(fresh(class_of(m_kernel.value_types[value])));
            m_slots.of_value[value] = candidates.back();
            candidates.pop_back();
        }
    }

    std::vector<Move> moves_along(BlockId block, const Edge& edge) {
        const std::vector<ValueId>& parameters = m_kernel.blocks[edge.target].parameters;
        const bool all_items_follow = m_kernel.blocks[block].terminator.kind == Terminator::Kind::Jump;
        std::vector<ValueId> sorted_arguments = edge.arguments;
        std::vector<ValueId> sorted_parameters = parameters;
        std::ranges::sort(sorted_arguments);
        std::ranges::sort(sorted_parameters);

        std::vector<Move> saves;
        std::vector<Move> moves;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const ValueId argument = edge.arguments[i];
            if (argument == parameters[i]) continue;
            Move move{m_slots.of_value[parameters[i]], m_slots.of_value[argument], m_kernel.value_types[argument]};
            move.last_use = all_items_follow && m_home[argument] != none &&
                            m_lifetimes[argument].last == terminator_tick(block) &&
                            std::ranges::equal_range(sorted_arguments, argument).size() == 1;
            // A parameter that is passed on to another one is saved before the edge overwrites it.
            if (std::ranges::binary_search(sorted_parameters, argument)) {
                const SlotId spare = fresh(class_of(move.type));
                saves.push_back({spare, move.from, move.type, move.last_use});
                move = {move.to, spare, move.type, true};
            }
            moves.push_back(move);
        }
        moves.insert(moves.begin(), saves.begin(), saves.end());
        return moves;
    }

    const Kernel& m_kernel;
    Loops m_loops;
    std::vector<std::uint32_t> m_starts;
    std::vector<Lifetime> m_lifetimes;
    std::vector<BlockId> m_home; ///< None for a preset.
    Slots m_slots;
};

} // namespace

Slots assign_slots(const Kernel& kernel) { return Allocator(kernel).run(); }

} // namespace ki::ir
