// One launch through native code, over threads.
#pragma once

#include "exec/native/code.hpp"
#include "exec/native/plan.hpp"
#include "runtime/prepared_kernel.hpp"

namespace ki::runtime {

/// Saves buffers now, unless a plan has their accesses save them. Returns null if none is to be saved.
std::unique_ptr<memory::UndoLog> save_buffers(std::span<const memory::Binding> bindings,
                                              const std::vector<bool>& is_saved, const native::Plan* plan = nullptr);

/// Returns nothing if the code has bailed out. An interpreter can then make the launch from the start.
/// Otherwise `learnt` gets the footprints that the plan asks for.
std::optional<Outcome> run_natively(const native::Program& program, const native::Situation& situation,
                                    const native::Plan& plan, const native::Code& code, unsigned threads,
                                    Control& control, native::Precedent& learnt);

} // namespace ki::runtime
