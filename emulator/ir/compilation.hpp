// What the runtime and ki-compile say to each other, and what the cache stores.
#pragma once

#include "ir/language.hpp"
#include "ir/program.hpp"

#include <string>
#include <vector>

namespace ki::ir {

/// A value for one of SPIR-V's specialisation constants: a number, true or false, or `raw_mark` and its bits in
/// decimal.
struct Specialization {
    static constexpr std::string_view raw_mark = "bits:";
    std::uint32_t id = 0;
    std::string value;

    bool operator==(const Specialization&) const = default;
};

/// The build options of OpenCL that change what a source means, or whether it compiles.
inline constexpr std::array<std::string_view, 3> compiler_flags{"-cl-single-precision-constant", "-w", "-Werror"};

/// As a request's kernel: the source is a whole program, and its kernels are what it passes to ki::backend::kernel().
/// The symbol of each is where that call is: its first line and column, its last, and its file, parted by spaces.
inline constexpr std::string_view native_kernels = "<native>";

struct CompileRequest {
    std::string path; ///< Names the source in messages, and is where quoted includes are looked up from.
    std::string source;
    std::string standard; ///< Empty for the default.
    std::vector<std::string> defines;
    std::vector<std::string> include_paths;
    Language language = Language::OpenCl;
    std::string kernel; ///< In C++, an expression that names the kernel; if empty, the kernels are looked for.

    std::vector<std::string> flags; ///< Of `compiler_flags`.
    std::vector<SourceFile> headers; ///< They hide the files at their paths.
    std::vector<CompileRequest> linked; ///< Further units, if the language `links`.
    std::vector<Specialization> specializations;
    bool is_for_debugging = false; ///< See ir/debug_info.hpp.

    bool operator==(const CompileRequest&) const = default;
};

/// A path that the compiler looked at. One that it did not find counts too: a new file there could hide an include.
struct Dependency {
    /// A part of the compiler, such as a library or a standard header, is Stamped: too large to keep, it is known by
    /// support::stamp_of(), which stands in `contents`.
    enum class State : std::uint8_t { Absent, Read, Stamped };
    std::string path;
    State state = State::Absent;
    std::string contents;
};

struct Compilation {
    enum class Status : std::uint8_t { Compiled, Invalid, Unsupported };
    CompileRequest request;
    Status status = Status::Invalid;
    std::string diagnostics; ///< The compiler's errors and warnings, as text.
    std::vector<Dependency> dependencies;
    Program program;

    struct Specializable {
        std::uint32_t id = 0;
        std::uint32_t size = 0;
    };
    std::vector<Specializable> specializable;
};

} // namespace ki::ir
