// C++ is compiled for the host's own target, since that is what its standard library is written for.
#include "compiler/dialects/dialect.hpp"
#include "compiler/passes/cpp_passes.hpp"
#include "support/install.hpp"

#include "compiler/clang/native_kernels.hpp"
#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace ki::compiler {

namespace {

/// These are for Clang's driver, which knows where the standard library is.
std::vector<std::string> driver_arguments(const ir::CompileRequest& request) {
    namespace fs = std::filesystem;
    const std::string standard = request.standard.empty() ? "c++20" : request.standard;
    if (standard != "c++20" && standard != "c++23")
        throw BadInput("unknown language standard '" + standard + "' for C++; use c++20 or c++23");
    const fs::path headers = support::installed_headers();
    std::vector<std::string> arguments{
        support::clang_program(), "-resource-dir", support::clang_headers().parent_path(), "-S", "-emit-llvm", "-O0",
        "-g", "-fdebug-compilation-dir=.", "-std=" + standard, "-Wno-pragma-once-outside-header", "-D__KI_EMU__",
        // As compilers build the same source for a plain x86-64.
        "-ffp-contract=off", "-fno-math-errno",
        // See restore_conversions().
        "-fno-strict-float-cast-overflow", "-fno-discard-value-names", "-fno-color-diagnostics", "-Xclang",
        "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"};
    if (LLVM_VERSION_MAJOR >= 19) arguments.emplace_back("-fcomplex-arithmetic=improved");
    if (request.kernel != ir::native_kernels) arguments.emplace_back("-D__KI_DEVICE__");
    arguments.insert(arguments.end(), {"-isystem", headers / "ki" / "detail" / "std"});
    // Naming /usr/include would put it before the C++ library, whose #include_next then fails.
    if (headers != "/usr/include") arguments.insert(arguments.end(), {"-isystem", headers});
    for (const std::string& define : request.defines) arguments.insert(arguments.end(), {"-D", define});
    for (const std::string& path : request.include_paths) arguments.insert(arguments.end(), {"-I", path});
    arguments.insert(arguments.end(), {"-x", "c++", "-"});
    return arguments;
}

/// Returns source to follow the user's, with an entry function for each kernel expression.
std::string entries(const std::vector<std::string>& kernels) {
    // The 3 makes it a system header, which reports leave out.
    std::string source = "\n\n#include <ki/detail/entry.hpp>\n# 1 \"<kernel>\" 3\n";
    for (std::size_t i = 0; i < kernels.size(); ++i)
        source += fmt::format(
            "extern \"C\" void {0}{1}() {{ ki::detail::enter({2}, [](const auto&... all) {{ ({2})(all...); }}); }}\n",
            entry_prefix, i, kernels[i]);
    return source;
}

Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    ClangSetup setup{.arguments = driver_arguments, .is_for_driver = true};
    if (compilation.request.kernel == ir::native_kernels) {
        setup.suffix = entries({});
        Parsed parsed = generate_code(context, compilation, std::move(index), setup, declared_native_kernels);
        if (parsed.module != nullptr) add_native_entries(parsed);
        return parsed;
    }
    std::vector<std::string> names{compilation.request.kernel};
    if (names[0].empty() &&
        !visit_syntax(compilation, setup, [&](clang::ASTContext& tree) { names = cpp_kernel_candidates(tree); }))
        return {};
    setup.suffix = entries(names);
    return generate_code(context, compilation, std::move(index), setup,
                         [&](clang::ASTContext& tree) { return declared_kernels(tree, names); });
}

void prepare(llvm::Function& function) {
    remove_exceptions(function);
    restore_conversions(function);
    mark_shifts(function);
}

} // namespace

const Dialect cpp_dialect{.parse = parse, .prepare = prepare, .bind_parameters = bind_arguments};

} // namespace ki::compiler
