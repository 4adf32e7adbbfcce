// The declarations of Intel's sub-group functions, which Clang's built-in table lacks.
#pragma once

#include <string>

namespace ki::compiler {

std::string intel_sub_group_declarations();

} // namespace ki::compiler
