#include "compiler/units.hpp"

#include "compiler/dialects/dialect.hpp"
#include "compiler/passes/passes.hpp"
#include "images.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

namespace ki::compiler {
namespace {

Parsed parse_unit(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    return dialect_of(compilation.request.language).parse(context, compilation, std::move(index));
}

bool link(llvm::Module& module, std::unique_ptr<llvm::Module> unit, std::string& diagnostics) {
    module.getContext().setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* info, void* text) {
            llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
            llvm::DiagnosticPrinterRawOStream printer(stream);
            info->print(printer);
            stream << "\n";
        },
        &diagnostics);
    return unit != nullptr && !llvm::Linker::linkModules(module, std::move(unit));
}

/// Without positions of its own, its code counts as the user's call.
std::unique_ptr<llvm::Module> parse_image_library(llvm::LLVMContext& context) {
    ir::Compilation library{.request = {.path = "/<ki-emu>/images.cl", .source = image_library}};
    std::unique_ptr<llvm::Module> module = parse_unit(context, library, {}).module;
    if (module == nullptr) throw std::logic_error(library.diagnostics);
    llvm::StripDebugInfo(*module);
    return module;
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
    if (parsed.module != nullptr && uses_images(*parsed.module) &&
        !link(*parsed.module, parse_image_library(context), compilation.diagnostics))
        return {};
    return parsed;
}

} // namespace ki::compiler
