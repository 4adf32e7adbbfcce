// `ki-emu exec`: runs an OpenCL program with our driver as its only one.
#pragma once

#include "ki-emu/options.hpp"
#include "runtime/driver_options.hpp"

namespace ki::cli {

struct Execution {
    std::vector<std::string> command;
    std::vector<std::pair<const runtime::DriverOptionRow*, std::string>> given;
    Format format = Format::Text;
};

std::filesystem::path driver_path();

/// Returns the exit status.
int execute_program(const Execution& execution);

} // namespace ki::cli
