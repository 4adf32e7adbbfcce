#include "ki-emu/run.hpp"

#include "ir/error.hpp"
#include "ki-emu/arguments.hpp"
#include "ki-emu/compare.hpp"
#include "ki-emu/npy.hpp"
#include "ki-emu/replay.hpp"
#include "ki-emu/watch.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "runtime/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace ki::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Runner {
public:
    Runner(const Options& options, const ir::Compilation& compilation, Watch& watch, Result& result)
        : m_options(options), m_kernel(runtime::choose_kernel(compilation, options.kernel)),
          m_launcher(m_kernel, options.settings),
          m_range(runtime::make_range(options.shape, m_kernel.required_group_size)),
          m_subject{compilation.program, m_kernel, m_range},
          m_arguments(std::make_shared<Arguments>(m_kernel, options.arguments, options.seed)), m_watch(watch),
          m_result(result) {}

    void run() {
        prepare_outputs();
        const runtime::Outcome outcome = launch_repeatedly();
        const auto sizes = [&](const ir::Index& size) {
            return fmt::format("{}", fmt::join(size.begin(), size.begin() + m_range.dimensions, "x"));
        };
        m_result.launch = fmt::format("kernel {}, {} group{} of {}", m_kernel.name, sizes(m_range.groups()),
                                      ir::volume(m_range.groups()) == 1 ? "" : "s", sizes(m_range.group_size));
        m_result.output = outcome.output;
        for (const report::Finding& finding : outcome.findings)
            m_result.findings.push_back(report::describe(m_subject, finding));
        if (outcome.is_complete) judge_buffers();
        else describe_stop(outcome);
        for (report::Diagnostic& finding : m_result.findings)
            finding.notes.push_back({"replay", replay_command(m_options, m_range, m_arguments->chosen)});
        if (outcome.is_complete) deliver_buffers();
    }

private:
    /// Mistakes in these options should not cost a long run.
    void prepare_outputs() {
        for (const std::string& name : m_options.printed) find_buffer(m_kernel, name, "--print");
        for (const auto& [name, path] : m_options.saved) {
            find_buffer(m_kernel, name, "--save");
            const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
            if (!std::filesystem::is_directory(folder))
                throw BadInput(fmt::format("cannot write '{}': its folder does not exist", path));
        }
        for (const Assignment& expected : m_options.expected) {
            const std::size_t index = find_buffer(m_kernel, expected.name, "--expect");
            const Buffer& contents = m_expected[index] =
                make_contents(m_kernel, index, expected, "--expect", m_options.seed);
            if (const std::uint64_t size = m_arguments->buffers[index].elements(); contents.elements() != size)
                throw BadInput(fmt::format("--expect gives {} for '{}', which has {}",
                                           report::counted(contents.elements(), "element"), expected.name, size));
        }
    }

    runtime::Outcome launch_repeatedly() {
        std::vector<std::vector<std::byte>> inputs;
        if (m_options.repeat > 1)
            for (const Buffer& buffer : m_arguments->buffers)
                inputs.emplace_back(buffer.bytes().begin(), buffer.bytes().end());
        runtime::Outcome outcome;
        std::vector<double> seconds;
        while (seconds.size() < m_options.repeat && outcome.is_complete) {
            // Writing only what changed leaves the inputs in the caches of the threads that read them.
            for (std::size_t i = 0; i < inputs.size(); ++i)
                if (std::byte* now = m_arguments->views[i].data;
                    !inputs[i].empty() && std::memcmp(now, inputs[i].data(), inputs[i].size()) != 0)
                    std::ranges::copy(inputs[i], now);
            m_watch.begin_launch(ir::volume(m_range.groups()), seconds.size(), m_options.repeat);
            const Clock::time_point start = Clock::now();
            outcome = m_launcher.launch(m_range, m_arguments->views, m_watch.control());
            seconds.push_back(seconds_since(start));
        }
        m_result.run_seconds = median(seconds);
        return outcome;
    }

    void describe_stop(const runtime::Outcome& outcome) {
        m_result.status = was_interrupted() ? interrupted : unsupported;
        m_result.error = fmt::format("{} with {} of {} done", m_watch.reason(), m_watch.control().groups_done.load(),
                                     report::counted(ir::volume(m_range.groups()), "group"));
        if (!outcome.interruption) return;
        m_result.stopped_at = report::describe(m_subject, *outcome.interruption,
                                               was_interrupted() ? "interrupted" : "timeout", m_watch.reason());
        m_result.error = m_result.stopped_at->message;
    }

    void judge_buffers() {
        for (const auto& [index, expected] : m_expected)
            if (auto difference =
                    compare(m_subject, index, m_arguments->buffers[index], expected, {m_options.rtol, m_options.atol}))
                m_result.findings.push_back(std::move(*difference));
        m_result.status = m_result.findings.empty() ? clean : findings;
    }

    void deliver_buffers() {
        for (const std::string& name : m_options.printed)
            if (std::ranges::count(m_result.printed, name, [](const auto& entry) { return entry.first; }) == 0)
                m_result.printed.emplace_back(
                    name, std::shared_ptr<Buffer>(m_arguments, &m_arguments->buffers[find_parameter(m_kernel, name)]));
        for (const auto& [name, path] : m_options.saved) {
            const Buffer& buffer = m_arguments->buffers[find_parameter(m_kernel, name)];
            if (path.ends_with(".bin"))
                runtime::write_file(path,
                                    {reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size()});
            else write_npy(path, buffer);
        }
    }

    const Options& m_options;
    const ir::Kernel& m_kernel;
    runtime::Kernel m_launcher;
    ir::Range m_range;
    report::Subject m_subject;
    std::shared_ptr<Arguments> m_arguments;
    std::map<std::size_t, Buffer> m_expected;
    Watch& m_watch;
    Result& m_result;
};

} // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

ir::Compilation compile(const Options& options, const std::atomic<bool>* stop) {
    runtime::Compiler compiler = runtime::Compiler::installed();
    if (!options.use_cache) compiler.cache_folder.clear();
    ir::CompileRequest request = options.request;
    runtime::name_kernel(request, options.kernel);
    return compiler.compile(request, stop);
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

Result run(const Options& options) {
    Result result;
    Watch watch(options.timeout);
    const Clock::time_point start = Clock::now();
    ir::Compilation compilation;
    catch_errors(result, [&] { compilation = compile(options, &watch.control().stop); });
    result.compile_seconds = seconds_since(start);
    result.warnings = compilation.diagnostics;
    if (result.error.empty()) {
        catch_errors(result, [&] { Runner(options, compilation, watch, result).run(); });
    } else if (was_interrupted() || watch.control().stop) {
        result.status = was_interrupted() ? interrupted : unsupported;
        result.error = watch.reason() + " while compiling";
    }
    return result;
}

} // namespace ki::cli
