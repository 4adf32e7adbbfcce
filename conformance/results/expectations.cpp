#include "results/expectations.hpp"

#include "suite/catalog.hpp"
#include "support/rule_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::conformance {

std::vector<std::string> parse_expectations(std::string_view text) {
    std::vector<std::string> patterns;
    support::for_each_rule(text, expectations_version, [&](std::string_view line) {
        if (line.find_first_of(" \t") != line.npos) throw BadInput("a line has one pattern, without spaces");
        patterns.emplace_back(line);
    });
    return patterns;
}

void apply_expectations(Report& report, std::span<const std::string> patterns) {
    for (CaseResult& result : report.cases) {
        if (std::ranges::none_of(patterns, [&](const std::string& pattern) { return matches(pattern, result.id); }))
            continue;
        if (result.status == Status::Failed) result.status = Status::ExpectedFailure;
        if (result.status == Status::Passed) result.message = "though listed as expected to fail";
    }
}

std::string render_expectations(const Report& report) {
    const auto headline = [](const std::string& text) { return text.substr(0, text.find_first_of("\r\n")); };
    std::string text = fmt::format("version {}\n# {}\n", expectations_version, headline(report.description));
    for (const CaseResult& result : report.cases)
        if (result.status == Status::Failed || result.status == Status::ExpectedFailure)
            text += fmt::format("{}  # {}\n", result.id, headline(result.message));
    return text;
}

} // namespace ki::conformance
