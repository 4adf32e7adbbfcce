#include "session/origin/source_finder.hpp"

#include "support/files.hpp"
#include "support/install.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <deque>

namespace ki::session {
namespace {

namespace fs = std::filesystem;

// These bound the search, which may start in a home folder.
constexpr unsigned max_depth = 3;
constexpr std::size_t max_entries = 4000;
constexpr std::uint64_t max_file_size = std::uint64_t{4} << 20U;
constexpr std::uint64_t max_bytes_read = std::uint64_t{64} << 20U;

/// The characters that must agree with a file of the host's stack, and with any other.
constexpr std::size_t least_in_stack = 24;
constexpr std::size_t least_elsewhere = 200;

constexpr std::array<std::string_view, 14> extensions{".cl",  ".clh", ".ocl", ".opencl", ".kernel", ".h",  ".hpp",
                                                      ".inc", ".c",   ".cc",  ".cpp",    ".cxx",    ".py", ".jl"};

/// Calls `keep` with the offset of each character that counts.
template <class Keep> void for_each_kept(std::string_view text, const Keep& keep) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char letter = text[i];
        const bool is_escape = i > 0 && text[i - 1] == '\\' && (letter == 'n' || letter == 'r' || letter == 't');
        if (letter > ' ' && letter < 0x7f && letter != '"' && letter != '\\' && letter != ',' && !is_escape) keep(i);
    }
}

std::string condensed(std::string_view text) {
    std::string result;
    for_each_kept(text, [&](std::size_t offset) { result += text[offset]; });
    return result;
}

/// Breadth first, so that the nearest files are among them.
std::vector<fs::path> sources_under(const fs::path& top) {
    std::vector<fs::path> files;
    std::deque<std::pair<fs::path, unsigned>> folders{{top, 1}};
    for (std::size_t seen = 0; !folders.empty(); folders.pop_front()) {
        std::error_code error;
        std::set<fs::directory_entry> entries;
        for (fs::directory_iterator entry(folders[0].first, error); entry != end(entry) && ++seen < max_entries;
             entry.increment(error))
            if (!entry->path().filename().string().starts_with('.')) entries.insert(*entry);
        for (const fs::directory_entry& entry : entries) {
            if (folders[0].second < max_depth && entry.is_directory(error))
                folders.emplace_back(entry, folders[0].second + 1);
            else if (std::ranges::count(extensions, support::extension_of(entry)) != 0) files.push_back(entry);
        }
    }
    return files;
}

/// `first` and `last` count the characters that are kept.
void place_in(findings::Label& label, const fs::path& file, std::size_t first, std::size_t last) {
    const std::string text = support::read_text(file);
    std::vector<std::size_t> offsets;
    for_each_kept(text, [&](std::size_t offset) { offsets.push_back(offset); });
    if (first >= offsets.size()) return;
    const std::vector<std::string_view> lines = support::lines_of(text);
    const char* const start = text.data() + offsets[first];
    const auto line = std::ranges::upper_bound(lines, start, {}, [](std::string_view any) { return any.data(); }) - 1;
    const auto column = static_cast<std::size_t>(start - line->data());
    label.file = file;
    label.line = static_cast<std::uint32_t>(line - lines.begin()) + 1;
    label.column = static_cast<std::uint32_t>(column) + 1;
    label.length = static_cast<std::uint32_t>(
        std::min(offsets[std::min(last, offsets.size() - 1)] + 1 - offsets[first], line->size() - column));
    label.source_line = *line;
}

} // namespace

const std::string& SourceFinder::condensed_file(const fs::path& path) {
    const auto [entry, is_new] = m_condensed.try_emplace(path);
    std::error_code error;
    if (!is_new || m_bytes_read > max_bytes_read || fs::file_size(path, error) > max_file_size) return entry->second;
    try {
        const std::string text = support::read_text(path);
        m_bytes_read += text.size();
        entry->second = condensed(text);
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): it then matches nothing.
    }
    return entry->second;
}

SourceFinder::Files SourceFinder::files_near(std::span<const support::Frame> frames) {
    std::error_code error;
    const fs::path program = support::own_executable();
    Files folders;
    for (const support::Frame& frame : frames)
        if (frame.line != 0) folders.push_back(fs::path(frame.file).parent_path());
    folders.insert(folders.end(),
                   {fs::current_path(error), program.parent_path().parent_path() / "share" / program.filename(),
                    program.parent_path()});
    Files files;
    std::set<fs::path> seen;
    for (const fs::path& given : folders) {
        const fs::path folder = fs::canonical(given, error);
        if (error || !seen.insert(folder).second) continue;
        if (!m_listings.contains(folder)) m_listings[folder] = sources_under(folder);
        for (const fs::path& file : m_listings[folder])
            if (seen.insert(file).second) files.push_back(file);
    }
    return files;
}

/// Looks for the longest file that is all in the source, over the position.
std::optional<SourceFinder::Match> SourceFinder::find_whole(std::string_view source, std::size_t position,
                                                            const Files& files) {
    std::optional<Match> best;
    std::size_t longest = std::min(least_in_stack, source.size()) - 1;
    for (const fs::path& file : files) {
        const std::string& text = condensed_file(file);
        if (text.size() <= longest) continue;
        const std::size_t start = source.find(text, position + 1 - std::min(position + 1, text.size()));
        if (start > position) continue;
        best = {file, -static_cast<std::ptrdiff_t>(start)};
        longest = text.size();
    }
    return best;
}

/// Looks for ever smaller parts of the source around the position.
std::optional<SourceFinder::Match> SourceFinder::find_part(std::string_view source, std::size_t position,
                                                           const Files& files, std::size_t least) {
    for (const std::size_t size :
         {source.size() * 2, std::size_t{2000}, least_elsewhere, std::size_t{60}, least_in_stack}) {
        for (const std::size_t before : {size / 2, size - 1, std::size_t{0}}) {
            const std::size_t start = position - std::min(position, before);
            const std::string_view part = source.substr(start, position - start + size - before);
            const bool is_all = part.size() == source.size();
            if (part.size() < least && !is_all) continue;
            std::vector<Match> matches;
            for (const fs::path& file : files) {
                const std::string& text = condensed_file(file);
                for (std::size_t at = text.find(part); at != text.npos && matches.size() < 2;
                     at = text.find(part, at + 1))
                    matches.push_back({file, static_cast<std::ptrdiff_t>(at - start)});
            }
            if (matches.size() == 1 || (is_all && !matches.empty())) return matches[0];
            if (!matches.empty()) return std::nullopt;
        }
    }
    return std::nullopt;
}

void SourceFinder::save(findings::Label& label, std::string_view source) const {
    if (m_folder.empty()) return;
    const fs::path path = m_folder / support::checksum(source) / fs::path(label.file).filename();
    fs::create_directories(path.parent_path());
    support::write_file(path, source);
    label.file = path;
}

void SourceFinder::move_home(findings::Label& label, std::string_view source,
                             std::span<const support::Frame> host_frames) {
    const std::vector<std::string_view> lines = support::lines_of(source);
    if (label.line - 1 >= lines.size()) return;
    const auto offset =
        static_cast<std::size_t>(lines[label.line - 1].data() - source.data()) + std::max(label.column, 1U) - 1;
    const std::string whole = condensed(source);
    const std::size_t position = condensed(source.substr(0, offset)).size();
    if (position >= whole.size()) return;
    const std::size_t length = std::max<std::size_t>(condensed(source.substr(offset, label.length)).size(), 1);

    Files in_stack;
    for (const support::Frame& frame : host_frames)
        if (frame.line != 0 && std::ranges::count(in_stack, fs::path(frame.file)) == 0)
            in_stack.emplace_back(frame.file);
    std::optional<Match> match = find_part(whole, position, in_stack, least_elsewhere);
    const Files near = match ? Files() : files_near(host_frames);
    if (!match) match = find_whole(whole, position, near);
    if (!match) match = find_part(whole, position, near, least_elsewhere);
    if (!match) match = find_part(whole, position, in_stack, least_in_stack);
    try {
        if (match) place_in(label, match->file, position + match->shift, position + match->shift + length - 1);
        else save(label, source);
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): the label keeps the name that it has.
    }
}

} // namespace ki::session
