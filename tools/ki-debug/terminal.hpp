// Where the debugger's commands come from.
#pragma once

#include "hosts/debug/console.hpp"

namespace ki::debugger {

/// Takes commands from a terminal, with line editing and history, or else from a script on standard input. Ctrl-C
/// pauses the kernel. Returns whether all of a script's commands succeeded.
bool converse(debug::Session& session);

} // namespace ki::debugger
