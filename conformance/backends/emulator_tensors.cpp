// Jobs on tensors, on the emulator's own built-ins.
#include "backends/emulator.hpp"
#include "session/built_ins.hpp"
#include "tensors/compute.hpp"
#include "tensors/opencl_numbers.hpp"

#include <algorithm>

namespace ki::conformance {
namespace {

using tensors::Operand;

tensors::Tensor tensor_for(const JobTensor& given) {
    std::optional<Sizes> leading;
    if (given.layout == "blas" || given.layout == "pitched") leading = given.leading_dims;
    for (const tensors::MlLayout& layout : tensors::ml_layouts)
        if (layout.name == given.layout) leading = layout.leading_dims();
    return tensors::Tensor::laid_out(tensors::type_named(given.type), given.shape, leading, given.leading_strides);
}

Operand part_of(Operand whole, bool is_buffer, const Sizes& origin, const JobStep& step) {
    if (is_buffer) {
        Sizes shape = step.region;
        std::ranges::copy(step.pitches, shape.begin() + 1);
        whole.tensor = tensors::Tensor::laid_out(whole.tensor.type, shape);
    }
    return {{whole.tensor.type, step.region, whole.tensor.strides}, whole.at(origin)};
}

tensors::Operation operation_of(const JobStep& step) {
    return {tensors::built_in_named(step.op),
            step.trans_a,
            step.trans_b,
            {step.alpha[0], step.alpha[1]},
            {step.beta[0], step.beta[1]},
            step.coefficient,
            step.max_error < 0 ? std::nullopt : std::optional(step.max_error)};
}

} // namespace

JobResult Emulator::run_tensors(const TensorJob& job) {
    std::vector<std::string> memories;
    memories.reserve(job.tensors.size());
    std::vector<Operand> tensors;
    for (const JobTensor& given : job.tensors) {
        const tensors::Tensor tensor = tensor_for(given);
        std::string& own =
            memories.emplace_back(given.layout == "opaque" ? std::string(tensor.span(), '\0') : given.data);
        std::string& memory = given.view_of < 0 ? own : memories.at(given.view_of);
        if (given.origin + tensor.span() > memory.size()) throw Refusal(tensor.text() + " does not fit its memory");
        tensors.push_back({tensor, reinterpret_cast<std::byte*>(memory.data()) + given.origin});
    }

    std::vector<tensors::Call> chain;
    const auto flush = [&] {
        if (chain.empty()) return;
        for (const session::Verdict& verdict : session::launch_built_ins(std::exchange(chain, {}), {}))
            if (m_settings.is_checking && !verdict.reports.empty())
                throw Refusal(verdict.reports[0].diagnostic.message);
    };
    const auto run = [&](const JobStep& step) {
        std::vector<Operand> operands;
        for (const std::uint64_t number : step.operands) operands.push_back(tensors.at(number));
        if (step.region.empty() && step.op != "copy_buffer") {
            const tensors::Call call(operation_of(step), operands);
            if (!chain.empty() && (job.replays == 0 || !tensors::can_follow(chain, call))) flush();
            chain.push_back(call);
            return;
        }
        flush();
        const Operand& first = operands.at(0);
        if (step.op == "kernel") {
            write(0, {reinterpret_cast<const char*>(first.data), first.tensor.span()});
            launch({.extent = step.region, .group_size = {1}, .arguments = {Argument{}}});
            std::ranges::copy(memory_of(0), first.data);
        } else if (step.op == "copy_buffer") {
            std::copy_n(first.data, first.tensor.span(), operands.at(1).data);
        } else {
            tensors::copy(part_of(operands.at(1), step.op == "import", step.target_origin, step),
                          part_of(first, step.op == "export", step.source_origin, step));
        }
    };
    for (unsigned replay = 0; replay < std::max(job.replays, 1U); ++replay) std::ranges::for_each(job.steps, run);
    flush();
    for (std::size_t i = 0; i < memories.size(); ++i)
        if (job.tensors[i].layout == "opaque") memories[i].clear();
    return memories;
}

} // namespace ki::conformance
