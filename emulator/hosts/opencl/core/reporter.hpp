// Where the driver's findings and messages go.
#pragma once

#include "session/process_log.hpp"

namespace ki::opencl {

/// The entry point that this thread is in.
inline thread_local const char* current_call = "";

session::ProcessLog& process_log();

/// Reports a fault of the host. `names` tell its cause from others of its kind: the call or the kernel, a parameter or
/// a flag, and never the numbers of buffers, since a loop makes the same mistake with ever new ones.
void report_host_fault(findings::Kind kind, std::initializer_list<std::string_view> names, std::string message,
                       const char* help, const std::string& kernel = {});

} // namespace ki::opencl
