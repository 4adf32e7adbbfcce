// Bytecode as text, for people. The text is not read back.
#pragma once

#include "ir/program.hpp"

#include <string>

namespace ki::ir {

std::string disassemble(const Program& program, const Kernel& kernel);

} // namespace ki::ir
