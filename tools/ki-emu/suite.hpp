// `ki-emu test`: kernels that carry their own expectations.
#pragma once

#include "session/options/table.hpp"
#include "session/run.hpp"

namespace ki::cli {

/// Loads a case, with its `// result:` comments as expected values.
session::Options load_case(const std::string& path, const std::vector<session::Given>& given);

/// What is wrong with a result, by the source's `// expect:` and `//~` comments; empty if nothing is.
std::string judge_case(std::string_view source, const session::Result& result);

/// The files named, and the kernels with a `// run:` or `// expect:` comment in the folders named.
std::vector<std::string> find_cases(const std::vector<std::string>& paths);

/// Runs each case on both engines, unless `given` chooses one.
session::ExitStatus run_suite(const std::vector<std::string>& paths, const std::vector<session::Given>& given);

} // namespace ki::cli
