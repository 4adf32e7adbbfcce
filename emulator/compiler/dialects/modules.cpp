// SPIR-V and LLVM IR, which differ only in their readers.
#include "compiler/modules/modules.hpp"

#include "compiler/dialects/dialect.hpp"
#include "compiler/passes/passes.hpp"

namespace ki::compiler {
namespace {

template <ModuleReader read> Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    return parse_module(context, compilation, std::move(index), read);
}

} // namespace

const Dialect spirv_dialect{.parse = parse<read_spirv>, .add_parameters = add_members_and_variables};
const Dialect llvm_dialect{.parse = parse<read_llvm>, .add_parameters = add_members_and_variables};

} // namespace ki::compiler
