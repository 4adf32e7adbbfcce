#include "hosts/debug/expression.hpp"

#include "ir/signature.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ki::debug {
namespace {

using Kind = Expression::Kind;

/// This also bounds the depth of the tree.
constexpr std::size_t max_tokens = 256;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || (c & 0x80) != 0;
}
bool is_number(std::string_view text) {
    return !text.empty() && (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])));
}

std::size_t token_length(std::string_view text) {
    std::size_t end = 0;
    if (is_number(text)) {
        const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
        while (end < text.size() &&
               (is_in_word(text[end]) || text[end] == '.' ||
                ((text[end] == '+' || text[end] == '-') && exponents.find(text[end - 1]) != std::string_view::npos)))
            ++end;
        return end;
    }
    while (end < text.size() && (is_in_word(text[end]) || text.substr(end).starts_with("::")))
        end += text[end] == ':' ? 2 : 1;
    for (const std::string_view pair : {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"})
        if (text.starts_with(pair)) return 2;
    return std::max<std::size_t>(end, 1);
}

std::vector<std::string_view> tokens_of(std::string_view text) {
    std::vector<std::string_view> tokens;
    while (!(text = support::trim(text)).empty()) {
        tokens.push_back(text.substr(0, token_length(text)));
        text.remove_prefix(tokens.back().size());
    }
    return tokens;
}

int precedence_of(std::string_view token) {
    static const std::map<std::string_view, int> table{
        {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4}, {"&", 5},  {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7},
        {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9}, {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
    const auto row = table.find(token);
    return row == table.end() ? 0 : row->second;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_tokens(tokens_of(text)) {
        if (m_tokens.size() > max_tokens)
            throw BadInput(fmt::format("an expression may have at most {} tokens", max_tokens));
    }

    Expression whole() {
        Expression result = conditional();
        if (m_next < m_tokens.size()) fail("the end");
        return result;
    }

private:
    std::string_view peek(std::size_t ahead = 0) const {
        return m_next + ahead < m_tokens.size() ? m_tokens[m_next + ahead] : "";
    }
    std::string take() { return std::string(m_tokens[m_next++]); }
    bool accept(std::string_view token) { return peek() == token && ++m_next > 0; }
    void expect(std::string_view token) {
        if (!accept(token)) fail(fmt::format("'{}'", token));
    }
    [[noreturn]] void fail(const std::string& expected) const {
        if (peek() == "=" || peek() == "++" || peek() == "--")
            throw BadInput("an expression cannot change anything, since going back relies on that");
        throw BadInput(fmt::format("expected {}, and found {}", expected,
                                   peek().empty() ? "the end" : fmt::format("'{}'", peek())));
    }
    std::string word(const std::string& expected) {
        if (peek().empty() || !is_in_word(peek()[0])) fail(expected);
        return take();
    }

    Expression conditional() {
        Expression condition = binary(1);
        if (!accept("?")) return condition;
        Expression first = conditional();
        expect(":");
        return {Kind::Conditional, "", {std::move(condition), std::move(first), conditional()}};
    }

    Expression binary(int lowest) {
        Expression left = unary();
        for (int precedence = 0; (precedence = precedence_of(peek())) >= lowest;)
            left = {Kind::Binary, take(), {std::move(left), binary(precedence + 1)}};
        return left;
    }

    /// Takes "(TYPE)" if that is next, and gives the type as in OpenCL C, with its stars.
    std::optional<std::string> parenthesised_type() {
        static const std::map<std::string_view, std::string_view> synonyms{
            {"size_t", "ulong"}, {"std::size_t", "ulong"}, {"ptrdiff_t", "long"}, {"unsigned", "uint"}, {"global", ""},
            {"local", ""},       {"constant", ""},         {"private", ""},       {"const", ""}};
        if (peek() != "(") return std::nullopt;
        std::string type;
        std::size_t ahead = 1;
        for (; !peek(ahead).empty() && is_in_word(peek(ahead)[0]); ++ahead) {
            const auto synonym = synonyms.find(peek(ahead));
            if (type == "uint") type = "u";
            type += synonym == synonyms.end() ? peek(ahead) : synonym->second;
        }
        if (!ir::layout_named(type)) return std::nullopt;
        for (; peek(ahead) == "*"; ++ahead) type += '*';
        if (peek(ahead) != ")") return std::nullopt;
        m_next += ahead + 1;
        return type;
    }

    Expression unary() {
        if (accept("sizeof")) {
            const std::optional<std::string> type = parenthesised_type();
            return {Kind::Unary, "sizeof", {type ? Expression{Kind::Cast, *type, {{Kind::Number, "0"}}} : unary()}};
        }
        if (const std::optional<std::string> type = parenthesised_type()) return {Kind::Cast, *type, {unary()}};
        if (peek().size() == 1 && std::string_view("+-!~*&").find(peek()) != std::string_view::npos)
            return {Kind::Unary, take(), {unary()}};
        for (Expression result = primary();;) {
            if (accept("[")) {
                result = {Kind::Binary, "[", {std::move(result), conditional()}};
                expect("]");
            } else if (accept(".") || accept("->")) {
                result = {Kind::Member, word("a member"), {std::move(result)}};
            } else {
                return result;
            }
        }
    }

    Expression primary() {
        if (is_number(peek())) return {Kind::Number, take()};
        if (accept("(")) {
            Expression inner = conditional();
            expect(")");
            return inner;
        }
        Expression result{Kind::Name, word("a value")};
        if (!accept("(")) return result;
        result.kind = Kind::Call;
        while (!accept(")")) {
            if (!result.operands.empty()) expect(",");
            result.operands.push_back(conditional());
        }
        return result;
    }

    std::vector<std::string_view> m_tokens;
    std::size_t m_next = 0;
};

} // namespace

Expression parse_expression(std::string_view text) { return Parser(text).whole(); }

std::vector<std::string_view> cut_at(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    const char* start = text.data();
    int depth = 0;
    for (const std::string_view token : tokens_of(text)) {
        if (token == "(" || token == "[" || token == "{") ++depth;
        if (token == ")" || token == "]" || token == "}") --depth;
        if (depth != 0 || token != separator) continue;
        parts.push_back(support::trim({start, token.data()}));
        start = token.data() + token.size();
    }
    parts.push_back(support::trim({start, text.data() + text.size()}));
    return parts;
}

} // namespace ki::debug
