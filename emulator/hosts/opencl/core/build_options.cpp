#include "hosts/opencl/core/build_options.hpp"

#include <algorithm>
#include <filesystem>

namespace ki::opencl {
namespace {

/// They allow an optimiser to cut corners, and the emulator cuts none.
constexpr std::array<std::string_view, 7> math_hints{
    "-cl-denorms-are-zero", "-cl-no-signed-zeros",   "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp"};
constexpr std::array<std::string_view, 6> other_hints{"-cl-opt-disable",
                                                      "-cl-mad-enable",
                                                      "-cl-strict-aliasing",
                                                      "-cl-kernel-arg-info",
                                                      "-cl-fp32-correctly-rounded-divide-sqrt",
                                                      "-g"};
constexpr std::array<std::string_view, 5> standards{"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};

bool is_among(const auto& names, std::string_view word) { return std::ranges::find(names, word) != names.end(); }

/// Cuts at blanks outside quotes. Quotes are dropped, except in a macro's value where they hold no blank, and so must
/// be a literal's.
std::vector<std::string> words_of(std::string_view text, cl_int code) {
    constexpr std::string_view blanks = " \t\r\n";
    std::vector<std::string> words;
    for (std::size_t at = text.find_first_not_of(blanks); at < text.size(); at = text.find_first_not_of(blanks, at)) {
        std::string& word = words.emplace_back();
        for (; at < text.size() && blanks.find(text[at]) == blanks.npos; ++at) {
            if (text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == ' ' || text[at + 1] == '"')) ++at;
            else if (text[at] == '"' || text[at] == '\'') {
                const std::size_t end = text.find(text[at], at + 1);
                require(end != text.npos, code, "a quote in the options is not closed");
                const std::string_view inside = text.substr(at + 1, end - at - 1);
                const bool is_literal = word.find('=') != word.npos && inside.find_first_of(blanks) == inside.npos;
                word += is_literal ? text.substr(at, end + 1 - at) : inside;
                at = end;
                continue;
            }
            word += text[at];
        }
    }
    return words;
}

} // namespace

Unit make_unit(std::string source, std::string_view options, cl_int code) {
    // A source may include a file that has the usual name, and must not hide it.
    const char* const path = source.find("program.cl") == source.npos ? "program.cl" : "program-1.cl";
    ir::CompileRequest request{.path = path, .source = std::move(source), .standard = "CL1.2"};
    const std::vector<std::string> words = words_of(options, code);
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (word->starts_with("-D") || word->starts_with("-I")) {
            const bool is_macro = word->starts_with("-D");
            require(word->size() > 2 || word + 1 != words.end(), code, "the option {} lacks its value", *word);
            const std::string value = word->size() > 2 ? word->substr(2) : *++word;
            if (is_macro) request.defines.push_back(value);
            else if (!value.empty()) request.include_paths.push_back(std::filesystem::absolute(value));
        } else if (word->starts_with("-cl-std=")) {
            request.standard = word->substr(word->find('=') + 1);
            require(is_among(standards, request.standard), code, "'{}' is no version of OpenCL C", request.standard);
        } else if (is_among(ir::compiler_flags, *word)) {
            request.flags.push_back(*word);
        } else if (*word == "-cl-fast-relaxed-math") {
            request.defines.emplace_back("__FAST_RELAXED_MATH__");
        } else {
            require(is_among(math_hints, *word) || is_among(other_hints, *word) ||
                        *word == "-cl-uniform-work-group-size",
                    code, "'{}' is no build option of OpenCL", *word);
        }
    }
    const bool needs_uniform_groups = request.standard < "CL2.0" || is_among(words, "-cl-uniform-work-group-size");
    return {std::move(request), needs_uniform_groups};
}

Unit make_module_unit(ir::CompileRequest module, std::string_view options, cl_int code) {
    make_unit("", options, code);
    return {std::move(module), is_among(words_of(options, code), "-cl-uniform-work-group-size")};
}

bool parse_link_options(std::string_view options, cl_int code) {
    const std::vector<std::string> words = words_of(options, code);
    const bool is_library = is_among(words, "-create-library");
    for (const std::string& word : words)
        require(is_among(math_hints, word) || word == "-create-library" ||
                    (is_library && word == "-enable-link-options"),
                code, "'{}' is no link option here", word);
    return is_library;
}

} // namespace ki::opencl
