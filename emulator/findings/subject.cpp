#include "findings/subject.hpp"

#include "support/text.hpp"

namespace ki::findings {

std::string_view Subject::line_at(ir::SiteId site) const {
    const ir::Site& place = kernel.sites[site];
    const std::vector<std::string_view> lines = support::lines_of(program.files[place.file].text);
    return place.line - 1 < lines.size() ? lines[place.line - 1] : "";
}

} // namespace ki::findings
