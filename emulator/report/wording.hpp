// Puts findings into words.
#pragma once

#include "findings/diagnostic.hpp"
#include "findings/finding.hpp"
#include "findings/subject.hpp"
#include "report/names.hpp"
#include "support/text.hpp"

#include <string_view>

namespace ki::report {

Label label_at(const Subject& subject, ir::SiteId site, std::string text);

Diagnostic describe(const Subject& subject, const Finding& finding);

/// `reason` starts the message, as in "timed out after 2 s".
Diagnostic describe(const Subject& subject, const Interruption& interruption, Kind kind, std::string_view reason);

} // namespace ki::report
