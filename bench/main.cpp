// Times workloads on both engines and on each OpenCL driver, checks that they agree, and prints a Markdown table.
#include "contenders.hpp"
#include "device.hpp"
#include "ki-emu/compare.hpp"
#include "ki-emu/scalars.hpp"
#include "ki-emu/suite.hpp"
#include "measure.hpp"
#include "runtime/device.hpp"
#include "runtime/process.hpp"
#include "simd/isa.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cmath>

namespace {

using namespace ki;
using namespace ki::bench;

/// Drivers and twins may contract and approximate differently.
constexpr cli::Tolerance driver_tolerance{1e-3, 1e-3};

struct Settings {
    std::vector<std::string> paths{KI_WORKLOADS};
    std::vector<std::string> drivers;
    std::vector<std::string> skipped;
    unsigned threads = runtime::default_threads();
    std::string isa = "auto";
    double seconds = 0.2;
    unsigned rounds = 5;
};

Measurement measure_apart(const Contender& contender, const std::string& path, const Settings& settings) {
    const runtime::ProcessResult result = runtime::run(
        {.command = {"/proc/self/exe", "--measure", contender.device, "--threads", std::to_string(contender.threads),
                     "--isa", settings.isa, "--seconds", fmt::format("{}", settings.seconds), "--", path},
         .environment = contender.environment});
    if (result.exit_status != 0) throw std::runtime_error(result.signal != 0 ? "it crashed" : result.errors);
    return Measurement::parse(result.output);
}

void check_agreement(const Workload& workload, const std::string& ours, const std::string& theirs,
                     cli::Tolerance tolerance) {
    if (ours.size() != theirs.size()) throw std::runtime_error("its results have another size");
    std::size_t offset = 0;
    for (const std::size_t argument : workload.buffers()) {
        const cli::Buffer& shape = workload.arguments.buffers[argument];
        const auto part = [&](const std::string& results) {
            cli::Buffer buffer(shape.layout(), shape.elements());
            std::memcpy(buffer.bytes().data(), results.data() + offset, buffer.bytes().size());
            return buffer;
        };
        const bool is_float = cli::common_scalar(shape.layout()).value_or(ir::Scalar{}).kind == ir::Scalar::Kind::Float;
        if (const auto difference =
                cli::compare({workload.compilation.program, workload.kernel, workload.range}, argument, part(theirs),
                             part(ours), is_float ? tolerance : cli::Tolerance{}))
            throw std::runtime_error(difference->message);
        offset += shape.bytes().size();
    }
}

class Table {
public:
    explicit Table(const Settings& settings)
        : m_settings(settings), m_contenders(find_contenders(settings.drivers, settings.threads, settings.isa)) {
        std::erase_if(m_contenders, [&](const Contender& contender) {
            const auto is_skipped = [&](const std::string& name) {
                return std::ranges::count(settings.skipped, name) != 0;
            };
            return contender.name != "simd" &&
                   (is_skipped(contender.name) || (contender.device == "opencl" && is_skipped("drivers")));
        });
        m_columns.resize(m_contenders.size());
    }

    /// Returns whether everything ran and agreed.
    bool print(const std::vector<std::string>& paths) {
        std::vector<std::string> titles{"simd, ms"};
        for (std::size_t i = 1; i < m_contenders.size(); ++i) titles.push_back(m_contenders[i].name);
        print_row("workload", titles);
        print_row("---", std::vector<std::string>(titles.size(), "---:"));
        for (const std::string& path : paths) print_row(std::filesystem::path(path).stem(), measure_row(path));

        std::vector<std::string> means;
        for (const Column& column : m_columns) {
            const std::string mean =
                column.count == 0 ? "-"
                                  : cell(std::exp(column.log_sum / static_cast<double>(column.count)), means.empty());
            means.push_back(column.count % paths.size() == 0 ? mean : fmt::format("{} of {}", mean, column.count));
        }
        print_row("geometric mean", means);
        fmt::print("\nA ratio is that column's time over the SIMD engine's with basic checks. Threads: {}. Instruction "
                   "set: {}.\n",
                   m_settings.threads, simd::choose_isa(m_settings.isa).name);
        for (std::size_t i = 0; i < m_contenders.size(); ++i)
            if (m_contenders[i].device == "opencl") fmt::print("{}: {}\n", m_contenders[i].name, m_columns[i].version);
        fmt::print("{}", m_problems.empty() ? "All results agree.\n" : m_problems);
        return m_problems.empty();
    }

private:
    struct Column {
        double log_sum = 0;
        std::size_t count = 0;
        std::string version;
    };

    static std::string cell(double value, bool is_time) {
        return is_time ? fmt::format("{:.{}f}", value, value < 0.1 ? 5 : 3)
                       : fmt::format("{:.{}f}x", value, value < 20 ? 2 : 0);
    }

    static void print_row(const std::string& title, const std::vector<std::string>& cells) {
        fmt::print("| {:<14} |", title);
        for (const std::string& text : cells) fmt::print(" {:>13} |", text);
        fmt::print("\n");
        std::fflush(stdout);
    }

    /// The contenders take turns, and each keeps its best round, so that a slow spell of the machine favours none.
    std::vector<std::optional<Measurement>> best_of_rounds(const std::string& path) {
        std::vector<std::optional<Measurement>> best(m_contenders.size());
        for (unsigned round = 0; round < m_settings.rounds; ++round) {
            for (std::size_t i = 0; i < best.size(); ++i) {
                if (m_contenders[i].device == "c++" && !std::filesystem::exists(twins_of(path))) continue;
                if (round > 0 && (!best[i] || best[i]->seconds > m_settings.seconds)) continue;
                attempt(path, i, [&] {
                    Measurement next = measure_apart(m_contenders[i], path, m_settings);
                    if (!best[i] || next.seconds < best[i]->seconds) best[i] = std::move(next);
                });
            }
        }
        return best;
    }

    std::vector<std::string> measure_row(const std::string& path) {
        const Workload workload(cli::load_options(path, {}));
        const std::vector<std::optional<Measurement>> best = best_of_rounds(path);
        std::vector<std::string> cells(best.size(), "-");
        for (std::size_t i = 0; i < best.size(); ++i) {
            if (!best[0] || !best[i]) continue;
            attempt(path, i, [&, &ours = *best[0], &theirs = *best[i]] {
                check_agreement(workload, ours.results, theirs.results,
                                m_contenders[i].device == "opencl" || m_contenders[i].device == "c++"
                                    ? driver_tolerance
                                    : cli::Tolerance{});
                const double value = i == 0 ? 1000 * ours.seconds : theirs.seconds / ours.seconds;
                m_columns[i] = {m_columns[i].log_sum + std::log(value), m_columns[i].count + 1, theirs.version};
                cells[i] = cell(value, i == 0);
            });
        }
        return cells;
    }

    void attempt(const std::string& path, std::size_t contender, const std::function<void()>& action) {
        try {
            action();
        } catch (const std::exception& error) {
            m_problems += fmt::format("{} on {}: {}\n", path, m_contenders[contender].name, cli::trim(error.what()));
        }
    }

    const Settings& m_settings;
    std::vector<Contender> m_contenders;
    std::vector<Column> m_columns;
    std::string m_problems;
};

int run(int argc, char** argv) {
    Settings settings;
    std::string device;
    CLI::App app("Times kernels on ki-emu's engines and on the OpenCL drivers present.", "ki-bench");
    app.add_option("PATH", settings.paths,
                   "Kernels with a '// run:' comment, or folders of them; bench/workloads by default");
    app.add_option("--driver", settings.drivers, "NAME=PATH of another driver's .icd file or library")
        ->allow_extra_args(false);
    app.add_option("--skip", settings.skipped, "Leave out these columns, or all 'drivers'")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--threads", settings.threads, "For every contender")->check(CLI::Range(1U, runtime::max_threads));
    app.add_option("--isa", settings.isa, "The SIMD engine's instruction set");
    app.add_option("--seconds", settings.seconds, "How long a launch is repeated in a round")
        ->check(CLI::NonNegativeNumber);
    app.add_option("--rounds", settings.rounds, "Of these, the best counts; a launch longer than a round gets one")
        ->check(CLI::PositiveNumber);
    app.add_option("--measure", device)->group("");
    CLI11_PARSE(app, argc, argv);

    if (device.empty()) return Table(settings).print(cli::find_cases(settings.paths)) ? 0 : 1;
    const std::string bytes =
        measure(settings.paths[0], device, settings.threads, settings.isa, settings.seconds).serialize();
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
    return 0;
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
