// Compares the contents of two buffers.
#pragma once

#include "report/wording.hpp"
#include "session/arguments/buffer.hpp"

namespace ki::session {

struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// Values agree if |actual - expected| <= absolute + relative * |expected|, or if both are NaN. The buffers have one
/// size and belong to `parameter`. Returns a wrong-result finding if any do not.
std::optional<findings::Diagnostic> compare(const findings::Subject& subject, std::size_t parameter,
                                            const Elements& actual, const Elements& expected, Tolerance tolerance,
                                            std::string_view expected_as = "expected");

} // namespace ki::session
