#include "ki-emu/exec.hpp"

#include "ki-emu/output.hpp"
#include "report/page.hpp"
#include "report/sarif.hpp"
#include "session/process_log.hpp"
#include "support/error.hpp"
#include "support/install.hpp"
#include "support/process.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace ki::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// The program inherits them. They replace the variables that were set already.
void export_options(const std::vector<session::Given>& given) {
    std::map<std::string, std::string> variables;
    for (const auto& [row, value] : given) {
        if (!row->is_for(session::OptionRow::Driver)) continue;
        std::string& text = variables[row->variable()];
        text = ((row->form & session::OptionRow::List) != 0 && !text.empty() ? text + "\n" : "") +
               ((row->form & session::OptionRow::Path) != 0 ? fs::absolute(value).string() : value);
    }
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

std::atomic<pid_t> child = 0;

/// Returns the status as a shell gives it. A terminal sends its signals to the program too, so they are only outlived;
/// others are passed on.
int run_program(const support::Process& process, int output) {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
        if (info->si_code != SI_KERNEL && child != 0) kill(child, signal);
    };
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM}) sigaction(signal, &action, nullptr);
    try {
        child = support::spawn(process, {STDIN_FILENO, output, STDERR_FILENO});
    } catch (const Unsupported& error) {
        throw BadInput(error.what());
    }
    int status = 0;
    waitpid(child, &status, 0);
    child = 0;
    constexpr int signalled = 128;
    return WIFEXITED(status) ? WEXITSTATUS(status) : signalled + WTERMSIG(status);
}

Json with_verdict(const report::Summary& summary, const Json& facts) {
    Json result = report::render_verdict(summary);
    result.update(facts);
    return result;
}

} // namespace

int execute_program(const std::vector<std::string>& program, const std::vector<session::Given>& given) {
    const fs::path driver = support::installed_opencl_driver();
    if (!fs::exists(driver))
        throw Unsupported(fmt::format("'{}' is missing; 'tools/dev build' builds it", driver.string()));
    session::Options own;
    apply_options(own, given, {});
    export_options(given);
    const session::Options options = session::options_from_environment();
    if (!options.capture.empty()) fs::create_directories(options.capture);
    const support::File log(options.log.empty() ? nullptr : std::fopen(options.log.c_str(), "ae"));
    if (!options.log.empty() && !log)
        throw BadInput(
            fmt::format("cannot write '{}': {}", options.log.string(), std::generic_category().message(errno)));

    // Every loader takes a folder of .icd files, and only some take a library's path.
    const support::TemporaryFolder folder;
    support::write_file(folder.path() / "ki-emu.icd", driver.string() + "\n");
    unsetenv("OCL_ICD_FILENAMES");
    const support::File output = own.format != Format::Text ? support::memory_file() : nullptr;
    const int status =
        run_program({.command = program,
                     .environment = {"OCL_ICD_VENDORS=" + folder.path().string(),
                                     fmt::format("{}={}", session::results_variable, folder.path().string())}},
                    output ? fileno(output.get()) : STDOUT_FILENO);

    const report::Summary summary = session::take_summaries(folder.path());
    const Json facts{{"launches", summary.launches}, {"exit_status", status}};
    Json result = own.format == Format::Sarif ? facts : with_verdict(summary, facts);
    if (!options.json.empty())
        support::write_file(options.json, report::json_text(with_verdict(summary, facts)) + "\n");
    if (!options.report.empty())
        support::write_file(
            options.report,
            report::render_page(summary, fmt::format("{}, {}, exit status {}; {}", program[0], summary.launches_text(),
                                                     status, checks_text(options.settings.checks))));
    if (output) {
        result["output"] = support::contents_of(output);
        fmt::print("{}\n", own.format == Format::Sarif ? report::render_sarif(summary, KI_EMU_VERSION, result)
                                                       : report::json_text(result));
    } else {
        std::FILE* const stream = log ? log.get() : stderr;
        for (const report::Profile& profile : summary.profiles)
            fmt::print(stream, "{}\n", report::render_text(profile, wants_colour(stream)));
        fmt::print(stream, "ki-emu: {}\n",
                   summary_line(stream, {summary.findings.size(), summary.omitted, summary.suppressed},
                                summary.error.empty() ? "clean" : "incomplete", summary.launches_text(),
                                options.settings.checks));
    }
    return summary.findings.empty() ? status : session::findings;
}

} // namespace ki::cli
