// What `ki-emu conform` and `ki-emu fuzz` become, and the back ends that they start. It is a program of its own so that
// ki-emu needs no OpenCL.
#include "backends/backends.hpp"
#include "ki-conform/commands.hpp"
#include "ki-emu/command_line.hpp"
#include "ki-emu/output.hpp"
#include "ki-emu/watch.hpp"
#include "protocol/server.hpp"
#include "results/results.hpp"
#include "support/error.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>

namespace {

using namespace ki;
using namespace ki::conformance;

CLI::Option* add_common(CLI::App& app, CommonOptions& options, const std::vector<std::string>& formats) {
    CLI::Option* backend =
        app.add_option("--backend", options.backends,
                       "emu, emu:fiber, emu:cuda, native, opencl:NAME, opencl:DRIVER.so, the same with spirv: "
                       "to send SPIR-V, cuda, exec:COMMAND or mutant:NAME")
            ->allow_extra_args(false)
            ->type_name("B");
    app.add_option("--jobs", options.jobs, "Child processes at once; one per core by default")
        ->check(CLI::Range(1U, runtime::max_threads));
    app.add_option("--timeout", options.timeout, "Seconds after which a request counts as hung; 30 by default")
        ->check(CLI::Range(0.01, 1e6));
    app.add_option("--format", options.format, "The form of standard output")->check(CLI::IsMember(formats));
    return backend;
}

session::ExitStatus execute(int argc, char** argv) {
    CLI::App app("", "ki-emu");
    app.require_subcommand(1, 1);

    ConformOptions suite;
    CLI::App& conforming = *app.add_subcommand("conform", cli::conform_help);
    conforming.add_option("PATTERN,--filter", suite.patterns,
                          "The start of an id, which may have *, or a clause's number; all cases by default");
    add_common(conforming, suite, {"text", "json", "junit", "html"});
    conforming.add_flag("--list", suite.lists, "Show the ids, and in JSON the kernels too, without running");
    conforming.add_option("--shard", suite.shard, "Run the I-th of N parts, counted from 0 or from 1")
        ->type_name("I/N");
    const auto add_file = [&](const char* name, auto& value, const char* help) {
        conforming.add_option(name, value, help)->type_name("FILE")->allow_extra_args(false);
    };
    add_file("--expected-failures", suite.expected_failures,
             "Cases that may fail; one file for each back end, in their order");
    add_file("--write-expected-failures", suite.expectations_file, "Write such a file");
    add_file("--merge", suite.merged, "Add the JSON of another shard or back end");
    add_file("--json", suite.json_file, "Also write JSON");
    add_file("--junit", suite.junit_file, "Also write JUnit XML");
    add_file("--html", suite.html_file, "Also write a page that compares the back ends");
    conforming.add_option("--reports", suite.reports_folder, "Write a bug report for each kernel that fails")
        ->type_name("FOLDER");
    for (const StressOption& option : stress_options)
        conforming.add_option(option.name, suite.stress.*option.member, option.help)
            ->check(CLI::Range(option.least, option.most))
            ->capture_default_str();

    FuzzOptions campaign;
    CLI::App& fuzzing = *app.add_subcommand("fuzz", cli::fuzz_help);
    add_common(fuzzing, campaign, {"text", "json"})->required()->expected(1);
    fuzzing.add_option("--seed", campaign.seed, "That of the first kernel; 0 by default")
        ->check(CLI::NonNegativeNumber);
    fuzzing
        .add_option_function<std::uint64_t>(
            "--count", [&](std::uint64_t count) { campaign.count = count; }, "Kernels to try; 100 by default")
        ->check(CLI::PositiveNumber);
    fuzzing.add_option("--seconds", campaign.seconds, "Start no more kernels after this long")
        ->check(CLI::PositiveNumber);
    fuzzing
        .add_option("--reduce-seconds", campaign.seconds_to_reduce, "The time for reducing one fault; 120 by default")
        ->check(CLI::NonNegativeNumber);
    fuzzing.add_option("--out", campaign.folder, "For the reduced kernels and the reports; ki-fuzz by default")
        ->type_name("FOLDER");

    std::string served;
    app.add_subcommand("serve", "Be a back end, by the protocol on standard input and output")
        ->add_option("B", served)
        ->required();

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return session::clean;
    } catch (const CLI::ParseError& error) {
        throw BadInput(fmt::format("{}; see 'ki-emu {} --help'", error.what(), fuzzing.parsed() ? "fuzz" : "conform"));
    }
    if (!served.empty()) {
        // One that hangs would otherwise outlive a parent that is killed.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve([&] { return make_backend(served); });
        return session::clean;
    }
    cli::catch_interrupts();
    return fuzzing.parsed() ? fuzz(campaign) : conform(suite);
}

} // namespace

int main(int argc, char** argv) {
    session::Result result;
    session::catch_errors(result, [&] { result.status = execute(argc, argv); });
    if (result.error.empty()) return cli::flush_output(result.status);
    if (cli::asks_for_json({argv + 1, argv + argc})) std::fputs(render_json({}, result.error).c_str(), stdout);
    std::fputs(("error: " + result.error + "\n").c_str(), stderr);
    return result.status;
}
