// Mistakes that a compiler could make, as changes to bytecode.
#pragma once

#include "ir/program.hpp"

#include <functional>

namespace ki::conformance {

using BarrierChoice = bool (*)(const ir::Kernel&, const ir::Barrier&, ir::BlockId);
std::function<void(ir::Kernel&)> dropping_barriers(BarrierChoice is_dropped);

bool has_local_arrays(const ir::Kernel& kernel);
bool has_early_return(const ir::Kernel& kernel);
void alias_equal_local_arrays(ir::Kernel& kernel);
/// A local array that no loop touches is taken for dead there, and lends its memory to one that only loops touch.
void reuse_local_arrays_in_loops(ir::Kernel& kernel);
/// For arrays of the kernel's own.
std::function<void(ir::Kernel&)> moving_arrays(ir::Space from, ir::Space to);
/// As if a branch that decides a barrier had to be the same in all items.
void follow_first_item(ir::Kernel& kernel);
/// The same for the switches that decide no barrier, in kernels that have barriers or in those that have none.
std::function<void(ir::Kernel&)> following_first_item_in_switches(bool has_barriers);
/// A loaded value has one place for the whole group while it waits at a barrier.
void share_values_at_barriers(ir::Kernel& kernel);
void round_halves_toward_zero(ir::Kernel& kernel);
std::function<void(ir::Kernel&)> replacing_atomic(ir::AtomicOp from, ir::AtomicOp to);

} // namespace ki::conformance
