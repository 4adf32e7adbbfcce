// Vector loads and stores, and atomics.
#include "frontend/builtins/builtins.hpp"

#include <bit>

namespace ki::frontend {
namespace {

using ir::AtomicOp;

/// The "a" forms of the half functions are aligned to the whole vector, and count three components as four.
std::pair<Pointer, AccessRules> locate(const Call& call, NumberType stored, unsigned width) {
    const bool is_aligned = call.name.find("a_half") != std::string::npos;
    const std::size_t last = call.arguments.size() - 1;
    const unsigned stride = stored.bytes() * (is_aligned ? std::bit_ceil(width) : width);
    return {call.pointer(last).plus(call[last - 1][0], stride), {is_aligned ? stride : stored.bytes()}};
}

NumberType stored_type(const Call& call, NumberType own) {
    return call.name.find("_half") != std::string::npos ? float16 : own;
}

Numbers load_vector(const Call& call) {
    const NumberType stored = stored_type(call, call.result_type);
    const auto [pointer, rules] = locate(call, stored, call.result_width);
    Numbers values = load(pointer, stored, call.result_width, rules);
    for (Number& value : values) value = convert(value, call.result_type);
    return values;
}

Numbers store_vector(const Call& call) {
    Numbers values = call[0];
    const NumberType stored = stored_type(call, values[0].type);
    if (stored != values[0].type)
        for (Number& value : values) value = round_to_float(value, stored, rounding_in(call.name, Rounding::Nearest));
    const auto [pointer, rules] = locate(call, stored, static_cast<unsigned>(values.size()));
    store(pointer, values, rules);
    return {};
}

Builtin update(AtomicOp if_signed, AtomicOp if_unsigned) {
    return [=](const Call& call) {
        const Number value = call.arguments.size() > 1 ? call[1][0] : constant(call.builder, call.result_type, 1);
        return Numbers{atomic(call.pointer(0), call.arguments[0].is_signed ? if_signed : if_unsigned, {value})};
    };
}

Builtin update(AtomicOp op) { return update(op, op); }

Numbers compare_exchange(const Call& call) {
    return {atomic(call.pointer(0), AtomicOp::CompareExchange, {call[2][0], call[1][0]})};
}

} // namespace

void add_memory_builtins(BuiltinTable& table) {
    for (const std::string form : {"", "_half", "a_half"}) {
        for (const char* width : width_suffixes) {
            table.emplace("vload" + form + width, load_vector);
            for (const char* rounding : rounding_suffixes)
                table.emplace("vstore" + form + width + rounding, store_vector);
        }
    }
    for (const std::string prefix : {"atomic_", "atom_"}) {
        table.insert({
            {prefix + "add", update(AtomicOp::Add)},
            {prefix + "sub", update(AtomicOp::Sub)},
            {prefix + "inc", update(AtomicOp::Add)},
            {prefix + "dec", update(AtomicOp::Sub)},
            {prefix + "and", update(AtomicOp::And)},
            {prefix + "or", update(AtomicOp::Or)},
            {prefix + "xor", update(AtomicOp::Xor)},
            {prefix + "min", update(AtomicOp::MinS, AtomicOp::MinU)},
            {prefix + "max", update(AtomicOp::MaxS, AtomicOp::MaxU)},
            {prefix + "xchg", update(AtomicOp::Exchange)},
            {prefix + "cmpxchg", compare_exchange},
        });
    }
    // A hint, which may name any address.
    table.emplace("prefetch", [](const Call&) { return Numbers{}; });
}

} // namespace ki::frontend
