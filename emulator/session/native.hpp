// The checked launch of a kernel that the user's own compiler has built.
#pragma once

#include "session/verdict.hpp"

namespace ki::engine {
class Engine;
}

namespace ki::session {

struct NativeLaunch {
    const engine::Engine& engine;
    const ir::Kernel& kernel; ///< It has no code, and gains sites as items reach them.
    ir::Range range;
    std::size_t max_sites = 0;
    /// Returns the sources of those sites. It is called only if there is something to report.
    std::function<const ir::Program&()> load_sources;
};

/// Such a kernel may change any memory, so it is never run twice: a race between groups is not confirmed, and the host
/// refuses options that ask for variations.
Verdict launch_native(const NativeLaunch& launch, const Options& options);

} // namespace ki::session
