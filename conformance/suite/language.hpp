// Helps to write kernels in the suite's language: C, with the macros of a back end's prelude.
#pragma once

#include <cctype>
#include <span>
#include <string>

namespace ki::conformance {

/// As a whole word.
inline bool mentions(const std::string& code, const std::string& name) {
    const auto is_word = [&](std::size_t at) {
        return at < code.size() && (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_');
    };
    for (std::size_t at = 0; (at = code.find(name, at)) != std::string::npos; ++at)
        if (!is_word(at - 1) && !is_word(at + name.size())) return true;
    return false;
}

struct Declaration {
    std::string name;
    std::string code;
};

/// Puts before the code the declarations that it needs. One may use those that follow it in the list.
inline std::string with_declarations(std::string code, std::span<const Declaration> declarations, const char* indent) {
    for (const Declaration& declaration : declarations)
        if (mentions(code, declaration.name)) code.insert(0, indent + declaration.code + "\n");
    return code;
}

} // namespace ki::conformance
