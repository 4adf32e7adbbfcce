#include "support/files.hpp"

#include "support/error.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/crc.hpp>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace ki::support {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* action, const fs::path& path, int error) {
    throw BadInput(fmt::format("cannot {} '{}': {}", action, path.string(), std::generic_category().message(error)));
}

void write_directly(const fs::path& path, const fs::path& name, const std::function<void(std::FILE*)>& write) {
    const File file(std::fopen(path.c_str(), "wbe"));
    if (!file) fail("write", name, errno);
    write(file.get());
    if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0) fail("write", name, errno);
}

} // namespace

File open_for_reading(const fs::path& path) {
    File file(std::fopen(path.c_str(), "rbe"));
    if (!file) fail("read", path, errno);
    if (fs::is_directory(path)) fail("read", path, EISDIR);
    return file;
}

std::string read_rest(std::FILE* file, const fs::path& name, std::size_t limit) {
    std::string bytes;
    std::array<char, 16384> chunk{};
    while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
        if (count > limit - bytes.size())
            throw Unsupported(fmt::format("'{}' is larger than the limit of {} MiB", name.string(), limit >> 20U));
        bytes.append(chunk.data(), count);
    }
    if (std::ferror(file) != 0) fail("read", name, errno);
    return bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
    return read_rest(open_for_reading(path).get(), path, limit);
}

std::string read_text(const fs::path& path) {
    std::string text = read_file(path, max_text_size);
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

std::string stamp_of(const fs::path& path) {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) return "";
    return fmt::format("{} {}.{}", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
}

std::string extension_of(const fs::path& path) { return boost::to_lower_copy(path.extension().string()); }

std::string checksum(std::string_view bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return fmt::format("{:08x}", crc.checksum());
}

void check_folder_of(const fs::path& path) {
    if (!fs::is_directory(fs::absolute(path).parent_path()))
        throw BadInput(fmt::format("cannot write '{}': its folder does not exist", path.string()));
}

void write_file(const fs::path& path, const std::function<void(std::FILE*)>& write) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        write_directly(path, path, write);
        return;
    }
    static std::atomic<unsigned> serial;
    const fs::path target = fs::exists(status) ? fs::canonical(path) : path;
    const fs::path temporary = target.parent_path() / fmt::format(".ki-emu-{}-{}.tmp", getpid(), serial++);
    try {
        write_directly(temporary, path, write);
        if (fs::exists(status)) fs::permissions(temporary, status.permissions(), ignored);
        if (std::rename(temporary.c_str(), target.c_str()) != 0) fail("write", path, errno);
    } catch (...) {
        fs::remove(temporary, ignored);
        throw;
    }
}

void write_file(const fs::path& path, std::string_view bytes) {
    write_file(path, [&](std::FILE* file) { std::fwrite(bytes.data(), 1, bytes.size(), file); });
}

TemporaryFolder::TemporaryFolder(const std::string& prefix) {
    std::string pattern = fs::absolute(fs::temp_directory_path()) / (prefix + "XXXXXX");
    if (mkdtemp(pattern.data()) == nullptr) fail("create", pattern, errno);
    m_path = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

} // namespace ki::support
