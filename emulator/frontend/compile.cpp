#include "frontend/compile.hpp"

#include "frontend/dead_code.hpp"
#include "frontend/lower.hpp"
#include "frontend/parse.hpp"
#include "frontend/passes/passes.hpp"
#include "ir/error.hpp"
#include "ir/verify.hpp"

namespace ki::frontend {
namespace {

ir::Kernel compile_kernel(const ir::Kernel& declaration, llvm::Function& source, const SourceIndex& index) {
    try {
        llvm::Function& function = flatten(source);
        mark_barriers(function);
        normalize_branches(function, index);
        promote_variables(function);
        expand_block_operations(function);
        ir::Kernel kernel = declaration;
        lower(function, index, kernel);
        remove_dead_code(kernel);
        function.eraseFromParent();
        return kernel;
    } catch (const Unsupported& lack) {
        // The file's other kernels may still run.
        ir::Kernel kernel = declaration;
        kernel.refusal = lack.what();
        return kernel;
    }
}

} // namespace

ir::Compilation compile(const ir::CompileRequest& request) {
    ir::Compilation result{.request = request};
    llvm::LLVMContext context;
    const Parsed parsed = parse(context, result);
    if (parsed.module == nullptr) return result;

    for (llvm::Function& function : *parsed.module) {
        mark_subscripts(function);
        narrow_component_stores(function);
    }
    for (const auto& [symbol, declaration] : parsed.kernels)
        if (llvm::Function* function = parsed.module->getFunction(symbol); function && !function->isDeclaration())
            result.program.kernels.push_back(compile_kernel(declaration, *function, parsed.index));
    result.program.files = parsed.index.files();
    ir::verify(result.program);
    result.status = ir::Compilation::Status::Compiled;
    return result;
}

} // namespace ki::frontend
