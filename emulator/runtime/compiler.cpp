#include "runtime/compiler.hpp"

#include "ir/serialize.hpp"
#include "runtime/cache.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/install.hpp"
#include "support/process.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace ki::runtime {
namespace {

namespace fs = std::filesystem;

/// Hosts dump modules under any name, so the first bytes count more than the extension.
const ir::LanguageRow& language_of(std::string_view extension, std::string_view source) {
    for (const ir::LanguageRow& row : ir::languages)
        for (const std::string_view magic : row.magic)
            if (!magic.empty() && source.starts_with(magic)) return row;
    for (const ir::LanguageRow& row : ir::languages)
        if (!extension.empty() && std::ranges::count(row.extensions, extension) != 0) return row;
    return ir::row(ir::Language::OpenCl);
}

std::string trimmed(std::string text) {
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
}

} // namespace

ir::CompileRequest read_request(const fs::path& path) { return request_for(path, support::read_text(path)); }

ir::CompileRequest request_for(const fs::path& path, std::string source) {
    const std::string extension = support::extension_of(path);

    const ir::LanguageRow& row = language_of(extension, source);
    if (row.magic[0].empty() && !row.is_binary && source.find('\0') != std::string::npos)
        throw BadInput(
            fmt::format("'{}' is not UTF-8 text: it has zero bytes, as UTF-16 and binary files do", path.string()));
    return {.path = path, .source = std::move(source), .language = row.language};
}

const ir::Kernel& choose_kernel(const ir::Compilation& compilation, const std::string& name) {
    const std::vector<ir::Kernel>& kernels = compilation.program.kernels;
    const std::string& path = compilation.request.path;
    if (kernels.empty())
        throw BadInput(fmt::format("'{}' has no kernel function{}", path,
                                   ir::row(compilation.request.language).needs_kernel_name
                                       ? "; name one that is a template, or is used in the file, with --kernel"
                                       : ""));
    for (const ir::Kernel& block : compilation.program.blocks)
        if (block.symbol == name) return block;
    std::string signatures;
    for (const ir::Kernel& kernel : kernels) {
        if (kernel.name == name || kernel.symbol == name || (name.empty() && kernels.size() == 1)) return kernel;
        signatures += "\n  " + ir::signature(kernel);
    }
    if (name.empty())
        throw BadInput(fmt::format("'{}' has several kernels; choose one with --kernel{}", path, signatures));
    throw BadInput(fmt::format("'{}' has no kernel named '{}', only{}", path, name, signatures));
}

Compiler Compiler::installed(bool uses_cache) {
    const char* chosen = std::getenv("KI_EMU_COMPILER");
    return {chosen != nullptr ? chosen : support::installed_program("ki-compile"),
            uses_cache ? Cache::default_folder() : fs::path()};
}

ir::Compilation Compiler::attempt(const ir::CompileRequest& request, const std::atomic<bool>* stop) const {
    std::optional<Cache> cache;
    if (!cache_folder.empty()) cache.emplace(cache_folder, support::stamp_of(program));
    if (auto found = cache ? cache->find(request) : std::nullopt) {
        spdlog::debug("found {} in the cache", request.path);
        return std::move(*found);
    }
    spdlog::debug("compiling {} with {}", request.path, program.string());
    const support::ProcessResult result =
        support::run({.command = {program.string()}, .input = ir::serialize(request), .stop = stop});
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
