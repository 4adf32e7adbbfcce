// Makes a kernel of a litmus test. A launch runs many copies of the test, each on locations of its own.
#pragma once

#include "suite/kernel.hpp"
#include "suite/litmus/model.hpp"

namespace ki::conformance::litmus {

/// The scope of the atomics, which is also how far apart the items are, and the memory of the locations.
enum class Placement : std::uint8_t { DeviceGlobal, GroupGlobal, GroupLocal };

/// `name` is the clause's and the test's.
CaseKernel kernel_for(const std::string& name, const Test& test, Placement placement);

} // namespace ki::conformance::litmus
