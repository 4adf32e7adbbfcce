#include "compiler/cuda/ptx_syntax.hpp"

#include "support/error.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <regex>

namespace ki::compiler::ptx {
namespace {

using llvm::StringRef;

bool is_in_name(char letter) { return llvm::isAlnum(letter) || StringRef("_$%").contains(letter); }

std::string without_comments(const std::string& text) {
    static const std::regex comment(R"(//[^\n]*|/\*[^]*?\*/|\$\{:uid\})");
    static const std::regex in_braces(R"(\$\{(\d+)\})");
    return std::regex_replace(std::regex_replace(text, comment, ""), in_braces, "$$$1");
}

std::vector<std::string> words_between(StringRef text, char separator) {
    llvm::SmallVector<StringRef> parts;
    text.split(parts, separator, -1, false);
    std::vector<std::string> words;
    for (const StringRef part : parts) words.push_back(part.trim().str());
    return words;
}

std::vector<Operand> operands_in(StringRef text) {
    std::vector<Operand> operands;
    for (text = text.trim(); !text.empty(); text = text.ltrim()) {
        const char first = text.front();
        const auto [own, rest] = text.split(first == '[' ? ']' : (first == '{' ? '}' : ','));
        if (first == '[') operands.push_back({Operand::Kind::Address, words_between(own.drop_front(), '+')});
        else if (first == '{') operands.push_back({Operand::Kind::Vector, words_between(own.drop_front(), ',')});
        else
            operands.push_back(
                {own.contains('|') ? Operand::Kind::Pair : Operand::Kind::Word, words_between(own, '|')});
        if (operands.back().words.empty()) throw Unsupported("an operand is empty");
        text = rest.ltrim();
        text.consume_front(",");
    }
    return operands;
}

StringRef take_word(StringRef& text) {
    const StringRef word =
        text.take_while([](char letter) { return is_in_name(letter) || StringRef(".:!").contains(letter); });
    text = text.drop_front(word.size()).ltrim();
    return word;
}

Statement statement_in(StringRef text) {
    Statement statement;
    if (text.consume_front(".reg")) {
        statement.kind = Statement::Kind::Registers;
        text = text.ltrim();
    } else if (text.consume_front("@")) {
        statement.guard = take_word(text);
    }
    std::string opcode = take_word(text).str();
    while (text.starts_with(".")) opcode += take_word(text);
    statement.parts = words_between(opcode, '.');
    if (statement.parts.empty()) throw Unsupported("'" + text.str() + "' is no instruction");
    statement.operands = operands_in(text);
    return statement;
}

} // namespace

std::vector<Statement> parse(StringRef text) {
    const std::string plain = without_comments(text.str());
    std::vector<Statement> statements;
    for (StringRef rest = StringRef(plain).ltrim(); !rest.empty(); rest = rest.ltrim()) {
        const StringRef name = rest.take_while(is_in_name);
        if (StringRef after = rest.drop_front(name.size()).ltrim(); after.consume_front(":")) {
            statements.push_back({.kind = Statement::Kind::Label, .parts = {name.str()}});
            rest = after;
        } else if (rest.consume_front("{")) {
            statements.push_back({Statement::Kind::Open});
        } else if (rest.consume_front("}")) {
            statements.push_back({Statement::Kind::Close});
        } else {
            const auto [own, later] = rest.split(';');
            if (!own.empty() && !own.starts_with(".pragma")) statements.push_back(statement_in(own));
            rest = later;
        }
    }
    return statements;
}

} // namespace ki::compiler::ptx
