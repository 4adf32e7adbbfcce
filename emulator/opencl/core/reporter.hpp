// Where the driver's findings and messages go. A cause is shown once per process, and then only counted.
#pragma once

#include "report/profile.hpp"

#include <functional>

namespace ki::opencl {

/// The entry point that this thread is in.
inline thread_local const char* current_call = "";

/// A line for the log.
void say(std::string_view message);

/// `complete` is called only if the finding is to be shown.
/// One that `is_general` is shown once, whatever its kernel and place.
void report_finding(report::Diagnostic finding, std::string_view kernel,
                    const std::function<void(report::Diagnostic&)>& complete, bool is_general);
/// For a fault of the host. `kernel` is the one that it launches, if any. Suppressions apply here.
void report_host_fault(report::Diagnostic finding, const std::string& kernel = {});
void report_use_after_release(const std::string& object);
/// A launch that did not finish.
void report_failure(const std::string& message, const std::optional<report::Diagnostic>& where = {});

/// Returns its number, from 1.
std::uint64_t count_launch();
void count_suppressed(std::uint64_t count);
void count_work(report::Profile profile);

} // namespace ki::opencl
