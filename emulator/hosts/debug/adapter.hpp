// The debugger behind the Debug Adapter Protocol. The work-items of the current group are its threads.
#pragma once

#include "hosts/debug/playback.hpp"

#include <iosfwd>

namespace ki::debug {

/// Makes a target of the words of a launch request: a file and options. The target lives until the next call.
using Loader = std::function<Target(const std::vector<std::string>& words)>;

/// Returns when the client disconnects or the input ends. Throws BadInput if the input is not in the protocol.
void serve_adapter(std::istream& input, std::ostream& output, const Loader& load);

} // namespace ki::debug
