#pragma once

#include "findings/diagnostic.hpp"
#include "ir/language.hpp"
#include "ir/program.hpp"
#include "ir/range.hpp"

#include <map>

namespace ki::findings {

/// The launch that the ids in a finding refer to.
struct Subject {
    const ir::Program& program;
    const ir::Kernel& kernel;
    const ir::Range& range;
    ir::Language language = ir::Language::OpenCl;

    /// The lines of each file that has been asked for, so that many findings do not each read it all.
    mutable std::map<std::uint32_t, std::vector<std::string_view>> lines_by_file = {};

    /// Returns a source line, counted from 1; empty if the file does not have it, or is not at hand.
    std::string_view line(std::uint32_t file, std::uint32_t number) const;
    /// Returns the file that a label is in, or ir::none. After #line, several may have its path.
    std::uint32_t file_of(const Label& label) const;
    std::string_view line_at(ir::SiteId site) const { return line(kernel.sites[site].file, kernel.sites[site].line); }
};

} // namespace ki::findings
