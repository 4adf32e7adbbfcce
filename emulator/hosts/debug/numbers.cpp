#include "hosts/debug/numbers.hpp"

#include "exec/ops/scalars.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ki::debug {
namespace {

using Kind = ir::Scalar::Kind;

long double exact(Number number) { return ops::scalar_value(number.type, number.bits); }
Number real(ir::Scalar type, long double value) { return {type, ops::float_bits(type, static_cast<double>(value))}; }
Number truth(bool value) { return {int_type, value ? 1U : 0U}; }

ir::Scalar promoted(Number number) { return number.is_float() || number.type.size >= 4 ? number.type : int_type; }

ir::Scalar common_type(Number left, Number right) {
    const auto rank = [](ir::Scalar type) {
        return std::tuple(type.kind == Kind::Float, type.size, type.kind == Kind::Unsigned);
    };
    return std::ranges::max(promoted(left), promoted(right), {}, rank);
}

bool holds(std::string_view relation, long double a, long double b) {
    if (relation == "==" || relation == "!=") return (a == b) == (relation == "==");
    if (relation[0] == '>') std::swap(a, b);
    return relation.size() == 1 ? a < b : a <= b;
}

Number apply_to_floats(std::string_view op, Number left, Number right) {
    const auto [a, b] = std::pair(static_cast<double>(exact(left)), static_cast<double>(exact(right)));
    if (op == "+" || op == "-") return real(left.type, op == "+" ? a + b : a - b);
    if (op == "*" || op == "/") return real(left.type, op == "*" ? a * b : a / b);
    throw BadInput(fmt::format("'{}' needs integers", op));
}

Number apply_to_integers(std::string_view op, Number left, Number right) {
    const auto [a, b] = std::pair(left.bits, right.bits);
    if (op == "+" || op == "-") return integer(left.type, op == "+" ? a + b : a - b);
    if (op == "*") return integer(left.type, a * b);
    if (op == "&" || op == "|") return integer(left.type, op == "&" ? a & b : a | b);
    if (op == "^") return integer(left.type, a ^ b);
    if (b == 0) throw BadInput("division by zero");
    std::uint64_t quotient = a / b;
    if (left.type.kind == Kind::Signed)
        quotient = right.widened() == -1 ? -a : static_cast<std::uint64_t>(left.widened() / right.widened());
    return integer(left.type, op == "/" ? quotient : a - (quotient * b));
}

/// As in OpenCL C, the count is taken modulo the width.
Number shifted(std::string_view op, Number value, Number count) {
    if (value.is_float() || count.is_float()) throw BadInput(fmt::format("'{}' needs integers", op));
    value = converted(value, promoted(value));
    const std::uint64_t by = count.bits % (8 * std::uint64_t{value.type.size});
    if (op == "<<") return integer(value.type, value.bits << by);
    return integer(value.type, value.type.kind == Kind::Signed ? value.widened() >> by : value.bits >> by);
}

} // namespace

bool Number::is_true() const { return exact(*this) != 0; }

std::int64_t Number::widened() const {
    return type.kind == Kind::Signed ? ops::signed_value(type, bits) : static_cast<std::int64_t>(bits);
}

Number integer(ir::Scalar type, std::uint64_t bits) { return {type, bits & (UINT64_MAX >> (64 - (8 * type.size)))}; }

Number converted(Number number, ir::Scalar type) {
    if (number.type == type) return number;
    if (type.kind == Kind::Float) return real(type, exact(number));
    if (!number.is_float()) return integer(type, number.widened());
    const long double value = exact(number);
    if (!(value >= -0x1p63L && value < 0x1p64L)) throw BadInput("the number does not fit into an integer");
    return integer(type, value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value));
}

Number parse_number(const std::string& text) {
    const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    const auto suffix_from = [](const char* end) {
        std::string suffix(end);
        std::ranges::transform(suffix, suffix.begin(), [](unsigned char c) { return std::tolower(c); });
        return suffix;
    };
    char* end = nullptr;
    errno = 0;
    if (text.find_first_of(is_hexadecimal ? "pP" : ".eE") != std::string::npos) {
        const double value = std::strtod(text.c_str(), &end);
        const std::string suffix = suffix_from(end);
        if (suffix.empty()) return real({Kind::Float, 8}, value);
        if (suffix == "f" || suffix == "h") return real({Kind::Float, std::uint8_t(suffix == "f" ? 4 : 2)}, value);
    } else {
        const std::uint64_t value = std::strtoull(text.c_str(), &end, 0);
        const std::string suffix = suffix_from(end);
        const bool is_unsigned = suffix.find('u') != std::string::npos;
        const bool may_be_unsigned = is_unsigned || text[0] == '0';
        const bool is_long =
            suffix.find('l') != std::string::npos || value > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
        const bool is_too_large = value > (is_long ? std::uint64_t{INT64_MAX} : INT32_MAX);
        if (errno == 0 && suffix.find_first_not_of("ul") == std::string::npos)
            return {{is_unsigned || is_too_large ? Kind::Unsigned : Kind::Signed, std::uint8_t(is_long ? 8 : 4)},
                    value};
    }
    throw BadInput(fmt::format("'{}' is not a number", text));
}

Number apply_unary(std::string_view op, Number operand) {
    if (op == "!") return truth(!operand.is_true());
    operand = converted(operand, promoted(operand));
    if (op == "+" || (op == "abs" && !std::signbit(exact(operand)))) return operand;
    if (op != "~")
        return operand.is_float() ? real(operand.type, -exact(operand)) : integer(operand.type, -operand.bits);
    if (operand.is_float()) throw BadInput("'~' needs an integer");
    return integer(operand.type, ~operand.bits);
}

bool is_relation(std::string_view op) {
    return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">=";
}

Number apply_binary(std::string_view op, Number left, Number right) {
    if (op == "<<" || op == ">>") return shifted(op, left, right);
    const ir::Scalar type = common_type(left, right);
    left = converted(left, type);
    right = converted(right, type);
    if (is_relation(op)) return truth(holds(op, exact(left), exact(right)));
    if (op == "min" || op == "max") return (exact(right) < exact(left)) == (op == "min") ? right : left;
    return left.is_float() ? apply_to_floats(op, left, right) : apply_to_integers(op, left, right);
}

} // namespace ki::debug
