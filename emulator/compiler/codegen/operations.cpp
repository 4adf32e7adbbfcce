#include "compiler/codegen/operations.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <cmath>

namespace ki::codegen {
namespace {

using ir::Op;
namespace Intrinsic = llvm::Intrinsic;

class Operation {
public:
    Operation(Builder& builder, Op op, ir::Type type, const Values& operands)
        : m_b(builder), m_op(op), m_type(type), m_operands(operands), m_result(ir::result_type(op, type)),
          m_width(8 * ir::size_of(type)) {}

    Value* emit();

private:
    llvm::Type* like(llvm::Type* element) const { return m_operands[0]->getType()->getWithNewType(element); }
    llvm::Type* result_type() const { return like(m_b.type_of(m_result)); }
    static Value* number(Value* like, std::uint64_t bits) { return llvm::ConstantInt::get(like->getType(), bits); }
    Value* intrinsic(Intrinsic::ID id) { return m_b.CreateIntrinsic(result_type(), id, m_operands); }
    Value* is_nan(Value* value) { return m_b.CreateFCmpUNO(value, value); }
    Value* distance() { return m_b.CreateAnd(m_operands[1], m_width - 1); }
    Value* unless(Value* passes) { return m_b.CreateSelect(passes, number(m_operands[2], 0), m_operands[2]); }

    Value* quotient(bool is_signed);
    Value* high_product(bool is_signed);
    Value* saturated(bool is_signed);
    Value* widened_half(std::size_t index);
    Value* from_half();
    Value* to_half(Value* value);
    Value* rounded_to_odd(Value* rounded, Value* error);
    Value* half_fma();
    Value* test_overflow(Intrinsic::ID id);
    template <class Compute> Value* on_vectors(Compute compute);
    Value* math(const Values& vectors);
    Value* by_runtime(const Values& vectors);

    Builder& m_b;
    Op m_op;
    ir::Type m_type;
    const Values& m_operands;
    ir::Type m_result;
    unsigned m_width;
};

Value* Operation::quotient(bool is_signed) {
    Value* const a = m_operands[0];
    // An idle lane may be undefined, and must be the same number in the test and in the division.
    Value* const b = llvm::isa<llvm::Constant>(m_operands[1]) ? m_operands[1] : m_b.CreateFreeze(m_operands[1]);
    Value* const is_zero = m_b.CreateIsNull(b);
    Value* const negates = is_signed ? m_b.CreateICmpEQ(b, llvm::Constant::getAllOnesValue(b->getType())) : is_zero;
    Value* const divisor = m_b.CreateSelect(m_b.CreateOr(is_zero, negates), number(b, 1), b);
    Value* result = nullptr;
    if (m_width == 32 && a->getType()->isVectorTy() && !llvm::isa<llvm::Constant>(b)) {
        const auto real = [&](Value* whole) {
            return is_signed ? m_b.CreateSIToFP(whole, like(m_b.getDoubleTy()))
                             : m_b.CreateUIToFP(whole, like(m_b.getDoubleTy()));
        };
        Value* const ratio = m_b.CreateFDiv(real(a), real(divisor));
        result =
            m_b.CreateFreeze(is_signed ? m_b.CreateFPToSI(ratio, a->getType()) : m_b.CreateFPToUI(ratio, a->getType()));
    } else {
        result = is_signed ? m_b.CreateSDiv(a, divisor) : m_b.CreateUDiv(a, divisor);
    }
    return m_b.CreateSelect(is_zero, number(a, 0), m_b.CreateSelect(negates, m_b.CreateNeg(a), result));
}

Value* Operation::high_product(bool is_signed) {
    const auto wide = [&](Value* value) {
        return m_b.CreateIntCast(value, like(m_b.getIntNTy(2 * m_width)), is_signed);
    };
    return m_b.CreateTrunc(m_b.CreateLShr(m_b.CreateMul(wide(m_operands[0]), wide(m_operands[1])), m_width),
                           result_type());
}

/// LLVM's own saturating conversions work lane by lane.
Value* Operation::saturated(bool is_signed) {
    Value* const value = m_operands[0];
    const unsigned bits = 8 * ir::size_of(m_result);
    const double high = std::ldexp(1.0, static_cast<int>(bits) - (is_signed ? 1 : 0));
    const auto real = [&](double bound) { return llvm::ConstantFP::get(value->getType(), bound); };
    const auto whole = [&](const llvm::APInt& bound) { return llvm::ConstantInt::get(result_type(), bound); };
    Value* const low = real(is_signed ? -high : 0);
    Value* const raised = m_b.CreateSelect(m_b.CreateFCmpOGT(value, low), value, low);
    Value* result = is_signed ? m_b.CreateFPToSI(raised, result_type()) : m_b.CreateFPToUI(raised, result_type());
    result = m_b.CreateSelect(m_b.CreateFCmpOGE(value, real(high)),
                              whole(is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits)),
                              m_b.CreateFreeze(result));
    return is_signed ? m_b.CreateSelect(is_nan(value), number(result, 0), result) : result;
}

Value* Operation::widened_half(std::size_t index) {
    return m_b.CreateFPExt(m_b.CreateBitCast(m_b.to_bits(m_operands[index], 16), like(m_b.getHalfTy())),
                           like(m_b.getFloatTy()));
}

/// The processor would make a signalling NaN quiet.
Value* Operation::from_half() {
    constexpr std::uint32_t quiet_bit = 1U << 22U;
    Value* const value = widened_half(0);
    Value* const kept = m_b.CreateOr(m_b.CreateShl(m_operands[0], 13), ~quiet_bit);
    return m_b.CreateSelect(is_nan(value), m_b.from_bits(m_b.CreateAnd(m_b.to_bits(value, 32), kept), m_result), value);
}

/// A NaN loses its payload. It is quiet by then, so it is above all numbers of its sign.
Value* Operation::to_half(Value* value) {
    Value* const bits = m_b.to_bits(m_b.CreateFPTrunc(value, like(m_b.getHalfTy())), 16);
    Value* const capped = m_b.CreateBinaryIntrinsic(Intrinsic::smin, bits, number(bits, 0x7e00));
    return m_b.to_bits(m_b.CreateBinaryIntrinsic(Intrinsic::umin, capped, number(bits, 0xfe00)), 32);
}

/// Rounding such a float to a half gives what rounding the exact number would.
Value* Operation::rounded_to_odd(Value* rounded, Value* error) {
    Value* const bits = m_b.to_bits(rounded, 32);
    Value* const zero = llvm::ConstantFP::get(error->getType(), 0);
    Value* const went_away = m_b.CreateXor(m_b.CreateFCmpOLT(error, zero), m_b.CreateICmpSLT(bits, number(bits, 0)));
    Value* const odd = m_b.CreateOr(m_b.CreateAdd(bits, m_b.CreateSExt(went_away, bits->getType())), 1);
    return m_b.CreateSelect(m_b.CreateFCmpONE(error, zero), m_b.from_bits(odd, ir::Type::F32), rounded);
}

Value* Operation::half_fma() {
    if (m_operands[0]->getType()->isVectorTy() && m_b.lanes() == 16 && m_b.register_size() == 64) {
        // AVX-512 rounds as the instruction says: 9 is down, and 10 is up. If the two differ, one is odd.
        const auto rounded = [&](unsigned mode) {
            const Values operands{widened_half(0), widened_half(1), widened_half(2), m_b.getInt32(mode)};
            return m_b.to_bits(m_b.CreateIntrinsic(Intrinsic::x86_avx512_vfmadd_ps_512, {}, operands), 32);
        };
        Value* const down = rounded(9);
        Value* const up = rounded(10);
        Value* const odd = m_b.CreateOr(m_b.CreateBinaryIntrinsic(Intrinsic::umin, down, up),
                                        m_b.CreateAnd(m_b.CreateXor(down, up), 1));
        return to_half(m_b.from_bits(odd, ir::Type::F32));
    }
    // The product is exact in a float, and Knuth's two-sum gives the error of the sum.
    Value* const product = m_b.CreateFMul(widened_half(0), widened_half(1));
    Value* const addend = widened_half(2);
    Value* const sum = m_b.CreateFAdd(product, addend);
    Value* const added = m_b.CreateFSub(sum, product);
    Value* const error =
        m_b.CreateFAdd(m_b.CreateFSub(product, m_b.CreateFSub(sum, added)), m_b.CreateFSub(addend, added));
    return to_half(rounded_to_odd(sum, error));
}

Value* Operation::test_overflow(Intrinsic::ID id) {
    return unless(
        m_b.CreateNot(m_b.CreateExtractValue(m_b.CreateBinaryIntrinsic(id, m_operands[0], m_operands[1]), 1)));
}

template <class Compute> Value* Operation::on_vectors(Compute compute) {
    if (m_operands[0]->getType()->isVectorTy()) return (this->*compute)(m_operands);
    Values vectors;
    for (Value* const operand : m_operands) vectors.push_back(m_b.splat(operand));
    return m_b.CreateExtractElement((this->*compute)(vectors), std::uint64_t{0});
}

Value* Operation::math(const Values& vectors) {
    const unsigned count = m_b.register_size() / ir::size_of(m_type);
    llvm::Type* const type = llvm::FixedVectorType::get(m_b.type_of(m_type), count);
    Value* const function = m_b.table_entry(offsetof(ir::native::Context, math),
                                            ir::native::evaluate_detail(m_op, m_type) * sizeof(void*), m_b.getPtrTy());
    Values parts;
    for (unsigned first = 0; first < m_b.lanes(); first += count) {
        std::vector<int> chosen(count);
        for (unsigned i = 0; i < count; ++i) chosen[i] = static_cast<int>((first + i) % m_b.lanes());
        Values arguments;
        for (Value* const vector : vectors) arguments.push_back(m_b.CreateShuffleVector(vector, chosen));
        llvm::CallInst* const call = m_b.CreateCall(
            llvm::FunctionType::get(type, std::vector(vectors.size(), type), false), function, arguments);
        call->setDoesNotAccessMemory();
        call->setDoesNotThrow();
        call->addFnAttr(llvm::Attribute::WillReturn);
        parts.push_back(call);
    }
    return m_b.CreateShuffleVector(parts.size() == 1 ? parts[0] : llvm::concatenateVectors(m_b, parts),
                                   llvm::createSequentialMask(0, m_b.lanes(), 0));
}

Value* Operation::by_runtime(const Values& vectors) {
    for (std::size_t i = 0; i < vectors.size(); ++i)
        m_b.CreateAlignedStore(m_b.to_bits(vectors[i], 64), m_b.operand_slot(i), llvm::Align(64));
    m_b.call(ir::native::Service::Evaluate, ir::native::evaluate_detail(m_op, m_type), m_b.bits_of(m_b.all_lanes()));
    return m_b.from_bits(m_b.CreateAlignedLoad(m_b.vector_of(m_b.getInt64Ty()), m_b.operand_slot(0), llvm::Align(64)),
                         m_result);
}

Value* Operation::emit() {
    Value* const a = m_operands[0];
    Value* const b = m_operands[std::min<std::size_t>(1, m_operands.size() - 1)];
    const bool is_float = ir::is_float(m_type);
    switch (m_op) {
    case Op::Add: return is_float ? m_b.CreateFAdd(a, b) : m_b.CreateAdd(a, b);
    case Op::Sub: return is_float ? m_b.CreateFSub(a, b) : m_b.CreateSub(a, b);
    case Op::Mul: return is_float ? m_b.CreateFMul(a, b) : m_b.CreateMul(a, b);
    case Op::DivS:
    case Op::DivU: return quotient(m_op == Op::DivS);
    case Op::RemS:
    case Op::RemU: return m_b.CreateSub(a, m_b.CreateMul(quotient(m_op == Op::RemS), b));
    case Op::MulHiS:
    case Op::MulHiU: return high_product(m_op == Op::MulHiS);
    case Op::And: return m_b.CreateAnd(a, b);
    case Op::Or: return m_b.CreateOr(a, b);
    case Op::Xor: return m_b.CreateXor(a, b);
    case Op::Shl: return m_b.CreateShl(a, distance());
    case Op::ShrS: return m_b.CreateAShr(a, distance());
    case Op::ShrU: return m_b.CreateLShr(a, distance());
    case Op::MinS: return intrinsic(Intrinsic::smin);
    case Op::MinU: return intrinsic(Intrinsic::umin);
    case Op::MaxS: return intrinsic(Intrinsic::smax);
    case Op::MaxU: return intrinsic(Intrinsic::umax);
    case Op::Clz: return m_b.CreateBinaryIntrinsic(Intrinsic::ctlz, a, m_b.getFalse());
    case Op::Popcount: return intrinsic(Intrinsic::ctpop);

    case Op::Eq: return is_float ? m_b.CreateFCmpOEQ(a, b) : m_b.CreateICmpEQ(a, b);
    case Op::Ne: return is_float ? m_b.CreateFCmpUNE(a, b) : m_b.CreateICmpNE(a, b);
    case Op::LtS: return m_b.CreateICmpSLT(a, b);
    case Op::LtU: return m_b.CreateICmpULT(a, b);
    case Op::LeS: return m_b.CreateICmpSLE(a, b);
    case Op::LeU: return m_b.CreateICmpULE(a, b);
    case Op::Lt: return m_b.CreateFCmpOLT(a, b);
    case Op::Le: return m_b.CreateFCmpOLE(a, b);
    case Op::Select: return m_b.CreateSelect(a, b, m_operands[2]);

    case Op::Div: return m_b.CreateFDiv(a, b);
    case Op::Fma: return intrinsic(Intrinsic::fma);
    case Op::Neg: return m_b.CreateFNeg(a);
    case Op::Abs: return intrinsic(Intrinsic::fabs);
    case Op::CopySign: return intrinsic(Intrinsic::copysign);
    case Op::Min: return m_b.CreateSelect(m_b.CreateOr(m_b.CreateFCmpOLT(b, a), is_nan(a)), b, a);
    case Op::Max: return m_b.CreateSelect(m_b.CreateOr(m_b.CreateFCmpOLT(a, b), is_nan(a)), b, a);
    case Op::Sqrt: return intrinsic(Intrinsic::sqrt);
    case Op::Floor: return intrinsic(Intrinsic::floor);
    case Op::Ceil: return intrinsic(Intrinsic::ceil);
    case Op::Trunc: return intrinsic(Intrinsic::trunc);
    case Op::Rint: return intrinsic(Intrinsic::nearbyint);

    case Op::HalfAdd: return to_half(m_b.CreateFAdd(widened_half(0), widened_half(1)));
    case Op::HalfSub: return to_half(m_b.CreateFSub(widened_half(0), widened_half(1)));
    case Op::HalfMul: return to_half(m_b.CreateFMul(widened_half(0), widened_half(1)));
    case Op::HalfFma: return half_fma();
    case Op::FromHalf: return from_half();
    case Op::ToHalf: return m_type == ir::Type::F32 ? to_half(a) : on_vectors(&Operation::by_runtime);

    case Op::ExtendS: return m_b.CreateSExt(a, result_type());
    case Op::ExtendU: return m_b.CreateZExt(a, result_type());
    case Op::Wrap: return m_b.CreateTrunc(a, result_type());
    case Op::ToI32S:
    case Op::ToI64S: return saturated(true);
    case Op::ToI32U:
    case Op::ToI64U: return saturated(false);
    case Op::ToF32S:
    case Op::ToF64S: return m_b.CreateSIToFP(a, result_type());
    case Op::ToF32U:
    case Op::ToF64U: return m_b.CreateUIToFP(a, result_type());
    case Op::Promote:
    case Op::Demote: return m_b.CreateFPCast(a, result_type());
    case Op::AsI32:
    case Op::AsI64:
    case Op::AsF32:
    case Op::AsF64: return m_b.CreateBitCast(a, result_type());

    case Op::TestAdd: return test_overflow(Intrinsic::sadd_with_overflow);
    case Op::TestSub: return test_overflow(Intrinsic::ssub_with_overflow);
    case Op::TestMul: return test_overflow(Intrinsic::smul_with_overflow);
    case Op::TestLess: return unless(is_float ? m_b.CreateFCmpOLT(a, b) : m_b.CreateICmpULT(a, b));

#define KI_MATH(name, ...) case Op::name:
#include "ir/opcodes.def"
        return on_vectors(&Operation::math);
    // A new opcode is right from the start, if slow.
    default: return on_vectors(&Operation::by_runtime);
    }
}

} // namespace

Value* emit_operation(Builder& builder, Op op, ir::Type type, const Values& operands) {
    return Operation(builder, op, type, operands).emit();
}

} // namespace ki::codegen
