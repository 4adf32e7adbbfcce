// Results as JUnit XML, and as one HTML page that compares back ends.
#include "protocol/messages.hpp"
#include "results/results.hpp"

#include <fmt/format.h>

#include <map>

namespace ki::conformance {
namespace {

constexpr const char* style = R"(
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { margin: 2em auto; padding: 0 1em; max-width: 75em }
table { border-collapse: collapse }
th, td { border: 1px solid #8886; padding: .3em .6em; text-align: left; vertical-align: top }
thead th { position: sticky; top: 0; background: Canvas; overflow-wrap: anywhere }
td { white-space: nowrap }
small { display: block; font-weight: normal; opacity: .8 }
pre { overflow-x: auto; background: #8882; padding: .6em }
.passed { background: #2a42 } .failed { background: #e336 } .expected { background: #fa05 } .skipped { opacity: .7 }
)";

/// XML has no place for most control characters, nor for bytes that are not UTF-8.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char character : Json::parse(dumped(text)).get<std::string>()) {
        if (std::string_view("<>&\"'\n\t").find(character) != std::string_view::npos)
            result += fmt::format("&#{};", int{character});
        else result += static_cast<unsigned char>(character) < ' ' ? '?' : character;
    }
    return result;
}

std::string details(const Report& report, const CaseResult& result) {
    return escaped(fmt::format("{}\n\n{}\n{}", result.message, result.source, report.rerun_command(result)));
}

std::string cell(const Counts& counts, const std::string& anchor) {
    if (counts.total() == 0) return "<td></td>";
    if (counts[Status::Skipped] == counts.total()) return R"(<td class="skipped">skipped</td>)";
    const std::string skipped =
        counts[Status::Skipped] == 0 ? "" : fmt::format("<small>{} skipped</small>", counts[Status::Skipped]);
    if (counts.failures() == 0)
        return fmt::format(R"(<td class="passed">{} passed{}</td>)", counts[Status::Passed], skipped);
    const bool is_expected = counts[Status::Failed] == 0;
    return fmt::format(R"(<td class="{}"><a href="#{}">{} of {} failed{}</a>{}</td>)",
                       is_expected ? "expected" : "failed", anchor, counts.failures(),
                       counts.failures() + counts[Status::Passed], is_expected ? " as expected" : "", skipped);
}

std::string section(const Report& report, std::size_t index) {
    std::string text = fmt::format("<h2 id=\"b{}\">{}</h2>\n", index, escaped(report.backend));
    std::map<std::string, std::size_t> reasons;
    const Clause* open = nullptr;
    for (const CaseResult& result : report.cases) {
        if (result.status == Status::Skipped) ++reasons[result.message];
        if (result.status != Status::Failed && result.status != Status::ExpectedFailure) continue;
        if (const Clause* clause = clause_of(result.id); std::exchange(open, clause) != clause)
            text += fmt::format("<h3 id=\"b{0}-{1}\">{1} {2}</h3>\n", index, clause->number, escaped(clause->rule));
        text += fmt::format("<details><summary>{}</summary><pre>{}</pre></details>\n", escaped(result.id),
                            details(report, result));
    }
    if (open == nullptr) text += "<p>No failures.</p>\n";
    if (const std::string seen = report.observations(); !seen.empty()) text += "<pre>" + escaped(seen) + "</pre>\n";
    for (const auto& [reason, count] : reasons) text += fmt::format("<p>{} skipped: {}</p>\n", count, escaped(reason));
    return text;
}

} // namespace

std::string render_junit(Reports reports) {
    std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
    for (const Report& report : reports) {
        const Counts counts = report.counts();
        text += fmt::format("<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n",
                            escaped(report.backend), counts.total(), counts[Status::Failed],
                            counts[Status::Skipped] + counts[Status::ExpectedFailure]);
        for (const CaseResult& result : report.cases) {
            const std::string headline = escaped(result.message.substr(0, result.message.find('\n')));
            text += fmt::format(R"(<testcase classname="{}" name="{}" time="{:.3f}">)", clause_of(result.id)->name,
                                escaped(result.id), result.seconds);
            if (result.status == Status::Failed)
                text += fmt::format(R"(<failure message="{}">{}</failure>)", headline, details(report, result));
            else if (result.status != Status::Passed)
                text += fmt::format(R"(<skipped message="{}{}"/>)",
                                    result.status == Status::Skipped ? "" : "failed as expected: ", headline);
            text += "</testcase>\n";
        }
        text += "</testsuite>\n";
    }
    return text + "</testsuites>\n";
}

std::string render_html(Reports reports) {
    std::string text =
        fmt::format("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                    "content=\"width=device-width\">\n"
                    "<title>ki-emu "
                    "conformance</title>\n<style>{}</style>\n<h1>Conformance</h1>\n<table>\n<thead><tr><th>Clause</th>",
                    style);
    for (const Report& report : reports)
        text += fmt::format("<th>{}<small>{}</small></th>", escaped(report.backend), escaped(report.description));
    text += "</tr></thead>\n<tr><th>All</th>";
    for (std::size_t i = 0; i < reports.size(); ++i) text += cell(reports[i].counts(), fmt::format("b{}", i));
    for (const Clause& clause : clauses) {
        if (std::ranges::all_of(reports, [&](const Report& report) { return report.counts(&clause).total() == 0; }))
            continue;
        text +=
            fmt::format("</tr>\n<tr><th>{} {}<small>{}</small></th>", clause.number, clause.name, escaped(clause.rule));
        for (std::size_t i = 0; i < reports.size(); ++i)
            text += cell(reports[i].counts(&clause), fmt::format("b{}-{}", i, clause.number));
    }
    text += "</tr>\n</table>\n";
    for (std::size_t i = 0; i < reports.size(); ++i) text += section(reports[i], i);
    return text + "</html>\n";
}

} // namespace ki::conformance
