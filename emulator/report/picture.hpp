// What the page draws of a finding: its sources, a map of the affected groups, and timelines of some of them.
// Each function returns a Diagnostic::picture, which report/page/page.js reads.
#pragma once

#include "report/json.hpp"

namespace ki::report {

/// Only the sources, for a diagnostic that is about no group.
std::string picture_of(const Subject& subject, const Diagnostic& diagnostic);
/// Empty unless the launch kept a history.
std::string picture_of(const Subject& subject, const Finding& finding);
std::string picture_of(const Subject& subject, const Diagnostic& diagnostic, const Interruption& interruption);

/// Returns the labels in the form that the page's script reads.
nlohmann::ordered_json render_labels(const Diagnostic& diagnostic);

/// For a finding whose labels are about to move to other files than the picture has.
void keep_labels_in_picture(Diagnostic& diagnostic);

} // namespace ki::report
