// Writes a run's result to the standard streams.
#pragma once

#include "report/text.hpp"
#include "session/run.hpp"

#include <cstdio>

namespace ki::cli {

using report::wants_colour;
using session::ExitStatus;
using session::Format;
using session::Result;

/// Returns `status`, or says that standard output could not be written.
ExitStatus flush_output(ExitStatus status);

/// The findings, and where a stopped run was.
std::string reports_text(const Result& result, bool colour);

struct Tally {
    std::uint64_t shown = 0;
    std::uint64_t omitted = 0;
    std::uint64_t suppressed = 0;
};

/// "all checks"
std::string checks_text(check::Selection checks);

/// "2 findings (1 suppressed): WORK; all checks", in colour if `stream` wants that.
std::string summary_line(std::FILE* stream, const Tally& tally, const std::string& if_none, const std::string& work,
                         check::Selection checks);

/// Reports, buffers and the kernel's printing go to standard output; errors and warnings to standard error.
void write_text(const Result& result, std::uint64_t launches);
void write_json(const Result& result);
void write_sarif(const Result& result);
void write_page(const Result& result, const std::filesystem::path& path);

} // namespace ki::cli
