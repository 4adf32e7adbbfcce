#include "findings/subject.hpp"

#include "support/text.hpp"

namespace ki::findings {

std::string_view Subject::line(std::uint32_t file, std::uint32_t number) const {
    std::vector<std::string_view>& lines = lines_by_file[file];
    if (lines.empty()) lines = support::lines_of(program.files[file].text);
    return number - 1 < lines.size() ? lines[number - 1] : "";
}

} // namespace ki::findings
