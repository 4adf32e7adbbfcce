#include "suite/tensors/tensor_case.hpp"

#include "protocol/messages.hpp"
#include "suite/tensors/model.hpp"
#include "tensors/call.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

constexpr const char* kernel_source = "KERNEL k(GLOBAL f32 *x) { x[GLOBAL_ID(0)] = 2 * x[GLOBAL_ID(0)] + 1; }\n";

bool has_kernel(const TensorJob& job) { return std::ranges::count(job.steps, "kernel", &JobStep::op) != 0; }

std::string difference(std::size_t number, tensors::Type type, const std::string& actual, const std::string& expected,
                       double tolerance) {
    if (actual.size() != expected.size())
        return fmt::format("tensor {} comes back with {} bytes, not {}", number, actual.size(), expected.size());
    for (std::size_t offset = 0; offset < actual.size(); offset += tensors::size_of(type)) {
        const tensors::Value got = tensors::load(type, reinterpret_cast<const std::byte*>(&actual[offset]));
        const tensors::Value wanted = tensors::load(type, reinterpret_cast<const std::byte*>(&expected[offset]));
        if (got != wanted && !(std::abs(got - wanted) <= tolerance))
            return fmt::format("element {} in the memory of tensor {} is {}, expected {}",
                               offset / tensors::size_of(type), number, tensors::text_of(type, got),
                               tensors::text_of(type, wanted));
    }
    return {};
}

} // namespace

std::set<std::string> tensor_features() {
    std::set<std::string> features{"tensors", "tensor_views", "tensor_transfers", "command_buffers"};
    for (const tensors::BuiltInRow& row : tensors::built_in_rows) features.insert("built_in_" + std::string(row.name));
    return features;
}

std::vector<std::string> TensorCase::needs() const {
    std::vector<std::string> features;
    if (job.replays > 0) features.emplace_back("command_buffers");
    for (const JobTensor& tensor : job.tensors) {
        if (tensor.layout != "buffer") features.emplace_back("tensors");
        if (tensor.view_of >= 0) features.emplace_back("tensor_views");
    }
    for (const JobStep& step : job.steps) {
        if (step.op == "kernel" || step.op == "copy_buffer") continue;
        features.push_back(step.region.empty() ? "built_in_" + step.op : "tensor_transfers");
    }
    return features;
}

std::string TensorCase::text() const {
    Json message = message_for(job);
    std::string lines = has_kernel(job) ? kernel_source : "";
    for (const char* list : {"tensors", "steps"}) {
        for (std::size_t i = 0; i < message[list].size(); ++i) {
            message[list][i].erase("data");
            lines += fmt::format("{}[{}] = {}\n", list, i, dumped(message[list][i]));
        }
    }
    return job.replays == 0 ? lines : fmt::format("{}replays = {}\n", lines, job.replays);
}

std::optional<std::string> TensorCase::judge(Backend& backend) const {
    if (has_kernel(job)) backend.compile(backend.device().prelude + kernel_source);
    JobResult result;
    try {
        result = backend.run_tensors(job);
    } catch (const Refusal&) {
        if (expectation != Expectation::Error) throw;
        return "";
    }
    if (!result) return std::nullopt;
    if (expectation == Expectation::Error) return "it runs without an error";
    const std::vector<std::string> expected = expected_of(job);
    if (result->size() != expected.size())
        return fmt::format("{} tensors come back, not {}", result->size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i)
        if (std::string problem =
                difference(i, tensors::type_named(job.tensors[i].type), result->at(i), expected[i], tolerance);
            !problem.empty())
            return problem;
    for (int again = 0; expectation == Expectation::RepeatedValues && again < 3; ++again)
        if (backend.run_tensors(job) != result) return "another run gives other bits";
    return "";
}

} // namespace ki::conformance
