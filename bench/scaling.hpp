#pragma once

namespace ki::bench {

/// Prints a table of the time and memory that `ki-emu run` takes for ever longer kernels, with nothing cached.
void print_scaling();

} // namespace ki::bench
