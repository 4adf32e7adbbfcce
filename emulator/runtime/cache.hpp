// Compilations and native code on disk, named by a hash of their request.
//
// An entry is a serialised ir::Compilation and its CRC-32. It holds the request and every included file in full, and
// the stamps of Clang's libraries and headers. It is used only if those still match, so no collision, edit or upgrade
// can give a stale kernel. Entries are replaced
// atomically; one that is damaged, or cannot be written, only costs a compilation.
//
// An entry of native code has the compiler's stamp and the whole request, which names the instruction set, before the
// code. It must also belong to this user, and be closed to writes by others.
#pragma once

#include "ir/compilation.hpp"

#include <filesystem>
#include <optional>

namespace ki::runtime {

class Cache {
public:
    /// `compiler` identifies the compiler's build. Beyond `capacity` bytes, the oldest entries go.
    Cache(std::filesystem::path folder, std::string compiler, std::uintmax_t capacity = std::uintmax_t{256} << 20U)
        : m_folder(std::move(folder)), m_compiler(std::move(compiler)), m_capacity(capacity) {}

    /// $KI_EMU_CACHE_DIR, or ki-emu in the user's cache folder; empty if the user has none.
    static std::filesystem::path default_folder();

    std::optional<ir::Compilation> find(const ir::CompileRequest& request) const;
    void store(const ir::Compilation& compilation) const;

    /// These take and give the byte forms of a request and an image of ir/native.hpp.
    std::optional<std::string> find_code(const std::string& request) const;
    void store_code(const std::string& request, const std::string& image) const;

private:
    std::string heading_for(const std::string& request) const;
    std::filesystem::path path_for(const std::string& key, const char* extension) const;
    void store(const std::filesystem::path& path, const std::string& bytes) const;
    void trim() const;

    std::filesystem::path m_folder;
    std::string m_compiler;
    std::uintmax_t m_capacity;
};

} // namespace ki::runtime
