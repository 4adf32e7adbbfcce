// The API's built-in kernels and command buffers.
#include "ki/tensor.hpp"

#include "api/shapes.hpp"
#include "dbk/checks.hpp"
#include "dbk/compute.hpp"

#include <fmt/format.h>

namespace ki {
namespace {

static_assert(static_cast<int>(element_type::boolean) == static_cast<int>(dbk::Type::Bool));

dbk::Operand operand_of(const tensor& given, bool is_written) {
    const detail::argument& memory = given.memory;
    const auto type = static_cast<dbk::Type>(given.type);
    if (dbk::size_of(type) != memory.element_size)
        throw BadInput(
            fmt::format("{} does not have the {} bytes of the buffer's elements", name(type), memory.element_size));
    if (is_written && memory.passed == detail::argument::passing::read_only_buffer)
        throw BadInput("the result's buffer is const");
    const dbk::Tensor layout = given.strides.empty() ? dbk::Tensor::laid_out(type, given.shape)
                                                     : dbk::Tensor::strided(type, given.shape, given.strides);
    std::uint64_t elements = 1;
    for (const std::size_t extent : memory.extents) elements *= extent;
    if (given.offset > elements || layout.span() / memory.element_size > elements - given.offset)
        throw BadInput(fmt::format("{} from element {} on does not lie within the buffer's {}", layout.text(),
                                   given.offset, elements));
    return dbk::operand_in({.data = static_cast<std::byte*>(const_cast<void*>(memory.data)),
                            .size = elements * memory.element_size,
                            .undefined = memory.undefined,
                            .start = given.offset * memory.element_size},
                           layout);
}

dbk::Call call_of(const built_in& given) {
    return api::throwing<std::invalid_argument>([&] {
        const dbk::Id id = dbk::built_in_named(given.name);
        if (given.operands.size() != dbk::operands_of(id).size())
            throw BadInput(fmt::format("{} takes {} tensors", given.name, dbk::operands_of(id).size()));
        std::vector<dbk::Operand> operands;
        for (const tensor& operand : given.operands)
            operands.push_back(
                with_context(fmt::format("{}: in '{}', ", given.name, dbk::operands_of(id)[operands.size()]),
                             [&] { return operand_of(operand, &operand == &given.operands.back()); }));
        return dbk::Call({id, given.options.trans_a, given.options.trans_b, given.alpha, given.beta, given.coefficient,
                          given.options.max_error},
                         std::move(operands));
    });
}

result run_chain(std::span<const dbk::Call> chain, const backend_options& options) {
    result found;
    for (const dbk::Call& call : chain)
        api::add_findings(found, dbk::inspect(call, {options.check_races, options.check_uninitialized}),
                          std::string(name(call.id())), options);
    dbk::compute(chain, options.threads);
    return found;
}

} // namespace

result built_in::check(const backend& device) const {
    const dbk::Call call = call_of(*this);
    return run_chain({&call, 1}, device.options());
}

void built_in::run_reference() const {
    const dbk::Call call = call_of(*this);
    dbk::inspect(call, {});
    dbk::compute_by_reference(call);
}

struct command_buffer::commands {
    /// A chain of built-ins, or else an action.
    struct step {
        std::vector<dbk::Call> chain;
        std::function<result()> action;
    };

    std::vector<step>& recording() {
        if (is_finalized) throw std::logic_error("the command buffer has been finalized");
        return steps;
    }

    backend_options options;
    std::vector<step> steps;
    bool is_finalized = false;
};

command_buffer::command_buffer(const backend& device)
    : m_commands(std::make_shared<commands>(commands{device.options()})) {}

void command_buffer::add(const built_in& call) {
    std::vector<commands::step>& steps = m_commands->recording();
    dbk::Call next = call_of(call);
    if (steps.empty() || steps.back().action || !dbk::can_follow(steps.back().chain, next)) steps.emplace_back();
    steps.back().chain.push_back(std::move(next));
}

void command_buffer::add_action(std::function<result()> action) {
    m_commands->recording().push_back({{}, std::move(action)});
}

void command_buffer::add_copy(const tensor& source, const tensor& target) {
    api::throwing<std::invalid_argument>([&] {
        const dbk::Operand from = operand_of(source, false);
        const dbk::Operand to = operand_of(target, true);
        if (from.tensor.shape != to.tensor.shape || from.tensor.type != to.tensor.type)
            throw BadInput(fmt::format("cannot copy {} to {}", from.tensor.text(), to.tensor.text()));
        if (dbk::overlap(from, to)) throw BadInput("the source and the target overlap");
        add_action([=] {
            dbk::copy(to, from);
            return result();
        });
    });
}

std::vector<std::string> command_buffer::finalize() {
    std::vector<std::string> log;
    for (const commands::step& step : m_commands->recording())
        if (step.chain.size() > 1) log.push_back(dbk::fusion_text(step.chain));
    m_commands->is_finalized = true;
    return log;
}

result command_buffer::check() const {
    if (!m_commands->is_finalized) throw std::logic_error("the command buffer has not been finalized");
    result all;
    for (const commands::step& step : m_commands->steps) {
        const result own = step.action ? step.action() : run_chain(step.chain, m_commands->options);
        all.findings.insert(all.findings.end(), own.findings.begin(), own.findings.end());
        all.output += own.output;
    }
    return all;
}

} // namespace ki
