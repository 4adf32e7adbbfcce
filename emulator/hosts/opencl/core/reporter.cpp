#include "hosts/opencl/core/reporter.hpp"

#include "findings/cause.hpp"
#include "hosts/opencl/core/device.hpp"

namespace ki::opencl {

session::ProcessLog& process_log() {
    // It is never destroyed, as other threads may run on during exit.
    static auto* const log = [] {
        std::atexit([] { process_log().finish(); });
        return new session::ProcessLog(options());
    }();
    return *log;
}

void report_host_fault(findings::Kind kind, std::initializer_list<std::string_view> names, std::string message,
                       const char* help, const std::string& kernel) {
    process_log().add_host_fault({.kind = kind,
                                  .message = std::move(message),
                                  .notes = {{"help", help}},
                                  .cause = findings::cause_of(kind, names)},
                                 kernel);
}

} // namespace ki::opencl
