// A failure as a program that needs nothing of ki-emu.
#pragma once

#include "suite/reproducer.hpp"

namespace ki::conformance {

/// The lines of a prelude that some code needs, and then that code.
std::string with_prelude(std::string_view prelude, const std::string& code);

struct HostProgram {
    std::string file_name;
    std::string command; ///< That builds and runs it.
    std::string text;
};

/// In CUDA for that dialect, and otherwise in C for OpenCL. It exits with 0 only if the fault does not show.
HostProgram host_program(const Dialect& dialect, const std::string& about, const std::string& kernel,
                         const Reproducer& reproducer);

} // namespace ki::conformance
