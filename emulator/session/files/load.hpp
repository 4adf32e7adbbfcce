// Reads the file that a user runs: a source with its `// run:` comments, a capture, or Oclgrind's .sim.
#pragma once

#include "session/options/table.hpp"

namespace ki::session {

/// Applies the file's own options, and then `given`.
Options load_options(const std::string& path, const std::vector<Given>& given);

/// For a source that is in no file.
Options options_for_source(ir::CompileRequest request, const std::vector<Given>& given);

/// Returns the texts of a source's `// KEY:` comments, or in assembly `; KEY:`.
std::vector<std::string> annotations(std::string_view source, std::string_view key);

} // namespace ki::session
