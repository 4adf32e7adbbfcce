// The pure operations on scalars, chosen at run time.
#pragma once

#include "ir/opcode.hpp"

namespace ki::ops {

/// Takes and gives the bits of registers. Operands beyond the arity are ignored.
using Function = std::uint64_t (*)(std::uint64_t, std::uint64_t, std::uint64_t);

Function function_for(ir::Op op, ir::Type type);

} // namespace ki::ops
