#include "ki-emu/run.hpp"

#include "ir/error.hpp"
#include "ki-emu/arguments.hpp"
#include "ki-emu/npy.hpp"
#include "ki-emu/variations.hpp"
#include "report/picture.hpp"
#include "runtime/clock.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "runtime/files.hpp"
#include "runtime/sizes.hpp"
#include "runtime/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace ki::cli {
namespace {

using runtime::Clock;
using runtime::seconds_since;

class Runner {
public:
    Runner(const ir::Compilation& compilation, Watch& watch, Result& result)
        : m_compilation(compilation), m_watch(watch), m_result(result) {}

    void run(Options options) {
        // A seed then gives one order of atomics.
        if (options.schedules > 1) options.settings.threads = 1;
        const std::unique_ptr<Trial> first = launch(options);
        m_result.launch = summary(*first);
        m_result.checks = options.settings.checks;
        m_result.output = first->outcome().output;
        if (options.settings.is_profiled)
            m_result.profile =
                report::make_profile(first->subject(), first->outcome().work, options.settings.is_lock_step());
        Trial::Verdict verdict = first->judge();
        m_result.findings = std::move(verdict.findings);
        m_result.suppressed = verdict.suppressed;

        const bool is_complete =
            has_finished(*first) && std::ranges::all_of(variations_of(options), [&](const Options& varied) {
                return try_variation(*first, varied);
            });
        m_result.omitted =
            m_result.findings.size() - std::min<std::uint64_t>(m_result.findings.size(), options.max_findings);
        m_result.findings.resize(m_result.findings.size() - m_result.omitted);
        if (!is_complete) return;
        m_result.status = m_result.findings.empty() ? clean : findings;
        deliver_buffers(*first);
    }

private:
    /// Which accesses of different groups are found to race depends on the threads, so one thread then has the last
    /// word.
    std::unique_ptr<Trial> launch(Options options) {
        auto trial = std::make_unique<Trial>(options, m_compilation);
        trial->launch(m_watch);
        if (m_result.run_seconds == 0) m_result.run_seconds = trial->seconds();
        if (options.settings.threads == 1 || !trial->outcome().is_complete || !trial->has_race_across_groups())
            return trial;
        options.settings.threads = 1;
        options.repeat = 1;
        auto again = std::make_unique<Trial>(options, m_compilation);
        again->launch(m_watch);
        return again->outcome().is_complete && again->has_race_across_groups() ? std::move(again) : std::move(trial);
    }

    static std::string summary(const Trial& trial) {
        const ir::Range& range = trial.subject().range;
        std::string text = fmt::format(
            "kernel {}, {} group{} of {}", trial.subject().kernel.name, runtime::sizes_text(range, range.groups(), "x"),
            ir::volume(range.groups()) == 1 ? "" : "s", runtime::sizes_text(range, range.group_size, "x"));
        const Options& options = trial.options();
        if (const std::string& claim = trial.subject().kernel.equal_to; trial.outcome().is_replaced)
            return fmt::format("kernel {}, replaced by {}", trial.subject().kernel.name,
                               runtime::split(runtime::trim(claim), ' ')[0]);
        if (options.schedules > 1) text += fmt::format(", {} schedules", options.schedules);
        if (!options.more_sub_group_sizes.empty())
            text += fmt::format(", {} sub-group sizes", 1 + options.more_sub_group_sizes.size());
        return text;
    }

    /// Adds the findings that are new. Returns whether the launch finished.
    bool try_variation(const Trial& first, const Options& options) {
        const std::unique_ptr<Trial> varied = launch(options);
        const bool is_reseeded = options.settings.seed != first.options().settings.seed;
        const std::string setting = is_reseeded ? fmt::format("seed {}", options.settings.seed)
                                                : fmt::format("sub-group size {}", options.shape.sub_group_size);
        for (report::Diagnostic& finding :
             varied->judge(varied->outcome().is_complete ? compare_trials(first, *varied) : std::nullopt).findings) {
            const auto place = [](const report::Diagnostic& any) {
                return std::pair(
                    any.kind, any.labels.empty() ? "" : fmt::format("{}:{}", any.labels[0].file, any.labels[0].line));
            };
            if (std::ranges::count(m_result.findings, place(finding), place) != 0) continue;
            finding.notes.insert(finding.notes.end() - 1, {"found with", setting});
            m_result.findings.push_back(std::move(finding));
        }
        return has_finished(*varied);
    }

    /// If not, says why.
    bool has_finished(const Trial& trial) {
        const runtime::Outcome& outcome = trial.outcome();
        if (outcome.is_complete) return true;
        m_result.status = was_interrupted() ? interrupted : unsupported;
        m_result.error = fmt::format("{} with {} of {} done", m_watch.reason(), m_watch.control().groups_done.load(),
                                     report::counted(ir::volume(trial.subject().range.groups()), "group"));
        if (!outcome.interruption) return false;
        m_result.stopped_at = report::describe(trial.subject(), *outcome.interruption,
                                               was_interrupted() ? "interrupted" : "timeout", m_watch.reason());
        if (trial.options().settings.is_traced)
            m_result.stopped_at->picture =
                report::picture_of(trial.subject(), *m_result.stopped_at, *outcome.interruption);
        m_result.error = m_result.stopped_at->message;
        return false;
    }

    void deliver_buffers(const Trial& trial) {
        const ir::Kernel& kernel = trial.subject().kernel;
        for (const std::string& given : trial.options().printed) {
            const std::size_t index = find_parameter(kernel, given);
            // A launch file knows only positions.
            const std::string& name = trial.options().sim_path.empty() ? given : kernel.parameters[index].name;
            if (std::ranges::count(m_result.printed, name, [](const auto& entry) { return entry.first; }) == 0)
                m_result.printed.emplace_back(name, trial.shared_buffer(index));
        }
        for (const auto& [name, path] : trial.options().saved) {
            const Buffer& buffer = trial.buffer(find_parameter(kernel, name));
            if (path.ends_with(".bin"))
                runtime::write_file(path,
                                    {reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size()});
            else write_npy(path, buffer);
        }
    }

    const ir::Compilation& m_compilation;
    Watch& m_watch;
    Result& m_result;
};

} // namespace

ir::Compilation compile(const Options& options, const std::atomic<bool>* stop) {
    runtime::Compiler compiler = runtime::Compiler::installed();
    if (!options.use_cache) compiler.cache_folder.clear();
    ir::CompileRequest request = options.request;
    runtime::name_kernel(request, options.kernel);
    ir::Compilation compilation = compiler.compile(request, stop);
    for (const Assignment& type : options.types) {
        std::vector<ir::Kernel>& kernels = compilation.program.kernels;
        retype(kernels.at(&runtime::choose_kernel(compilation, options.kernel) - kernels.data()), type);
    }
    return compilation;
}

void catch_errors(Result& result, const std::function<void()>& action) {
    const auto fail = [&](ExitStatus status, std::string message) {
        result.status = status;
        result.error = std::move(message);
    };
    try {
        action();
    } catch (const BadInput& error) {
        fail(bad_input, error.what());
    } catch (const std::filesystem::filesystem_error& error) {
        fail(bad_input, fmt::format("cannot use '{}': {}", error.path1().string(), error.code().message()));
    } catch (const std::bad_alloc&) {
        fail(unsupported, "out of memory");
    } catch (const std::exception& error) {
        fail(unsupported, error.what());
    }
}

ExitStatus flush_output(ExitStatus status) {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("error: cannot write to standard output");
    return bad_input;
}

Result run(const Options& options) {
    Result result;
    Watch watch(options.timeout);
    const Clock::time_point start = Clock::now();
    ir::Compilation compilation;
    catch_errors(result, [&] { compilation = compile(options, &watch.control().stop); });
    result.compile_seconds = seconds_since(start);
    result.warnings = compilation.diagnostics;
    if (result.error.empty()) {
        catch_errors(result, [&] { Runner(compilation, watch, result).run(options); });
    } else if (was_interrupted() || watch.control().stop) {
        result.status = was_interrupted() ? interrupted : unsupported;
        result.error = watch.reason() + " while compiling";
    }
    return result;
}

} // namespace ki::cli
