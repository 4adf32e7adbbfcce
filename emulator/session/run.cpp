#include "session/run.hpp"

#include "report/cuda_words.hpp"
#include "runtime/compiler.hpp"
#include "runtime/sizes.hpp"
#include "session/arguments/arguments.hpp"
#include "session/arguments/npy.hpp"
#include "session/compare.hpp"
#include "session/files/sim.hpp"
#include "session/launcher.hpp"
#include "session/options/table.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace ki::session {
namespace {

class Runner {
public:
    /// Throws for all mistakes in the options, so that none costs a long run.
    Runner(const Options& options, const ir::Compilation& compilation)
        : m_options(options), m_kernel(runtime::choose_kernel(compilation, options.kernel)),
          m_launcher(compilation, m_kernel, options), m_range(range_for(options, m_kernel)),
          m_arguments(std::make_shared<Arguments>(m_kernel, options)) {
        prepare_results();
    }

    void run(Progress& progress, Result& result) const {
        const auto is_result = [this](std::size_t parameter) { return m_results.contains(parameter); };
        Launch launch{.range = m_range,
                      .arguments = m_arguments->views,
                      .is_read_by_host = is_result,
                      .check_results = std::bind_front(&Runner::compare_expected, this)};
        if (!m_results.empty()) launch.is_compared = is_result;
        Verdict verdict = m_launcher.launch(launch, progress);

        result.launch = report::in_words_of(m_options.request.language, launch_text(verdict));
        result.checks = m_options.settings.checks;
        result.output = std::move(verdict.output);
        result.profile = std::move(verdict.profile);
        result.run_seconds = verdict.seconds;
        result.is_native = verdict.is_native;
        result.suppressed = verdict.suppressed;
        for (Report& report : verdict.reports) {
            if (result.findings.size() == m_options.max_findings) break;
            report.diagnostic.notes.push_back({"replay", replay_command(report.variation)});
            result.findings.push_back(std::move(report.diagnostic));
        }
        result.omitted = verdict.reports.size() - result.findings.size();
        if (verdict.stop_reason.empty()) {
            result.status = result.findings.empty() ? clean : findings;
            deliver_buffers(result);
            return;
        }
        result.status = progress.is_interrupted ? interrupted : unsupported;
        if (verdict.stopped_at) result.stopped_at = verdict.stopped_at->diagnostic;
        result.error = result.stopped_at
                           ? result.stopped_at->message
                           : fmt::format("{} with {} of {} done", verdict.stop_reason, progress.groups_done.load(),
                                         support::counted(ir::volume(m_range.groups()), "group"));
    }

private:
    Buffer& buffer(std::size_t parameter) const { return m_arguments->buffers[parameter]; }

    void prepare_results() {
        for (const std::string& name : m_options.printed) m_results.insert(find_buffer(m_kernel, name, "--print"));
        for (const auto& [name, path] : m_options.saved) {
            m_results.insert(find_buffer(m_kernel, name, "--save"));
            support::check_folder_of(path);
        }
        for (const Assignment& expected : m_options.expected) {
            const std::size_t index = *m_results.insert(find_buffer(m_kernel, expected.name, "--expect")).first;
            const Buffer& contents = m_expected[index] =
                make_contents(m_kernel, index, expected, "--expect", m_options.seed_of_data());
            if (const std::uint64_t size = buffer(index).elements(); contents.elements() != size)
                throw BadInput(fmt::format("--expect gives {} for '{}', which has {}",
                                           support::counted(contents.elements(), "element"), expected.name, size));
        }
        for (const std::size_t index : m_results)
            if (buffer(index).bytes().data() == nullptr)
                throw BadInput(fmt::format("'{}' is null or an alias, and has no contents of its own",
                                           m_kernel.parameters[index].name));
    }

    std::vector<findings::Diagnostic> compare_expected(const findings::Subject& subject) const {
        std::vector<findings::Diagnostic> differences;
        for (const auto& [index, expected] : m_expected)
            if (auto difference =
                    compare(subject, index, buffer(index).view(), expected.view(), {m_options.rtol, m_options.atol}))
                differences.push_back(std::move(*difference));
        return differences;
    }

    std::string launch_text(const Verdict& verdict) const {
        if (verdict.is_replaced)
            return fmt::format("kernel {}, replaced by {}", m_kernel.name,
                               support::split(support::trim(m_kernel.equal_to), ' ')[0]);
        std::string text = fmt::format(
            "kernel {}, {} group{} of {}", m_kernel.name, runtime::sizes_text(m_range, m_range.groups(), "x"),
            ir::volume(m_range.groups()) == 1 ? "" : "s", runtime::sizes_text(m_range, m_range.group_size, "x"));
        if (m_options.schedules > 1) text += fmt::format(", {} schedules", m_options.schedules);
        if (m_options.sub_group_sizes.size() > 1 && m_kernel.required_sub_group_size == 0)
            text += fmt::format(", {} sub-group sizes", m_options.sub_group_sizes.size());
        return text;
    }

    /// Returns a shell command that makes this one run of the launch.
    std::string replay_command(Variation variation) const {
        Options one = m_options;
        one.data_seed = m_options.seed_of_data();
        one.settings.seed = variation.seed;
        if (std::exchange(one.schedules, 1) > 1) one.settings.threads = 1;
        one.sub_group_sizes.clear();
        if (variation.sub_group_size != one.sub_group_size(m_kernel.required_sub_group_size))
            one.sub_group_sizes = {variation.sub_group_size};
        one.module.clear();
        one.arguments = m_arguments->chosen;
        std::erase_if(one.arguments, [](const Assignment& argument) {
            return argument.name.empty() || argument.value.starts_with(sim_spec_mark);
        });
        std::string command =
            "ki-emu run " + support::shell_word(one.sim_path.empty() ? one.request.path : one.sim_path);
        for (const auto& [row, value] : options_to_repeat(std::move(one), m_range))
            command +=
                fmt::format(" {}{}{}", row->name, value.starts_with('-') && row->name.starts_with("--") ? '=' : ' ',
                            support::shell_word(value));
        return command;
    }

    void deliver_buffers(Result& result) const {
        for (const std::string& given : m_options.printed) {
            const std::size_t index = find_parameter(m_kernel, given);
            // A launch file knows only positions.
            const std::string& name = m_options.sim_path.empty() ? given : m_kernel.parameters[index].name;
            if (std::ranges::count(result.printed, name, [](const auto& entry) { return entry.first; }) != 0) continue;
            std::shared_ptr<Buffer> shown(m_arguments, &buffer(index));
            if (const std::string& spec = m_arguments->chosen[index].value; spec.starts_with(sim_spec_mark))
                if (std::optional<Buffer> dump = sim_dump(*shown, spec))
                    shown = std::make_shared<Buffer>(std::move(*dump));
            result.printed.emplace_back(name, std::move(shown));
        }
        for (const auto& [name, path] : m_options.saved) {
            const Buffer& saved = buffer(find_parameter(m_kernel, name));
            if (path.ends_with(".bin"))
                support::write_file(path, {reinterpret_cast<const char*>(saved.bytes().data()), saved.bytes().size()});
            else write_npy(path, saved);
        }
    }

    const Options& m_options;
    const ir::Kernel& m_kernel;
    Launcher m_launcher;
    ir::Range m_range;
    std::shared_ptr<Arguments> m_arguments;
    std::set<std::size_t> m_results; ///< The buffers that are printed, saved or expected.
    std::map<std::size_t, Buffer> m_expected;
};

} // namespace

ir::Compilation compile(const Options& options, const std::atomic<bool>* stop) {
    ir::CompileRequest request = options.request;
    runtime::name_kernel(request, options.kernel);
    ir::Compilation compilation = runtime::Compiler::installed(options.settings.uses_cache).compile(request, stop);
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

Result run(const Options& options, Progress& progress) {
    Result result;
    const Deadline deadline(progress, options.timeout);
    const support::Clock::time_point start = support::Clock::now();
    ir::Compilation compilation;
    catch_errors(result, [&] { compilation = compile(options, &progress.stop); });
    result.compile_seconds = support::seconds_since(start);
    result.warnings = compilation.diagnostics;
    if (result.error.empty()) {
        catch_errors(result, [&] { Runner(options, compilation).run(progress, result); });
    } else if (progress.stop) {
        result.status = progress.is_interrupted ? interrupted : unsupported;
        result.error = progress.stop_reason(options.timeout) + " while compiling";
    }
    return result;
}

Result run(const Options& options) {
    Progress progress;
    return run(options, progress);
}

} // namespace ki::session
