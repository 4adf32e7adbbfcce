// A captured launch is its source, followed by comments that leave its lines where they were:
//
//     // ki-emu capture: version 1
//     // --kernel sum
//     // --arg 0=@0-data.bin
//
// Each has one option of `ki-emu run`, and the rest of its line is the value, without quoting.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ki::session {

/// Raise this with any change to the format, and keep reading the earlier versions.
inline constexpr unsigned capture_version = 1;

using CapturedOption = std::pair<std::string, std::string>;

std::string with_captured_options(std::string source, std::span<const CapturedOption> options);
/// Nothing if the source is no capture. Throws BadInput.
std::optional<std::vector<CapturedOption>> captured_options(std::string_view source);

} // namespace ki::session
