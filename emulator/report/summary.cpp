#include "report/summary.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace ki::ir {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, text, is_listing)
} // namespace ki::ir

namespace ki::support {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, file, line, function)
} // namespace ki::support

namespace ki::findings {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Label, file, line, column, length, source_line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, topic, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, kind, message, count, labels, notes, variant, object, cause, picture,
                                   host_stack, creation_stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, instructions, lanes, barriers, read, written)
} // namespace ki::findings

namespace ki::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile::File, source, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, kernel, launches, has_lanes, files, no_native_code_for)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Summary, findings, stops, error, suppressed, omitted, launches, profiles)

void Summary::merge(Summary other) {
    std::map<std::string, std::size_t> positions;
    for (const Diagnostic& finding : findings) positions.emplace(finding.cause, positions.size());
    for (Diagnostic& finding : other.findings) {
        if (const auto same = positions.find(finding.cause); same != positions.end())
            findings[same->second].count += finding.count;
        else findings.push_back(std::move(finding));
    }
    std::ranges::stable_partition(findings, std::not_fn(&Diagnostic::is_minor));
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
