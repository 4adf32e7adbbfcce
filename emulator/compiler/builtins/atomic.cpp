// Atomics, in the forms of OpenCL 1.2 and of C11, and fences.
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

using ir::AtomicOp;

using ir::MemoryOrder;
using ir::MemoryScope;

/// Clang's numbers for memory_order, which split_memory_orders has made constants.
MemoryOrder order_in(Number order) {
    constexpr std::array orders{MemoryOrder::Relaxed, MemoryOrder::Acquire, MemoryOrder::Acquire, MemoryOrder::Release,
                                MemoryOrder::AcquireRelease};
    const std::uint64_t number = order.builder->constant_bits(order.id).value_or(orders.size());
    return number < orders.size() ? orders.at(number) : MemoryOrder::Sequential;
}

/// Of a C11 function, whose explicit form has `orders` orders and perhaps a scope from the argument `first` on.
ir::Ordering ordering_in(const Call& call, std::size_t first, std::size_t orders = 1) {
    if (call.arguments.size() <= first) return {MemoryOrder::Sequential, MemoryScope::Device, MemoryOrder::Sequential};
    return {order_in(call[first][0]),
            call.arguments.size() > first + orders ? memory_scope_in(call[first + orders][0]) : MemoryScope::Device,
            order_in(call[first + orders - 1][0])};
}

/// As atomic(), at the first argument.
Number shared_atomic(const Call& call, AtomicOp op, const Numbers& operands, ir::Ordering ordering) {
    const Pointer& pointer = call.pointer(0);
    call.builder.require(ir::Rule::PrivateAtomic, (!lies_in(pointer, ir::Space::Private)).id, pointer.object);
    return atomic(pointer, op, operands, ordering);
}

struct Update {
    const char* name;
    AtomicOp if_signed;
    AtomicOp if_unsigned = if_signed;
    AtomicOp if_float = if_signed;
};

Builtin update(Update kind, bool is_c11) {
    return [=](const Call& call) {
        Number value = call.arguments.size() > 1 ? call[1][0] : constant(call.builder, call.result_type, 1);
        AtomicOp op = call.arguments[0].is_signed ? kind.if_signed : kind.if_unsigned;
        if (value.type.is_float() && op == AtomicOp::Sub) value = -value;
        if (value.type.is_float()) op = kind.if_float;
        const Number old = shared_atomic(call, op, {value}, is_c11 ? ordering_in(call, 2) : ir::Ordering{});
        return call.result_width == 0 ? Numbers{} : Numbers{old};
    };
}

Builtin compare_exchange(bool is_c11) {
    return [=](const Call& call) {
        return Numbers{shared_atomic(call, AtomicOp::CompareExchange, {call[2][0], call[1][0]},
                                     is_c11 ? ordering_in(call, 3, 2) : ir::Ordering{})};
    };
}

Numbers atomic_load(const Call& call) {
    return {shared_atomic(call, AtomicOp::Load, {constant(call.builder, call.result_type, 0)}, ordering_in(call, 1))};
}

Builtin set_flag(AtomicOp op, unsigned value) {
    return [=](const Call& call) {
        const Number old = shared_atomic(call, op, {constant(call.builder, uint32, value)}, ordering_in(call, 1));
        return call.result_width == 0 ? Numbers{} : Numbers{convert(old != 0, call.result_type)};
    };
}

Numbers work_item_fence(const Call& call) {
    require_known_flags(call[0][0]);
    fence(call[0][0], order_in(call[1][0]), memory_scope_in(call[2][0]));
    return {};
}

Builtin group_fence(MemoryOrder order) {
    return [order](const Call& call) {
        require_known_flags(call[0][0]);
        fence(call[0][0], order, MemoryScope::Group);
        return Numbers{};
    };
}

Numbers initialize(const Call& call) {
    store(call.pointer(0), call[1], {call[1][0].type.bytes()});
    return {};
}

} // namespace

MemoryScope memory_scope_in(Number scope) {
    constexpr std::array scopes{MemoryScope::Item, MemoryScope::Group, MemoryScope::Device, MemoryScope::Device,
                                MemoryScope::SubGroup};
    const std::uint64_t number = scope.builder->constant_bits(scope.id).value_or(scopes.size());
    return number < scopes.size() ? scopes.at(number) : MemoryScope::Device;
}

void require_known_flags(Number flags) {
    constexpr std::uint32_t known = ir::local_fence | ir::global_fence | ir::image_fence;
    if (flags.builder->constant_bits(flags.id).value_or(known + 1) <= known) return;
    flags.builder->require(ir::Rule::FenceFlags, (flags.as_unsigned() <= known).id, ir::none,
                           convert(flags.as_unsigned(), uint64).id);
}

void fence(Number flags, MemoryOrder order, MemoryScope scope) {
    flags.builder->effect(ir::Op::Fence, ir::Type::I32, {flags.id}, ir::fence_detail(order, scope));
}

void add_atomic_builtins(BuiltinTable& table) {
    constexpr std::array arithmetic{
        Update{"add", AtomicOp::Add, AtomicOp::Add, AtomicOp::FloatAdd},
        Update{"sub", AtomicOp::Sub, AtomicOp::Sub, AtomicOp::FloatAdd},
        Update{"and", AtomicOp::And},
        Update{"or", AtomicOp::Or},
        Update{"xor", AtomicOp::Xor},
        Update{"min", AtomicOp::MinS, AtomicOp::MinU, AtomicOp::FloatMin},
        Update{"max", AtomicOp::MaxS, AtomicOp::MaxU, AtomicOp::FloatMax},
    };
    for (const std::string prefix : {"atomic_", "atom_"}) {
        for (const Update& kind : arithmetic) table.emplace(prefix + kind.name, update(kind, false));
        for (const Update& kind : {Update{"inc", AtomicOp::Add}, {"dec", AtomicOp::Sub}, {"xchg", AtomicOp::Exchange}})
            table.emplace(prefix + kind.name, update(kind, false));
        table.emplace(prefix + "cmpxchg", compare_exchange(false));
    }
    for (const std::string suffix : {"", "_explicit"}) {
        for (const Update& kind : arithmetic) table.emplace("atomic_fetch_" + (kind.name + suffix), update(kind, true));
        for (const Update& kind : {Update{"store", AtomicOp::Store}, {"exchange", AtomicOp::Exchange}})
            table.emplace("atomic_" + (kind.name + suffix), update(kind, true));
        table.insert({
            {"atomic_load" + suffix, atomic_load},

            {"atomic_flag_test_and_set" + suffix, set_flag(AtomicOp::Exchange, 1)},
            {"atomic_flag_clear" + suffix, set_flag(AtomicOp::Store, 0)},
        });
    }
    table.insert({
        // What compiler/passes/compare_exchanges.cpp leaves of the C11 functions.
        {"compare_exchange", compare_exchange(true)},
        {"atomic_init", initialize},
        {"atomic_work_item_fence", work_item_fence},
        {"mem_fence", group_fence(MemoryOrder::AcquireRelease)},
        {"read_mem_fence", group_fence(MemoryOrder::Acquire)},
        {"write_mem_fence", group_fence(MemoryOrder::Release)},
    });
}

} // namespace ki::compiler
