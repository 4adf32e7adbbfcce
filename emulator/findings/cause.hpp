// The one rule for when two findings have the same cause, and are therefore reported once. It holds within a launch,
// and across launches, engines, seeds and processes.
//
// The cause is the kind, the kernel, the object, and the places that the fault is about:
//
// | Finding            | Places                                                                        |
// |--------------------|-------------------------------------------------------------------------------|
// | A race             | The lines of both accesses                                                    |
// | An undefined value | Where it comes from, not where it is used                                     |
// | A divergence       | The earliest barrier that items wait at, and the earliest other place of any  |
// | A deadlock         | The earliest loop that items are stuck in                                     |
// | Any other          | Its site                                                                      |
//
// A place includes the calls that led to it. It goes by its line's number and text, since hosts build many variants of
// a program under one name. Items, groups, indices and sizes are never part of a cause.
#pragma once

#include "findings/finding.hpp"
#include "findings/subject.hpp"

#include <set>

namespace ki::findings {

std::string cause_of(const Subject& subject, const Finding& finding);

/// Returns the cause of a finding that has no place in a kernel. `names` stand for one: a call, a parameter, a flag.
std::string cause_of(Kind kind, std::initializer_list<std::string_view> names);

/// Tells the findings of a launch that only follow from another of them.
class Consequences {
public:
    Consequences(const Subject& subject, std::span<const Finding> findings);

    bool contains(const Finding& finding) const;

private:
    std::set<const Race*> m_gravest_races; ///< One for each object and pair of lines.
    std::set<ir::ObjectId> m_raced;
    std::set<ir::SiteId> m_undefined_addresses;
};

} // namespace ki::findings
