// The mutants that change jobs on tensors.
#include "backends/mutants.hpp"

#include <algorithm>

namespace ki::conformance {
namespace {

Mutant of_jobs(const char* name, const char* clause, std::function<void(TensorJob&)> change) {
    return {.name = name, .clause = clause, .change_job = std::move(change)};
}
Mutant of_tensors(const char* name, const char* clause, void (*change)(JobTensor&)) {
    return of_jobs(name, clause, [change](TensorJob& job) { std::ranges::for_each(job.tensors, change); });
}
Mutant of_steps(const char* name, const char* clause, void (*change)(JobStep&)) {
    return of_jobs(name, clause, [change](TensorJob& job) { std::ranges::for_each(job.steps, change); });
}

void forget_pitches(JobTensor& tensor) {
    if (tensor.layout == "pitched") tensor.layout = "blas";
    tensor.leading_strides.clear();
}

} // namespace

void add_tensor_mutants(std::vector<Mutant>& mutants) {
    mutants.insert(
        mutants.end(),
        {
            of_tensors("tensor-size-leaves-out-gaps", "tensor/memory", forget_pitches),
            of_tensors("view-starts-at-its-parent", "tensor/views", [](JobTensor& tensor) { tensor.origin = 0; }),
            of_steps("transfer-ignores-pitches", "tensor/transfers", [](JobStep& step) { step.pitches.clear(); }),
            of_tensors("nhwc-is-nchw", "tensor/transfers",
                       [](JobTensor& tensor) {
                           if (tensor.layout == "NHWC") tensor.layout = "NCHW";
                       }),
            of_tensors("strides-go-unchecked", "tensor/errors", forget_pitches),
            of_tensors("int8-has-no-sign", "product/values",
                       [](JobTensor& tensor) {
                           if (tensor.type == "int8") tensor.type = "uint8";
                       }),
            of_tensors("product-ignores-pitches", "product/layouts", forget_pitches),
            of_tensors("only-first-batch", "product/layouts", [](JobTensor& tensor) { tensor.shape[0] = 1; }),
            of_steps("gemm-loses-c-in", "product/gemm", [](JobStep& step) { step.operands[2] = step.operands[3]; }),
            of_steps("alpha-is-real", "product/gemm", [](JobStep& step) { step.alpha[1] = 0; }),
            of_steps("error-bound-ignored", "product/bound", [](JobStep& step) { step.max_error = -1; }),
            of_jobs("last-bits-vary", "product/repeatable",
                    [runs = 0](TensorJob& job) mutable { job.steps[0].alpha[0] += 0x1p-23 * (runs++ % 2); }),
            of_steps("relu-does-not-scale", "element/leaky-relu", [](JobStep& step) { step.coefficient = 1; }),
            of_tensors("bfloat16-is-half", "element/convert",
                       [](JobTensor& tensor) {
                           if (tensor.type == "bfloat16") tensor.type = "float16";
                       }),
            of_steps("set-rows-keeps-old-result", "element/set-rows",
                     [](JobStep& step) { step.operands[0] = step.operands[3]; }),
            of_steps("coefficient-goes-unchecked", "built-in/errors",
                     [](JobStep& step) { step.coefficient = std::abs(step.coefficient); }),
            of_jobs("commands-run-once", "commands/replay", [](TensorJob& job) { job.replays = 1; }),
            of_jobs("commands-run-backwards", "commands/replay",
                    [](TensorJob& job) { std::ranges::reverse(job.steps); }),
            of_jobs("fusion-drops-the-product", "commands/fusion",
                    [](TensorJob& job) {
                        if (Sizes& next = job.steps[1].operands; next == Sizes{2, 3})
                            job.steps[0].operands[2] = next[0] = 3;
                    }),
        });
}

} // namespace ki::conformance
