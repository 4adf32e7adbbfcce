#pragma once

#include <cstdint>
#include <string>

namespace ki::support {

/// A call in the host's program.
struct Frame {
    std::string file; ///< The executable or library, if that has no debug information.
    std::uint32_t line = 0; ///< Zero then.
    std::string function;
};

} // namespace ki::support
