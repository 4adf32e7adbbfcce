// Pure instructions: once for the group if the operands' shapes allow, otherwise over the lanes.
#include "exec/simd/affine.hpp"
#include "exec/simd/interpreter.hpp"

#include <cstring>

namespace ki::simd {
namespace {

using ir::Op;
using ir::Type;

/// Bit i of `wide` is set if operand i is 64 bits wide.
template <std::size_t arity, unsigned wide>
[[gnu::noinline]] const Step* over_lanes(const Step* step, Interpreter& interpreter) {
    std::array<const void*, ir::max_arity> operands{};
    unsigned uniform = 0;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < arity; ++i) {
        Register& operand = interpreter[step->operands[i]];
        if (operand.shape == Uniform) {
            uniform |= 1U << i;
            operands[i] = &operand.base;
        } else {
            operands[i] = interpreter.shaper().lanes(operand, ((wide >> i) & 1U) != 0);
        }
    }
    step->variants->by_uniform_operands[uniform](interpreter[step->result].set_varying(), operands[0], operands[1],
                                                 operands[2], interpreter.extent().begin, interpreter.extent().end);
    return step + 1;
}

template <Op op, Type type> constexpr unsigned wide_operands() {
    unsigned wide = 0;
    for (std::size_t i = 0; i < ir::arity(op); ++i) wide |= (ir::is_wide(ir::operand_type(op, type, i)) ? 1U : 0U) << i;
    return wide;
}

template <Op op, Type type> [[gnu::noinline]] const Step* on_affine(const Step* step, Interpreter& interpreter) {
    const Register& a = interpreter[step->operands[0]];
    const Register& b = interpreter[step->operands[ir::arity(op) - 1]];
    if (affine::apply<op, type>(interpreter[step->result], a, b, interpreter.extent())) return step + 1;
    return over_lanes<ir::arity(op), wide_operands<op, type>()>(step, interpreter);
}

bool is_zero(const Register& value) { return value.shape == Uniform && value.base == 0; }

template <Op op, Type type> [[gnu::flatten]] const Step* pure(const Step* step, Interpreter& interpreter) {
    constexpr std::size_t arity = ir::arity(op);
    const Register& a = interpreter[step->operands[0]];
    const Register& b = interpreter[step->operands[arity > 1 ? 1 : 0]];
    const Register& c = interpreter[step->operands[arity - 1]];
    const unsigned shapes = a.shape | b.shape | c.shape;
    if (shapes == Uniform) {
        interpreter[step->result].set_uniform(ops::evaluate<op, type>(a.base, b.base, c.base));
        return step + 1;
    }
    if ((a.shape & b.shape & c.shape) == Varying) {
        const std::array lanes{a.lanes, b.lanes, c.lanes};
        step->variants->by_uniform_operands[0](interpreter[step->result].set_varying(), lanes[0], lanes[1], lanes[2],
                                               interpreter.extent().begin, interpreter.extent().end);
        return step + 1;
    }
    // These cases keep the shadows of defined values uniform.
    if constexpr (affine::is_one_of<op, Op::And, Op::Shl, Op::ShrS, Op::ShrU>) {
        if (is_zero(a) || (op == Op::And && is_zero(b))) {
            interpreter[step->result].set_uniform(0);
            return step + 1;
        }
    }
    if constexpr (op == Op::Select) {
        if (a.shape != Uniform && (b.shape | c.shape) == Uniform) {
            if (const std::optional<bool> truth = b.base == c.base ? true : interpreter.common_truth(a)) {
                interpreter[step->result].set_uniform(*truth ? b.base : c.base);
                return step + 1;
            }
        }
        if (a.shape == Uniform) {
            interpreter.shaper().copy(interpreter[step->result], a.base != 0 ? b : c,
                                      ir::is_wide(type) ? ir::SlotClass::Wide : ir::SlotClass::Narrow,
                                      interpreter.extent());
            return step + 1;
        }
    } else if constexpr (ir::is_integer(type)) {
        // These make up most of an index, and are short.
        if constexpr (affine::is_one_of<op, Op::Add, Op::Sub, Op::Mul, Op::Wrap>) {
            if (shapes == Affine && affine::apply<op, type>(interpreter[step->result], a, c, interpreter.extent()))
                return step + 1;
        } else if (shapes == Affine) return on_affine<op, type>(step, interpreter);
    }
    return over_lanes<arity, wide_operands<op, type>()>(step, interpreter);
}

/// A test nearly always passes, and its zero must then be uniform, or every shadow after it would have lanes.
template <Op op, Type type> const Step* test(const Step* step, Interpreter& interpreter) {
    static constexpr std::array<std::uint32_t, ir::max_group_size> zeros{};
    const Register& a = interpreter[step->operands[0]];
    const Register& b = interpreter[step->operands[1]];
    const Register& origin = interpreter[step->operands[2]];
    Register& result = interpreter[step->result];
    const Extent& extent = interpreter.extent();
    if ((a.shape | b.shape | origin.shape) == Uniform) {
        result.set_uniform(ops::evaluate<op, type>(a.base, b.base, origin.base));
        return step + 1;
    }
    if (ir::is_integer(type) && (a.shape | b.shape) == Affine && affine::passes<op, ir::is_wide(type)>(a, b, extent)) {
        result.set_uniform(0);
        return step + 1;
    }
    over_lanes<3, wide_operands<op, type>()>(step, interpreter);
    if (std::memcmp(static_cast<const std::uint32_t*>(result.lanes) + extent.begin, zeros.data(),
                    (extent.end - extent.begin) * sizeof(std::uint32_t)) == 0)
        result.set_uniform(0);
    return step + 1;
}

constexpr auto handlers = ir::PureTable<Step::Run>::build([]<Op op, Type type> {
    if constexpr (ir::is_test(op)) return &test<op, type>;
    else return &pure<op, type>;
});

} // namespace

Step::Run pure_handler(Op op, Type type) { return handlers.at(op, type); }

} // namespace ki::simd
