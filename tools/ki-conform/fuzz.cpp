#include "fuzz/causes.hpp"
#include "ki-conform/commands.hpp"
#include "protocol/messages.hpp"
#include "report/wording.hpp"
#include "reports/bug_report.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

constexpr std::uint64_t default_count = 100;

void print_fault(const Fault& fault) {
    if (fault.same_as != fault.seed)
        fmt::print("{} with seed {}: reduced to the same kernel as seed {}\n", fault.kind, fault.seed, fault.same_as);
    else
        fmt::print("{} with seed {}: {}\n  reduced from {} lines to {}: ki-emu run {}\n", fault.kind, fault.seed,
                   fault.message, fault.lines_before, fault.lines, support::shell_word(fault.file));
    std::fflush(stdout);
}

/// Writes a report for each cause.
Json report_causes(const Tally& tally, const FuzzOptions& options) {
    Json causes = Json::array();
    for (const Cause& cause : group_by_cause(tally.faults)) {
        const Fault& fault = *cause.faults[0];
        const std::string path =
            write_report(std::filesystem::path(options.folder) / fmt::format("cause-{}", fault.seed),
                         {cause.title, options.backends[0], tally.device, cause.clause, fault.message,
                          fault.program.source(), fault.reproducer,
                          fmt::format("ki-emu fuzz --backend {} --seed {} --count 1",
                                      support::shell_word(options.backends[0]), fault.seed)});
        Json& entry = causes.emplace_back(
            Json{{"title", cause.title}, {"kind", fault.kind}, {"clause", cause.clause->number}, {"report", path}});
        for (const Fault* each : cause.faults) entry["seeds"].push_back(each->seed);
    }
    return causes;
}

void print_summary(const Tally& tally, const Json& causes) {
    if (!causes.empty()) fmt::print("\n{}:\n", support::counted(causes.size(), "cause"));
    for (const Json& cause : causes)
        fmt::print("  {}\n    {}: {}\n", cause["title"].get<std::string>(),
                   support::counted(cause["seeds"].size(), "kernel"), cause["report"].get<std::string>());
    fmt::print("{} agreed, {} failed on {}\n", support::counted(tally.kernels - tally.faults.size(), "kernel"),
               tally.faults.size(), tally.device.description);
}

Json json_for(const Tally& tally, const Json& causes, const std::string& backend) {
    Json faults = Json::array();
    for (const Fault& fault : tally.faults)
        faults.push_back({{"seed", fault.seed},
                          {"kind", fault.kind},
                          {"message", fault.message},
                          {"file", fault.file},
                          {"lines", fault.lines}});
    Json object{{"version", 1},
                {"status", tally.faults.empty() ? "passed" : "failed"},
                {"backend", backend},
                {"description", tally.device.description},
                {"summary", {{"passed", tally.kernels - tally.faults.size()}, {"failed", tally.faults.size()}}},
                {"faults", faults},
                {"causes", causes}};
    if (tally.is_interrupted) object.update({{"status", "error"}, {"error", "interrupted"}});
    return object;
}

} // namespace

session::ExitStatus fuzz(const FuzzOptions& options) {
    const bool is_json = options.format == "json";
    Campaign campaign{options.connect("emu"), options.connect(options.backends.at(0)),
                      options.seed,           options.count.value_or(options.seconds > 0 ? UINT64_MAX : default_count),
                      options.seconds,        options.seconds_to_reduce,
                      options.jobs,           options.folder};
    campaign.reference.timeout = std::max(options.timeout, CommonOptions{}.timeout);
    Progress progress;
    const Tally tally = run_campaign(campaign, [&](const Tally& so_far, const Fault* fault) {
        if (fault != nullptr && !is_json) {
            progress.clear();
            print_fault(*fault);
        }
        progress.show(fmt::format("{}, {}", support::counted(so_far.kernels, "kernel"),
                                  support::counted(so_far.faults.size(), "fault")));
    });
    progress.clear();
    const Json causes = report_causes(tally, options);
    if (is_json) fmt::print("{}\n", dumped(json_for(tally, causes, options.backends[0])));
    else print_summary(tally, causes);
    if (tally.is_interrupted) return session::interrupted;
    return tally.faults.empty() ? session::clean : session::findings;
}

} // namespace ki::conformance
