#include "session/native.hpp"

#include "exec/check/races/detector.hpp"
#include "exec/engine/launch.hpp"
#include "session/launcher.hpp"
#include "support/float_environment.hpp"

namespace ki::session {
namespace {

check::RacePlan::ForLaunch plan_for_any_kernel() {
    check::SyncFeatures sync{.has_atomic_order = {true, true}, .has_sub_group_barriers = true};
    sync.scopes.set(static_cast<std::size_t>(ir::MemoryScope::Device));
    return {.sync = sync};
}

} // namespace

Verdict launch_native(const NativeLaunch& launch, const Options& options) {
    const support::DefaultFloatEnvironment environment;
    const runtime::Settings& settings = options.settings;
    Progress progress;
    const Deadline deadline(progress, options.timeout);
    engine::Launch shared{.kernel = launch.kernel,
                          .range = launch.range,
                          .stop = progress.stop,
                          .schedule = {settings.seed, settings.seed != 0}};
    std::optional<check::SharedRaces> races;
    if (settings.checks.races) shared.races = &races.emplace(launch.range, launch.max_sites, plan_for_any_kernel());
    runtime::Outcome outcome = runtime::run_groups(launch.engine, shared, settings.threads, progress);
    if (outcome.findings.empty() && outcome.is_complete) return {.output = std::move(outcome.output)};

    const findings::Subject subject{launch.load_sources(), launch.kernel, launch.range, ir::Language::Cpp};
    Verdict verdict = review(subject, outcome.findings, options);
    add_outcome(verdict, subject, std::move(outcome), options, progress);
    return verdict;
}

} // namespace ki::session
