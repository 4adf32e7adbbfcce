#include "compiler/lower/builder.hpp"

#include <algorithm>
#include <bit>

namespace ki::compiler {

using ir::Op;
using ir::Type;
using ir::ValueId;

namespace {

std::uint64_t all_ones(Type type) {
    if (type == Type::Bool) return 1;
    return ir::is_wide(type) ? ~std::uint64_t{0} : ~std::uint32_t{0};
}

bool is_commutative_on_integers(Op op) {
    return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Eq ||
           op == Op::Ne;
}

/// A division by zero is the kernel's fault only where the source has it.
bool stays_in_place(Op op) { return op == Op::DivS || op == Op::DivU || op == Op::RemS || op == Op::RemU; }

} // namespace

Builder::Builder(ir::Kernel& kernel, std::vector<BlockPlace> places) : m_kernel(kernel), m_places(std::move(places)) {
    kernel.blocks.resize(m_places.size());
}

ValueId Builder::fresh(Type type, Origin origin) {
    m_kernel.value_types.push_back(type);
    m_origins.push_back(std::move(origin));
    return static_cast<ValueId>(m_origins.size() - 1);
}

ValueId Builder::preset(Type type, ir::Preset preset) {
    preset.value = fresh(type, {});
    m_kernel.presets.push_back(preset);
    return preset.value;
}

ValueId Builder::constant(Type type, std::uint64_t bits) {
    bits &= all_ones(type);
    const auto [entry, is_new] = m_constants.try_emplace({type, bits});
    if (is_new) {
        entry->second = preset(type, {.bits = bits});
        m_origins.back().bits = bits;
    }
    return entry->second;
}

ValueId Builder::parameter(ir::BlockId block, Type type) {
    return m_kernel.blocks[block].parameters.emplace_back(fresh(type, {.block = block}));
}

ValueId Builder::query(ir::Query query, unsigned dimension) {
    const auto [entry, is_new] = m_queries.try_emplace(ir::query_detail(query, dimension));
    if (is_new) {
        entry->second = fresh(Type::I64, {});
        m_kernel.blocks[0].instructions.push_back({Op::Query, Type::I64, {entry->second}, {}, entry->first, m_site});
    }
    return entry->second;
}

std::vector<ValueId> Builder::effect(Op op, Type type, std::vector<ValueId> operands, std::size_t detail,
                                     std::size_t results) {
    std::vector<ValueId> values(results);
    for (ValueId& value : values) value = fresh(type, {.block = m_block});
    m_kernel.blocks[m_block].instructions.push_back(
        {op, type, values, std::move(operands), static_cast<std::uint32_t>(detail), m_site});
    return values;
}

const std::vector<ValueId>* Builder::match(ValueId value, Op op) const {
    return m_origins[value].op == op ? &m_origins[value].operands : nullptr;
}

bool Builder::in_loop_of(ir::BlockId member, ir::BlockId block) const {
    const BlockPlace& place = m_places[member];
    return place.loop == ir::none || (place.loop <= block && block <= place.loop_end);
}

bool Builder::can_see(ir::BlockId block, ir::BlockId home) const {
    return m_places[home].tree_in <= m_places[block].tree_in && m_places[block].tree_out <= m_places[home].tree_out &&
           in_loop_of(home, block);
}

bool Builder::is_visible(ValueId value) const { return can_see(m_block, m_origins[value].block); }

/// Moves a pure value from a nearby branch to the block before that, from where it is visible here. The body of
/// `while (a && b)` can then use what `b` has computed.
bool Builder::hoist(ValueId value) {
    constexpr ir::BlockId max_distance = 3;
    Origin& origin = m_origins[value];
    if (origin.block == 0 || origin.block > m_block || m_block - origin.block > max_distance) return false;
    const ir::BlockId before = origin.block - 1;
    const auto is_ready = [&](ValueId operand) { return can_see(before, m_origins[operand].block); };
    if (!can_see(origin.block, before) || !can_see(m_block, before) ||
        m_places[before].loop != m_places[origin.block].loop || !std::ranges::all_of(origin.operands, is_ready))
        return false;
    std::vector<ir::Instruction>& instructions = m_kernel.blocks[origin.block].instructions;
    const auto own = std::ranges::find(instructions, std::vector{value}, &ir::Instruction::results);
    m_kernel.blocks[before].instructions.push_back(std::move(*own));
    instructions.erase(own);
    origin.block = before;
    return true;
}

ir::BlockId Builder::earliest_block(const std::vector<ValueId>& operands) const {
    ir::BlockId block = m_block;
    while (std::ranges::none_of(operands, [&](ValueId operand) { return in_loop_of(block, m_origins[operand].block); }))
        block = m_places[block].preheader;
    return block;
}

void Builder::require(ir::Rule rule, ValueId holds, ir::ObjectId object, ValueId value, ValueId limit) {
    if (constant_bits(holds) == 1) return;
    const auto or_zero = [&](ValueId given) { return given == ir::none ? constant(Type::I64, 0) : given; };
    effect(Op::Bound, Type::I64, {holds, or_zero(value), or_zero(limit)}, ir::bound_detail(rule, object));
}

ValueId Builder::pure(Op op, std::vector<ValueId> operands, ir::Precondition precondition) {
    const Type type = type_of(operands[op == Op::Select ? 1 : 0]);
    if (!ir::is_float(type) && is_commutative_on_integers(op) && constant_bits(operands[0]))
        std::swap(operands[0], operands[1]);
    if (const auto simpler = simplify(op, operands)) return *simpler;

    const auto [entry, is_new] = m_computed.try_emplace({op, operands, precondition.detail()});
    if (!is_new && (is_visible(entry->second) || (!stays_in_place(op) && hoist(entry->second)))) return entry->second;
    const ir::BlockId block = stays_in_place(op) ? m_block : earliest_block(operands);
    entry->second = fresh(ir::result_type(op, type), {block, std::nullopt, op, operands});
    m_kernel.blocks[block].instructions.push_back(
        {op, type, {entry->second}, std::move(operands), precondition.detail(), m_site});
    return entry->second;
}

std::optional<ValueId> Builder::truth_in(ValueId number) const {
    const auto* choice = match(number, Op::Select);
    if (choice == nullptr || constant_bits((*choice)[1]) != 1 || constant_bits((*choice)[2]) != 0) return std::nullopt;
    return choice->front();
}

std::optional<ValueId> Builder::simplify(Op op, const std::vector<ValueId>& operands) {
    if (op == Op::Select) {
        if (const auto condition = constant_bits(operands[0])) return operands[*condition != 0 ? 1 : 2];
        return std::nullopt;
    }
    if (operands.size() == 1) return simplify_unary(op, operands[0]);
    if (ir::is_float(type_of(operands[0]))) return std::nullopt;
    if (const auto right = constant_bits(operands[1])) return simplify_with_constant(op, operands[0], *right);
    if (const auto [a, b] = std::pair(truth_in(operands[0]), truth_in(operands[1]));
        a && b && (op == Op::Eq || op == Op::Ne)) {
        const ValueId differs = pure(Op::Xor, {*a, *b});
        return op == Op::Ne ? differs : pure(Op::Xor, {differs, constant(Type::Bool, 1)});
    }
    return std::nullopt;
}

std::optional<ValueId> Builder::simplify_unary(Op op, ValueId operand) {
    constexpr std::array<std::pair<Op, Op>, 6> inverses{{{Op::Wrap, Op::ExtendS},
                                                         {Op::Wrap, Op::ExtendU},
                                                         {Op::AsI32, Op::AsF32},
                                                         {Op::AsF32, Op::AsI32},
                                                         {Op::AsI64, Op::AsF64},
                                                         {Op::AsF64, Op::AsI64}}};
    for (const auto& [outer, inner] : inverses)
        if (const auto* original = match(operand, inner); op == outer && original != nullptr) return original->front();

    const auto bits = constant_bits(operand);
    if (!bits) return std::nullopt;
    if (op == Op::ExtendS) return constant(Type::I64, static_cast<std::uint64_t>(static_cast<std::int32_t>(*bits)));
    const bool keeps_bits =
        op == Op::ExtendU || std::ranges::any_of(inverses, [&](auto row) { return row.first == op; });
    return keeps_bits ? std::optional(constant(ir::result_type(op, type_of(operand)), *bits)) : std::nullopt;
}

std::optional<ValueId> Builder::simplify_with_constant(Op op, ValueId left, std::uint64_t right) {
    const Type type = type_of(left);
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
        if (right == 0) return left;
        break;
    case Op::Xor:
        if (right == 0) return left;
        if (const auto bits = constant_bits(left)) return constant(type, *bits ^ right);
        if (const auto* inner = match(left, Op::Xor); inner != nullptr && constant_bits((*inner)[1]) == right)
            return inner->front();
        break;
    case Op::Mul:
        if (right == 1) return left;
        break;
    case Op::And:
        if (right == all_ones(type)) return left;
        if (const auto bits = constant_bits(left)) return constant(type, *bits & right);
        break;
    case Op::DivU:
        if (std::has_single_bit(right))
            return pure(Op::ShrU, {left, constant(type, static_cast<unsigned>(std::countr_zero(right)))});
        break;
    case Op::RemU:
        if (std::has_single_bit(right)) return pure(Op::And, {left, constant(type, right - 1)});
        break;
    case Op::Eq:
    case Op::Ne:
        // C turns each truth value into an int and back.
        if (const auto* choice = match(left, Op::Select); choice != nullptr && right == 0 &&
                                                          constant_bits((*choice)[1]).value_or(0) != 0 &&
                                                          constant_bits((*choice)[2]) == 0) {
            const ValueId truth = choice->front();
            return op == Op::Ne ? truth : pure(Op::Xor, {truth, constant(Type::Bool, 1)});
        }
        break;
    default: break;
    }
    return std::nullopt;
}

} // namespace ki::compiler
