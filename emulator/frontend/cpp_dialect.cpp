#include "frontend/cpp_dialect.hpp"

#include "ir/error.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace ki::frontend {

std::vector<std::string> cpp_driver_arguments(const ir::CompileRequest& request) {
    namespace fs = std::filesystem;
    const std::string standard = request.standard.empty() ? "c++20" : request.standard;
    if (standard != "c++20" && standard != "c++23")
        throw BadInput("unknown language standard '" + standard + "' for C++; use c++20 or c++23");
    const fs::path headers =
        (fs::read_symlink("/proc/self/exe").parent_path() / KI_INCLUDE_FROM_BIN).lexically_normal();
    std::vector<std::string> arguments{"/usr/bin/clang", "-resource-dir", fs::path(KI_CLANG_INCLUDE_DIR).parent_path(),
                                       "-S", "-emit-llvm", "-O0", "-g", "-fdebug-compilation-dir=.", "-std=" + standard,
                                       "-Wno-pragma-once-outside-header", "-D__KI_DEVICE__", "-D__KI_EMU__",
                                       // As compilers build the same source for a plain x86-64.
                                       "-ffp-contract=off", "-fno-math-errno", "-fcomplex-arithmetic=improved",
                                       "-fno-discard-value-names", "-fno-color-diagnostics", "-Xclang",
                                       "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"};
    // Naming /usr/include would put it before the C++ library, whose #include_next then fails.
    if (headers != "/usr/include") arguments.insert(arguments.end(), {"-isystem", headers});
    for (const std::string& define : request.defines) arguments.insert(arguments.end(), {"-D", define});
    for (const std::string& path : request.include_paths) arguments.insert(arguments.end(), {"-I", path});
    arguments.insert(arguments.end(), {"-x", "c++", "-"});
    return arguments;
}

std::string cpp_entries(const std::vector<std::string>& kernels) {
    // The 3 makes it a system header, which reports leave out.
    std::string source = "\n\n#include <ki/detail/entry.hpp>\n# 1 \"<kernel>\" 3\n";
    for (std::size_t i = 0; i < kernels.size(); ++i)
        source += fmt::format(
            "extern \"C\" void {0}{1}() {{ ki::detail::enter({2}, [](const auto&... all) {{ ({2})(all...); }}); }}\n",
            entry_prefix, i, kernels[i]);
    return source;
}

} // namespace ki::frontend
