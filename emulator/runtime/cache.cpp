#include "runtime/cache.hpp"

#include "ir/serialize.hpp"
#include "support/files.hpp"

#include <spdlog/spdlog.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace ki::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* bytecode_extension = ".kibc";
constexpr const char* code_extension = ".kinc";

std::string without_checksum(std::string entry) {
    const std::size_t size = std::max(entry.size(), support::checksum_size) - support::checksum_size;
    if (entry.substr(size) != support::checksum(std::string_view(entry).substr(0, size)))
        throw std::runtime_error("its checksum is wrong");
    entry.resize(size);
    return entry;
}

bool still_holds(const ir::Dependency& dependency) {
    if (dependency.state == ir::Dependency::State::Absent) return !fs::exists(dependency.path);
    if (dependency.state == ir::Dependency::State::Stamped)
        return support::stamp_of(dependency.path) == dependency.contents;
    return fs::is_regular_file(dependency.path) &&
           support::read_file(dependency.path, std::string::npos) == dependency.contents;
}

} // namespace

fs::path Cache::default_folder() {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return fs::path(value == nullptr ? "" : value);
    };
    if (fs::path own = variable("KI_EMU_CACHE_DIR"); !own.empty()) return own;
    if (const fs::path shared = variable("XDG_CACHE_HOME"); !shared.empty()) return shared / "ki-emu";
    const fs::path home = variable("HOME");
    return home.empty() ? home : home / ".cache" / "ki-emu";
}

fs::path Cache::path_for(const std::string& key, const char* extension) const {
    return m_folder / fmt::format("{:016x}{}", std::hash<std::string>{}(m_compiler + key), extension);
}

std::optional<ir::Compilation> Cache::find(const ir::CompileRequest& request) const {
    const fs::path path = path_for(ir::serialize(request), bytecode_extension);
    try {
        if (!fs::exists(path)) return std::nullopt;
        ir::Compilation compilation =
            ir::read_compilation(without_checksum(support::read_file(path, std::string::npos)));
        if (compilation.request == request && std::ranges::all_of(compilation.dependencies, still_holds))
            return compilation;
        spdlog::debug("cache entry {} is out of date", path.string());
    } catch (const std::runtime_error& error) {
        spdlog::debug("cache entry {} is unusable: {}", path.string(), error.what());
    }
    return std::nullopt;
}

void Cache::store(const ir::Compilation& compilation) const {
    store(path_for(ir::serialize(compilation.request), bytecode_extension), ir::serialize(compilation));
}

std::string Cache::heading_for(const std::string& request) const {
    return fmt::format("{}\n{}\n{}", m_compiler, request.size(), request);
}

std::optional<std::string> Cache::find_code(const std::string& request) const {
    const fs::path path = path_for(request, code_extension);
    try {
        if (!fs::is_regular_file(path)) return std::nullopt;
        const support::File file = support::open_for_reading(path);
        struct stat status{};
        if (fstat(fileno(file.get()), &status) != 0 || status.st_uid != geteuid() ||
            (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
            throw std::runtime_error("another user could have written it");
        const std::string entry = without_checksum(support::read_rest(file.get(), path, std::string::npos));
        if (const std::string heading = heading_for(request); entry.starts_with(heading))
            return entry.substr(heading.size());
        spdlog::debug("cache entry {} is for another request", path.string());
    } catch (const std::runtime_error& error) {
        spdlog::debug("cache entry {} is unusable: {}", path.string(), error.what());
    }
    return std::nullopt;
}

void Cache::store_code(const std::string& request, const std::string& image) const {
    store(path_for(request, code_extension), heading_for(request) + image);
}

void Cache::store(const fs::path& path, const std::string& bytes) const {
    try {
        fs::create_directories(m_folder);
        support::write_file(path, bytes + support::checksum(bytes));
        fs::permissions(path, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove);
        // Looking at every entry takes a while, so it is done about 16 times per filling of the cache.
        if (std::hash<std::string>{}(bytes) % (1 + (m_capacity / 16 / bytes.size())) == 0) trim();
    } catch (const std::runtime_error& error) {
        spdlog::debug("the cache is not updated: {}", error.what());
    }
}

void Cache::trim() const {
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(m_folder))
        if (entry.path().extension() == bytecode_extension || entry.path().extension() == code_extension)
            entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t total = 0;
    for (const auto& [time, size, path] : entries) {
        total += size;
        if (total > m_capacity) fs::remove(path);
    }
}

} // namespace ki::runtime
