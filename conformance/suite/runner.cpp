#include "suite/runner.hpp"

#include "protocol/jobs.hpp"
#include "suite/run.hpp"

#include <fmt/format.h>

#include <chrono>
#include <mutex>

namespace ki::conformance {
namespace {

bool fits(const Sizes& group_size, const Device& device, std::uint64_t max_group_size) {
    for (std::size_t d = 0; d < group_size.size(); ++d)
        if (group_size[d] > device.max_group_dims[d]) return false;
    return product(group_size) <= max_group_size;
}

CaseResult skipped(const Case& each, const std::string& reason) { return {each.id, Status::Skipped, reason}; }

CaseResult ended(const Case& each, const std::string& problems) {
    if (problems.empty()) return {each.id};
    return {each.id, Status::Failed, problems, each.source()};
}

/// Returns what was thrown, in words.
std::string breakdown_of(const std::function<void()>& action, const char* on_refusal) {
    try {
        action();
        return "";
    } catch (const Refusal& refusal) {
        return std::string(on_refusal) + refusal.what();
    } catch (const Breakdown& breakdown) {
        return breakdown.what();
    }
}

CaseResult judge_tensors(Client& client, const Case& each) {
    std::optional<std::string> problem;
    const std::string breakdown = breakdown_of([&] { problem = each.tensors->judge(client); }, "an error: ");
    if (breakdown.empty() && !problem) return skipped(each, "the device does not support these attributes");
    return ended(each, problem.value_or(breakdown));
}

/// `compile_error` saves compiling again for the other cases of a source.
CaseResult judge(Client& client, const Case& each, const Stress& stress, std::string& compile_error) {
    const Device device = client.device();
    for (const std::string& feature : each.needs())
        if (!device.features.contains(feature)) return skipped(each, "the back end lacks the feature " + feature);
    if (each.tensors != nullptr) return judge_tensors(client, each);
    if (!each.kernel->is_defined_in(*device.dialect))
        return skipped(each, fmt::format("{} leaves the kernel undefined", device.dialect->title));

    std::uint64_t max_group_size = 0;
    if (compile_error.empty())
        compile_error = breakdown_of([&] { max_group_size = client.compile(device.prelude + each.source()); },
                                     "it does not compile: ");
    if (!compile_error.empty()) {
        CaseResult result = ended(each, compile_error);
        result.reproducer.emplace();
        return result;
    }
    if (!device.cannot_launch.empty()) return skipped(each, "compiled, but " + device.cannot_launch);
    if (!fits(each.shape.group_size, device, max_group_size))
        return skipped(each, "the group is larger than the back end's limit");

    Run run(client, *each.kernel, each.type, each.shape, max_group_size, stress);
    const std::string breakdown = breakdown_of([&] { each.kernel->judge(run); }, "an error: ");
    CaseResult result = ended(each, breakdown.empty() ? run.problems() : breakdown);
    result.outcomes = run.outcomes;
    if (run.last_launch && (!breakdown.empty() || !run.last_launch->wrong.empty()) &&
        run.request.unit != Launch::Unit::MaskedProblem)
        result.reproducer = run.last_launch;
    return result;
}

} // namespace

Report run_cases(const Connection& connection, const std::vector<std::vector<const Case*>>& lists, unsigned jobs,
                 const Stress& stress, const std::function<void(const CaseResult&)>& on_result) {
    Report report{.backend = connection.backend, .stress = stress};
    std::vector<std::vector<CaseResult>> results(lists.size());
    std::mutex mutex;
    share_jobs(jobs, lists.size(), [&](const NextJob& next) {
        Client client(connection);
        while (const std::optional<std::uint64_t> index = next()) {
            std::string compile_error;
            for (const Case* each : lists[*index]) {
                const auto start = std::chrono::steady_clock::now();
                CaseResult result = judge(client, *each, stress, compile_error);
                result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
                const std::scoped_lock lock(mutex);
                report.description = client.device().description;
                report.dialect = client.device().dialect;
                results[*index].push_back(std::move(result));
                if (on_result) on_result(results[*index].back());
            }
        }
    });
    for (const std::vector<CaseResult>& list : results)
        report.cases.insert(report.cases.end(), list.begin(), list.end());
    return report;
}

} // namespace ki::conformance
