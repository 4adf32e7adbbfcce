// The reports of a launch, with what the host knows of it.
//
// A plain copy of an undefined value to a buffer is a fault only once the host reads it or a kernel uses it. Its report
// is kept with the buffer until then, and stands for that of the later kernel.
#pragma once

#include "hosts/opencl/core/launch_uses.hpp"
#include "session/files/capture.hpp"

namespace ki::opencl {

/// `capture` may be null.
void report_launch(const Launch& launch, std::uint64_t number, const session::Verdict& verdict, const LaunchUses& uses,
                   const Ref<session::Capture>& capture);

} // namespace ki::opencl
