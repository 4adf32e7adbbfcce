// Checks bytecode against ir/program.hpp. The engines trust a program that passes, and check nothing of this again.
#pragma once

#include "ir/program.hpp"

namespace ki::ir {

/// Throws BadInput, naming the first rule that is broken.
void verify(const Program& program);

} // namespace ki::ir
