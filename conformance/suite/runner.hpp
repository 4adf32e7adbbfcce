// Runs cases on a back end.
#pragma once

#include "protocol/client.hpp"
#include "results/results.hpp"
#include "suite/catalog.hpp"

namespace ki::conformance {

/// Each job has a child process. `on_result` is called for one case at a time. Once the connection says to stop, the
/// report has the cases that were done.
Report run_cases(const Connection& connection, const std::vector<std::vector<const Case*>>& lists, unsigned jobs,
                 const Stress& stress, const std::function<void(const CaseResult&)>& on_result = {});

} // namespace ki::conformance
