// CUDA, as source and as the bitcode that ki-nvcc has embedded in a program.
#include "ir/cuda.hpp"
#include "compiler/cuda/passes.hpp"
#include "compiler/dialects/dialect.hpp"
#include "compiler/modules/modules.hpp"
#include "compiler/passes/cpp_passes.hpp"
#include "compiler/passes/passes.hpp"
#include "support/cuda_headers.hpp"
#include "support/error.hpp"
#include "support/install.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <filesystem>

namespace ki::compiler {

using namespace llvm;

namespace {

namespace fs = std::filesystem;

/// Returns the first argument of __launch_bounds__, or else zero. Before LLVM 21 it is an annotation.
std::uint64_t launch_bound(const Function& kernel) {
    if (const NamedMDNode* all = kernel.getParent()->getNamedMetadata("nvvm.annotations"))
        for (const MDNode* one : all->operands())
            if (one->getNumOperands() >= 3 && mdconst::dyn_extract_or_null<Function>(one->getOperand(0)) == &kernel &&
                one->getOperand(1).equalsStr("maxntidx"))
                return mdconst::extract<ConstantInt>(one->getOperand(2))->getZExtValue();
    return kernel.getFnAttributeAsParsedInteger("nvvm.maxntid");
}

void finish_kernels(Parsed& parsed) {
    for (KernelDeclaration& declared : parsed.kernels) {
        const Function& function = *parsed.module->getFunction(declared.symbol);
        ir::Kernel& kernel = declared.kernel;
        kernel.required_sub_group_size = ir::warp_size;
        if (const std::uint64_t limit = launch_bound(function); limit != 0 && limit < kernel.group_size_limit)
            kernel.group_size_limit = static_cast<std::uint32_t>(limit);
        for (const auto [parameter, argument] : zip(kernel.parameters, function.args()))
            if (argument.hasNoAliasAttr()) parameter.qualifiers = "restrict";
    }
    read_index_variables(*parsed.module);
    translate_nvvm(*parsed.module);
    defer_recursion(*parsed.module);
}

// ---- Source

std::vector<std::string> driver_arguments(const ir::CompileRequest& request) {
    const std::string standard = request.standard.empty() ? "c++17" : request.standard;
    if (!is_contained({"c++11", "c++14", "c++17", "c++20"}, standard))
        throw BadInput("unknown language standard '" + standard + "' for CUDA; use c++11, c++14, c++17 or c++20");
    unsigned architecture = ir::oldest_architecture;
    std::vector<std::string> arguments{support::clang_program(),
                                       "-resource-dir",
                                       support::clang_headers().parent_path(),
                                       "-S",
                                       "-fdebug-compilation-dir=.",
                                       "-std=" + standard,
                                       "-fno-color-diagnostics"};
    for (const std::string& define : request.defines) {
        if (StringRef number = define; number.consume_front("__CUDA_ARCH__=") && !number.getAsInteger(10, architecture))
            architecture = ir::architecture_for(architecture / 10);
        else arguments.insert(arguments.end(), {"-D", define});
    }
    for (const std::string& path : request.include_paths) arguments.insert(arguments.end(), {"-I", path});
    append_range(arguments, support::cuda_arguments(support::cuda_headers(request.include_paths), architecture));
    append_range(arguments, support::cuda_device_arguments());
    arguments.insert(arguments.end(), {"-x", "cuda", "-"});
    return arguments;
}

Parsed parse_source(LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    const ir::CompileRequest& request = compilation.request;
    ClangSetup setup{.arguments = driver_arguments,
                     .is_for_driver = true,
                     .library_folders = support::cuda_include_folders(support::cuda_headers(request.include_paths)),
                     .explain = ir::explain_cuda_error};
    if (request.kernel.ends_with('>'))
        setup.suffix = fmt::format("\n\n# 1 \"<kernel>\" 3\nauto {} = {};\n", entry_prefix, request.kernel);
    return generate_code(context, compilation, std::move(index), setup,
                         [&](clang::ASTContext& tree) { return declared_cuda_kernels(tree, request.kernel); });
}

void finish_source(Parsed& parsed, ir::Compilation& /*compilation*/) {
    Module& module = *parsed.module;
    std::erase_if(parsed.kernels,
                  [&](const KernelDeclaration& declared) { return !module.getFunction(declared.symbol); });
    keep_reached(module, map_to_vector(parsed.kernels, [&](const KernelDeclaration& declared) {
                     return module.getFunction(declared.symbol);
                 }));
    finish_kernels(parsed);
}

// ---- A program's device code

/// In relocatable code, Clang renames a static variable once it sees the host use it. The kernels that it has emitted
/// before that keep the old name.
void join_renamed_variables(Module& module) {
    std::vector<GlobalVariable*> replaced;
    for (GlobalVariable& global : module.globals()) {
        const auto [first_name, unit] = global.getName().rsplit("__static__");
        GlobalVariable* const earlier = unit.empty() ? nullptr : module.getNamedGlobal(first_name);
        if (!earlier) continue;
        earlier->replaceAllUsesWith(&global);
        replaced.push_back(earlier);
    }
    for (GlobalVariable* global : replaced) global->eraseFromParent();
}

Parsed parse_bitcode(LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    const ir::CompileRequest& request = compilation.request;
    Expected<std::unique_ptr<Module>> module = parseBitcodeFile({request.source, request.path}, context);
    if (!module) {
        compilation.diagnostics = "the device code is damaged: " + toString(module.takeError());
        return {};
    }
    use_debug_records(**module);
    join_renamed_variables(**module);
    for (GlobalVariable& global : (*module)->globals())
        if (global.hasLocalLinkage() && !global.getName().starts_with(".str") &&
            !global.getName().starts_with("__const"))
            global.setName(ir::private_symbol(global.getName(), (*module)->getSourceFileName()));
    return {.module = std::move(*module), .index = std::move(index)};
}

Function& kernel_for_variable(Module& module, StringRef symbol) {
    GlobalVariable* variable = module.getNamedGlobal(symbol);
    if (!variable) variable = module.getNamedGlobal(ir::private_symbol(symbol, module.getSourceFileName()));
    if (!variable) throw BadInput("the device code has no variable " + symbol.str());
    variable->setConstant(false);
    IRBuilder<> builder(module.getContext());
    Function& kernel = *Function::Create(FunctionType::get(builder.getVoidTy(), false), GlobalValue::ExternalLinkage,
                                         "variable", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", &kernel));
    builder.CreateLoad(builder.getInt8Ty(), variable);
    builder.CreateRetVoid();
    return kernel;
}

fs::path path_of(const DIFile& file) {
    return (fs::path(file.getDirectory().str()) / file.getFilename().str()).lexically_normal();
}

/// Reports leave out system headers, except those of Thrust and CUB when the kernel itself is in one.
void index_users_files(Parsed& parsed, const DISubprogram& kernel, ir::Compilation& compilation) {
    // ki-nvcc gives the folder of CUDA's headers as the unit's flags.
    const auto is_system = [toolkit = kernel.getUnit()->getFlags()](StringRef path) {
        return (!toolkit.empty() && path.starts_with(toolkit)) ||
               any_of(ArrayRef<StringRef>{"/usr/include/", "/usr/lib/", "/include/c++/", "/lib/clang/",
                                          "/include/ki/cuda/"},
                      [&](StringRef folder) { return path.contains(folder); });
    };
    const bool is_librarys = is_system(path_of(*kernel.getFile()).native());
    parsed.index.add(*parsed.module, [&](const DIFile& file) -> std::optional<ir::SourceFile> {
        const std::string path = path_of(file);
        if (is_system(path) &&
            !(is_librarys && (StringRef(path).contains("/cub/") || StringRef(path).contains("/thrust/"))))
            return std::nullopt;
        return ir::SourceFile{path, read_named(file, compilation.dependencies)};
    });
}

void finish_bitcode(Parsed& parsed, ir::Compilation& compilation) {
    Module& module = *parsed.module;
    const std::string& wanted = compilation.request.kernel;
    Function* function = wanted.starts_with(ir::variable_request)
                             ? &kernel_for_variable(module, StringRef(wanted).drop_front())
                             : module.getFunction(wanted);
    if (!function || function->isDeclaration()) throw BadInput("the device code has no kernel '" + wanted + "'");
    keep_reached(module, {function});

    EntryPoint entry{wanted, function, std::vector<EntryPoint::Hints>(function->arg_size())};
    for (const Argument& argument : function->args())
        entry.parameters[argument.getArgNo()].name = argument.getName().split('.').first;
    KernelDeclaration& declared = parsed.kernels.emplace_back(declare_kernel(entry));
    if (const DISubprogram* description = function->getSubprogram()) {
        declared.kernel.name = description->getName().split('<').first;
        index_users_files(parsed, *description, compilation);
    }
    finish_kernels(parsed);
}

// ---- Both

void prepare(Function& function) {
    remove_exceptions(function);
    mark_shifts(function);
    initialize_library_variables(function);
}

void inline_rest(Function& function, const std::function<void()>& before_promotion) {
    inline_deferred_calls(function, before_promotion);
    resolve_thread_state(function);
}

Function& add_parameters(Function& function, ir::Kernel& kernel) {
    Function& whole = add_members_and_variables(function, kernel);
    recognize_global_ids(whole);
    strengthen_volatiles(whole);
    strengthen_first_guesses(whole);
    strengthen_tickets(whole);
    align_barriers(whole);
    kernel.needs_one_thread =
        any_of(instructions(whole), [](const Instruction& any) { return any.hasMetadata(wide_marker); });
    return whole;
}

} // namespace

const Dialect cuda_dialect{.parse = parse_source,
                           .finish = finish_source,
                           .prepare = prepare,
                           .inline_rest = inline_rest,
                           .add_parameters = add_parameters};
const Dialect cuda_module_dialect{.parse = parse_bitcode,
                                  .finish = finish_bitcode,
                                  .prepare = prepare,
                                  .inline_rest = inline_rest,
                                  .add_parameters = add_parameters};

} // namespace ki::compiler
