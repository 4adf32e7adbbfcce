#include "suite/runner.hpp"

#include "protocol/jobs.hpp"
#include "suite/run.hpp"

#include <fmt/format.h>

#include <chrono>
#include <mutex>

namespace ki::conformance {
namespace {

using Verdict = std::pair<Status, std::string>;

bool fits(const Sizes& group_size, const Device& device, std::uint64_t max_group_size) {
    for (std::size_t d = 0; d < group_size.size(); ++d)
        if (group_size[d] > device.max_group_dims[d]) return false;
    return product(group_size) <= max_group_size;
}

/// `compile_error` saves compiling again for the other cases of a source.
Verdict judge(Client& client, const Case& each, std::string& compile_error) {
    const Device device = client.device();
    for (const std::string& feature : each.needs())
        if (!device.features.contains(feature)) return {Status::Skipped, "the back end lacks the feature " + feature};
    if (!compile_error.empty()) return {Status::Failed, compile_error};
    bool is_compiled = each.tensors != nullptr;
    try {
        if (each.tensors != nullptr) {
            const std::optional<std::string> problem = each.tensors->judge(client);
            if (!problem) return {Status::Skipped, "the device does not support these attributes"};
            return {problem->empty() ? Status::Passed : Status::Failed, *problem};
        }
        const std::uint64_t max_group_size = client.compile(device.prelude + each.kernel->source(each.type));
        is_compiled = true;
        if (!device.cannot_launch.empty()) return {Status::Skipped, "compiled, but " + device.cannot_launch};
        if (!fits(each.shape.group_size, device, max_group_size))
            return {Status::Skipped, "the group is larger than the back end's limit"};
        Run run(client, *each.kernel, each.type, each.shape, max_group_size);
        each.kernel->judge(run);
        return {run.problems().empty() ? Status::Passed : Status::Failed, run.problems()};
    } catch (const Refusal& refusal) {
        if (is_compiled) return {Status::Failed, std::string("an error: ") + refusal.what()};
        return {Status::Failed, compile_error = std::string("it does not compile: ") + refusal.what()};
    } catch (const Breakdown& breakdown) {
        if (!is_compiled) compile_error = breakdown.what();
        return {Status::Failed, breakdown.what()};
    }
}

} // namespace

Report run_cases(const Connection& connection, const std::vector<std::vector<const Case*>>& lists, unsigned jobs,
                 const std::function<void(const CaseResult&)>& on_result) {
    Report report{connection.backend};
    std::vector<std::vector<CaseResult>> results(lists.size());
    std::mutex mutex;
    share_jobs(jobs, lists.size(), [&](const NextJob& next) {
        Client client(connection);
        while (const std::optional<std::uint64_t> index = next()) {
            std::string compile_error;
            for (const Case* each : lists[*index]) {
                const auto start = std::chrono::steady_clock::now();
                const auto [status, message] = judge(client, *each, compile_error);
                const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
                const std::scoped_lock lock(mutex);
                report.description = client.device().description;
                results[*index].push_back(
                    {each->id, status, message, status == Status::Failed ? each->source() : "", time.count()});
                if (on_result) on_result(results[*index].back());
            }
        }
    });
    for (const std::vector<CaseResult>& list : results)
        report.cases.insert(report.cases.end(), list.begin(), list.end());
    return report;
}

} // namespace ki::conformance
