// --expect.
#pragma once

#include "ki-emu/buffer.hpp"
#include "report/wording.hpp"

namespace ki::cli {

struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// Values agree if |actual - expected| <= absolute + relative * |expected|, or if both are NaN. The buffers have one
/// size and belong to `parameter`. Returns a wrong-result finding if any do not.
std::optional<report::Diagnostic> compare(const report::Subject& subject, std::size_t parameter, const Buffer& actual,
                                          const Buffer& expected, Tolerance tolerance,
                                          std::string_view expected_as = "expected");

} // namespace ki::cli
