// Runs calls of built-ins on their fast paths, alone or fused.
#pragma once

#include "tensors/call.hpp"

namespace ki::tensors {

/// Whether a call can be done tile by tile along with a chain before it, and every byte of memory end the same.
bool can_follow(std::span<const Call> chain, const Call& next);

/// Each call after the first can follow those before it. An input that is aliased is read first. Zero threads stand
/// for all.
void compute(std::span<const Call> chain, unsigned threads);
void compute_by_reference(const Call& call);

/// Between tensors of one shape and type that do not overlap. What is undefined stays so.
void copy(const Operand& target, const Operand& source);

/// "fused matmul of ... with leaky_relu and convert"
std::string fusion_text(std::span<const Call> chain);

} // namespace ki::tensors
