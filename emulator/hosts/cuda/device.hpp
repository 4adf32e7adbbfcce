// The one device.
#pragma once

#include "hosts/cuda/boundary.hpp"

namespace ki::cuda {

cudaDeviceProp properties();

void check_device(int device);

} // namespace ki::cuda
