#include "report/review.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ki::report {
namespace {

using Use = UndefinedUse::Use;

/// A site's line, and those of the calls that led to it.
using Lines = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

Lines lines_to(const ir::Kernel& kernel, ir::SiteId site) {
    Lines lines;
    for (; site != ir::none; site = kernel.sites[site].caller)
        lines.emplace_back(kernel.sites[site].file, kernel.sites[site].line);
    return lines;
}

/// Tells the findings that only follow from another.
class Echoes {
public:
    Echoes(const ir::Kernel& kernel, std::span<const Finding> findings) : m_kernel(kernel) {
        for (const Finding& finding : findings) {
            if (const auto* use = std::get_if<UndefinedUse>(&finding.detail);
                use != nullptr && use->use == Use::Address)
                m_undefined_addresses.insert(use->site);
            const auto* race = std::get_if<Race>(&finding.detail);
            if (race == nullptr) continue;
            if (!race->is_same_value && !race->is_about_scope()) m_raced.insert(race->object);
            const Race*& gravest = m_races[key_of(*race)];
            if (gravest == nullptr || race->variant() < gravest->variant()) gravest = race;
        }
    }

    bool is_echo(const Finding& finding) const {
        if (const auto* race = std::get_if<Race>(&finding.detail)) return m_races.at(key_of(*race)) != race;
        if (const auto* access = std::get_if<BadAccess>(&finding.detail))
            return m_undefined_addresses.contains(access->site);
        // Whether a racing read comes too early depends on the schedule.
        const auto* use = std::get_if<UndefinedUse>(&finding.detail);
        return use != nullptr && use->source.kind == Source::Kind::Object && m_raced.contains(use->source.index);
    }

private:
    using Key = std::pair<ir::ObjectId, std::set<Lines>>;
    Key key_of(const Race& race) const {
        return {race.object, {lines_to(m_kernel, race.sides[0].site), lines_to(m_kernel, race.sides[1].site)}};
    }

    const ir::Kernel& m_kernel;
    std::map<Key, const Race*> m_races;
    std::set<ir::ObjectId> m_raced;
    std::set<ir::SiteId> m_undefined_addresses;
};

} // namespace

Review review(const Subject& subject, std::span<const Finding> findings, std::span<const Suppression> rules,
              const IsResult& is_result) {
    const Echoes echoes(subject.kernel, findings);
    std::set<std::tuple<Source::Kind, std::uint32_t, Lines>> reported_sources;
    bool has_reported_scope = false;
    Review result;
    for (const Finding& finding : findings) {
        const auto* use = std::get_if<UndefinedUse>(&finding.detail);
        if (echoes.is_echo(finding) ||
            (use != nullptr && use->use == Use::Copy && !(is_result && is_result(use->buffer, use->offset))))
            continue;
        Diagnostic diagnostic = describe(subject, finding);
        if (is_suppressed(diagnostic, subject, rules)) {
            ++result.suppressed;
            continue;
        }
        if (diagnostic.variant == atomic_scope_variant && ir::is_module(subject.language) &&
            std::exchange(has_reported_scope, true))
            continue;
        if (use != nullptr) {
            const Source& source = use->source;
            if (!reported_sources
                     .emplace(source.kind, source.index,
                              lines_to(subject.kernel, source.kind == Source::Kind::Object ? ir::none : source.site))
                     .second)
                continue;
        }
        result.reports.emplace_back(&finding, std::move(diagnostic));
    }
    return result;
}

} // namespace ki::report
