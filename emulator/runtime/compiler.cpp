#include "runtime/compiler.hpp"

#include "ir/error.hpp"
#include "ir/serialize.hpp"
#include "runtime/cache.hpp"
#include "runtime/process.hpp"

#include <spdlog/spdlog.h>

namespace ki::runtime {
namespace {

namespace fs = std::filesystem;

std::string identity(const fs::path& program) {
    std::error_code missing;
    return fmt::format("{} {}", fs::file_size(program, missing),
                       fs::last_write_time(program, missing).time_since_epoch().count());
}

std::string trimmed(std::string text) {
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
}

} // namespace

Compiler Compiler::installed() {
    const char* chosen = std::getenv("KI_EMU_COMPILER");
    return {chosen != nullptr ? chosen : fs::read_symlink("/proc/self/exe").parent_path() / "ki-compile",
            Cache::default_folder()};
}

ir::Compilation Compiler::compile(const ir::CompileRequest& request, const std::atomic<bool>* stop) const {
    std::optional<Cache> cache;
    if (!cache_folder.empty()) cache.emplace(cache_folder, identity(program));
    if (auto found = cache ? cache->find(request) : std::nullopt) {
        spdlog::debug("found {} in the cache", request.path);
        return std::move(*found);
    }
    spdlog::debug("compiling {} with {}", request.path, program.string());
    const ProcessResult result = run({.command = {program.string()}, .input = ir::serialize(request), .stop = stop});
    if (result.exit_status != 0)
        throw Unsupported(
            trimmed(fmt::format("the compiler {} on '{}'\n{}",
                                result.signal == 0 ? "failed" : fmt::format("ended with signal {}", result.signal),
                                request.path, result.errors)));
    ir::Compilation compilation = ir::read_compilation(result.output);
    if (compilation.status == ir::Compilation::Status::Compiled) {
        if (cache) cache->store(compilation);
        return compilation;
    }
    const std::string message = trimmed(fmt::format("cannot compile '{}'\n{}", request.path, compilation.diagnostics));
    if (compilation.status == ir::Compilation::Status::Unsupported) throw Unsupported(message);
    throw BadInput(message);
}

} // namespace ki::runtime
