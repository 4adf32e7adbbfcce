// Finds the file that a source came from, when a host has passed only its text.
//
// The text may be a file of its own, several files joined, or a literal in the host's code. So texts are compared
// without their blanks, quotes, commas and escapes, and a place counts as found if enough around it agrees, and in one
// file only. The files tried are those of the host's stack, and then those near them, near the executable and in the
// current folder.
#pragma once

#include "findings/diagnostic.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace ki::session {

class SourceFinder {
public:
    /// Sources that are not found are saved in `folder`, unless that is empty.
    explicit SourceFinder(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// Moves a label in `source` to the file that has its text, or else to a saved copy.
    void move_home(findings::Label& label, std::string_view source, std::span<const support::Frame> host_frames);

private:
    struct Match {
        std::filesystem::path file;
        std::ptrdiff_t shift = 0; ///< From a position in the condensed source to that in the condensed file.
    };
    using Files = std::vector<std::filesystem::path>;

    const std::string& condensed_file(const std::filesystem::path& path);
    Files files_near(std::span<const support::Frame> frames);
    std::optional<Match> find_whole(std::string_view source, std::size_t position, const Files& files);
    std::optional<Match> find_part(std::string_view source, std::size_t position, const Files& files,
                                   std::size_t least);
    void save(findings::Label& label, std::string_view source) const;

    std::filesystem::path m_folder;
    std::map<std::filesystem::path, std::string> m_condensed;
    std::map<std::filesystem::path, Files> m_listings;
    std::uint64_t m_bytes_read = 0;
};

} // namespace ki::session
