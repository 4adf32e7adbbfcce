#include "table.hpp"

#include "device.hpp"
#include "measure.hpp"
#include "session/arguments/scalars.hpp"
#include "session/compare.hpp"
#include "session/files/load.hpp"
#include "session/options/parser.hpp"
#include "support/install.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace ki::bench {
namespace {

constexpr session::Tolerance loose_tolerance{1e-3, 1e-3};

Measurement measure_apart(const Contender& contender, const Row& row, double seconds) {
    const support::ProcessResult result =
        support::run({.command = {support::own_executable(), "--measure", contender.device, "--threads",
                                  std::to_string(contender.threads), "--isa", contender.isa, "--seconds",
                                  fmt::format("{}", seconds), "--options", " " + row.options, "--", row.path},
                      .environment = contender.environment});
    if (result.exit_status != 0) throw std::runtime_error(result.signal != 0 ? "it crashed" : result.errors);
    return Measurement::parse(result.output);
}

void check_agreement(const Workload& workload, const std::string& ours, const std::string& theirs,
                     session::Tolerance tolerance) {
    if (ours.size() != theirs.size()) throw std::runtime_error("its results have another size");
    std::size_t offset = 0;
    for (const std::size_t argument : workload.buffers()) {
        const session::Buffer& shape = workload.arguments.buffers[argument];
        const auto part = [&](const std::string& results) {
            session::Buffer buffer(shape.layout(), shape.elements());
            std::memcpy(buffer.bytes().data(), results.data() + offset, buffer.bytes().size());
            return buffer;
        };
        const bool is_float =
            session::common_scalar(shape.layout()).value_or(ir::Scalar{}).kind == ir::Scalar::Kind::Float;
        if (const auto difference =
                session::compare({workload.compilation.program, workload.kernel, workload.range}, argument,
                                 part(theirs).view(), part(ours).view(), is_float ? tolerance : session::Tolerance{}))
            throw std::runtime_error(difference->message);
        offset += shape.bytes().size();
    }
}

class Filler {
public:
    Filler(const std::vector<Contender>& columns, const Effort& effort) : m_columns(columns), m_effort(effort) {}

    std::vector<std::optional<double>> measure_row(const Row& row) {
        const Workload workload(session::load_options(row.path, session::parse_options(row.options)));
        const std::vector<std::optional<Measurement>> best = best_of_rounds(row);
        std::vector<std::optional<double>> cells(best.size());
        for (std::size_t i = 0; i < best.size(); ++i) {
            const Contender& column = m_columns[i];
            const std::optional<Measurement>& ours = best[column.baseline];
            const std::optional<Measurement>& theirs = best[i];
            if (!ours || !theirs) continue;
            if (column.is_peer) versions[column.name] = theirs->version;
            attempt(row, column, [&, &base = *ours, &own = *theirs] {
                check_agreement(workload, base.results, own.results,
                                column.is_exact ? session::Tolerance{} : loose_tolerance);
                cells[i] = i == column.baseline ? 1000 * own.seconds : own.seconds / base.seconds;
            });
        }
        return cells;
    }

    std::map<std::string, std::string> versions;
    std::string problems;

private:
    /// The contenders take turns, and each keeps its best round, so that a slow spell of the machine favours none.
    std::vector<std::optional<Measurement>> best_of_rounds(const Row& row) {
        std::vector<std::optional<Measurement>> best(m_columns.size());
        for (unsigned round = 0; round < m_effort.rounds; ++round) {
            for (std::size_t i = 0; i < best.size(); ++i) {
                const Contender& column = m_columns[i];
                if (const auto twins = twins_of(row.path, column.device);
                    !twins.empty() && !std::filesystem::exists(twins))
                    continue;
                const bool is_long = column.device != "opencl-cold" && best[i] && best[i]->seconds > m_effort.seconds;
                if (round > 0 && (!best[i] || is_long)) continue;
                attempt(row, column, [&] {
                    Measurement next = measure_apart(column, row, m_effort.seconds);
                    if (!best[i] || next.seconds < best[i]->seconds) best[i] = std::move(next);
                });
            }
        }
        return best;
    }

    void attempt(const Row& row, const Contender& column, const std::function<void()>& action) {
        try {
            action();
        } catch (const std::exception& error) {
            problems += fmt::format("{} on {}: {}\n", row.title, column.name, support::trim(error.what()));
        }
    }

    const std::vector<Contender>& m_columns;
    const Effort& m_effort;
};

std::string cell_text(std::optional<double> value, bool is_time) {
    if (!value) return "-";
    return is_time ? fmt::format("{:.{}f}", *value, *value < 0.1 ? 4 : 3)
                   : fmt::format("{:.{}f}x", *value, *value < 20 ? 2 : 0);
}

} // namespace

std::optional<double> Table::mean(std::size_t column) const {
    double log_sum = 0;
    double count = 0;
    for (const auto& row : cells) {
        log_sum += std::log(row[column].value_or(1));
        count += row[column] ? 1 : 0;
    }
    return count == 0 ? std::nullopt : std::optional(std::exp(log_sum / count));
}

bool Table::fill(const Effort& effort) {
    const auto is_time = [&](std::size_t column) { return columns[column].baseline == column; };
    const auto print_row = [&](const std::string& title, const std::function<std::string(std::size_t)>& text) {
        fmt::print("| {:<22} |", title);
        for (std::size_t column = 0; column < columns.size(); ++column) fmt::print(" {:>11} |", text(column));
        fmt::print("\n");
        std::fflush(stdout);
    };
    print_row("workload", [&](std::size_t column) { return columns[column].name + (is_time(column) ? ", ms" : ""); });
    print_row("---", [](std::size_t) { return "---:"; });
    Filler filler(columns, effort);
    for (const Row& row : rows) {
        cells.push_back(filler.measure_row(row));
        print_row(row.title, [&](std::size_t column) { return cell_text(cells.back()[column], is_time(column)); });
    }
    print_row("geometric mean", [&](std::size_t column) {
        const auto count = static_cast<std::size_t>(
            std::ranges::count_if(cells, [&](const auto& row) { return row[column].has_value(); }));
        return cell_text(mean(column), is_time(column)) +
               (count % rows.size() == 0 ? "" : fmt::format(" of {}", count));
    });
    fmt::print("\nA ratio is that column's time over the nearest time to its left.\n");
    for (const auto& [name, version] : filler.versions) fmt::print("{}: {}\n", name, version);
    fmt::print("{}", filler.problems.empty() ? "All results agree.\n" : filler.problems);
    return filler.problems.empty();
}

} // namespace ki::bench
