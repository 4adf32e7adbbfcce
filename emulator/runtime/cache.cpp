#include "runtime/cache.hpp"

#include "ir/serialize.hpp"
#include "support/files.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace ki::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* extension = ".kibc";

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

fs::path Cache::path_for(const ir::CompileRequest& request) const {
    return m_folder /
           fmt::format("{:016x}{}", std::hash<std::string>{}(m_compiler + ir::serialize(request)), extension);
}

std::optional<ir::Compilation> Cache::find(const ir::CompileRequest& request) const {
    const fs::path path = path_for(request);
    try {
        if (!fs::exists(path)) return std::nullopt;
        const std::string entry = support::read_file(path, std::string::npos);
        const std::string_view bytes =
            std::string_view(entry).substr(0, std::max(entry.size(), support::checksum_size) - support::checksum_size);
        if (entry.substr(bytes.size()) != support::checksum(bytes)) throw std::runtime_error("its checksum is wrong");
        ir::Compilation compilation = ir::read_compilation(bytes);
        if (compilation.request == request && std::ranges::all_of(compilation.dependencies, still_holds))
            return compilation;
        spdlog::debug("cache entry {} is out of date", path.string());
    } catch (const std::runtime_error& error) {
        spdlog::debug("cache entry {} is unusable: {}", path.string(), error.what());
    }
    return std::nullopt;
}

void Cache::store(const ir::Compilation& compilation) const {
    try {
        fs::create_directories(m_folder);
        const std::string bytes = ir::serialize(compilation);
        support::write_file(path_for(compilation.request), bytes + support::checksum(bytes));
        // Looking at every entry takes a while, so it is done about 16 times per filling of the cache.
        if (std::hash<std::string>{}(bytes) % (1 + (m_capacity / 16 / bytes.size())) == 0) trim();
    } catch (const std::runtime_error& error) {
        spdlog::debug("the cache is not updated: {}", error.what());
    }
}

void Cache::trim() const {
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(m_folder))
        if (entry.path().extension() == extension)
            entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t total = 0;
    for (const auto& [time, size, path] : entries) {
        total += size;
        if (total > m_capacity) fs::remove(path);
    }
}

} // namespace ki::runtime
