// A case about tensors, built-in kernels or command buffers.
#pragma once

#include "protocol/backend.hpp"

namespace ki::conformance {

struct TensorCase {
    enum class Expectation : std::uint8_t { Values, RepeatedValues, Error };

    std::string id;
    TensorJob job;
    Expectation expectation = Expectation::Values;
    double tolerance = 0; ///< Absolute.

    std::vector<std::string> needs() const;
    /// The job without its data.
    std::string text() const;
    /// What was wrong, which may be nothing. There is no answer if the device does not support the job.
    std::optional<std::string> judge(Backend& backend) const;
};

std::vector<TensorCase> make_tensor_cases();

/// Every one that such a case can need.
std::set<std::string> tensor_features();

} // namespace ki::conformance
