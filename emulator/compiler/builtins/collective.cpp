// Barriers, and the work-group and sub-group functions.
#include "compiler/builtins/builtins.hpp"

#include "support/error.hpp"

#include <bit>
#include <limits>

namespace ki::compiler {
namespace {

using ir::Collective;
using ir::Op;
using ir::Scope;

/// Those of a call that must be uniform: all, apart from pointers to events.
Numbers all_arguments(const Call& call) {
    Numbers uniform;
    for (const CallOperand& argument : call.arguments)
        uniform.insert(uniform.end(), argument.values.begin(), argument.values.end());
    return uniform;
}

Numbers meet_group(const Call& call) {
    meet(call, {}, all_arguments(call));
    return {};
}

/// With a memory scope wider than those who meet, a barrier is also a fence of that scope on either side.
void fence_beyond(const Call& call, Scope scope) {
    if (call.arguments.size() < 2) return;
    const ir::MemoryScope own = scope == Scope::Group ? ir::MemoryScope::Group : ir::MemoryScope::SubGroup;
    const auto [flags, given] = std::pair(call[0][0], call[1][0]);
    if (call.builder.constant_bits(given.id)) {
        if (memory_scope_in(given) > own) fence(flags, ir::MemoryOrder::AcquireRelease, memory_scope_in(given));
        return;
    }
    // Only the run can tell the scope, so each has a fence, and all but one have no flags.
    constexpr unsigned scopes = 5;
    for (unsigned number = 0; number < scopes; ++number)
        if (const ir::MemoryScope wider = memory_scope_in(given.like(number)); wider > own)
            fence(select(given == number, flags, flags.like(0)), ir::MemoryOrder::AcquireRelease, wider);
}

Builtin barrier(Scope scope) {
    return [scope](const Call& call) {
        require_known_flags(call[0][0]);
        fence_beyond(call, scope);
        meet(call, {.scope = scope, .is_fence = true}, all_arguments(call));
        fence_beyond(call, scope);
        return Numbers{};
    };
}

/// A copy joins the event that it is given, or has its own number as one.
Numbers issue_copy(const Call& call) {
    const Number event = select(call[0][0] != 0, call[0][0], call[1][0]);
    call.builder.effect(Op::Issue, ir::Type::I64, {event.id, call[1][0].id}, 0);
    return {event};
}

Numbers await_copies(const Call& call) {
    call.builder.require(ir::Rule::AwaitedEvent, (call[0][0] != 0).id);
    call.builder.effect(Op::Await, ir::Type::I64, {call[0][0].id}, 0);
    return {};
}

struct Combination {
    const char* name;
    Op if_signed;
    Op if_unsigned;
    Op if_float;
    bool is_logical = false;
};

/// OpenCL's core has the first three.
constexpr std::array combinations{
    Combination{"add", Op::Add, Op::Add, Op::Add},
    Combination{"min", Op::MinS, Op::MinU, Op::Min},
    Combination{"max", Op::MaxS, Op::MaxU, Op::Max},
    Combination{"mul", Op::Mul, Op::Mul, Op::Mul},
    Combination{"and", Op::And, Op::And, Op::And},
    Combination{"or", Op::Or, Op::Or, Op::Or},
    Combination{"xor", Op::Xor, Op::Xor, Op::Xor},
    Combination{"logical_and", Op::And, Op::And, Op::And, true},
    Combination{"logical_or", Op::Or, Op::Or, Op::Or, true},
    Combination{"logical_xor", Op::Xor, Op::Xor, Op::Xor, true},
};

constexpr std::array<std::pair<const char*, Collective>, 3> forms{{{"reduce_", Collective::Reduce},
                                                                   {"scan_inclusive_", Collective::InclusiveScan},
                                                                   {"scan_exclusive_", Collective::ExclusiveScan}}};

Number identity_of(const Combination& combination, Number like) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    switch (combination.if_float) {
    case Op::Min: return like.type.is_float() ? like.like(infinity) : like.from_bits(like.type.greatest());
    case Op::Max: return like.type.is_float() ? like.like(-infinity) : like.from_bits(like.type.least());
    case Op::And: return combination.is_logical ? like.like(1) : like.from_bits(~std::uint64_t{0});
    default: return like.like(combination.if_float == Op::Mul ? 1 : 0);
    }
}

/// Narrow values are combined in whole registers.
Number combined(const Call& call, ir::Barrier barrier, const Combination& combination, Number narrow) {
    narrow = combination.is_logical ? convert(narrow != 0, uint32) : widened(narrow);
    const NumberType type{narrow.type.kind, std::max(narrow.type.bits, 32U)};
    barrier.combine =
        type.is_float() ? combination.if_float : (type.is_signed() ? combination.if_signed : combination.if_unsigned);
    barrier.identity = call.builder.constant_bits(identity_of(combination, narrow).id).value();
    if (type.is_signed() && narrow.type.bits < 32 && barrier.identity > narrow.type.greatest())
        barrier.identity = static_cast<std::uint32_t>(barrier.identity | narrow.type.least());
    return meet(call, barrier, {}, convert(narrow, type));
}

/// The size of a cluster, which is the last argument.
std::uint8_t cluster_in(const Call& call) {
    constexpr std::uint64_t max_size = 64;
    const std::uint64_t size = call.builder.constant_bits(call.arguments.back().values.at(0).id).value_or(0);
    if (!std::has_single_bit(size)) throw Unsupported("the size of a cluster must be a constant power of two");
    return static_cast<std::uint8_t>(std::min(size, max_size));
}

Number ballot(const Call& call, Scope scope, Number truth) {
    return meet(call, {.scope = scope, .collective = Collective::Ballot}, {}, convert(truth, uint64));
}

Number shuffled(const Call& call, Scope scope, Number value, Number source, const Numbers& uniform = {}) {
    return meet(call, {.scope = scope, .collective = Collective::Shuffle}, uniform, value, source);
}

/// As each(), for a function that needs the call.
Builtin with_call(std::function<Number(const Call&, Operands)> function) {
    return [function = std::move(function)](const Call& call) {
        return each([&](Operands in) { return function(call, in); })(call);
    };
}

Number lane(const Call& call) { return convert(local_linear_id(call), uint32) & (sub_group_size(call) - 1); }

/// The lanes below `count`, which may be 64 or more.
Number lanes_below(Number count) {
    const Number one = constant(*count.builder, uint64, 1);
    return select(count >= 64, ~one.like(0), (one << convert(count, uint64)) - 1);
}

Number lowest_lane(Number bits) { return apply(Op::Popcount, {~bits & (bits - 1)}); }

Number from_first(const Call& call, Number value) {
    return shuffled(call, Scope::ActiveItems, value,
                    lowest_lane(ballot(call, Scope::ActiveItems, constant(call.builder, boolean, 1))));
}

/// Returns an argument that must be the same in all active items.
Number required_uniform(const Call& call, Number argument) {
    if (call.builder.constant_bits(argument.id)) return argument;
    const Number first = from_first(call, argument);
    call.builder.require(ir::Rule::UniformArgument, (first == argument).id, ir::none, convert(argument, uint64).id,
                         convert(first, uint64).id);
    return argument;
}

Numbers as_uint4(Number bits) { return repack({bits, bits.like(0)}, {4, uint32}); }

/// A ballot argument, cut to the lanes of a full sub-group.
Number ballot_argument(const Call& call) { return repack(call[0], {uint64})[0] & lanes_below(sub_group_size(call)); }

Builtin of_ballot(Number (*function)(const Call&, Number)) {
    return [function](const Call& call) {
        return Numbers{convert(function(call, ballot_argument(call)), call.result_type)};
    };
}

Builtin lane_mask(Number (*function)(Number)) {
    return [function](const Call& call) { return as_uint4(function(lane(call)) & lanes_below(sub_group_size(call))); };
}

Number count(Number bits) { return apply(Op::Popcount, {bits}); }
Number bit_at(Number bits, Number index) { return (bits & (lanes_below(index + 1) ^ lanes_below(index))) != 0; }

Numbers group_broadcast(const Call& call) {
    Numbers ids;
    Number source = constant(call.builder, uint64, 0);
    for (std::size_t d = call.arguments.size() - 1; d-- > 0;) {
        ids.push_back(convert(call[d + 1][0], uint32));
        source = (source * ask(call, ir::Query::LocalSize, static_cast<unsigned>(d))) + convert(ids.back(), uint64);
    }
    return each([&](Operands in) { return shuffled(call, Scope::Group, in.x, source, ids); })(call);
}

Builtin combining(Scope scope, Collective collective, const Combination& combination, bool is_clustered = false) {
    return with_call([=](const Call& call, Operands in) {
        return combined(
            call,
            {.scope = scope, .collective = collective, .cluster = is_clustered ? cluster_in(call) : std::uint8_t{0}},
            combination, in.x);
    });
}

/// From the lane that is `distance` further on, around a cluster of `size`.
Number rotated(const Call& call, Number value, Number distance, Number size) {
    const Number within = (lane(call) + convert(required_uniform(call, distance), uint32)) & (size - 1);
    return shuffled(call, Scope::ActiveItems, value, (lane(call) & ~(size - 1)) | within);
}

void add_core(BuiltinTable& table, const std::string& prefix, Scope scope) {
    for (const auto& form : forms)
        for (const Combination& combination : std::span(combinations).first(3))
            table.emplace(prefix + form.first + combination.name, combining(scope, form.second, combination));
    const auto vote = [scope](const Combination& combination) {
        return with_call([=](const Call& call, Operands in) {
            return combined(call, {.scope = scope, .collective = Collective::Reduce}, combination,
                            convert(in.x != 0, uint32));
        });
    };
    table.insert({{prefix + "barrier", barrier(scope)},
                  {prefix + "all", vote(combinations[1])},
                  {prefix + "any", vote(combinations[2])}});
}

/// Intel's shuffle from the two sub-groups that lie side by side in `low` and `high`.
Number shuffled_across(const Call& call, Number low, Number high, Number source) {
    const Number size = sub_group_size(call);
    const Number from_low = shuffled(call, Scope::ActiveItems, low, source);
    return select(source < size, from_low, shuffled(call, Scope::ActiveItems, high, source - size));
}

/// Returns where a component of one of Intel's block functions lies. The first makes the sub-group meet.
Pointer in_block(const Call& call, NumberType type, unsigned component) {
    if (component == 0) meet(call, {.scope = Scope::SubGroup}, {call.pointer(0).address()});
    return call.pointer(0).plus(lane(call) + (sub_group_size(call) * component), type.bytes());
}

Numbers read_block(const Call& call) {
    Numbers values;
    for (unsigned i = 0; i < call.result_width; ++i)
        values.push_back(load(in_block(call, call.result_type, i), call.result_type, 1, {call.result_type.bytes()})[0]);
    return values;
}

Numbers write_block(const Call& call) {
    for (unsigned i = 0; i < call[1].size(); ++i)
        store(in_block(call, call[1][i].type, i), {call[1][i]}, {call[1][i].type.bytes()});
    return {};
}

/// The extensions' functions concern only the items that execute them.
void add_extensions(BuiltinTable& table) {
    constexpr Scope active = Scope::ActiveItems;
    using C = const Call&;
    for (const Combination& combination : combinations) {
        for (const auto& [form, collective] : forms)
            table.emplace(std::string("sub_group_non_uniform_") + form + combination.name,
                          combining(active, collective, combination));
        table.emplace(std::string("sub_group_clustered_reduce_") + combination.name,
                      combining(active, Collective::Reduce, combination, true));
    }
    table.insert({
        {"sub_group_rotate",
         with_call([](C call, Operands in) { return rotated(call, in.x, in.y, sub_group_size(call)); })},
        {"sub_group_clustered_rotate", with_call([](C call, Operands in) {
             return rotated(call, in.x, in.y, constant(call.builder, uint32, cluster_in(call)));
         })},
        {"sub_group_shuffle", with_call([](C call, Operands in) { return shuffled(call, active, in.x, in.y); })},
        {"sub_group_shuffle_xor",
         with_call([](C call, Operands in) { return shuffled(call, active, in.x, lane(call) ^ in.y); })},
        {"sub_group_shuffle_up",
         with_call([](C call, Operands in) { return shuffled(call, active, in.x, lane(call) - in.y); })},
        {"sub_group_shuffle_down",
         with_call([](C call, Operands in) { return shuffled(call, active, in.x, lane(call) + in.y); })},

        {"intel_sub_group_shuffle_down",
         with_call([](C call, Operands in) { return shuffled_across(call, in.x, in.y, lane(call) + in.z); })},
        {"intel_sub_group_shuffle_up", with_call([](C call, Operands in) {
             return shuffled_across(call, in.x, in.y, lane(call) + sub_group_size(call) - in.z);
         })},
        {"sub_group_elect", with_call([](C call, Operands) { return from_first(call, lane(call)) == lane(call); })},
        {"sub_group_non_uniform_all",
         with_call([](C call, Operands in) { return ballot(call, active, in.x == 0) == 0; })},
        {"sub_group_non_uniform_any",
         with_call([](C call, Operands in) { return ballot(call, active, in.x != 0) != 0; })},
        {"sub_group_non_uniform_all_equal",
         with_call([](C call, Operands in) { return ballot(call, active, from_first(call, in.x) != in.x) == 0; })},

        {"sub_group_non_uniform_broadcast",
         with_call([](C call, Operands in) { return shuffled(call, active, in.x, required_uniform(call, in.y)); })},
        {"sub_group_broadcast_first", with_call([](C call, Operands in) { return from_first(call, in.x); })},
        {"sub_group_ballot", [](C call) { return as_uint4(ballot(call, active, call[0][0] != 0)); }},
        {"sub_group_inverse_ballot", of_ballot([](C call, Number bits) { return bit_at(bits, lane(call)); })},
        {"sub_group_ballot_bit_extract", of_ballot([](C call, Number bits) { return bit_at(bits, call[1][0]); })},
        {"sub_group_ballot_bit_count", of_ballot([](C, Number bits) { return count(bits); })},
        {"sub_group_ballot_inclusive_scan",
         of_ballot([](C call, Number bits) { return count(bits & lanes_below(lane(call) + 1)); })},
        {"sub_group_ballot_exclusive_scan",
         of_ballot([](C call, Number bits) { return count(bits & lanes_below(lane(call))); })},
        {"sub_group_ballot_find_lsb", of_ballot([](C, Number bits) { return lowest_lane(bits); })},
        {"sub_group_ballot_find_msb", of_ballot([](C, Number bits) { return 63 - apply(Op::Clz, {bits}); })},
        {"get_sub_group_eq_mask", lane_mask([](Number own) { return lanes_below(own + 1) ^ lanes_below(own); })},
        {"get_sub_group_lt_mask", lane_mask([](Number own) { return lanes_below(own); })},
        {"get_sub_group_le_mask", lane_mask([](Number own) { return lanes_below(own + 1); })},
        {"get_sub_group_ge_mask", lane_mask([](Number own) { return ~lanes_below(own); })},
        {"get_sub_group_gt_mask", lane_mask([](Number own) { return ~lanes_below(own + 1); })},
    });
    for (const std::string name : {"sub_group_shuffle", "sub_group_shuffle_xor"})
        table.emplace("intel_" + name, table.at(name));
}

} // namespace

Number meet(const Call& call, ir::Barrier barrier, const Numbers& uniform, Number value, Number source) {
    std::vector<ir::ValueId> operands;
    for (const Number argument : uniform)
        for (const Number word : repack({argument}, {(argument.type.bits + 31) / 32, uint32}))
            operands.push_back(word.id);
    barrier.arguments = static_cast<std::uint8_t>(operands.size());
    barrier.site = call.builder.site();
    if (!call.shown_name.ends_with("barrier")) barrier.name = call.shown_name;
    for (const auto& [loop, iteration] : call.loops) {
        barrier.loops.push_back(loop);
        operands.push_back(iteration);
    }
    const bool has_result = barrier.collective != Collective::None;
    if (has_result) {
        barrier.type = value.type.registers();
        operands.push_back(value.id);
        operands.push_back(source.builder != nullptr ? convert(source, uint32).id
                                                     : call.builder.constant(ir::Type::I32, 0));
    }
    std::vector<ir::Barrier>& barriers = call.builder.kernel().barriers;
    barriers.push_back(barrier);
    const auto results =
        call.builder.effect(Op::Barrier, barrier.type, std::move(operands), barriers.size() - 1, has_result ? 1 : 0);
    return has_result ? Number{&call.builder, results[0], value.type} : Number{};
}

bool may_synchronize(std::string_view name) {
    return name.starts_with("work_group_") || name.starts_with("sub_group_") || name.starts_with("async_work_group_") ||
           name.starts_with("intel_sub_group_") || name == "barrier" || name == "wait_group_events" || name == "shfl" ||
           name == "ballot" || is_cuda_builtin(std::string(name));
}

bool concerns_active_items(const std::string& name) {
    static const BuiltinTable extensions = [] {
        BuiltinTable table;
        add_extensions(table);
        return table;
    }();
    return extensions.contains(name) || name == "__activemask";
}

void add_collective_builtins(BuiltinTable& table) {
    add_core(table, "work_group_", Scope::Group);
    add_core(table, "sub_group_", Scope::SubGroup);
    add_extensions(table);
    table.insert({
        {"barrier", barrier(Scope::Group)},
        {"work_group_broadcast", group_broadcast},
        {"sub_group_broadcast",
         with_call([](const Call& call, Operands in) { return shuffled(call, Scope::SubGroup, in.x, in.y, {in.y}); })},
        {"get_sub_group_local_id", [](const Call& call) { return Numbers{lane(call)}; }},
        // What compiler/passes/async_copies.cpp leaves of a copy.
        {"async_work_group_copy", meet_group},
        {"async_work_group_strided_copy", meet_group},
        {"wait_group_events", meet_group},
        // Those of ki_built_ins.h.
        {"work_group_matmul", meet_group},
        {"work_group_gemm", meet_group},
        {"work_group_leaky_relu", meet_group},
        {"issue", issue_copy},
        {"await", await_copies},
        // KernelIntrinsics asks all items of the sub-group to take part. The third argument must be uniform.
        {"shfl",
         with_call([](const Call& call, Operands in) { return shuffled(call, Scope::SubGroup, in.x, in.y, {in.z}); })},
        {"ballot", with_call([](const Call& call, Operands in) { return ballot(call, Scope::SubGroup, in.x != 0); })},
    });
    table.emplace("intel_sub_group_broadcast", table.at("sub_group_broadcast"));
    for (const auto& [form, collective] : forms)
        for (const Combination& combination : std::span(combinations).first(3))
            table.emplace(std::string("intel_sub_group_") + form + combination.name,
                          combining(Scope::SubGroup, collective, combination));
    for (const std::string type : {"", "_uc", "_us", "_ui", "_ul"})
        for (const char* width : width_suffixes)
            table.insert({{"intel_sub_group_block_read" + type + width, read_block},
                          {"intel_sub_group_block_write" + type + width, write_block}});
}

} // namespace ki::compiler
