#include "report/summary.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace ki::ir {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, text, is_listing)
} // namespace ki::ir

namespace ki::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Label, file, line, column, length, source_line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, topic, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, kind, message, count, labels, notes, variant, object, picture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, instructions, lanes, barriers, read, written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile::File, source, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, kernel, launches, has_lanes, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Summary, findings, stops, error, suppressed, omitted, launches, profiles)

void Summary::merge(Summary other) {
    const auto place = [](const Label& label) { return std::tie(label.file, label.line, label.column, label.text); };
    const auto earlier = static_cast<std::ptrdiff_t>(findings.size());
    for (Diagnostic& finding : other.findings) {
        const auto same = std::find_if(findings.begin(), findings.begin() + earlier, [&](const Diagnostic& any) {
            return any.message == finding.message && std::ranges::equal(any.labels, finding.labels, {}, place, place);
        });
        if (same == findings.begin() + earlier) findings.push_back(std::move(finding));
        else same->count += finding.count;
    }
    std::ranges::move(other.stops, std::back_inserter(stops));
    if (!other.error.empty()) error = std::move(other.error);
    suppressed += other.suppressed;
    omitted += other.omitted;
    launches += other.launches;
    for (Profile& profile : other.profiles) add_profile(profiles, std::move(profile));
}

/// As CBOR, which unlike JSON keeps source text that is not UTF-8, and so its columns.
std::string serialize(const Summary& summary) {
    std::string bytes;
    nlohmann::json::to_cbor(summary, bytes);
    return bytes;
}

Summary deserialize_summary(std::string_view bytes) { return nlohmann::json::from_cbor(bytes).get<Summary>(); }

} // namespace ki::report
