// Atomics, in the forms of OpenCL 1.2 and of C11. Every one is sequentially consistent across the device, which
// satisfies any order and scope that it names.
#include "frontend/builtins/builtins.hpp"

namespace ki::frontend {
namespace {

using ir::AtomicOp;

Builtin update(AtomicOp if_signed, AtomicOp if_unsigned) {
    return [=](const Call& call) {
        const Number value = call.arguments.size() > 1 ? call[1][0] : constant(call.builder, call.result_type, 1);
        const Number old = atomic(call.pointer(0), call.arguments[0].is_signed ? if_signed : if_unsigned, {value});
        return call.result_width == 0 ? Numbers{} : Numbers{old};
    };
}

Builtin update(AtomicOp op) { return update(op, op); }

Numbers compare_exchange(const Call& call) {
    return {atomic(call.pointer(0), AtomicOp::CompareExchange, {call[2][0], call[1][0]})};
}

Numbers compare_exchange_in_place(const Call& call) {
    const NumberType type = call[2][0].type.with(NumberType::Kind::Unsigned);
    const AccessRules rules{type.bytes()};
    const Number expected = load(call.pointer(1), type, 1, rules)[0];
    const Number old = atomic(call.pointer(0), AtomicOp::CompareExchange, {reinterpret(call[2][0], type), expected});
    store(call.pointer(1), {old}, rules);
    return {convert(old == expected, call.result_type)};
}

Numbers atomic_load(const Call& call) {
    return {atomic(call.pointer(0), AtomicOp::Load, {constant(call.builder, call.result_type, 0)})};
}

Builtin set_flag(unsigned value) {
    return [value](const Call& call) {
        const Number old = atomic(call.pointer(0), AtomicOp::Exchange, {constant(call.builder, uint32, value)});
        return call.result_width == 0 ? Numbers{} : Numbers{convert(old != 0, call.result_type)};
    };
}

Numbers initialize(const Call& call) {
    store(call.pointer(0), call[1], {call[1][0].type.bytes()});
    return {};
}

} // namespace

void add_atomic_builtins(BuiltinTable& table) {
    const BuiltinTable arithmetic{
        {"add", update(AtomicOp::Add)},
        {"sub", update(AtomicOp::Sub)},
        {"and", update(AtomicOp::And)},
        {"or", update(AtomicOp::Or)},
        {"xor", update(AtomicOp::Xor)},
        {"min", update(AtomicOp::MinS, AtomicOp::MinU)},
        {"max", update(AtomicOp::MaxS, AtomicOp::MaxU)},
    };
    for (const std::string prefix : {"atomic_", "atom_"}) {
        for (const auto& [name, builtin] : arithmetic) table.emplace(prefix + name, builtin);
        table.insert({
            {prefix + "inc", update(AtomicOp::Add)},
            {prefix + "dec", update(AtomicOp::Sub)},
            {prefix + "xchg", update(AtomicOp::Exchange)},
            {prefix + "cmpxchg", compare_exchange},
        });
    }
    for (const std::string suffix : {"", "_explicit"}) {
        for (const auto& [name, builtin] : arithmetic) table.emplace("atomic_fetch_" + name + suffix, builtin);
        table.insert({
            {"atomic_load" + suffix, atomic_load},
            {"atomic_store" + suffix, update(AtomicOp::Exchange)},
            {"atomic_exchange" + suffix, update(AtomicOp::Exchange)},
            {"atomic_compare_exchange_strong" + suffix, compare_exchange_in_place},
            {"atomic_compare_exchange_weak" + suffix, compare_exchange_in_place},
            {"atomic_flag_test_and_set" + suffix, set_flag(1)},
            {"atomic_flag_clear" + suffix, set_flag(0)},
        });
    }
    table.emplace("atomic_init", initialize);
}

} // namespace ki::frontend
