// Modules: code that another compiler has made, as SPIR-V or LLVM IR. Each becomes what Clang would have given us.
#pragma once

#include "compiler/clang/parse.hpp"

#include <map>

namespace ki::compiler {

struct EntryPoint {
    /// What a module tells of a parameter besides its type in LLVM. Any of it may be missing.
    struct Hints {
        std::string name;
        llvm::Type* pointee = nullptr;
        std::string type_name; ///< Of a scalar or vector in OpenCL C.
    };

    std::string symbol;
    llvm::Function* function = nullptr;
    std::vector<Hints> parameters;
    std::array<std::uint32_t, 3> group_size{};
    std::uint32_t sub_group_size = 0;
};

struct ReadModule {
    std::unique_ptr<llvm::Module> module;
    std::vector<EntryPoint> entries;
    /// By path: the listing, and any source that the module holds.
    std::map<std::string, ir::SourceFile> files;
    std::vector<ir::Compilation::Specializable> specializable;
};

inline constexpr const char* spir_triple = "spir64-unknown-unknown";
inline constexpr const char* spir_layout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

/// These throw BadInput for a damaged module, and Unsupported for one of another kind.
ReadModule read_spirv(llvm::LLVMContext& context, const ir::CompileRequest& request);
ReadModule read_llvm(llvm::LLVMContext& context, const ir::CompileRequest& request);

using ModuleReader = ReadModule (*)(llvm::LLVMContext& context, const ir::CompileRequest& request);
/// Does what Dialect::parse does, with one of those readers.
Parsed parse_module(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index, ModuleReader reader);

/// The text of a file that debug information names, unless that is gone or has changed since.
std::string read_named(const llvm::DIFile& file, std::vector<ir::Dependency>& dependencies);

/// "scale" for _Z5scalePf.
std::string plain_name(llvm::StringRef symbol);

KernelDeclaration declare_kernel(const EntryPoint& entry);

} // namespace ki::compiler
