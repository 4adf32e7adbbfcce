// The benchmarks' command line.
#include "exec/simd/isa.hpp"
#include "ki-emu/suite.hpp"
#include "measure.hpp"
#include "plot.hpp"
#include "runtime/device.hpp"
#include "saxpy.hpp"
#include "scaling.hpp"
#include "support/files.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace {

using namespace ki;
using namespace ki::bench;

struct Settings {
    std::vector<std::string> paths{KI_BENCH_DIR "/workloads"};
    std::vector<std::string> drivers;
    std::vector<std::string> skipped;
    std::string only;
    unsigned threads = runtime::default_threads();
    std::string isa = "auto";
    Effort effort;
    bool is_saxpy = false;
    bool is_cold = false;
    bool is_scaling = false;
    std::string other_build;
    std::string plot;
};

std::vector<Contender> columns_for(const Settings& settings) {
    if (!settings.other_build.empty()) return two_builds(settings.other_build, settings.threads, settings.isa);
    std::vector<Contender> columns = own_contenders(settings.threads, settings.isa);
    if (settings.is_saxpy || settings.is_cold) columns.resize(1);
    if (settings.is_saxpy && !settings.is_cold)
        columns.push_back({.name = "loop", .device = "loop", .threads = settings.threads, .is_exact = false});
    std::ranges::copy(find_peers(settings.drivers, settings.threads), std::back_inserter(columns));
    const auto is_skipped = [&](const std::string& name) { return std::ranges::count(settings.skipped, name) != 0; };
    columns.erase(std::remove_if(columns.begin() + 1, columns.end(),
                                 [&](const Contender& column) {
                                     return is_skipped(column.name) || (column.is_peer && is_skipped("drivers"));
                                 }),
                  columns.end());
    for (Contender& column : columns)
        if (settings.is_cold) column.device = "opencl-cold";
    return columns;
}

std::vector<Row> rows_for(const Settings& settings) {
    std::vector<Row> rows = settings.is_saxpy ? saxpy_rows() : std::vector<Row>();
    // The time to load does not depend on the size.
    if (settings.is_cold) std::erase_if(rows, [](const Row& row) { return !row.title.ends_with("/1024"); });
    if (!settings.is_saxpy)
        for (const std::string& path : cli::find_cases(settings.paths))
            rows.push_back({std::filesystem::path(path).stem(), path});
    std::erase_if(rows, [&](const Row& row) { return row.title.find(settings.only) == std::string::npos; });
    if (rows.empty()) throw std::runtime_error("no row has '" + settings.only + "' in its name");
    return rows;
}

int run(int argc, char** argv) {
    Settings settings;
    std::string device;
    std::string options;
    CLI::App app("Times kernels on ki-emu and on the OpenCL drivers present.", "ki-bench");
    app.add_option("PATH", settings.paths,
                   "Kernels with a '// run:' comment, or folders of them; bench/workloads by default");
    app.add_option("--driver", settings.drivers, "NAME=PATH of another driver's .icd file or library")
        ->allow_extra_args(false);
    app.add_option("--skip", settings.skipped, "Leave out these columns, or all other 'drivers'")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--only", settings.only, "Time only the rows that have this text in their names");
    app.add_option("--threads", settings.threads, "For every contender")->check(CLI::Range(1U, runtime::max_threads));
    app.add_option("--isa", settings.isa, "The SIMD engine's instruction set");
    app.add_option("--seconds", settings.effort.seconds, "How long a launch is repeated in a round")
        ->check(CLI::NonNegativeNumber);
    app.add_option("--rounds", settings.effort.rounds,
                   "Of these, the best counts; a launch longer than a round gets one")
        ->check(CLI::PositiveNumber);
    app.add_flag("--saxpy", settings.is_saxpy, "Run KernelAbstractions' saxpy benchmark instead");
    app.add_flag("--cold", settings.is_cold, "Time loading a driver, compiling and one launch, with empty caches");
    app.add_flag("--scaling", settings.is_scaling, "Time ever longer kernels from source to result instead");
    app.add_option("--compare", settings.other_build, "Time only this build and the one in that build folder")
        ->check(CLI::ExistingDirectory)
        ->excludes("--cold");
    app.add_option("--plot", settings.plot, "Also draw the other drivers' ratios into this SVG file");
    app.add_option("--measure", device)->group("");
    app.add_option("--options", options)->group("");
    CLI11_PARSE(app, argc, argv);

    if (!device.empty()) {
        const std::string bytes =
            measure(settings.paths[0], options, device, settings.threads, settings.isa, settings.effort.seconds)
                .serialize();
        std::fwrite(bytes.data(), 1, bytes.size(), stdout);
        return 0;
    }
    if (settings.is_scaling) {
        print_scaling();
        return 0;
    }
    if (!settings.plot.empty()) support::check_folder_of(settings.plot);
    const std::string_view isa = simd::choose_isa(settings.isa).name;
    Table table{rows_for(settings), columns_for(settings)};
    const bool is_sound = table.fill(settings.effort);
    fmt::print("Threads: {}. Instruction set: {}.\n", settings.threads, isa);
    if (!settings.plot.empty()) support::write_file(settings.plot, plot_as_svg(table));
    return is_sound ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
