#include "compiler/codegen/shape.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>

namespace ki::codegen {
namespace {

using ir::Op;
using Kind = Shape::Kind;

std::uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1; }
unsigned zeros_of(const Shape& shape) { return std::min<unsigned>(shape.known, std::countr_zero(shape.low)); }

/// Brings a shape into the one form that compares equal.
Shape tidied(Shape shape, unsigned width) {
    if (width == 32 || shape.kind > Kind::Linear)
        for (std::int64_t& step : shape.steps) step = static_cast<std::int32_t>(step);
    if (shape.kind == Kind::Varying || std::ranges::count(shape.steps, 0) == std::ssize(shape.steps)) shape.steps = {};
    if (width == 32 && shape.kind == Kind::LowLinear) shape.kind = Kind::Linear;
    if (shape.kind == Kind::Linear && shape.steps.empty()) shape.kind = Kind::Uniform;
    if (!shape.has_scalar()) shape.known = 0;
    shape.low &= low_bits(std::min(shape.known, width));
    if (shape.known >= width) shape.known = 64;
    shape.most = std::min(shape.most, low_bits(width));
    return shape;
}

/// The fewest low bits that the lanes differ in, if those are known and carry nothing into the rest.
std::optional<unsigned> differing_bits(const Shape& shape) {
    if (shape.kind > Kind::Linear) return std::nullopt;
    for (unsigned bits = 0; bits <= std::min(shape.known, 30U); ++bits) {
        const auto fits = [&](std::uint64_t step) { return (shape.low & low_bits(bits)) + step <= low_bits(bits); };
        if (std::ranges::all_of(shape.steps, fits)) return bits;
    }
    return std::nullopt;
}

class Rules {
public:
    Rules(Op op, unsigned width, const Shape& a, const Shape& b, unsigned lanes)
        : m_op(op), m_width(width), m_a(a), m_b(b), m_lanes(lanes) {
        // A division by a power of two is a shift, and its remainder a mask.
        const bool is_natural = a.most <= low_bits(width - 1) && b.most <= low_bits(width - 1);
        if (op == Op::ShrS && a.most <= low_bits(width - 1)) m_op = Op::ShrU;
        if (op == Op::DivS && is_natural) m_op = Op::DivU;
        if (op == Op::RemS && is_natural) m_op = Op::RemU;
        if ((m_op == Op::DivU || m_op == Op::RemU) && b.is_constant() && std::has_single_bit(b.low)) {
            m_b = Shape::constant(m_op == Op::DivU ? std::countr_zero(b.low) : b.low - 1);
            m_op = m_op == Op::DivU ? Op::ShrU : Op::And;
        }
        if (m_op == Op::Shl && b.is_constant()) {
            m_b = Shape::constant(std::uint64_t{1} << (b.low % width));
            m_op = Op::Mul;
        }
        if ((m_op == Op::Mul || m_op == Op::And || m_op == Op::Or || m_op == Op::Xor) && m_a.is_uniform() &&
            !m_b.is_constant())
            std::swap(m_a, m_b);
    }

    Shape result() const {
        Shape shape = m_a.is_uniform() && m_b.is_uniform() ? Shape{Kind::Uniform} : steps();
        std::tie(shape.known, shape.low) = known_bits();
        shape.most = most();
        return shape;
    }

private:
    template <class Step> Shape with_steps(Kind kind, Step step) const {
        Shape shape{kind, Steps(m_lanes)};
        for (unsigned lane = 0; lane < m_lanes; ++lane)
            shape.steps[lane] = static_cast<std::int64_t>(step(m_a.step(lane), m_b.step(lane)));
        return shape;
    }

    unsigned distance() const { return static_cast<unsigned>(m_b.low % m_width); }
    Shape likely(const Shape& like) const { return {std::max({Kind::Likely, m_a.kind, m_b.kind}), like.steps}; }

    /// For an operation on each bit, or a shift, of a value whose lanes differ only in known bits.
    template <class Apply> Shape by_low_bits(bool is_other_known, Apply apply) const {
        const std::optional<unsigned> bits = differing_bits(m_a);
        const bool is_exact = bits && m_b.is_uniform() && (is_other_known || m_b.known >= *bits);
        if (!is_exact && (!m_b.is_constant() || m_a.kind == Kind::Varying))
            return m_op == Op::And || m_b.is_uniform() ? likely(m_a) : Shape{Kind::Varying};
        const std::uint64_t first = is_exact ? m_a.low & low_bits(*bits) : 0;
        return with_steps(is_exact ? Kind::Linear : Kind::Likely,
                          [&](std::uint64_t step, std::uint64_t) { return apply(first + step) - apply(first); });
    }

    Shape steps() const {
        using Bits = std::uint64_t;
        const Kind worse = std::max(m_a.kind, m_b.kind);
        switch (m_op) {
        case Op::Or:
            if (std::cmp_less_equal(std::bit_width(m_a.most), zeros_of_all(m_b)) ||
                std::cmp_less_equal(std::bit_width(m_b.most), zeros_of_all(m_a)))
                return with_steps(worse, [](Bits a, Bits b) { return a + b; });
            return by_low_bits(false, [&](Bits a) { return a | m_b.low; });
        case Op::Add: return with_steps(worse, [](Bits a, Bits b) { return a + b; });
        case Op::Sub: return with_steps(worse, [](Bits a, Bits b) { return a - b; });
        case Op::Mul:
            if (m_b.is_constant()) return with_steps(worse, [&](Bits a, Bits) { return a * m_b.low; });
            return m_a.steps.empty() && m_b.steps.empty() ? likely(m_a) : Shape{Kind::Varying};
        case Op::And: return by_low_bits(false, [&](Bits a) { return a & m_b.low; });
        case Op::Xor: return by_low_bits(false, [&](Bits a) { return a ^ m_b.low; });
        case Op::ShrS:
        case Op::ShrU:
            if (!m_b.is_constant()) return m_b.is_uniform() ? likely({}) : Shape{Kind::Varying};
            return by_low_bits(true, [&](Bits a) { return a >> distance(); });
        case Op::Shl: return m_b.is_uniform() ? likely(m_a) : Shape{Kind::Varying};
        case Op::DivS:
        case Op::DivU: return likely({});
        case Op::RemS:
        case Op::RemU: return likely(m_a);
        case Op::MinS:
        case Op::MinU:
        case Op::MaxS:
        case Op::MaxU: return likely(m_a.steps.empty() ? m_b : m_a);
        default: return {Kind::Varying};
        }
    }

    /// How many low bits are zero in every lane.
    static unsigned zeros_of_all(const Shape& shape) {
        unsigned zeros = std::min(zeros_of(shape), 31U);
        for (const std::int64_t step : shape.steps)
            zeros = std::min<unsigned>(zeros, std::countr_zero(static_cast<std::uint64_t>(step)));
        return zeros;
    }

    std::pair<unsigned, std::uint64_t> known_bits() const {
        const unsigned both = std::min(m_a.known, m_b.known);
        const auto [a, b] = std::pair(m_a.low, m_b.low);
        switch (m_op) {
        case Op::Add: return {both, a + b};
        case Op::Sub: return {both, a - b};
        case Op::Or: return {both, a | b};
        case Op::Xor: return {both, a ^ b};
        case Op::Mul: return {std::min(m_a.known + zeros_of(m_b), m_b.known + zeros_of(m_a)), a * b};
        case Op::Shl: return {zeros_of(m_a), 0};
        case Op::And:
            return {std::countr_one(low_bits(both) | (~a & low_bits(m_a.known)) | (~b & low_bits(m_b.known))), a & b};
        case Op::ShrS:
        case Op::ShrU:
            if (!m_b.is_constant() || std::min(m_a.known, m_width) < distance()) return {};
            return {std::min(m_a.known, m_width) - distance(), a >> distance()};
        default: return {};
        }
    }

    std::uint64_t most() const {
        const auto [a, b] = std::pair(m_a.most, m_b.most);
        std::uint64_t bound = 0;
        switch (m_op) {
        case Op::Add: return __builtin_add_overflow(a, b, &bound) ? UINT64_MAX : bound;
        case Op::Mul: return __builtin_mul_overflow(a, b, &bound) ? UINT64_MAX : bound;
        case Op::And:
        case Op::MinU: return std::min(a, b);
        case Op::Or:
        case Op::Xor: return low_bits(std::bit_width(a | b));
        case Op::ShrU: return m_b.is_constant() ? a >> distance() : a;
        case Op::DivU: return m_b.is_constant() && b != 0 ? a / b : a;
        case Op::RemU: return m_b.is_constant() && b != 0 ? b - 1 : a;
        default: return UINT64_MAX;
        }
    }

    Op m_op;
    unsigned m_width;
    Shape m_a;
    Shape m_b;
    unsigned m_lanes;
};

/// Whether no lane is on another side of a bound than lane 0. `before` says if the bound is the last value below it.
bool is_on_one_side(const Shape& value, const Shape& bound, bool is_before) {
    const std::optional<unsigned> bits = differing_bits(value);
    return bits && bound.is_uniform() && bound.known >= *bits &&
           ((bound.low + (is_before ? 1 : 0)) & low_bits(*bits)) == 0;
}

Shape extended(Shape shape, bool is_signed) {
    if (shape.kind == Kind::Linear && !differing_bits(shape)) shape.kind = Kind::LowLinear;
    if (is_signed && shape.most > low_bits(31)) shape.most = UINT64_MAX;
    shape.known = std::min(shape.known, 32U);
    return shape;
}

} // namespace

Shape join(const Shape& a, const Shape& b, bool is_blended) {
    if (a.kind == Kind::Unknown && !is_blended) return b;
    const Shape& first = a.kind == Kind::Unknown ? b : a;
    Shape shape{std::max(first.kind, b.kind), first.steps.empty() ? b.steps : first.steps,
                std::min({first.known, b.known, static_cast<unsigned>(std::countr_zero(first.low ^ b.low))}), b.low,
                std::max(first.most, b.most)};
    if (is_blended || first.steps != b.steps) shape.kind = std::max(shape.kind, Kind::Likely);
    return tidied(std::move(shape), 64);
}

Shape shape_of(const ir::Instruction& pure, const Shape& a, const Shape& b, const Shape& c, unsigned lanes) {
    const Op op = pure.op;
    const ir::Type type = ir::result_type(op, pure.type);
    const unsigned width = 8 * ir::size_of(type);
    const bool are_uniform = a.is_uniform() && b.is_uniform() && c.is_uniform();
    if (op == Op::ExtendS || op == Op::ExtendU) return tidied(extended(a, op == Op::ExtendS), width);
    if (op == Op::Wrap) return tidied(a, width);
    if (op == Op::Select && ir::is_integer(type)) return tidied(join(b, c, !a.is_uniform()), width);
    if (op >= Op::LtS && op <= Op::LeU) {
        const bool admits_equal = op >= Op::LeS;
        if (is_on_one_side(a, b, admits_equal) || is_on_one_side(b, a, !admits_equal)) return {Kind::Uniform};
    }
    if (op <= Op::MaxU && ir::is_integer(type)) return tidied(Rules(op, width, a, b, lanes).result(), width);
    return tidied({are_uniform ? Kind::Uniform : Kind::Varying}, width);
}

Shape shape_of_local_id(const ir::native::Request& request, unsigned dimension) {
    const ir::Index size{request.group_size[0], request.group_size[1], request.group_size[2]};
    Shape shape{Kind::Linear, Steps(request.lanes), 64, 0, size[dimension] - 1};
    for (unsigned item = 0; item < request.items(); ++item) {
        const unsigned lane = item % request.lanes;
        const std::uint64_t first = ir::unravel(item - lane, size)[dimension];
        const auto step = static_cast<std::int64_t>(ir::unravel(item, size)[dimension] - first);
        if (item == lane) shape.steps[lane] = step;
        if (step != shape.steps[lane]) shape.kind = Kind::Likely;
        shape.known = std::min<unsigned>(shape.known, std::countr_zero(first));
    }
    return tidied(std::move(shape), 64);
}

} // namespace ki::codegen
