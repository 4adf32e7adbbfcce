// The checked launch of built-in kernels.
#pragma once

#include "session/verdict.hpp"
#include "tensors/call.hpp"

namespace ki::session {

enum class Computing : std::uint8_t { Fast, ByReference };

/// Checks and computes calls of which each can follow those before it. `kernels` are the names that the host has given
/// them, if it has. Returns a verdict for each call.
std::vector<Verdict> launch_built_ins(std::span<const tensors::Call> chain, const Options& options,
                                      std::span<const std::string> kernels = {}, Computing computing = Computing::Fast);

} // namespace ki::session
