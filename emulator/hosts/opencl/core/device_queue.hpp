// Carries out what kernels enqueue from the device.
//
// A child starts once its parent has ended and its events are complete, which meets each of the enqueue flags. It is
// complete when its own children are.
#pragma once

#include "hosts/opencl/core/launch.hpp"

namespace ki::opencl {

/// Runs a launch and all its descendants, as the running command.
void run_with_children(Launch& launch);

} // namespace ki::opencl
