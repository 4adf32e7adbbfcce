// The Python calls that led here, in a process that runs CPython 3.9 or later. Nothing links against it.
#pragma once

#include "support/frame.hpp"

#include <vector>

namespace ki::support {

/// Innermost first; empty on a thread that runs no Python. It takes the interpreter's lock, so hold none.
std::vector<Frame> capture_python_stack();

/// Returns an address in the interpreter's code, or null.
const void* python_interpreter();

} // namespace ki::support
