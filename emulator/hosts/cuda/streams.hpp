// Streams and events. A command runs as soon as it is issued; its stream says only what it is ordered after.
#pragma once

#include "hosts/cuda/boundary.hpp"

namespace ki::cuda {

/// Runs `action` as the next command of a stream. `kernel` is empty unless it is a launch.
void run_in(cudaStream_t stream, const std::string& kernel, const std::function<void()>& action);

/// The host waits for all that has been issued there.
void wait_for(cudaStream_t stream);
void wait_for_device();

/// Makes the null stream that of each thread, as nvcc's --default-stream per-thread does.
void use_per_thread_streams();

} // namespace ki::cuda
