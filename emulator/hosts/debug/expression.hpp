// Parses the expressions of C that a debugger is asked about.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ki::debug {

struct Expression {
    /// `text` is the name, the digits, the operator, the member, or the type of a cast. The Binary "[" is a subscript.
    enum class Kind : std::uint8_t { Name, Number, Unary, Binary, Conditional, Member, Call, Cast };
    Kind kind = Kind::Name;
    std::string text;
    std::vector<Expression> operands;
};

/// Throws BadInput.
Expression parse_expression(std::string_view text);

/// Cuts source text at each `separator` that is outside of all brackets, and is a whole token. The parts are trimmed.
std::vector<std::string_view> cut_at(std::string_view text, std::string_view separator);

} // namespace ki::debug
