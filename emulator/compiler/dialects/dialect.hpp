// What differs between the languages inside the compiler. All else, from inlining to the bytecode, they share.
#pragma once

#include "compiler/clang/parse.hpp"

namespace ki::compiler {

struct Dialect {
    /// Turns `compilation.request`, without the units linked to it, into unoptimised LLVM IR. Fills in the diagnostics,
    /// the dependencies and, after an error, the status. `index` has the units before it.
    Parsed (*parse)(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index);
    /// Changes the module once all units are linked. Throws BadInput if it lacks the kernel. May be null, like all that
    /// follow.
    void (*finish)(Parsed& parsed, ir::Compilation& compilation) = nullptr;

    /// Changes each function before any is inlined.
    void (*prepare)(llvm::Function& function) = nullptr;
    /// Gives the flattened entry function one argument for each of the kernel's parameters.
    llvm::Function& (*bind_parameters)(llvm::Function& entry, const ir::Kernel& kernel) = nullptr;
    /// Inlines the calls that flattening has left, in place of those alone whose pointers turn out to be constants.
    void (*inline_rest)(llvm::Function& function, const std::function<void()>& before_promotion) = nullptr;

    /// Adds the parameters that the source does not declare, once variables are in registers.
    llvm::Function& (*add_parameters)(llvm::Function& function, ir::Kernel& kernel) = nullptr;
};

extern const Dialect opencl_dialect;
extern const Dialect cpp_dialect;
extern const Dialect spirv_dialect;
extern const Dialect llvm_dialect;
extern const Dialect cuda_dialect;
extern const Dialect cuda_module_dialect;

inline const Dialect& dialect_of(ir::Language language) {
    switch (language) {
    case ir::Language::OpenCl: break;
    case ir::Language::Cpp: return cpp_dialect;
    case ir::Language::Spirv:
    case ir::Language::SpirvAssembly: return spirv_dialect;
    case ir::Language::Llvm: return llvm_dialect;
    case ir::Language::Cuda: return cuda_dialect;
    case ir::Language::CudaModule: return cuda_module_dialect;
    }
    return opencl_dialect;
}

} // namespace ki::compiler
