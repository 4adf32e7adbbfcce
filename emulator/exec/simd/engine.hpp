// The fast engine: each instruction runs once for a whole group, over the lanes of a mask.
#pragma once

#include "exec/engine/engine.hpp"
#include "exec/simd/isa.hpp"

namespace ki::simd {

/// The kernel must outlive the engine. Items are shuffled by a launch's seed only if `is_shuffled`.
std::unique_ptr<engine::Engine> make_engine(const ir::Kernel& kernel, const Isa& isa, bool is_shuffled);

} // namespace ki::simd
