// Turns pure steps into sweeps, and joins these to the accesses and moves around them.
#pragma once

#include "simd/script/draft.hpp"

namespace ki::simd {

/// For before the machine runs a pure step with a live operand. Returns whether it could be written as a sweep.
bool write_sweep(const Step& step, const ir::Instruction& instruction, Machine& machine, Draft& draft);

/// If the last step is the sweep that made `value`, each of these makes it write elsewhere, and returns true.
bool sweep_into_slot(ir::SlotId value, ir::SlotId slot, Machine& machine, Draft& draft);
bool sweep_into_memory(ir::SlotId value, const Route& route, Draft& draft);

} // namespace ki::simd
