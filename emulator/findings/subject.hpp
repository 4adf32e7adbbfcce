#pragma once

#include "ir/language.hpp"
#include "ir/program.hpp"
#include "ir/range.hpp"

namespace ki::findings {

/// The launch that the ids in a finding refer to.
struct Subject {
    const ir::Program& program;
    const ir::Kernel& kernel;
    const ir::Range& range;
    ir::Language language = ir::Language::OpenCl;

    /// Returns the source line of a site; empty if the file is not at hand.
    std::string_view line_at(ir::SiteId site) const;
};

} // namespace ki::findings
