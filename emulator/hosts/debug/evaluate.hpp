// Gives the names in an expression their meaning, for one work-item at one place in the source.
#pragma once

#include "hosts/debug/expression.hpp"
#include "hosts/debug/values.hpp"

namespace ki::debug {

/// Its functions throw BadInput.
class Evaluator : public Values {
public:
    /// A name is looked up from each of the scopes in turn.
    Evaluator(const Values& values, std::vector<std::uint32_t> scopes) : Values(values), m_scopes(std::move(scopes)) {}

    Value evaluate(const Expression& expression) const;
    bool holds(const Expression& condition) const;
    /// The text of its value, also if that is unset.
    std::string show(const Expression& expression, unsigned base = 10) const;

    /// The variables that are alive and not hidden, outermost first.
    std::vector<std::uint32_t> variables() const;
    Value variable(std::uint32_t id) const;

private:
    Value named(const std::string& name) const;
    std::optional<Value> find_member(const Value& record, const std::string& name) const;
    Value select(Value whole, const std::string& name) const;
    Value swizzle(const Value& vector, const std::string& name) const;
    Value subscript(Value row, const Value& index) const;
    Value call(const Expression& expression) const;
    Value cast(std::string type, const Value& operand) const;
    Value unary(const std::string& op, const Value& operand) const;
    Value binary(const std::string& op, Value left, Value right) const;
    Value decayed(const Value& value) const;
    Value vector_of(std::uint64_t count, const std::function<Value(std::int64_t)>& component) const;

    std::vector<std::uint32_t> m_scopes;
};

/// A variable is in scope, but the item has not come to it.
class NotReached : public BadInput {
public:
    using BadInput::BadInput;
};

} // namespace ki::debug
