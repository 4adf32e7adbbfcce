#include "findings/cause.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::findings {
namespace {

enum class Precision : std::uint8_t { Line, Column };

std::string place_of(const Subject& subject, ir::SiteId site, Precision precision) {
    std::string text;
    for (; site != ir::none; site = subject.kernel.sites[site].caller) {
        const ir::Site& place = subject.kernel.sites[site];
        const std::string_view line = subject.line_at(site);
        text += fmt::format("{}:{}:{}\n", place.line, precision == Precision::Column ? place.column : 0,
                            line.empty() ? subject.program.files[place.file].path : line);
    }
    return text;
}

std::string places_in(const Subject& subject, const Race& race) {
    const std::set places{place_of(subject, race.sides[0].site, Precision::Line),
                          place_of(subject, race.sides[1].site, Precision::Line)};
    return fmt::format("{}", fmt::join(places, "and\n"));
}

std::string places_in(const Subject& subject, const UndefinedUse& use) {
    const Source& source = use.source;
    if (source.kind == Source::Kind::Object)
        return place_of(subject, subject.kernel.objects[source.index].declaration, Precision::Column);
    if (source.kind != Source::Kind::Variable) return place_of(subject, source.site, Precision::Line);
    const ir::Variable& variable = subject.kernel.variables[source.index];
    // A temporary has neither a name nor a declaration.
    return variable.name +
           place_of(subject, variable.declaration == ir::none ? use.site : variable.declaration, Precision::Column);
}

/// Returns the earliest site of the parties that `counts`.
template <class Counts> ir::SiteId earliest(std::span<const Party> parties, Counts counts) {
    ir::SiteId site = ir::none;
    for (const Party& party : parties)
        if (counts(party)) site = std::min(site, party.site);
    return site;
}

std::string places_in(const Subject& subject, const Divergence& divergence) {
    const ir::SiteId barrier =
        earliest(divergence.parties, [](const Party& party) { return party.state == Party::State::Waiting; });
    const ir::SiteId other = earliest(divergence.parties, [&](const Party& party) { return party.site != barrier; });
    return place_of(subject, barrier, Precision::Column) + "and\n" + place_of(subject, other, Precision::Column);
}

std::string places_in(const Subject& subject, const Deadlock& deadlock) {
    if (deadlock.lack != Deadlock::Lack::None) return place_of(subject, deadlock.waits.at(0).site, Precision::Column);
    return place_of(subject,
                    earliest(deadlock.parties, [](const Party& party) { return party.state == Party::State::Running; }),
                    Precision::Column);
}

std::string places_in(const Subject& subject, const BadAccess& access) {
    // One change to the declaration mends every access.
    if (access.fault == BadAccess::Fault::Underaligned)
        return place_of(subject, subject.kernel.objects[access.object].declaration, Precision::Column);
    return place_of(subject, access.site, Precision::Column);
}

std::string places_in(const Subject& subject, const ItemFault& fault) {
    return place_of(subject, fault.site, Precision::Column);
}

} // namespace

std::string cause_of(Kind kind, std::initializer_list<std::string_view> names) {
    return fmt::format("{}\n{}", name(kind), fmt::join(names.begin(), names.end(), "\n"));
}

std::string cause_of(const Subject& subject, const Finding& finding) {
    const auto* race = std::get_if<Race>(&finding.detail);
    // A compiler that narrows one atomic's scope narrows them all.
    if (race != nullptr && race->is_about_scope() && ir::is_module(subject.language))
        return cause_of(Kind::DataRace, {atomic_scope_variant});
    const ir::ObjectId object = object_of(finding);
    return cause_of(kind_of(finding),
                    {subject.kernel.name,
                     object == ir::none ? "" : std::string_view(subject.kernel.objects[object].name),
                     // A harmless race must not hide a later one on the same lines.
                     race != nullptr && race->is_same_value ? same_value_variant : "",
                     std::visit([&](const auto& detail) { return places_in(subject, detail); }, finding.detail)});
}

Consequences::Consequences(const Subject& subject, std::span<const Finding> findings) {
    std::map<std::pair<ir::ObjectId, std::string>, const Race*> gravest;
    for (const Finding& finding : findings) {
        if (const auto* use = std::get_if<UndefinedUse>(&finding.detail);
            use != nullptr && use->use == UndefinedUse::Use::Address)
            m_undefined_addresses.insert(use->site);
        const auto* race = std::get_if<Race>(&finding.detail);
        if (race == nullptr) continue;
        if (!race->is_same_value && !race->is_about_scope()) m_raced.insert(race->object);
        const Race*& other = gravest[{race->object, places_in(subject, *race)}];
        if (other == nullptr || race->variant() < other->variant()) other = race;
    }
    for (const auto& [lines, race] : gravest) m_gravest_races.insert(race);
}

bool Consequences::contains(const Finding& finding) const {
    if (const auto* race = std::get_if<Race>(&finding.detail)) return !m_gravest_races.contains(race);
    if (const auto* access = std::get_if<BadAccess>(&finding.detail))
        return m_undefined_addresses.contains(access->site);
    // Whether a racing read comes too early depends on the schedule.
    const auto* use = std::get_if<UndefinedUse>(&finding.detail);
    return use != nullptr && use->source.kind == Source::Kind::Object && m_raced.contains(use->source.index);
}

} // namespace ki::findings
