#include "runtime/compiler.hpp"

#include "ir/error.hpp"
#include "ir/serialize.hpp"
#include "runtime/cache.hpp"
#include "runtime/files.hpp"
#include "runtime/process.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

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

std::string read_source(const fs::path& path) {
    std::string source = read_file(path, max_source_size);
    if (source.starts_with("\xef\xbb\xbf")) source.erase(0, 3);
    return source;
}

ir::CompileRequest read_request(const fs::path& path) { return request_for(path, read_source(path)); }

ir::CompileRequest request_for(const fs::path& path, std::string source) {
    using enum ir::Language;
    const std::string extension = extension_of(path);
    if (extension == ".cu") throw Unsupported(fmt::format("'{}': ki-emu does not read CUDA", path.string()));
    constexpr std::array<std::pair<std::string_view, ir::Language>, 9> by_extension{{{".cpp", Cpp},
                                                                                     {".cc", Cpp},
                                                                                     {".cxx", Cpp},
                                                                                     {".hpp", Cpp},
                                                                                     {".spv", Spirv},
                                                                                     {".spirv", Spirv},
                                                                                     {".spvasm", SpirvAssembly},
                                                                                     {".ll", Llvm},
                                                                                     {".bc", Llvm}}};
    ir::Language language = OpenCl;
    for (const auto& [known, its_language] : by_extension)
        if (extension == known) language = its_language;
    // Hosts dump modules under any name.
    if (source.starts_with("\x03\x02\x23\x07") || source.starts_with("\x07\x23\x02\x03")) language = Spirv;
    if (source.starts_with("BC\xc0\xde")) language = Llvm;
    if (language != Spirv && language != Llvm && source.find('\0') != std::string::npos)
        throw BadInput(
            fmt::format("'{}' is not UTF-8 text: it has zero bytes, as UTF-16 and binary files do", path.string()));
    return {.path = path, .source = std::move(source), .language = language};
}

const ir::Kernel& choose_kernel(const ir::Compilation& compilation, const std::string& name) {
    const std::vector<ir::Kernel>& kernels = compilation.program.kernels;
    const std::string& path = compilation.request.path;
    if (kernels.empty())
        throw BadInput(fmt::format("'{}' has no kernel function{}", path,
                                   compilation.request.language == ir::Language::Cpp
                                       ? "; name one that is a template, or is used in the file, with --kernel"
                                       : ""));
    std::string signatures;
    for (const ir::Kernel& kernel : kernels) {
        if (kernel.name == name || kernel.symbol == name || (name.empty() && kernels.size() == 1)) return kernel;
        signatures += "\n  " + ir::signature(kernel);
    }
    if (name.empty())
        throw BadInput(fmt::format("'{}' has several kernels; choose one with --kernel{}", path, signatures));
    throw BadInput(fmt::format("'{}' has no kernel named '{}', only{}", path, name, signatures));
}

Compiler Compiler::installed(const fs::path& folder) {
    const char* chosen = std::getenv("KI_EMU_COMPILER");
    return {chosen != nullptr
                ? chosen
                : (folder.empty() ? fs::read_symlink("/proc/self/exe").parent_path() : folder) / "ki-compile",
            Cache::default_folder()};
}

ir::Compilation Compiler::attempt(const ir::CompileRequest& request, const std::atomic<bool>* stop) const {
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
    if (cache && compilation.status == ir::Compilation::Status::Compiled) cache->store(compilation);
    return compilation;
}

ir::Compilation Compiler::compile(const ir::CompileRequest& request, const std::atomic<bool>* stop) const {
    ir::Compilation compilation = attempt(request, stop);
    if (compilation.status == ir::Compilation::Status::Compiled) return compilation;
    const std::string message = trimmed(fmt::format("cannot compile '{}'\n{}", request.path, compilation.diagnostics));
    if (compilation.status == ir::Compilation::Status::Unsupported) throw Unsupported(message);
    throw BadInput(message);
}

} // namespace ki::runtime
