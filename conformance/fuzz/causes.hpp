// Sorts reduced faults by their likely cause.
//
// A reduced kernel has only the constructs that its fault needs. So two faults of one kind count as one if the back end
// gave the same diagnostic, or if it gave none and the larger kernel has all the constructs of the smaller.
#pragma once

#include "fuzz/campaign.hpp"
#include "suite/clauses.hpp"

namespace ki::conformance {

struct Cause {
    std::string title; ///< "Wrong values with a barrier in a switch".
    const Clause* clause = nullptr;
    std::vector<const Fault*> faults; ///< The simplest first.
};

std::vector<Cause> group_by_cause(const std::vector<Fault>& faults);

} // namespace ki::conformance
