#include "hosts/debug/evaluate.hpp"

#include <fmt/format.h>

#include <ranges>
#include <set>

namespace ki::debug {
namespace {

using Kind = Type::Kind;

constexpr std::uint64_t max_artificial_elements = std::uint64_t{1} << 32U;

std::uint64_t linear(const ir::Index& id, const ir::Index& size) {
    return id[0] + (size[0] * (id[1] + (size[1] * id[2])));
}

/// The components that a name such as xy, s3 or hi selects; none if it is no such name.
std::vector<std::uint64_t> components_named(std::string_view name, std::uint64_t count) {
    std::vector<std::uint64_t> chosen;
    const std::uint64_t half = (count + 1) / 2;
    for (std::uint64_t i = 0; i < half; ++i) {
        if (name == "lo" || name == "hi") chosen.push_back(name == "lo" ? i : half + i);
        if (name == "even" || name == "odd") chosen.push_back((2 * i) + (name == "odd" ? 1 : 0));
    }
    if (!chosen.empty()) return chosen;
    std::string_view letters = name.find_first_not_of("rgba") == std::string_view::npos ? "rgba" : "xyzw";
    if (name[0] == 's' || name[0] == 'S') {
        letters = "0123456789abcdef";
        name.remove_prefix(1);
    }
    for (const char letter : name) chosen.push_back(letters.find(static_cast<char>(std::tolower(letter))));
    return chosen;
}

} // namespace

// ---- Names

std::vector<std::uint32_t> Evaluator::variables() const {
    const ir::DebugInfo& debug = stepper().kernel().debug;
    std::vector<std::uint32_t> found;
    std::set<std::string_view> names;
    for (std::uint32_t scope = m_scopes[0];; scope = debug.scopes[scope].parent) {
        for (auto id = static_cast<std::uint32_t>(debug.variables.size()); id-- > 0;)
            if (debug.variables[id].scope == scope && stepper().item(item()).homes[id] != 0 &&
                !debug.variables[id].name.empty() && debug.types[debug.variables[id].type].kind != Kind::Opaque &&
                names.insert(debug.variables[id].name).second)
                found.insert(found.begin(), id);
        if (scope == 0) return found;
    }
}

Value Evaluator::variable(std::uint32_t id) const {
    return at(stepper().kernel().debug.variables[id].type, stepper().item(item()).homes[id]);
}

Value Evaluator::named(const std::string& name) const {
    const ir::DebugInfo& debug = stepper().kernel().debug;
    bool is_ahead = false;
    const auto look_up = [&](std::string_view wanted, std::uint32_t scope) -> std::optional<Value> {
        for (;; scope = debug.scopes[scope].parent) {
            for (std::uint32_t id = 0; id < debug.variables.size(); ++id) {
                if (debug.variables[id].scope != scope || debug.variables[id].name != wanted) continue;
                if (stepper().item(item()).homes[id] != 0) return variable(id);
                is_ahead |= wanted == name;
            }
            if (scope == 0) return std::nullopt;
        }
    };
    for (const std::uint32_t scope : m_scopes) {
        if (const std::optional<Value> value = look_up(name, scope)) return *value;
        // The captures of a lambda are members too.
        for (const char* self : {"this", ""})
            if (const std::optional<Value> pointer = look_up(self, scope);
                pointer && type_of(*pointer).kind == Kind::Pointer)
                if (const std::optional<Value> value = find_member(element(*pointer, 0), name)) return *value;
    }
    if (is_ahead) throw NotReached(fmt::format("the item has not reached the declaration of '{}'", name));

    const std::map<std::string_view, std::uint64_t> constants{
        {"false", 0},
        {"true", 1},
        {"NULL", 0},
        {"nullptr", 0},
        {"CLK_LOCAL_MEM_FENCE", ir::local_fence},
        {"CLK_GLOBAL_MEM_FENCE", ir::global_fence},
        {"CLK_IMAGE_MEM_FENCE", ir::image_fence},
        {"$item", item()},
        {"$group", linear(stepper().group().id, stepper().launch().range.groups())}};
    if (const auto constant = constants.find(name); constant != constants.end())
        return of(integer(constant->second > INT32_MAX ? long_type : int_type, constant->second));
    throw BadInput(
        fmt::format("there is no variable '{}' here{}", name,
                    std::isupper(static_cast<unsigned char>(name[0])) != 0 ? ", and macros are not known" : ""));
}

std::optional<Value> Evaluator::find_member(const Value& record, const std::string& name) const {
    for (const Type::Member& entry : type_of(record).members)
        if (entry.name == name) return member(record, entry);
    for (const Type::Member& entry : type_of(record).members)
        if (entry.name.empty() && entry.bits == 0)
            if (std::optional<Value> value = find_member(member(record, entry), name)) return value;
    return std::nullopt;
}

Value Evaluator::select(Value whole, const std::string& name) const {
    if (type_of(whole).kind == Kind::Pointer) whole = element(whole, 0);
    if (type_of(whole).kind == Kind::Vector) return swizzle(whole, name);
    if (const std::optional<Value> value = find_member(whole, name)) return *value;
    throw BadInput(fmt::format("'{}' has no member '{}'", types().name(whole.type), name));
}

Value Evaluator::swizzle(const Value& vector, const std::string& name) const {
    const std::vector<std::uint64_t> chosen = components_named(name, type_of(vector).count);
    if (chosen.empty() || std::ranges::max(chosen) >= type_of(vector).count)
        throw BadInput(fmt::format("'{}' has no component '{}'", types().name(vector.type), name));
    const auto component = [&](std::int64_t i) { return element(vector, static_cast<std::int64_t>(chosen[i])); };
    return chosen.size() == 1 ? component(0) : vector_of(chosen.size(), component);
}

Value Evaluator::vector_of(std::uint64_t count, const std::function<Value(std::int64_t)>& component) const {
    Value vector;
    for (std::uint64_t i = 0; i < count; ++i) {
        const Value next = component(static_cast<std::int64_t>(i));
        std::ranges::copy(contents(next), std::back_inserter(vector.contents));
        vector.type = types().row_of(Kind::Vector, next.type, count);
    }
    return vector;
}

// ---- Operators

/// A class such as ki::view or std::array is indexed by way of its first pointer or array.
Value Evaluator::subscript(Value row, const Value& index) const {
    while (type_of(row).kind == Kind::Struct && !type_of(row).members.empty())
        row = member(row, type_of(row).members[0]);
    const Number position = number(index);
    if (position.is_float()) throw BadInput("an index must be an integer");
    return element(row, position.widened());
}

Value Evaluator::decayed(const Value& value) const {
    if (type_of(value).kind != Kind::Array) return value;
    return of(types().pointer_to(type_of(value).element), value.address.value_or(0));
}

Value Evaluator::unary(const std::string& op, const Value& operand) const {
    if (op == "sizeof") return of(Number{size_type, type_of(operand).size});
    if (op == "*") return element(operand, 0);
    if (op == "&") {
        if (!operand.address) throw BadInput("the value has no address");
        return of(types().pointer_to(operand.type), *operand.address);
    }
    if (type_of(operand).kind != Kind::Vector) return of(apply_unary(op, number(decayed(operand))));
    if (op == "!") return binary("==", operand, of(Number{}));
    return vector_of(type_of(operand).count, [&](std::int64_t i) {
        const Number component = number(element(operand, i));
        return of(converted(apply_unary(op, component), component.type));
    });
}

Value Evaluator::binary(const std::string& op, Value left, Value right) const {
    if (op == "[") return subscript(left, right);
    if (op == "@") {
        const auto count = static_cast<std::uint64_t>(converted(number(right), long_type).widened());
        if (!left.address || count - 1 >= max_artificial_elements)
            throw BadInput("'@' needs an element in memory and a count of 1 or more, as in out[0]@8");
        return {types().row_of(Kind::Array, left.type, count), left.address};
    }
    left = decayed(left);
    right = decayed(right);
    if (op == "+" && type_of(right).kind == Kind::Pointer) std::swap(left, right);
    if (type_of(left).kind == Kind::Pointer && (op == "+" || op == "-")) {
        const Number size{long_type, std::max<std::uint64_t>(types()[type_of(left).element].size, 1)};
        if (type_of(right).kind == Kind::Pointer)
            return of(apply_binary("/", {long_type, number(left).bits - number(right).bits}, size));
        return of(left.type,
                  apply_binary(op, number(left), apply_binary("*", converted(number(right), long_type), size)).bits);
    }
    const Type& shape = type_of(type_of(left).kind == Kind::Vector ? left : right);
    if (shape.kind != Kind::Vector) return of(apply_binary(op, number(left), number(right)));
    return vector_of(shape.count, [&](std::int64_t i) {
        const ir::Scalar type = number(of(shape.element, 0)).type;
        const auto operand = [&](const Value& side) {
            return converted(number(type_of(side).kind == Kind::Vector ? element(side, i) : side), type);
        };
        const Number result = apply_binary(op, operand(left), operand(right));
        return of(is_relation(op) ? integer({ir::Scalar::Kind::Signed, type.size}, -result.bits)
                                  : converted(result, type));
    });
}

Value Evaluator::cast(std::string type, const Value& operand) const {
    const std::size_t stars = std::ranges::count(type, '*');
    type.resize(type.size() - stars);
    const ir::Field field = ir::layout_named(type)->fields[0];
    const Number given = number(decayed(operand));
    Value value = of(converted(given, field.scalar));
    if (field.count > 1) value = vector_of(field.count, [&](std::int64_t) { return value; });
    for (std::size_t i = 0; i < stars; ++i)
        value = of(types().pointer_to(value.type), converted(given, size_type).bits);
    return value;
}

Value Evaluator::call(const Expression& expression) const {
    const std::string name = expression.text.substr(expression.text.starts_with("ki::") ? 4 : 0);
    std::vector<Value> arguments;
    for (const Expression& operand : expression.operands) arguments.push_back(evaluate(operand));
    if ((name == "min" || name == "max") && arguments.size() == 2) return binary(name, arguments[0], arguments[1]);
    if (name == "abs" && arguments.size() == 1) return unary(name, arguments[0]);

    const std::uint32_t lanes = stepper().launch().range.sub_group_size;
    const std::uint32_t items = stepper().group().items();
    const std::map<std::string_view, std::uint64_t> counts{
        {"get_work_dim", stepper().launch().range.dimensions},
        {"get_local_linear_id", item()},
        {"get_sub_group_id", item() / lanes},
        {"get_sub_group_local_id", item() % lanes},
        {"get_sub_group_size", std::min(lanes, items - (item() / lanes * lanes))},
        {"get_num_sub_groups", (items + lanes - 1) / lanes}};
    if (const auto count = counts.find(name); count != counts.end() && arguments.empty())
        return of(Number{{ir::Scalar::Kind::Unsigned, 4}, count->second});

    const auto queries = std::span(ir::query_names).first(static_cast<std::size_t>(ir::Query::WorkDim));
    const auto query =
        std::ranges::find(queries, name, [](std::string_view own) { return fmt::format("get_{}", own); });
    if (query == queries.end() || arguments.size() > 1)
        throw BadInput(
            fmt::format("cannot call '{}': an expression has min, max, abs and the work-item queries", name));
    const auto answer = [&](std::int64_t dimension) {
        if (dimension < 0 || dimension > 2) throw BadInput("a dimension is 0, 1 or 2");
        return of(
            Number{size_type, stepper().answer(static_cast<ir::Query>(query - queries.begin()), dimension, item())});
    };
    return arguments.empty() ? vector_of(3, answer) : answer(number(arguments[0]).widened());
}

Value Evaluator::evaluate(const Expression& expression) const {
    const std::string& text = expression.text;
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
    case Expression::Kind::Name: return named(text);
    case Expression::Kind::Number: return of(parse_number(text));
    case Expression::Kind::Member: return select(evaluate(operands[0]), text);
    case Expression::Kind::Call: return call(expression);
    case Expression::Kind::Cast: return cast(text, evaluate(operands[0]));
    case Expression::Kind::Conditional: return evaluate(operands[holds(operands[0]) ? 1 : 2]);
    case Expression::Kind::Unary:
        // One may point just past an array.
        if (text == "&" && operands[0].text == "[")
            if (const Value row = evaluate(operands[0].operands[0]); type_of(row).kind == Kind::Array)
                return binary("+", row, evaluate(operands[0].operands[1]));
        return unary(text, evaluate(operands[0]));
    case Expression::Kind::Binary: break;
    }
    if (text != "&&" && text != "||") return binary(text, evaluate(operands[0]), evaluate(operands[1]));
    const bool truth =
        text == "&&" ? holds(operands[0]) && holds(operands[1]) : holds(operands[0]) || holds(operands[1]);
    return of(Number{int_type, truth ? 1U : 0U});
}

bool Evaluator::holds(const Expression& condition) const { return number(decayed(evaluate(condition))).is_true(); }

std::string Evaluator::show(const Expression& expression, unsigned base) const {
    try {
        return text(evaluate(expression), base);
    } catch (const Unset&) {
        return std::string(unset_text);
    }
}

} // namespace ki::debug
