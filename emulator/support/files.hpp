// Reading and writing whole files. Failures are BadInput, and name the file and the reason.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace ki::support {

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

File open_for_reading(const std::filesystem::path& path);

/// Throws Unsupported for a file of more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
std::string read_rest(std::FILE* file, const std::filesystem::path& name, std::size_t limit);

/// A text file's contents, without a byte order mark.
std::string read_text(const std::filesystem::path& path);
inline constexpr std::size_t max_text_size = std::size_t{64} << 20U;

/// The size and time of a file or folder, which change when it is replaced. Empty if it does not exist.
std::string stamp_of(const std::filesystem::path& path);

/// Returns the extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// A CRC-32 in hexadecimal.
std::string checksum(std::string_view bytes);
inline constexpr std::size_t checksum_size = 8;

/// Throws unless the file's folder exists, so that no long work is done for a result that cannot be written.
void check_folder_of(const std::filesystem::path& path);

/// Readers see the old file or the new one, never a part. A device or pipe is written directly.
void write_file(const std::filesystem::path& path, const std::function<void(std::FILE*)>& write);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new folder, which goes with all that is in it.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const std::string& prefix = "ki-emu-");
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

} // namespace ki::support
