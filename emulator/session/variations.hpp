// --schedules, and several sub-group sizes: further runs of a launch, which should give the result of the first.
#pragma once

#include "session/launcher.hpp"
#include "session/snapshot.hpp"

namespace ki::session {

/// Returns the runs after the first. A kernel that requires a sub-group size keeps it.
std::vector<Variation> variations_of(Variation first, const ir::Kernel& kernel, const Options& options);

/// Returns "seed 3" or "sub-group size 8".
std::string difference_text(Variation first, Variation varied);

/// Returns a finding if a buffer now differs from its copy in `results`.
std::optional<findings::Diagnostic> find_difference(const findings::Subject& subject, const Launch& launch,
                                                    Snapshot& results, Variation first, Variation varied,
                                                    const Options& options);

/// Returns what an element of a buffer holds: an image's texel, the parameter's type, or else a byte.
ir::Layout layout_of(const ir::Parameter& parameter, const runtime::Argument& argument);

} // namespace ki::session
