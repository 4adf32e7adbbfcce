#include "compiler/compile.hpp"

#include "compiler/builtins/missing.hpp"
#include "compiler/dialects/dialect.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/passes/cpp_passes.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/units.hpp"
#include "ir/dead_code.hpp"
#include "ir/range.hpp"
#include "ir/verify.hpp"
#include "support/error.hpp"

#include <link.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace ki::compiler {
namespace {

/// A function passed as an argument is called through a pointer until that is in a register.
void inline_passed_functions(llvm::Function& function, const std::function<void()>& prepare) {
    constexpr int max_depth = 64;
    const auto is_indirect = [](const llvm::Instruction& instruction) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        return call && call->isIndirectCall();
    };
    for (int depth = 0; llvm::any_of(llvm::instructions(function), is_indirect); ++depth) {
        if (depth == max_depth) throw Unsupported("it is recursive through a pointer, which kernels may not be");
        prepare();
        promote_variables(function);
        if (!inline_calls(function)) return;
    }
}

void add_argument_info(const llvm::Function& function, ir::Kernel& kernel) {
    for (const auto& [key, member] : {std::pair("kernel_arg_type", &ir::Parameter::type_name),
                                      {"kernel_arg_type_qual", &ir::Parameter::qualifiers},
                                      {"kernel_arg_access_qual", &ir::Parameter::access}})
        if (const llvm::MDNode* list = function.getMetadata(key))
            for (const auto [parameter, text] : llvm::zip(kernel.parameters, list->operands()))
                if (const auto* string = llvm::dyn_cast_or_null<llvm::MDString>(text))
                    parameter.*member = string->getString();
}

/// Clang and LLVM are shared libraries, which can be upgraded under this program.
void add_libraries(std::vector<ir::Dependency>& dependencies) {
    const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        if (library->dlpi_name[0] == '/')
            static_cast<std::vector<ir::Dependency>*>(list)->push_back(stamped(library->dlpi_name));
        return 0;
    };
    dl_iterate_phdr(add, &dependencies);
}

ir::Kernel compile_kernel(const KernelDeclaration& declared, llvm::Function& source, const SourceIndex& index,
                          const ir::CompileRequest& request) {
    const Dialect& dialect = dialect_of(request.language);
    ir::Kernel declaration = declared.kernel;
    declaration.sync = ir::row(request.language).sync;
    add_argument_info(source, declaration);
    try {
        for (const ir::Parameter& parameter : declaration.parameters)
            if (const std::string_view feature = missing_feature(parameter.type_name);
                parameter.is_image() && !feature.empty())
                throw Unsupported("ki-emu does not support " + std::string(feature));
        if (const std::uint32_t lanes = declaration.required_sub_group_size;
            std::popcount(lanes) > 1 || lanes > ir::max_sub_group_size)
            throw Unsupported("it requires sub-groups of " + std::to_string(lanes) +
                              ", and ki-emu has the powers of two up to " + std::to_string(ir::max_sub_group_size));
        llvm::Function& flat = flatten(source);
        llvm::Function& function =
            dialect.bind_parameters != nullptr ? dialect.bind_parameters(flat, declaration) : flat;
        const auto add_notes = [&] {
            if (request.is_for_debugging) note_variables(function, index);
        };
        (dialect.inline_rest != nullptr ? dialect.inline_rest : inline_passed_functions)(function, add_notes);
        restore_alignments(function, index);
        expand_images(function);
        expand_async_copies(function);
        expand_compare_exchanges(function);
        mark_barriers(function, Marked::OfAllItems);
        normalize_branches(function, index);
        mark_barriers(function, Marked::OfActiveItems);
        add_notes();
        promote_variables(function);
        check_lifetimes(function);
        split_memory_orders(function);
        unmark_safe_arithmetic(function);
        ir::Kernel kernel = declaration;
        // The arguments of other modules may be typed on the command line, which needs fields.
        for (const unsigned number : declared.untyped)
            guess_pointee(kernel.parameters[number], *function.getArg(number), function.getParent()->getDataLayout(),
                          ir::row(request.language).has_threads);
        llvm::Function& whole = dialect.add_parameters != nullptr ? dialect.add_parameters(function, kernel) : function;
        mark_declarations(whole);
        resolve_memory_builtins(whole);
        expand_block_operations(whole);
        lower(whole, index, index.find(declared.end), request.is_for_debugging, kernel);
        ir::remove_dead_code(kernel);
        // An optimiser may have widened an access on the strength of an alignment that a module no longer shows.
        if (ir::is_module(request.language))
            for (ir::Object& object : kernel.objects) object.alignment = ir::max_alignment;
        whole.eraseFromParent();
        return kernel;
    } catch (const Unsupported& lack) {
        // The file's other kernels may still run.
        declaration.refusal = lack.what();
        return declaration;
    }
}

} // namespace

ir::Compilation compile(const ir::CompileRequest& request) {
    ir::Compilation result{.request = request};
    llvm::LLVMContext context;
    Parsed parsed = parse_units(context, result);
    if (parsed.module == nullptr) return result;
    try {
        if (const auto finish = dialect_of(request.language).finish) finish(parsed, result);
    } catch (const BadInput& error) {
        result.diagnostics += error.what();
        return result;
    }

    for (llvm::Function& function : *parsed.module) {
        if (const auto prepare = dialect_of(request.language).prepare) prepare(function);
        mark_signed_arithmetic(function, parsed.index);
        mark_lifetimes(function);
        mark_subscripts(function);
        narrow_component_stores(function, parsed.index);
    }
    for (const KernelDeclaration& declared : parsed.kernels)
        if (llvm::Function* function = parsed.module->getFunction(declared.symbol);
            function && !function->isDeclaration())
            result.program.kernels.push_back(compile_kernel(declared, *function, parsed.index, request));
    for (const KernelDeclaration& block : parsed.blocks)
        result.program.blocks.push_back(
            compile_kernel(block, *parsed.module->getFunction(block.symbol), parsed.index, request));
    result.program.files = parsed.index.files();
    ir::verify(result.program);
    add_libraries(result.dependencies);
    result.status = ir::Compilation::Status::Compiled;
    return result;
}

} // namespace ki::compiler
