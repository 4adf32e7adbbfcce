// Bytecode to machine code. ir/native.hpp describes both ends.
#pragma once

#include "ir/native.hpp"

namespace ki::codegen {

/// Throws Unsupported if the code would be too large, or the machine is not one that it is written for.
ir::native::Image generate(const ir::native::Request& request);

} // namespace ki::codegen
