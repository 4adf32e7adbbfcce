// `ki-emu exec`: runs an OpenCL program with our driver as its only one.
#pragma once

#include "session/options/table.hpp"

namespace ki::cli {

/// Returns the exit status.
int execute_program(const std::vector<std::string>& program, const std::vector<session::Given>& given);

} // namespace ki::cli
