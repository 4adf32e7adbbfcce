// The OpenCL C that ki-emu accepts: versions, extensions and features.
#include "compiler/builtins/missing.hpp"
#include "compiler/dialects/dialect.hpp"
#include "compiler/passes/passes.hpp"

#include "compiler/dialects/intel_sub_groups.hpp"
#include "ir/features.hpp"
#include "support/error.hpp"
#include "support/install.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ki::compiler {
namespace {

/// It is read before the user's source, from memory.
constexpr const char* prelude_path = "/<ki-emu>/prelude.h";

std::string standard_of(const ir::CompileRequest& request) {
    std::string standard = request.standard.empty() ? "CL3.0" : request.standard;
    std::ranges::transform(standard, standard.begin(), [](unsigned char letter) { return std::toupper(letter); });
    constexpr std::array known{"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};
    if (std::ranges::find(known, standard) == known.end())
        throw BadInput("unknown language standard '" + request.standard + "'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
    return standard;
}

// Clang's header takes a SPIR target to have every extension.
std::string prelude() {
    std::string text = "#undef __SPIR__\n"
                       "#undef __SPIR64__\n"
                       "#define __OPENCL_VERSION__ 300\n"
                       "#define __KI_EMU__ 1\n";
    for (const ir::Feature& feature : ir::features)
        if (feature.macro_from != 0)
            text +=
                fmt::format("#if __OPENCL_C_VERSION__ >= {}\n#define {} 1\n#endif\n", feature.macro_from, feature.name);
    return text + "#pragma clang system_header\n#include <opencl-c-base.h>\n" + intel_sub_group_declarations();
}

std::vector<std::string> clang_arguments(const ir::CompileRequest& request) {
    std::string enabled = "-cl-ext=-all";
    for (const ir::Feature& feature : ir::features)
        if (feature.macro_from == 0) enabled += fmt::format(",+{}", feature.name);
    std::vector<std::string> arguments{
        "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=" + standard_of(request), enabled,
        "-fdeclare-opencl-builtins", "-internal-isystem", support::clang_headers(), "-internal-isystem",
        support::installed_headers() / "ki/opencl", "-include", prelude_path, "-O0", "-disable-O0-optnone",
        "-disable-llvm-passes", "-disable-llvm-verifier", "-ffp-contract=on",
        // See restore_conversions().
        "-fno-strict-float-cast-overflow",
        // Gives a body to a function that is only declared inline.
        "-fgnu89-inline", "-debug-info-kind=limited", "-fdebug-compilation-dir=.", "-ferror-limit", "20",
        "-fbracket-depth", "2048"};
    for (const std::string& define : request.defines) arguments.insert(arguments.end(), {"-D", define});
    for (const std::string& path : request.include_paths) arguments.insert(arguments.end(), {"-I", path});
    arguments.insert(arguments.end(), request.flags.begin(), request.flags.end());
    return arguments;
}

/// From version 21 on, Clang moves the body of a kernel into a function that the kernel and its callers call.
void restore_kernel_bodies(llvm::Module& module) {
    std::vector<llvm::Function*> stubs;
    for (llvm::Function& body : module) {
        const auto [start, rest] = body.getName().split("__clang_ocl_kern_imp_");
        if (rest.empty()) continue;
        // The name of a block contains that of its function.
        const std::string name = (start + rest).str();
        if (llvm::Function* stub = module.getFunction(name)) {
            stub->replaceAllUsesWith(&body);
            stub->setName("");
            stubs.push_back(stub);
        }
        body.setName(name);
    }
    for (llvm::Function* stub : stubs) stub->eraseFromParent();
}

Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    const ClangSetup setup{
        .arguments = clang_arguments, .own_files = {{prelude_path, prelude()}}, .lacks = missing_feature};
    Parsed parsed = generate_code(context, compilation, std::move(index), setup,
                                  [](clang::ASTContext& tree) { return declared_kernels(tree, {}); });
    if (parsed.module != nullptr) restore_kernel_bodies(*parsed.module);
    return parsed;
}

} // namespace

const Dialect opencl_dialect{
    .parse = parse, .prepare = restore_conversions, .add_parameters = add_members_and_variables};

} // namespace ki::compiler
