// Renders results as one page of HTML that needs no other file. Its parts are in report/page/.
#pragma once

#include "report/summary.hpp"

namespace ki::report {

/// `work` says what was run and checked.
std::string render_page(const Summary& summary, std::string_view work);

} // namespace ki::report
