// Loads, stores and atomics: finds the object, shows the access to the runtime, tests the bounds and makes it.
#pragma once

#include "compiler/codegen/private_memory.hpp"
#include "compiler/codegen/registers.hpp"

namespace ki::codegen {

void emit_access(Builder& builder, const Analysis& analysis, Registers& registers, PrivateMemory& private_memory,
                 const ir::Instruction& instruction);

} // namespace ki::codegen
