// The API's built-in kernels and command buffers.
#include "ki/tensor.hpp"

#include "hosts/cpp/convert.hpp"
#include "session/built_ins.hpp"
#include "tensors/compute.hpp"

#include <fmt/format.h>

namespace ki {
namespace {

static_assert(static_cast<int>(element_type::boolean) == static_cast<int>(tensors::Type::Bool));

tensors::Operand operand_of(const tensor& given, bool is_written) {
    const detail::argument& memory = given.memory;
    const auto type = static_cast<tensors::Type>(given.type);
    if (tensors::size_of(type) != memory.element_size)
        throw BadInput(
            fmt::format("{} does not have the {} bytes of the buffer's elements", name(type), memory.element_size));
    if (is_written && memory.passed == detail::argument::passing::read_only_buffer)
        throw BadInput("the result's buffer is const");
    const tensors::Tensor layout = given.strides.empty() ? tensors::Tensor::laid_out(type, given.shape)
                                                         : tensors::Tensor::strided(type, given.shape, given.strides);
    std::uint64_t elements = 1;
    for (const std::size_t extent : memory.extents) elements *= extent;
    if (given.offset > elements || layout.span() / memory.element_size > elements - given.offset)
        throw BadInput(fmt::format("{} from element {} on does not lie within the buffer's {}", layout.text(),
                                   given.offset, elements));
    return tensors::operand_in({.data = static_cast<std::byte*>(const_cast<void*>(memory.data)),
                                .size = elements * memory.element_size,
                                .undefined = memory.undefined,
                                .start = given.offset * memory.element_size},
                               layout);
}

tensors::Call call_of(const built_in& given) {
    return cpp::throwing<std::invalid_argument>([&] {
        const tensors::Id id = tensors::built_in_named(given.name);
        if (given.operands.size() != tensors::operands_of(id).size())
            throw BadInput(fmt::format("{} takes {} tensors", given.name, tensors::operands_of(id).size()));
        std::vector<tensors::Operand> operands;
        for (const tensor& operand : given.operands)
            operands.push_back(
                with_context(fmt::format("{}: in '{}', ", given.name, tensors::operands_of(id)[operands.size()]),
                             [&] { return operand_of(operand, &operand == &given.operands.back()); }));
        return tensors::Call({id, given.options.trans_a, given.options.trans_b, given.alpha, given.beta,
                              given.coefficient, given.options.max_error},
                             std::move(operands));
    });
}

result run_chain(std::span<const tensors::Call> chain, const session::Options& options) {
    result found;
    for (session::Verdict& verdict : session::launch_built_ins(chain, options))
        cpp::add_verdict(found, std::move(verdict));
    return found;
}

} // namespace

result built_in::check(const backend& device) const {
    const tensors::Call call = call_of(*this);
    return run_chain({&call, 1}, *device.configured());
}

void built_in::run_reference() const {
    const tensors::Call call = call_of(*this);
    session::launch_built_ins({&call, 1}, {}, {}, session::Computing::ByReference);
}

struct command_buffer::commands {
    /// A chain of built-ins, or else an action.
    struct step {
        std::vector<tensors::Call> chain;
        std::function<result()> action;
    };

    std::vector<step>& recording() {
        if (is_finalized) throw std::logic_error("the command buffer has been finalized");
        return steps;
    }

    detail::configured options;
    std::vector<step> steps;
    bool is_finalized = false;
};

command_buffer::command_buffer(const backend& device)
    : m_commands(std::make_shared<commands>(commands{device.configured()})) {}

void command_buffer::add(const built_in& call) {
    std::vector<commands::step>& steps = m_commands->recording();
    tensors::Call next = call_of(call);
    if (steps.empty() || steps.back().action || !tensors::can_follow(steps.back().chain, next)) steps.emplace_back();
    steps.back().chain.push_back(std::move(next));
}

void command_buffer::add_action(std::function<result()> action) {
    m_commands->recording().push_back({{}, std::move(action)});
}

void command_buffer::add_copy(const tensor& source, const tensor& target) {
    cpp::throwing<std::invalid_argument>([&] {
        const tensors::Operand from = operand_of(source, false);
        const tensors::Operand to = operand_of(target, true);
        if (from.tensor.shape != to.tensor.shape || from.tensor.type != to.tensor.type)
            throw BadInput(fmt::format("cannot copy {} to {}", from.tensor.text(), to.tensor.text()));
        if (tensors::overlap(from, to)) throw BadInput("the source and the target overlap");
        add_action([=] {
            tensors::copy(to, from);
            return result();
        });
    });
}

std::vector<std::string> command_buffer::finalize() {
    std::vector<std::string> log;
    for (const commands::step& step : m_commands->recording())
        if (step.chain.size() > 1) log.push_back(tensors::fusion_text(step.chain));
    m_commands->is_finalized = true;
    return log;
}

result command_buffer::check() const {
    if (!m_commands->is_finalized) throw std::logic_error("the command buffer has not been finalized");
    result all;
    for (const commands::step& step : m_commands->steps) {
        const result own = step.action ? step.action() : run_chain(step.chain, *m_commands->options);
        all.findings.insert(all.findings.end(), own.findings.begin(), own.findings.end());
        all.output += own.output;
        all.profile += own.profile;
    }
    return all;
}

} // namespace ki
