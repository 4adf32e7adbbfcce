#include "compiler/codegen/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace ki::codegen {
namespace {

using ir::AtomicOp;
using Update = llvm::AtomicRMWInst::BinOp;

constexpr llvm::AtomicOrdering in_order = llvm::AtomicOrdering::SequentiallyConsistent;

Update update_for(AtomicOp op) {
    switch (op) {
    case AtomicOp::Add: return Update::Add;
    case AtomicOp::Sub: return Update::Sub;
    case AtomicOp::And: return Update::And;
    case AtomicOp::Or: return Update::Or;
    case AtomicOp::Xor: return Update::Xor;
    case AtomicOp::MinS: return Update::Min;
    case AtomicOp::MinU: return Update::UMin;
    case AtomicOp::MaxS: return Update::Max;
    case AtomicOp::MaxU: return Update::UMax;
    case AtomicOp::Exchange:
    case AtomicOp::Store: return Update::Xchg;
    case AtomicOp::FloatAdd: return Update::FAdd;
    case AtomicOp::Increment: return Update::UIncWrap;
    case AtomicOp::Decrement: return Update::UDecWrap;
    case AtomicOp::Load:
    case AtomicOp::CompareExchange:
    case AtomicOp::FloatMin:
    case AtomicOp::FloatMax: break;
    }
    throw std::logic_error("this atomic is no update that LLVM has");
}

Value* emit_one(Builder& b, const Atomic& atomic, Value* cell, Value* value, Value* expected) {
    const unsigned bits = value->getType()->getScalarSizeInBits();
    const llvm::Align alignment(bits / 8);
    if (atomic.op == AtomicOp::FloatAdd) value = b.from_bits(value, bits == 64 ? ir::Type::F64 : ir::Type::F32);
    const bool compares = atomic.op == AtomicOp::CompareExchange;
    if (atomic.is_contended && compares)
        return b.CreateExtractValue(b.CreateAtomicCmpXchg(cell, expected, value, alignment, in_order, in_order), 0);
    if (atomic.is_contended && atomic.op != AtomicOp::Load)
        return b.to_bits(b.CreateAtomicRMW(update_for(atomic.op), cell, value, alignment, in_order), bits);

    llvm::LoadInst* const old = b.CreateAlignedLoad(value->getType(), cell, alignment);
    if (atomic.is_contended) old->setAtomic(in_order);
    if (atomic.op != AtomicOp::Load)
        b.CreateAlignedStore(compares ? b.CreateSelect(b.CreateICmpEQ(old, expected), value, old)
                                      : llvm::buildAtomicRMWValue(update_for(atomic.op), b, old, value),
                             cell, alignment);
    return b.to_bits(old, bits);
}

} // namespace

Value* emit_atomic(Builder& builder, const Place& place, const Atomic& atomic) {
    llvm::Type* const type = atomic.values->getType();
    if (atomic.is_at_one_place && atomic.op == AtomicOp::Add && !atomic.is_result_used) {
        Value* const terms = builder.CreateSelect(builder.mask, atomic.values, llvm::Constant::getNullValue(type));
        emit_one(builder, atomic, builder.at(place.data, place.first), builder.CreateAddReduce(terms), nullptr);
        return nullptr;
    }
    const auto offset_of = builder.by_lane(place.offsets);
    const auto value_of = builder.by_lane(atomic.values);
    const auto expected_of = builder.by_lane(atomic.expected);
    Value* const results = builder.variable(type);
    builder.for_each_lane([&](Value* lane) {
        Value* const cell = builder.at(place.data, offset_of(lane));
        Value* const old = emit_one(builder, atomic, cell, value_of(lane), expected_of(lane));
        if (atomic.is_result_used) builder.CreateStore(old, builder.CreateGEP(old->getType(), results, lane));
    });
    return atomic.is_result_used ? builder.CreateFreeze(builder.CreateLoad(type, results)) : nullptr;
}

} // namespace ki::codegen
