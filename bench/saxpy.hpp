// KernelAbstractions' saxpy benchmark, and the plain loop that is its limit.
#pragma once

#include "device.hpp"
#include "table.hpp"

namespace ki::bench {

std::vector<Row> saxpy_rows();

std::unique_ptr<Device> make_plain_saxpy(const Workload& workload, unsigned threads);

} // namespace ki::bench
