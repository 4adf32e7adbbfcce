#include "compiler/units.hpp"

#include "compiler/dialects/dialect.hpp"
#include "compiler/passes/blocks.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/versions/llvm.hpp"
#include "libraries.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>

namespace ki::compiler {
namespace {

Parsed parse_unit(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    return dialect_of(compilation.request.language).parse(context, compilation, std::move(index));
}

bool link(llvm::Module& module, std::unique_ptr<llvm::Module> unit, std::string& diagnostics, unsigned flags = 0) {
    collect_diagnostics(module.getContext(), diagnostics);
    return unit != nullptr && !llvm::Linker::linkModules(module, std::move(unit), flags);
}

/// Without positions of its own, its code counts as the user's call.
std::unique_ptr<llvm::Module> parse_library(llvm::LLVMContext& context, const char* source) {
    ir::Compilation library{.request = {.path = "/<ki-emu>/library.cl", .source = source}};
    std::unique_ptr<llvm::Module> module = parse_unit(context, library, {}).module;
    if (module == nullptr) throw std::logic_error(library.diagnostics);
    llvm::StripDebugInfo(*module);
    return module;
}

bool lacks_function(const llvm::Module& module, const char* pattern) {
    const llvm::Regex names(pattern);
    return llvm::any_of(module, [&](const llvm::Function& function) {
        return function.isDeclaration() &&
               names.match(llvm::StringRef(llvm::demangle(function.getName())).split('(').first.str() + "(");
    });
}

} // namespace

Parsed parse_units(llvm::LLVMContext& context, ir::Compilation& compilation) {
    Parsed parsed = parse_unit(context, compilation, {});
    for (const ir::CompileRequest& request : compilation.request.linked) {
        if (parsed.module == nullptr) break;
        ir::Compilation unit{.request = request};
        Parsed more = parse_unit(context, unit, std::move(parsed.index));
        compilation.status = unit.status;
        compilation.diagnostics += unit.diagnostics;
        llvm::append_range(compilation.dependencies, unit.dependencies);
        llvm::append_range(parsed.kernels, more.kernels);
        parsed.index = std::move(more.index);
        if (!link(*parsed.module, std::move(more.module), compilation.diagnostics)) return {};
    }
    if (parsed.module == nullptr) return parsed;
    llvm::Module& module = *parsed.module;
    if (uses_images(module) && !link(module, parse_library(context, image_library), compilation.diagnostics)) return {};
    if (compilation.request.language != ir::Language::OpenCl) return parsed;
    parsed.blocks = number_blocks(module);
    for (const auto& [source, names] : {std::pair(pipe_library, "^__.*_pipe|reserve_id"),
                                        {enqueue_library, "enqueue_|^__get_kernel_|ndrange_|_queue|_event[^s]"}})
        if (lacks_function(module, names) &&
            !link(module, parse_library(context, source), compilation.diagnostics, llvm::Linker::LinkOnlyNeeded))
            return {};
    return parsed;
}

} // namespace ki::compiler
