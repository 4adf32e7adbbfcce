// Watches over a run from another thread, for Ctrl-C and the progress bar.
#pragma once

#include "session/run.hpp"

namespace ki::cli {

/// From now on the first Ctrl-C stops runs in good order. A second one ends the process.
void catch_interrupts();
bool was_interrupted();

session::Result run_watched(const session::Options& options);

} // namespace ki::cli
