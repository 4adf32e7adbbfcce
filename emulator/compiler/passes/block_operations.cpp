#include "compiler/passes/passes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Up to this many vector accesses are written out; more become a loop.
constexpr std::uint64_t max_unrolled = 8;

class Expansion {
public:
    explicit Expansion(MemIntrinsic& operation)
        : m_operation(operation), m_copy(dyn_cast<MemTransferInst>(&operation)) {
        m_unit = std::min(operation.getDestAlign().valueOrOne(), Align(8));
        if (m_copy) m_unit = std::min(m_unit, m_copy->getSourceAlign().valueOrOne());
    }

    void run() {
        IRBuilder<> builder(&m_operation);
        const auto* length = dyn_cast<ConstantInt>(m_operation.getLength());
        if (!length) {
            m_unit = Align();
            Value* count = builder.CreateZExt(m_operation.getLength(), builder.getInt64Ty());
            loop(*SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &m_operation, false), count, 1);
            return;
        }
        m_unit = commonAlignment(m_unit, length->getZExtValue());
        const std::uint64_t units = length->getZExtValue() / m_unit.value();
        if (units > ir::max_components && isa<MemMoveInst>(m_operation)) {
            loop(m_operation, builder.getInt64(units), 1);
            return;
        }
        std::uint64_t done = 0;
        if (const std::uint64_t vectors = units / ir::max_components; vectors > max_unrolled) {
            loop(m_operation, builder.getInt64(vectors), ir::max_components);
            done = vectors * ir::max_components;
            builder.SetInsertPoint(&m_operation);
        }
        for (; done < units; done += ir::max_components)
            move(builder, builder.getInt64(done), std::min<std::uint64_t>(units - done, ir::max_components));
    }

private:
    void loop(Instruction& next, Value* count, unsigned width) {
        const auto [body, step] = SplitBlockAndInsertSimpleForLoop(count, before(next));
        IRBuilder<> builder(body);
        builder.SetCurrentDebugLocation(m_operation.getDebugLoc());
        Value* index = step;
        if (isa<MemMoveInst>(m_operation)) {
            Value* upward = builder.CreateICmpULT(builder.CreatePtrToInt(m_copy->getDest(), builder.getInt64Ty()),
                                                  builder.CreatePtrToInt(m_copy->getSource(), builder.getInt64Ty()));
            index = builder.CreateSelect(upward, step, builder.CreateAdd(count, builder.CreateNot(step)));
        }
        move(builder, builder.CreateMul(index, builder.getInt64(width)), width);
    }

    /// Writes `count` units, from the unit `first`.
    void move(IRBuilder<>& builder, Value* first, unsigned count) {
        Type* unit = builder.getIntNTy(8 * m_unit.value());
        Value* value = nullptr;
        if (m_copy) {
            value = builder.CreateAlignedLoad(FixedVectorType::get(unit, count),
                                              builder.CreateGEP(unit, m_copy->getRawSource(), first), m_unit,
                                              m_operation.isVolatile());
        } else {
            Value* byte = builder.CreateZExt(cast<MemSetInst>(m_operation).getValue(), unit);
            const APInt ones = APInt::getSplat(unit->getIntegerBitWidth(), APInt(8, 1));
            value = builder.CreateVectorSplat(count, builder.CreateMul(byte, builder.getInt(ones)));
        }
        builder.CreateAlignedStore(value, builder.CreateGEP(unit, m_operation.getRawDest(), first), m_unit,
                                   m_operation.isVolatile());
    }

    MemIntrinsic& m_operation;
    MemTransferInst* m_copy;
    Align m_unit;
};

} // namespace

void expand_block_operations(Function& function) {
    std::vector<MemIntrinsic*> operations;
    for (Instruction& instruction : instructions(function))
        if (auto* operation = dyn_cast<MemIntrinsic>(&instruction)) operations.push_back(operation);
    for (MemIntrinsic* operation : reverse(operations)) {
        Expansion(*operation).run();
        operation->eraseFromParent();
    }
}

} // namespace ki::compiler
