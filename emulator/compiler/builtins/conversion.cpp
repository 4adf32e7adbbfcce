// convert_T, with saturation and rounding modes.
#include "compiler/builtins/builtins.hpp"

#include <cmath>
#include <limits>

namespace ki::compiler {
namespace {

using ir::Op;

Number saturate(Number value, NumberType to) {
    if (value.type.is_signed() && (!to.is_signed() || to.bits < value.type.bits))
        value = max(value, value.from_bits(to.least()));
    if (to.greatest() < value.type.greatest()) value = min(value, value.from_bits(to.greatest()));
    return convert(value, to);
}

Number round_to_integer(Number value, NumberType to, Rounding rounding, bool saturates) {
    constexpr std::array steps{Op::Rint, Op::Trunc, Op::Ceil, Op::Floor};
    if (rounding != Rounding::Zero) value = apply(steps.at(static_cast<std::size_t>(rounding)), {widened(value)});
    const NumberType wide = to.bits >= 32 ? to : int32;
    const Number whole = saturates ? convert(value, wide) : convert_if_fits(value, wide, to);
    return to.bits >= 32 ? whole : saturate(whole, to);
}

Numbers convert_vector(const Call& call) {
    NumberType to = call.result_type;
    if (!to.is_float())
        to.kind = call.name.starts_with("convert_u") ? NumberType::Kind::Unsigned : NumberType::Kind::Signed;
    const bool saturates = call.name.find("_sat") != std::string::npos;
    return each([&](Operands in) {
        if (to.is_float()) return round_to_float(in.x, to, rounding_in(call.name, Rounding::Nearest));
        if (in.x.type.is_float()) return round_to_integer(in.x, to, rounding_in(call.name, Rounding::Zero), saturates);
        return saturates ? saturate(in.x, to) : convert(in.x, to);
    })(call);
}

} // namespace

Rounding rounding_in(std::string_view name, Rounding otherwise) {
    for (std::size_t mode = 1; mode < rounding_suffixes.size(); ++mode)
        if (name.ends_with(rounding_suffixes[mode])) return static_cast<Rounding>(mode - 1);
    return otherwise;
}

Number round_to_float(Number value, NumberType to, Rounding rounding) {
    const Number nearest = convert(value, to);
    if (rounding == Rounding::Nearest) return nearest;
    // Converting back shows which way the nearest value lies. It saturates, so the ends need a test of their own.
    const Number back = convert(nearest, value.type);
    Number too_high = back > value;
    Number too_low = back < value;
    if (!value.type.is_float()) {
        const double limit = std::ldexp(1.0, static_cast<int>(value.type.bits) - (value.type.is_signed() ? 1 : 0));
        const Number overshoots = widened(nearest) >= limit;
        too_high = too_high | overshoots;
        too_low = (too_low & !overshoots) | (widened(nearest) < -limit);
    }
    return redirect(nearest, too_high, too_low, rounding);
}

Number redirect(Number nearest, Number is_too_high, Number is_too_low, Rounding rounding) {
    const Number infinity = nearest.like(std::numeric_limits<double>::infinity());
    if (rounding == Rounding::Up) return select(is_too_low, next_after(nearest, infinity), nearest);
    if (rounding == Rounding::Down) return select(is_too_high, next_after(nearest, -infinity), nearest);
    const Number zero = copysign(nearest.like(0), nearest);
    return select(select(sign_bit(nearest), is_too_low, is_too_high), next_after(nearest, zero), nearest);
}

void add_conversion_builtins(BuiltinTable& table) {
    // CUDA's casts saturate, but only to a whole register.
    for (const bool is_signed : {false, true})
        table.emplace(is_signed ? "fptosi.sat" : "fptoui.sat", [is_signed](const Call& call) {
            const NumberType to =
                call.result_type.with(is_signed ? NumberType::Kind::Signed : NumberType::Kind::Unsigned);
            return each([&](Operands in) { return round_to_integer(in.x, to, Rounding::Zero, to.bits >= 32); })(call);
        });
    // For ki::half, which holds its bits as an integer.
    table.emplace("from_half", each([](Operands in) {
                      return reinterpret(convert(in.x, {NumberType::Kind::Unsigned, 16}), float16);
                  }));
    table.emplace("to_half", each([](Operands in) {
                      return reinterpret(convert(in.x, float16), {NumberType::Kind::Unsigned, 16});
                  }));
    for (const std::string type :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"})
        for (const char* width : width_suffixes)
            for (const char* saturation : {"", "_sat"})
                for (const char* rounding : rounding_suffixes)
                    table.emplace("convert_" + type + width + saturation + rounding, convert_vector);
}

} // namespace ki::compiler
