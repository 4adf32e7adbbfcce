// Writes a run's result to the standard streams.
#pragma once

#include "ki-emu/run.hpp"

#include <cstdio>

namespace ki::cli {

/// On a terminal, unless NO_COLOR is set or it is a dumb one.
bool wants_colour(std::FILE* stream);

/// The findings, and where a stopped run was.
std::string reports_text(const Result& result, bool colour);

/// Reports, buffers and the kernel's printing go to standard output; errors and warnings to standard error.
void write_text(const Result& result, std::uint64_t launches);
void write_json(const Result& result);

} // namespace ki::cli
