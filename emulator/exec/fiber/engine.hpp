// The reference engine: each work-item interprets the bytecode on a fiber of its own, and is suspended at barriers.
#pragma once

#include "exec/engine/engine.hpp"

namespace ki::fiber {

/// The kernel must outlive the engine.
std::unique_ptr<engine::Engine> make_engine(const ir::Kernel& kernel);

} // namespace ki::fiber
