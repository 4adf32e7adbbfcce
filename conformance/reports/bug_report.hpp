// One cause of failures, written out for the back end's bug tracker.
#pragma once

#include "suite/clauses.hpp"
#include "suite/reproducer.hpp"

#include <filesystem>
#include <optional>

namespace ki::conformance {

struct BugReport {
    std::string title;
    std::string backend; ///< As --backend takes it.
    Device device;
    const Clause* clause = nullptr;
    std::string observed; ///< The expected and observed values, or what happened instead.
    std::string kernel; ///< Without the prelude.
    std::optional<Reproducer> reproducer;
    std::string rerun;
};

/// Makes the folder, with report.md and the host program. Returns the path of the first.
std::filesystem::path write_report(const std::filesystem::path& folder, const BugReport& report);

} // namespace ki::conformance
