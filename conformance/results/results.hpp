// How back ends did, and the forms in which that is written.
#pragma once

#include "suite/clauses.hpp"
#include "suite/reproducer.hpp"
#include "suite/stress.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ki::conformance {

enum class Status : std::uint8_t { Passed, Failed, Skipped, ExpectedFailure };
inline constexpr std::array<std::string_view, 4> status_names{"passed", "failed", "skipped", "expected_failure"};

struct CaseResult {
    std::string id;
    Status status = Status::Passed;
    std::string message; ///< What was wrong, or why it was skipped.
    std::string source; ///< Of a failure, without the prelude.
    double seconds = 0;
    std::vector<Outcome> outcomes; ///< Of a case of the memory model.
    std::optional<Reproducer> reproducer; ///< Of a failure that a host program can show. It is not in the JSON.

    /// Its id without the type and shape.
    std::string kernel() const { return id.substr(0, id.rfind('/', id.rfind('/') - 1)); }
};

struct Counts {
    std::array<std::size_t, status_names.size()> by_status{};

    std::size_t operator[](Status status) const { return by_status[static_cast<std::size_t>(status)]; }
    void add(Status status) { ++by_status[static_cast<std::size_t>(status)]; }
    std::size_t failures() const { return (*this)[Status::Failed] + (*this)[Status::ExpectedFailure]; }
    std::size_t total() const { return (*this)[Status::Passed] + (*this)[Status::Skipped] + failures(); }
};

struct Report {
    std::string backend; ///< As --backend takes it.
    std::string description;
    std::vector<CaseResult> cases;
    const Dialect* dialect = &opencl_3_dialect;
    Stress stress;

    /// Of one clause, or of all.
    Counts counts(const Clause* clause = nullptr) const;
    std::string rerun_command(const CaseResult& result) const;
    /// The first failed case of each kernel, and how many it has.
    std::vector<std::pair<const CaseResult*, std::size_t>> failed_kernels() const;
    /// The weak outcomes and the profile of progress, a line each under their headings.
    std::string observations() const;
};
using Reports = std::span<const Report>;

std::string render_text(Reports reports);
std::string render_junit(Reports reports);
std::string render_html(Reports reports);

/// Raise this with any change to the JSON that is more than a new field, and keep reading the earlier versions.
inline constexpr unsigned results_version = 1;
/// With `error`, the run did not finish.
std::string render_json(Reports reports, const std::string& error = "");
/// Adds the reports in some JSON. A back end that is already there gets their further cases. Throws BadInput.
void merge_json(std::vector<Report>& reports, std::string_view text);

} // namespace ki::conformance
