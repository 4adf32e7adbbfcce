#include "compiler/builtins/builtins.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace ki::compiler {

std::optional<Numbers> expand_builtin(const Call& call) {
    static const BuiltinTable table = [] {
        BuiltinTable rows;
        for (const auto add :
             {add_work_item_builtins, add_math_builtins, add_integer_builtins, add_geometric_builtins,
              add_relational_builtins, add_conversion_builtins, add_memory_builtins, add_atomic_builtins,
              add_collective_builtins, add_compiler_builtins, add_cuda_builtins, add_rounding_builtins})
            add(rows);
        return rows;
    }();
    const auto row = table.find(call.name);
    if (row == table.end()) return std::nullopt;
    return row->second(call);
}

Operands operands_at(const Call& call, unsigned component) {
    const auto at = [&](std::size_t index) {
        if (index >= call.arguments.size() || call[index].empty()) return Number{};
        return call[index][std::min<std::size_t>(component, call[index].size() - 1)];
    };
    return {at(0), at(1), at(2)};
}

Builtin each(std::function<Number(Operands)> function) {
    return [function = std::move(function)](const Call& call) {
        Numbers results;
        for (unsigned component = 0; component < call.result_width; ++component) {
            Number result = function(operands_at(call, component));
            if (result.type.is_bool() && call.result_width > 1) result = result.as_signed();
            results.push_back(convert(result, call.result_type));
        }
        return results;
    };
}

Number widened(Number value) { return value.type.is_half() ? convert(value, float32) : value; }

Builtin each_widened(std::function<Number(Operands)> function) {
    return each([function = std::move(function)](Operands in) {
        return function({widened(in.x), widened(in.y), widened(in.z)});
    });
}

Number abs(Number value) {
    if (value.type.is_float()) return apply(ir::Op::Abs, {value});
    return (value.type.is_signed() ? max(value, -value) : value).as_unsigned();
}

Number copysign(Number magnitude, Number sign) { return apply(ir::Op::CopySign, {magnitude, sign}); }

Number fma(Number a, Number b, Number c) { return apply(ir::Op::Fma, {a, b, c}); }

Number is_nan(Number value) { return value != value; } // NOLINT(misc-redundant-expression)

Number is_inf(Number value) { return abs(widened(value)) == std::numeric_limits<double>::infinity(); }

Number sign_bit(Number value) { return reinterpret(value, value.type.with(NumberType::Kind::Signed)) < 0; }

Number next_after(Number from, Number toward) {
    if (!from.type.is_half()) return apply(ir::Op::NextAfter, {from, toward});
    const Number bits = reinterpret(from, from.type.with(NumberType::Kind::Unsigned));
    const Number shrinks = sign_bit(from) ^ (toward < from);
    const Number smallest = select(sign_bit(toward), bits.from_bits(0x8001), bits.from_bits(1));
    const Number stepped = select(widened(from) == 0, smallest, select(shrinks, bits - 1, bits + 1));
    const Number result = select(from == toward, toward, reinterpret(stepped, float16));
    return select(is_nan(from) | is_nan(toward), from + toward, result);
}

Number if_ordered(Number result, Number low, Number high, bool may_be_equal) {
    Builder& builder = *result.builder;
    const auto value_of = [&](Number bound) -> std::optional<long double> {
        const auto bits = builder.constant_bits(bound.id);
        if (!bits || bound.type.bits < 32) return std::nullopt;
        const auto low_bits = static_cast<std::uint32_t>(*bits);
        if (bound.type.is_float())
            return bound.type.bits == 32 ? std::bit_cast<float>(low_bits) : std::bit_cast<double>(*bits);
        if (!bound.type.is_signed()) return *bits;
        return bound.type.bits == 32 ? static_cast<std::int32_t>(low_bits) : static_cast<std::int64_t>(*bits);
    };
    if (const auto [a, b] = std::pair(value_of(low), value_of(high)); a && b && *a < *b) return result;
    // A NaN breaks neither rule.
    const Number holds = may_be_equal ? !(low > high) : !(low >= high);
    result.id = builder.pure(ir::Op::Select, {holds.id, result.id, result.id}, {ir::Precondition::Kind::OrderedBounds});
    return result;
}

Number clamp(Number value, Number low, Number high) { return min(max(value, low), high); }

} // namespace ki::compiler
