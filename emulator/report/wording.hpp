// Puts findings into words.
#pragma once

#include "ir/compilation.hpp"
#include "report/diagnostic.hpp"
#include "report/finding.hpp"

#include <string_view>

namespace ki::report {

/// What the ids in a finding refer to.
struct Subject {
    const ir::Program& program;
    const ir::Kernel& kernel;
    const ir::Range& range;
    ir::Language language = ir::Language::OpenCl;
};

/// "1 byte", "4 bytes"
std::string counted(std::uint64_t count, std::string_view noun);

Label label_at(const Subject& subject, ir::SiteId site, std::string text);

Diagnostic describe(const Subject& subject, const Finding& finding);

/// `reason` starts the message, as in "timed out after 2 s".
Diagnostic describe(const Subject& subject, const Interruption& interruption, std::string kind,
                    std::string_view reason);

} // namespace ki::report
