// Adds to a kernel the code that follows undefined values. As in MemorySanitizer (Stepanov and Serebryany, 2015), each
// value has a shadow: a mask of its undefined bits, and their origin. Shadows are values like any other, so the SIMD
// engine handles one that is zero in all items in a single scalar step.
//
// | op           | operands                               | results                          | detail   |
// |--------------|----------------------------------------|----------------------------------|----------|
// | LoadShadow   | indices, an origin                     | a mask and origin per component  | accesses |
// | StoreShadow  | indices, a mask, origin per component  |                                  | accesses |
// | AtomicShadow | indices, an origin, a mask and origin  | the old mask and origin          | accesses |
// | Defined      | an origin                              |                                  | the Use  |
//
// Each comes before the instruction that it is about. The first origin is for bytes that were never written, or zero
// for that of their object.
//
// An operation whose ir::Precondition fails is a source of undefined values, like a division by zero.
#pragma once

#include "exec/check/uninit/origin.hpp"

namespace ki::check {

Sources instrument(ir::Kernel& kernel);

} // namespace ki::check
