#pragma once

#include "ir/error.hpp"
#include "report/suppressions.hpp"
#include "runtime/compiler.hpp"

namespace ki::runtime {

/// Throws BadInput, naming the file and the line.
inline std::vector<report::Suppression> read_suppressions(const std::filesystem::path& path) {
    const std::string text = read_source(path);
    return with_context("in '" + path.string() + "': ", [&] { return report::parse_suppression_file(text); });
}

} // namespace ki::runtime
