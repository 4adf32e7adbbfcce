#include "session/verdict.hpp"

#include "findings/cause.hpp"
#include "report/picture.hpp"
#include "report/wording.hpp"

namespace ki::session {

void Verdict::add(findings::Diagnostic diagnostic, const findings::Subject& subject, const Options& options) {
    if (findings::is_suppressed(diagnostic, subject, options.suppressions)) {
        ++suppressed;
        return;
    }
    if (options.settings.keeps_history) diagnostic.picture = report::picture_of(subject, diagnostic);
    reports.push_back({std::move(diagnostic)});
}

Verdict review(const findings::Subject& subject, std::span<const findings::Finding> findings, const Options& options,
               const IsUndefinedResult& is_undefined_result) {
    const auto is_harmless_copy = [&](const findings::Finding& finding) {
        const auto* use = std::get_if<findings::UndefinedUse>(&finding.detail);
        return use != nullptr && use->use == findings::UndefinedUse::Use::Copy &&
               !(is_undefined_result && is_undefined_result(use->buffer, use->offset));
    };
    const findings::Consequences consequences(subject, findings);
    std::set<std::string> causes;
    Verdict verdict;
    for (const findings::Finding& finding : findings) {
        if (consequences.contains(finding) || is_harmless_copy(finding)) continue;
        findings::Diagnostic diagnostic = report::describe(subject, finding);
        if (const auto* use = std::get_if<findings::UndefinedUse>(&finding.detail);
            use != nullptr && use->use == findings::UndefinedUse::Use::Copy)
            verdict.undefined_copies.emplace_back(*use, diagnostic.cause);
        if (findings::is_suppressed(diagnostic, subject, options.suppressions)) {
            ++verdict.suppressed;
        } else if (causes.insert(diagnostic.cause).second) {
            diagnostic.picture = report::picture_of(subject, finding);
            verdict.reports.push_back({std::move(diagnostic), finding});
        }
    }
    std::ranges::stable_partition(verdict.reports, [](const Report& report) { return !report.diagnostic.is_minor(); });
    return verdict;
}

bool is_suppressed(const findings::Diagnostic& diagnostic, const std::string& kernel, const Options& options) {
    return findings::is_suppressed(diagnostic, {{}, {.name = kernel}, {}}, options.suppressions);
}

} // namespace ki::session
