// Results for a terminal: the failures, then a table by clause.
#include "support/text.hpp"
#include "ir/program.hpp"
#include "results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ki::conformance {
namespace {

std::string indented(const std::string& text, const char* margin) {
    std::string result;
    for (const std::string_view line :
         support::lines_of(std::string_view(text).substr(0, text.find_last_not_of('\n') + 1)))
        result += fmt::format("{}{}\n", margin, line);
    return result;
}

std::string failures(const Report& report) {
    std::string text;
    for (const auto& [first, count] : report.failed_kernels()) {
        const CaseResult& result = *first;
        const Clause& clause = *clause_of(result.id);
        text += fmt::format("FAIL {} on {}{}\n  clause {}: {}\n{}{}  rerun: {}\n\n", result.id, report.backend,
                            count > 1 ? fmt::format(", and {} more of this kernel", count - 1) : "", clause.number,
                            clause.rule, indented(result.message, "  "), indented(result.source, "  | "),
                            report.rerun_command(result));
    }
    return text;
}

std::string counts_text(const Counts& counts) {
    std::string text = fmt::format("{} passed, {} failed, {} skipped", counts[Status::Passed], counts[Status::Failed],
                                   counts[Status::Skipped]);
    return counts[Status::ExpectedFailure] == 0
               ? text
               : fmt::format("{}, {} failed as expected", text, counts[Status::ExpectedFailure]);
}

std::string table(const Report& report) {
    const bool has_expected = report.counts()[Status::ExpectedFailure] > 0;
    const auto row = [&](std::string_view number, std::string_view name, const auto&... cells) {
        return fmt::format("{:<6}{:<23}{:>7}{:>8}{:>9}{:>10}", number, name, cells...)
                   .substr(0, has_expected ? 63 : 53) +
               "\n";
    };
    const auto cell = [](std::size_t count) { return count == 0 ? "-" : std::to_string(count); };
    std::string text = fmt::format("{}: {}\n", report.backend, report.description) +
                       row("", "clause", "passed", "failed", "skipped", "expected");
    for (const Clause& clause : clauses)
        if (const Counts counts = report.counts(&clause); counts.total() > 0)
            text += row(clause.number, clause.name, cell(counts[Status::Passed]), cell(counts[Status::Failed]),
                        cell(counts[Status::Skipped]), cell(counts[Status::ExpectedFailure]));
    std::map<std::pair<Status, std::string>, std::size_t> remarks;
    for (const CaseResult& result : report.cases)
        if (result.status == Status::Skipped || (result.status == Status::Passed && !result.message.empty()))
            ++remarks[{result.status, result.message}];
    for (const auto& [remark, count] : remarks)
        text +=
            fmt::format("{} {}: {}\n", count, status_names.at(static_cast<std::size_t>(remark.first)), remark.second);
    return text + report.observations() + counts_text(report.counts()) + "\n";
}

} // namespace

std::string Report::observations() const {
    std::string weak;
    std::string progress;
    for (const CaseResult& result : cases) {
        std::uint64_t tries = 0;
        for (const Outcome& outcome : result.outcomes) tries += outcome.count;
        for (const auto& [text, kind, count] : result.outcomes) {
            if (kind == Outcome::Kind::Weak)
                weak += fmt::format("  {:>8} of {}  {}: {}\n", count, tries, result.kernel(), text);
            if (kind == Outcome::Kind::Progress || kind == Outcome::Kind::Stall)
                progress += fmt::format("  {:<8}{}\n", kind == Outcome::Kind::Stall ? "stalls" : "ends", text);
        }
    }
    return (weak.empty() ? "" : "weak outcomes, which are allowed:\n" + weak) +
           (progress.empty() ? "" : "progress, as seen in this run:\n" + progress);
}

std::string render_text(Reports reports) {
    std::string text;
    for (const Report& report : reports) text += (text.empty() ? "" : "\n") + failures(report) + table(report);
    return text;
}

} // namespace ki::conformance
