#include "session/launcher.hpp"

#include "exec/memory/undo_log.hpp"
#include "exec/ops/scalars.hpp"
#include "report/picture.hpp"
#include "session/variations.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/float_environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace ki::session {
namespace {

bool spans_groups(const findings::Finding& finding) {
    const auto* race = std::get_if<findings::Race>(&finding.detail);
    return race != nullptr && race->spans_groups();
}

bool needs_independent_lanes(const Report& report) {
    const auto* wait = report.record ? std::get_if<findings::Deadlock>(&report.record->detail) : nullptr;
    return wait != nullptr && wait->lack == findings::Deadlock::Lack::IndependentLanes;
}

/// A buffer whose host keeps no record of its undefined bytes is taken at the checker's word.
bool is_undefined(const runtime::Argument& buffer, std::uint64_t offset) {
    const std::vector<std::uint64_t>* const words = buffer.undefined;
    return words == nullptr || (!words->empty() && (((*words)[offset / 64] >> (offset % 64)) & 1U) != 0);
}

} // namespace

struct Launcher::Run {
    runtime::Outcome outcome;
    std::vector<findings::Diagnostic> about_claim;
    std::uint64_t seed = 0;
    bool is_replaced = true;
    double seconds = 0;
};

Launcher::Launcher(const ir::Compilation& compilation, const ir::Kernel& code, const Options& options)
    : m_compilation(compilation), m_code(code), m_options(options), m_kernel(code, options.settings) {
    if (!code.equal_to.empty() && options.claims != claims::ignore) m_claim.emplace(compilation.program, code, options);
    if (Trials::are_worthwhile(code)) m_trials = std::make_unique<Trials>(code, options.settings);
    if (options.schedules > 1 && options.settings.seed == 0) {
        runtime::Settings settings = options.settings;
        settings.seed = 1;
        settings.is_profiled = false;
        m_shuffled.emplace(code, settings);
    }
}

findings::Subject Launcher::subject_for(const ir::Range& range) const {
    return {m_compilation.program, m_code, range, m_compilation.request.language};
}

Verdict Launcher::launch(const Launch& launch) const {
    Progress progress;
    const Deadline deadline(progress, m_options.timeout);
    return this->launch(launch, progress);
}

Verdict Launcher::launch(const Launch& launch, Progress& progress) const {
    const support::DefaultFloatEnvironment environment;
    check_device_limits(launch);
    std::vector<Trials::Trial> trials;
    if (m_trials && !launch.is_cooperative) {
        m_kernel.validate(launch.range, launch.arguments);
        trials = m_trials->run(launch.range, launch.arguments);
    }
    Verdict verdict = m_options.varies() ? launch_with_variations(launch, progress)
                                         : judge(launch, launch.range, run_repeatedly(launch, progress), progress);
    add_trials(verdict, launch, std::move(trials));
    return verdict;
}

/// A kernel with a fault may go wrong differently in each order, so only the first order with findings is reported. But
/// the SIMD engine finds a need for independent lanes by itself, and the fiber engine must give the same verdict.
void Launcher::add_trials(Verdict& verdict, const Launch& launch, std::vector<Trials::Trial> trials) const {
    for (Trials::Trial& trial : trials) {
        const bool is_clean = verdict.reports.empty();
        const bool lacks_lock_step = std::ranges::none_of(verdict.reports, needs_independent_lanes);
        if (launch.refine) launch.refine(trial.findings);
        for (Report& report : review(subject_for(launch.range), trial.findings, m_options).reports) {
            if (!is_clean && !(lacks_lock_step && needs_independent_lanes(report))) continue;
            report.variation = {m_options.settings.seed, launch.range.sub_group_size};
            if (trial.is_reversed) report.diagnostic.notes.push_back({"found with", "the groups in reverse order"});
            verdict.reports.push_back(std::move(report));
        }
    }
}

void Launcher::tell_of_long_group(std::uint64_t group, ir::SiteId loop, Progress& progress) const {
    if (progress.has_told.exchange(true)) return;
    std::string place = "a loop";
    if (loop != ir::none)
        place = fmt::format("the loop at {}:{}", m_compilation.program.files[m_code.sites[loop].file].path,
                            m_code.sites[loop].line);
    progress.tell(fmt::format("kernel {} is still running: group {} is in {} after {} s, and {} of {} groups are "
                              "done; --timeout sets a limit",
                              m_code.name, group, place, progress.patience, progress.groups_done.load(),
                              progress.groups.load()));
}

void Launcher::drive(const Launch& launch, runtime::Control& control,
                     const runtime::PreparedKernel::Driver& driver) const {
    const support::DefaultFloatEnvironment environment;
    m_kernel.launch(launch.range, launch.arguments, control, {1, m_options.settings.seed}, driver);
}

Launcher::Run Launcher::run(const Launch& launch, const ir::Range& range, std::uint64_t seed,
                            Progress& progress) const {
    const runtime::PreparedKernel& kernel = m_shuffled && seed != 0 ? *m_shuffled : m_kernel;
    // A seed then gives one order of atomics.
    const unsigned threads = m_options.schedules > 1 || m_groups_have_raced ? 1 : m_options.settings.threads;
    Run run{.seed = seed};
    double confirming = 0;
    const auto run_kernel = [&] {
        run.is_replaced = false;
        run.outcome = kernel.launch(
            range, launch.arguments, progress,
            {.threads = threads,
             .seed = seed,
             .on_long_group = [this, &progress](std::uint64_t group,
                                                ir::SiteId loop) { tell_of_long_group(group, loop, progress); },
             .patience = progress.patience});
        // Which accesses of different groups are found to race depends on the threads, so one thread has the last word.
        if (run.outcome.undo && run.outcome.is_complete && has_race_across_groups(range, run.outcome)) {
            m_groups_have_raced = true;
            const support::Clock::time_point start = support::Clock::now();
            run.outcome.undo->undo();
            runtime::Outcome again = kernel.launch(range, launch.arguments, progress, {1, seed});
            // The race is real even if this order of atomics does not have it.
            if (!again.is_complete || !has_race_across_groups(range, again))
                std::ranges::copy_if(run.outcome.findings, std::back_inserter(again.findings), spans_groups);
            run.outcome = std::move(again);
            confirming = support::seconds_since(start);
        }
        run.outcome.undo.reset();
        return run.outcome.is_complete;
    };
    const support::Clock::time_point start = support::Clock::now();
    if (m_claim) {
        kernel.validate(range, launch.arguments);
        run.about_claim = m_claim->launch(launch.arguments, run_kernel);
    } else {
        run_kernel();
    }
    run.seconds = support::seconds_since(start) - confirming;
    return run;
}

Launcher::Run Launcher::run_repeatedly(const Launch& launch, Progress& progress) const {
    progress.groups = ir::volume(launch.range.groups());
    if (m_options.repeat == 1) return run(launch, launch.range, m_options.settings.seed, progress);
    const Snapshot inputs(m_code, launch.arguments);
    progress.launches = m_options.repeat;
    std::vector<double> seconds;
    Run last;
    while (seconds.size() < m_options.repeat && last.outcome.is_complete) {
        inputs.restore();
        progress.launch = seconds.size();
        last = run(launch, launch.range, m_options.settings.seed, progress);
        seconds.push_back(last.seconds);
    }
    last.seconds = support::median(seconds);
    return last;
}

bool Launcher::has_race_across_groups(const ir::Range& range, const runtime::Outcome& outcome) const {
    return std::ranges::any_of(outcome.findings, spans_groups) &&
           std::ranges::any_of(review(subject_for(range), outcome.findings, m_options).reports,
                               [](const Report& report) { return spans_groups(*report.record); });
}

void Launcher::check_device_limits(const Launch& launch) const {
    const DeviceProfile* const device = m_options.device;
    if (device == nullptr) return;
    std::uint64_t local_memory = 0;
    for (const ir::Object& object : m_code.objects)
        if (object.space == ir::Space::Local)
            local_memory +=
                object.parameter < launch.arguments.size() ? launch.arguments[object.parameter].size : object.size;
    const auto refuse = [&](const std::string& need, const std::string& limit) {
        throw BadInput(
            fmt::format("kernel {} needs {}, and --device {} allows {}", m_code.name, need, device->name, limit));
    };
    if (const std::uint64_t items = ir::volume(launch.range.group_size); items > m_options.max_group_size)
        refuse(fmt::format("groups of {} work-items", items), std::to_string(m_options.max_group_size));
    if (local_memory > m_options.local_memory)
        refuse(fmt::format("{} bytes of local memory", local_memory), std::to_string(m_options.local_memory));
    if (const std::uint32_t lanes = m_code.required_sub_group_size;
        lanes != 0 && std::ranges::count(device->sub_group_sizes(), lanes) == 0)
        refuse(fmt::format("sub-groups of {}", lanes), fmt::to_string(fmt::join(device->sub_group_sizes(), " or ")));
}

Verdict Launcher::judge(const Launch& launch, const ir::Range& range, Run run, const Progress& progress) const {
    const findings::Subject subject = subject_for(range);
    Verdict verdict;
    if (!run.outcome.findings.empty()) {
        if (launch.refine) launch.refine(run.outcome.findings);
        verdict = review(subject, run.outcome.findings, m_options, [&](ir::ObjectId buffer, std::uint64_t offset) {
            const std::size_t parameter = m_code.objects[buffer].parameter;
            // Padding is no part of a result, and without fields any byte may be padding.
            return launch.is_read_by_host && launch.is_read_by_host(parameter) &&
                   !m_code.parameters[parameter].layout.fields.empty() &&
                   is_undefined(launch.arguments[parameter], offset) &&
                   ops::is_in_scalar(layout_of(m_code.parameters[parameter], launch.arguments[parameter]), offset);
        });
    }
    for (findings::Diagnostic& finding : run.about_claim) verdict.add(std::move(finding), subject, m_options);
    if (launch.check_results && run.outcome.is_complete)
        for (findings::Diagnostic& finding : launch.check_results(subject))
            verdict.add(std::move(finding), subject, m_options);
    add_outcome(verdict, subject, std::move(run.outcome), m_options, progress);
    verdict.is_replaced = run.is_replaced;
    verdict.seconds = run.seconds;
    const Variation variation{run.seed, range.sub_group_size};
    for (Report& report : verdict.reports) report.variation = variation;
    if (verdict.stopped_at) verdict.stopped_at->variation = variation;
    return verdict;
}

Verdict Launcher::launch_with_variations(const Launch& launch, Progress& progress) const {
    if (!std::ranges::all_of(launch.arguments, &runtime::Argument::can_be_restored))
        throw Unsupported("--schedules and several sub-group sizes cannot repeat kernel " + m_code.name +
                          " on the host's own memory, whose sizes ki-emu does not know, or on memory that the host "
                          "shares through atomics");
    m_kernel.validate(launch.range, launch.arguments);
    const Snapshot inputs(m_code, launch.arguments);
    Verdict verdict = judge(launch, launch.range, run_repeatedly(launch, progress), progress);
    if (!verdict.stop_reason.empty()) return verdict;

    Snapshot results(m_code, launch.arguments);
    std::set<std::string> causes;
    for (const Report& report : verdict.reports) causes.insert(report.diagnostic.cause);
    const Variation first{m_options.settings.seed, launch.range.sub_group_size};
    for (const Variation variation : variations_of(first, m_code, m_options)) {
        inputs.restore();
        ir::Range range = launch.range;
        range.sub_group_size = variation.sub_group_size;
        Verdict varied = judge(launch, range, run(launch, range, variation.seed, progress), progress);
        if (varied.stop_reason.empty())
            if (auto difference = find_difference(subject_for(range), launch, results, first, variation, m_options))
                varied.add(std::move(*difference), subject_for(range), m_options);
        for (Report& report : varied.reports) {
            if (!causes.insert(report.diagnostic.cause).second) continue;
            report.variation = variation;
            report.diagnostic.notes.push_back({"found with", difference_text(first, variation)});
            verdict.reports.push_back(std::move(report));
        }
        verdict.stop_reason = std::move(varied.stop_reason);
        verdict.stopped_at = std::move(varied.stopped_at);
        if (!verdict.stop_reason.empty()) break;
    }
    results.restore();
    return verdict;
}

void add_outcome(Verdict& verdict, const findings::Subject& subject, runtime::Outcome outcome, const Options& options,
                 const Progress& progress) {
    verdict.output = std::move(outcome.output);
    verdict.is_native = outcome.is_native;
    if (!outcome.work.empty())
        verdict.profile =
            report::make_profile(subject, outcome.work, options.settings.is_lock_step(), outcome.obstacles);
    if (outcome.is_complete) return;
    const bool is_runaway = outcome.interruption && outcome.interruption->is_runaway;
    verdict.stop_reason = is_runaway ? "stopped after millions of bad accesses" : progress.stop_reason(options.timeout);
    if (!outcome.interruption) return;
    findings::Diagnostic where = report::describe(
        subject, *outcome.interruption, progress.is_interrupted ? findings::Kind::Interrupted : findings::Kind::Timeout,
        verdict.stop_reason);
    if (options.settings.keeps_history) where.picture = report::picture_of(subject, where, *outcome.interruption);
    const auto explanation = std::ranges::find_if(verdict.reports, [](const Report& report) {
        return report.record && std::holds_alternative<findings::BadAccess>(report.record->detail);
    });
    if (!is_runaway || explanation == verdict.reports.end()) {
        verdict.stopped_at = {std::move(where)};
        return;
    }
    // The finding is then the verdict. How often it occurred depends on when each thread stopped.
    for (Report& report : verdict.reports) {
        report.diagnostic.count = 1;
        std::erase_if(report.diagnostic.notes, [](const findings::Note& note) { return note.topic == "count"; });
    }
    explanation->diagnostic.notes.push_back({"note", "a loop went on making bad accesses, so the launch was stopped"});
    verdict.stop_reason.clear();
}

} // namespace ki::session
