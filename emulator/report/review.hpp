// Chooses what to report of a launch's findings: one for each cause, and none that the user has accepted.
#pragma once

#include "report/suppressions.hpp"

#include <functional>

namespace ki::report {

struct Review {
    std::vector<std::pair<const Finding*, Diagnostic>> reports;
    std::uint64_t suppressed = 0;
};

/// Whether the host looks at a byte of a buffer that is still undefined.
using IsResult = std::function<bool(ir::ObjectId buffer, std::uint64_t offset)>;

Review review(const Subject& subject, std::span<const Finding> findings, std::span<const Suppression> rules,
              const IsResult& is_result = {});

} // namespace ki::report
