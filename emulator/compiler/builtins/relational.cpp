// The relational functions, and the vector shuffles.
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

Number is_finite(Number x) { return !(is_nan(x) | is_inf(x)); }

Builtin of_sign_bits(Number (*combine)(Number, Number)) {
    return [combine](const Call& call) {
        Number result = sign_bit(call[0][0]);
        for (std::size_t i = 1; i < call[0].size(); ++i) result = combine(result, sign_bit(call[0][i]));
        return Numbers{convert(result, call.result_type)};
    };
}

Number select_bits(Operands in) {
    const auto bits = [](Number x) { return reinterpret(x, x.type.with(NumberType::Kind::Unsigned)); };
    return reinterpret((bits(in.x) & ~bits(in.z)) | (bits(in.y) & bits(in.z)), in.x.type);
}

Numbers select_components(const Call& call) {
    const bool is_vector = call.result_width > 1;
    return each([=](Operands in) { return select(is_vector ? sign_bit(in.z) : in.z != 0, in.y, in.x); })(call);
}

Numbers shuffle(const Call& call) {
    Numbers pool = call[0];
    if (call.arguments.size() == 3) pool.insert(pool.end(), call[1].begin(), call[1].end());
    Numbers results;
    for (const Number index : call.arguments.back().values)
        results.push_back(pick(pool, index & static_cast<double>(pool.size() - 1)));
    return results;
}

} // namespace

Number is_normal(Number x) {
    const double smallest = x.type.bits == 16 ? 0x1p-14 : (x.type.bits == 32 ? 0x1p-126 : 0x1p-1022);
    return is_finite(x) & (abs(widened(x)) >= smallest);
}

void add_relational_builtins(BuiltinTable& table) {
    table.insert({
        {"isequal", each([](Operands in) { return in.x == in.y; })},
        {"isnotequal", each([](Operands in) { return in.x != in.y; })},
        {"isgreater", each([](Operands in) { return in.x > in.y; })},
        {"isgreaterequal", each([](Operands in) { return in.x >= in.y; })},
        {"isless", each([](Operands in) { return in.x < in.y; })},
        {"islessequal", each([](Operands in) { return in.x <= in.y; })},
        {"islessgreater", each([](Operands in) { return (in.x < in.y) | (in.x > in.y); })},
        {"isordered", each([](Operands in) { return !(is_nan(in.x) | is_nan(in.y)); })},
        {"isunordered", each([](Operands in) { return is_nan(in.x) | is_nan(in.y); })},
        {"isfinite", each([](Operands in) { return is_finite(in.x); })},
        {"isinf", each([](Operands in) { return is_inf(in.x); })},
        {"isnan", each([](Operands in) { return is_nan(in.x); })},
        {"isnormal", each([](Operands in) { return is_normal(in.x); })},
        {"signbit", each([](Operands in) { return sign_bit(in.x); })},
        {"any", of_sign_bits(operator|)},
        {"all", of_sign_bits(operator&)},
        {"bitselect", each(select_bits)},
        {"select", select_components},
        {"shuffle", shuffle},
        {"shuffle2", shuffle},
    });
}

} // namespace ki::compiler
