#include "findings/subject.hpp"

#include "support/text.hpp"

namespace ki::findings {

std::uint32_t Subject::file_of(const Label& label) const {
    for (std::uint32_t file = 0; file < program.files.size(); ++file)
        if (program.files[file].path == label.file && line(file, label.line) == label.source_line) return file;
    return ir::none;
}

std::string_view Subject::line(std::uint32_t file, std::uint32_t number) const {
    std::vector<std::string_view>& lines = lines_by_file[file];
    if (lines.empty()) lines = support::lines_of(program.files[file].text);
    return number - 1 < lines.size() ? lines[number - 1] : "";
}

} // namespace ki::findings
