#include "compiler/lower/pointer.hpp"

#include "support/error.hpp"

#include <algorithm>
#include <bit>

namespace ki::compiler {

using ir::Op;

namespace {

std::int64_t wrapping_sum(std::int64_t sum, std::uint64_t factor, std::int64_t scale) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + (factor * static_cast<std::uint64_t>(scale)));
}

Number scaled(const Pointer::Term& term) {
    const Number index = convert(term.index, uint64);
    return index * index.from_bits(static_cast<std::uint64_t>(term.scale));
}

/// Such bytes are known before the launch starts.
bool is_in_value_argument(const Pointer& pointer, std::uint64_t size) {
    if (pointer.object == ir::none || !pointer.terms.empty() || pointer.displacement < 0) return false;
    const ir::Kernel& kernel = pointer.builder->kernel();
    const std::uint32_t index = kernel.objects[pointer.object].parameter;
    return index != ir::none && !kernel.parameters[index].is_pointer() &&
           static_cast<std::uint64_t>(pointer.displacement) + size <= kernel.parameters[index].layout.size;
}

std::vector<ir::ValueId> access(Op op, const Pointer& pointer, NumberType type, unsigned count, const Numbers& values,
                                AccessRules rules, ir::AtomicOp atomic_op = {}) {
    if (!std::has_single_bit(type.bits) || type.bits < 8)
        throw Unsupported("an access to a " + std::to_string(type.bits) + "-bit integer");
    std::vector<Pointer::Term> terms = pointer.terms;
    while (terms.size() > ir::max_index_terms) {
        terms[1] = {scaled(terms[0]) + scaled(terms[1]), 1};
        terms.erase(terms.begin());
    }
    // A member inherits the alignment of its struct, which says more than the access itself needs.
    const std::uint64_t alignment = std::min<std::uint64_t>(rules.alignment, std::bit_ceil(type.bytes() * count));
    ir::Access entry{.object = pointer.object,
                     .displacement = pointer.displacement,
                     .component_size = static_cast<std::uint8_t>(type.bytes()),
                     .components = static_cast<std::uint8_t>(count),
                     .alignment = static_cast<std::uint8_t>(alignment),
                     .is_volatile = rules.is_volatile,
                     .atomic = atomic_op,
                     .ordering = rules.ordering,
                     .is_async = rules.is_async};
    std::vector<ir::ValueId> operands;
    for (const Pointer::Term& term : terms) {
        entry.terms.push_back({term.scale, term.index.type.is_signed() || term.index.type.bits == 64, term.limit});
        operands.push_back(term.index.id);
    }
    for (const Number value : values) operands.push_back(value.id);
    std::vector<ir::Access>& accesses = pointer.builder->kernel().accesses;
    accesses.push_back(std::move(entry));
    return pointer.builder->effect(op, type.registers(), std::move(operands), accesses.size() - 1,
                                   op == Op::Store ? 0 : count);
}

} // namespace

Pointer Pointer::from_address(Number address) { return Pointer{.builder = address.builder}.plus(address, 1); }

Pointer Pointer::plus(std::int64_t bytes) const {
    Pointer result = *this;
    result.displacement = wrapping_sum(displacement, 1, bytes);
    return result;
}

Pointer Pointer::plus(Number index, std::int64_t scale, std::uint32_t limit) const {
    const Number wide = convert(index, int64);
    if (const auto bits = builder->constant_bits(wide.id); bits && (limit == 0 || *bits < limit))
        return plus(wrapping_sum(0, *bits, scale));
    // Engines index faster with 32 bits.
    Term term{wide, scale, limit};
    if (const auto* narrow = builder->match(wide.id, Op::ExtendS)) term.index = {builder, narrow->front(), int32};
    if (const auto* narrow = builder->match(wide.id, Op::ExtendU)) term.index = {builder, narrow->front(), uint32};
    Pointer result = *this;
    result.terms.push_back(term);
    // Keeps a long run of p++ linear.
    if (result.terms.size() > 2 * std::size_t{ir::max_index_terms}) {
        result.terms = {{result.offset(), 1}};
        result.displacement = 0;
    }
    return result;
}

Number Pointer::offset() const {
    Number sum = constant(*builder, uint64, static_cast<std::uint64_t>(displacement));
    for (const Term& term : terms) sum = scaled(term) + sum;
    return sum;
}

Number Pointer::address() const { return object == ir::none ? offset() : base + offset(); }

Numbers load(const Pointer& pointer, NumberType type, unsigned count, AccessRules rules) {
    Numbers values;
    if (is_in_value_argument(pointer, std::uint64_t{type.bytes()} * count)) {
        for (std::int64_t offset = pointer.displacement; values.size() < count; offset += type.bytes()) {
            const ir::Preset preset{.kind = ir::Preset::Kind::Argument,
                                    .parameter = pointer.builder->kernel().objects[pointer.object].parameter,
                                    .offset = static_cast<std::uint32_t>(offset),
                                    .size = static_cast<std::uint8_t>(type.bytes())};
            values.push_back({pointer.builder, pointer.builder->preset(type.registers(), preset), type});
        }
        return values;
    }
    for (const ir::ValueId id : access(Op::Load, pointer, type, count, {}, rules))
        values.push_back({pointer.builder, id, type});
    return values;
}

void store(const Pointer& pointer, const Numbers& values, AccessRules rules) {
    access(Op::Store, pointer, values[0].type, static_cast<unsigned>(values.size()), values, rules);
}

Number atomic(const Pointer& pointer, ir::AtomicOp op, const Numbers& operands, ir::Ordering ordering) {
    const NumberType type = operands[0].type;
    if (type.is_half() && op != ir::AtomicOp::Load && op != ir::AtomicOp::Store && op != ir::AtomicOp::Exchange)
        throw Unsupported("ki-emu does not support atomic arithmetic on halves");
    const NumberType integer = type.with(NumberType::Kind::Unsigned);
    Numbers bits;
    for (const Number operand : operands) bits.push_back(reinterpret(operand, integer));
    const ir::ValueId old =
        access(Op::Atomic, pointer, integer, 1, bits, {.alignment = type.bytes(), .ordering = ordering}, op).front();
    return reinterpret({pointer.builder, old, integer}, type);
}

} // namespace ki::compiler
