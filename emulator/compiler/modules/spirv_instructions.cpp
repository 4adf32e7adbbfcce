// The instructions in a function's body. Each family returns null for an instruction of another.
#include "compiler/modules/spirv_translator.hpp"
#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <numeric>

namespace ki::compiler::spirv {
namespace {

using llvm::CmpInst;
using llvm::Constant;
using llvm::Type;
using llvm::Value;
using Llvm = llvm::Instruction;
using Builder = llvm::IRBuilder<llvm::NoFolder>;

const std::map<spv::Op, Llvm::BinaryOps> binary_operations{
    {spv::OpIAdd, Llvm::Add},
    {spv::OpFAdd, Llvm::FAdd},
    {spv::OpISub, Llvm::Sub},
    {spv::OpFSub, Llvm::FSub},
    {spv::OpIMul, Llvm::Mul},
    {spv::OpFMul, Llvm::FMul},
    {spv::OpUDiv, Llvm::UDiv},
    {spv::OpSDiv, Llvm::SDiv},
    {spv::OpFDiv, Llvm::FDiv},
    {spv::OpUMod, Llvm::URem},
    {spv::OpSRem, Llvm::SRem},
    {spv::OpFRem, Llvm::FRem},
    {spv::OpBitwiseAnd, Llvm::And},
    {spv::OpBitwiseOr, Llvm::Or},
    {spv::OpBitwiseXor, Llvm::Xor},
    {spv::OpLogicalAnd, Llvm::And},
    {spv::OpLogicalOr, Llvm::Or},
    {spv::OpLogicalNotEqual, Llvm::Xor},
    {spv::OpShiftLeftLogical, Llvm::Shl},
    {spv::OpShiftRightLogical, Llvm::LShr},
    {spv::OpShiftRightArithmetic, Llvm::AShr},
};

const std::map<spv::Op, CmpInst::Predicate> comparisons{
    {spv::OpIEqual, CmpInst::ICMP_EQ},
    {spv::OpINotEqual, CmpInst::ICMP_NE},
    {spv::OpPtrEqual, CmpInst::ICMP_EQ},
    {spv::OpPtrNotEqual, CmpInst::ICMP_NE},
    {spv::OpLogicalEqual, CmpInst::ICMP_EQ},
    {spv::OpUGreaterThan, CmpInst::ICMP_UGT},
    {spv::OpSGreaterThan, CmpInst::ICMP_SGT},
    {spv::OpUGreaterThanEqual, CmpInst::ICMP_UGE},
    {spv::OpSGreaterThanEqual, CmpInst::ICMP_SGE},
    {spv::OpULessThan, CmpInst::ICMP_ULT},
    {spv::OpSLessThan, CmpInst::ICMP_SLT},
    {spv::OpULessThanEqual, CmpInst::ICMP_ULE},
    {spv::OpSLessThanEqual, CmpInst::ICMP_SLE},
    {spv::OpFOrdEqual, CmpInst::FCMP_OEQ},
    {spv::OpFUnordEqual, CmpInst::FCMP_UEQ},
    {spv::OpFOrdNotEqual, CmpInst::FCMP_ONE},
    {spv::OpFUnordNotEqual, CmpInst::FCMP_UNE},
    {spv::OpFOrdLessThan, CmpInst::FCMP_OLT},
    {spv::OpFUnordLessThan, CmpInst::FCMP_ULT},
    {spv::OpFOrdGreaterThan, CmpInst::FCMP_OGT},
    {spv::OpFUnordGreaterThan, CmpInst::FCMP_UGT},
    {spv::OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
    {spv::OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
    {spv::OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
    {spv::OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
    {spv::OpLessOrGreater, CmpInst::FCMP_ONE},
    {spv::OpOrdered, CmpInst::FCMP_ORD},
    {spv::OpUnordered, CmpInst::FCMP_UNO},
};

/// The remainder with the sign of the divisor.
Value* modulo(Builder& builder, Value* x, Value* y) {
    const bool is_float = x->getType()->isFPOrFPVectorTy();
    Value* const zero = Constant::getNullValue(x->getType());
    const auto is_negative = [&](Value* any) {
        return builder.CreateCmp(is_float ? CmpInst::FCMP_OLT : CmpInst::ICMP_SLT, any, zero);
    };
    Value* const rest = builder.CreateBinOp(is_float ? Llvm::FRem : Llvm::SRem, x, y);
    Value* const is_some = builder.CreateCmp(is_float ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE, rest, zero);
    Value* const has_other_sign = builder.CreateXor(is_negative(rest), is_negative(y));
    return builder.CreateSelect(builder.CreateAnd(is_some, has_other_sign),
                                builder.CreateBinOp(is_float ? Llvm::FAdd : Llvm::Add, rest, y), rest);
}

unsigned width_of(const Value* vector) {
    return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

Value* extract(Builder& builder, Value* whole, llvm::ArrayRef<std::uint32_t> path) {
    for (const std::uint32_t index : path)
        whole = whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                               : builder.CreateExtractValue(whole, index);
    return whole;
}

Value* insert(Builder& builder, Value* whole, Value* part, llvm::ArrayRef<std::uint32_t> path) {
    if (path.empty()) return part;
    if (path.size() > 1) part = insert(builder, extract(builder, whole, path.front()), part, path.drop_front());
    return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, part, path.front())
                                          : builder.CreateInsertValue(whole, part, path.front());
}

Value* shuffle(Builder& builder, Value* first, Value* second, llvm::ArrayRef<std::uint32_t> components) {
    const unsigned width = std::max(width_of(first), width_of(second));
    const auto widened = [&](Value* vector) {
        llvm::SmallVector<int> all(width, -1);
        std::iota(all.begin(), all.begin() + width_of(vector), 0);
        return width_of(vector) == width ? vector : builder.CreateShuffleVector(vector, all);
    };
    llvm::SmallVector<int> mask;
    for (const std::uint32_t index : components)
        mask.push_back(
            static_cast<int>(index == UINT32_MAX || index < width_of(first) ? index : index - width_of(first) + width));
    Value* const left = widened(first);
    return builder.CreateShuffleVector(left, widened(second), mask);
}

struct MemoryOperands {
    llvm::Align alignment;
    bool is_volatile = false;
};

/// Takes them from the front of `words`, if they are there.
MemoryOperands take_memory_operands(llvm::ArrayRef<std::uint32_t>& words, MemoryOperands otherwise) {
    if (words.empty()) return otherwise;
    const bool is_aligned = (words[0] & spv::MemoryAccessAlignedMask) != 0 && words.size() > 1;
    const MemoryOperands found{is_aligned && llvm::isPowerOf2_32(words[1]) ? llvm::Align(words[1])
                                                                           : otherwise.alignment,
                               (words[0] & spv::MemoryAccessVolatileMask) != 0};
    words = words.drop_front(is_aligned ? 2 : 1);
    return found;
}

} // namespace

Value* Translator::arithmetic(const Instruction& instruction) {
    const auto operand = [&](std::size_t index) { return value(instruction[index]); };
    if (const auto row = binary_operations.find(instruction.op); row != binary_operations.end())
        return m_builder.CreateBinOp(
            row->second, operand(0),
            Llvm::isShift(row->second) ? m_builder.CreateZExtOrTrunc(operand(1), operand(0)->getType()) : operand(1));
    if (const auto row = comparisons.find(instruction.op); row != comparisons.end())
        return m_builder.CreateCmp(row->second, operand(0), operand(1));
    switch (instruction.op) {
    case spv::OpSNegate: return m_builder.CreateNeg(operand(0));
    case spv::OpFNegate: return m_builder.CreateFNeg(operand(0));
    case spv::OpNot:
    case spv::OpLogicalNot: return m_builder.CreateNot(operand(0));
    case spv::OpSMod:
    case spv::OpFMod: return modulo(m_builder, operand(0), operand(1));
    case spv::OpSelect: return m_builder.CreateSelect(operand(0), operand(1), operand(2));
    case spv::OpVectorTimesScalar:
        return m_builder.CreateFMul(operand(0), m_builder.CreateVectorSplat(width_of(operand(0)), operand(1)));
    default: return nullptr;
    }
}

Value* Translator::conversion(const Instruction& instruction) {
    if ((instruction.op < spv::OpConvertFToU || instruction.op > spv::OpBitcast)) return nullptr;
    std::string manner = m_binary.decoration(instruction.result, spv::DecorationSaturatedConversion) ? "_sat" : "";
    if (const Instruction* rounding = m_binary.decoration(instruction.result, spv::DecorationFPRoundingMode))
        manner += std::array{"_rte", "_rtz", "_rtp", "_rtn"}.at((*rounding)[2]);
    if (!manner.empty()) return call(name(instruction.op) + manner, instruction);
    Value* const from = value(instruction[0]);
    Type* const to = type(instruction.type);
    switch (instruction.op) {
    case spv::OpConvertFToU: return m_builder.CreateFPToUI(from, to);
    case spv::OpConvertFToS: return m_builder.CreateFPToSI(from, to);
    case spv::OpConvertSToF: return m_builder.CreateSIToFP(from, to);
    case spv::OpConvertUToF: return m_builder.CreateUIToFP(from, to);
    case spv::OpUConvert: return m_builder.CreateZExtOrTrunc(from, to);
    case spv::OpSConvert: return m_builder.CreateSExtOrTrunc(from, to);
    case spv::OpFConvert: return m_builder.CreateFPCast(from, to);
    case spv::OpConvertPtrToU: return m_builder.CreatePtrToInt(from, to);
    case spv::OpConvertUToPtr: return m_builder.CreateIntToPtr(from, to);
    case spv::OpPtrCastToGeneric:
    case spv::OpGenericCastToPtr: return m_builder.CreateAddrSpaceCast(from, to);
    case spv::OpBitcast:
        return from->getType()->isPointerTy() && to->isPointerTy() ? m_builder.CreateAddrSpaceCast(from, to)
                                                                   : m_builder.CreateBitOrPointerCast(from, to);
    default: return nullptr;
    }
}

Value* Translator::composite(const Instruction& instruction) {
    const auto operand = [&](std::size_t index) { return value(instruction[index]); };
    switch (instruction.op) {
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpExpectKHR:
    case spv::OpAssumeTrueKHR: return operand(0);
    case spv::OpUndef: return make_constant(instruction);
    case spv::OpVectorExtractDynamic: return m_builder.CreateExtractElement(operand(0), operand(1));
    case spv::OpVectorInsertDynamic: return m_builder.CreateInsertElement(operand(0), operand(1), operand(2));
    case spv::OpVectorShuffle: return shuffle(m_builder, operand(0), operand(1), instruction.from(2));
    case spv::OpCompositeExtract: return extract(m_builder, operand(0), instruction.from(1));
    case spv::OpCompositeInsert: return insert(m_builder, operand(1), operand(0), instruction.from(2));
    case spv::OpCompositeConstruct: {
        Value* whole = llvm::PoisonValue::get(type(instruction.type));
        std::uint32_t next = 0;
        for (const Id id : instruction.operands) {
            Value* const part = value(id);
            const bool is_spread = whole->getType()->isVectorTy() && part->getType()->isVectorTy();
            for (unsigned i = 0; i < (is_spread ? width_of(part) : 1); ++i)
                whole = insert(m_builder, whole, is_spread ? extract(m_builder, part, i) : part, next++);
        }
        return whole;
    }
    default: return nullptr;
    }
}

Value* Translator::memory(const Instruction& instruction) {
    const llvm::DataLayout& data = m_module.getDataLayout();
    const auto operand = [&](std::size_t index) { return value(instruction[index]); };
    const auto natural = [&] { return MemoryOperands{data.getABITypeAlign(pointee(instruction[0]))}; };
    const auto size = [&] { return data.getTypeAllocSize(pointee(instruction[0])).getFixedValue(); };
    llvm::ArrayRef<std::uint32_t> rest = instruction.from(instruction.op == spv::OpLoad ? 1 : 2);
    switch (instruction.op) {
    case spv::OpVariable: {
        llvm::BasicBlock& entry = m_builder.GetInsertBlock()->getParent()->getEntryBlock();
        auto* variable = new llvm::AllocaInst(pointee(instruction.result), 0, nullptr,
                                              data.getPrefTypeAlign(pointee(instruction.result)));
        variable->insertInto(&entry, entry.begin());
        if (const Instruction* aligned = m_binary.decoration(instruction.result, spv::DecorationAlignment))
            variable->setAlignment(
                std::max(variable->getAlign(), llvm::Align(llvm::bit_floor(std::max((*aligned)[2], 1U)))));
        if (instruction.operands.size() > 1) m_builder.CreateStore(operand(1), variable);
        return variable;
    }
    case spv::OpLoad: {
        const MemoryOperands how = take_memory_operands(rest, natural());
        return m_builder.CreateAlignedLoad(type(instruction.type), operand(0), how.alignment, how.is_volatile);
    }
    case spv::OpStore: {
        const MemoryOperands how = take_memory_operands(rest, natural());
        return m_builder.CreateAlignedStore(operand(1), operand(0), how.alignment, how.is_volatile);
    }
    case spv::OpCopyMemory:
    case spv::OpCopyMemorySized: {
        const bool is_sized = instruction.op == spv::OpCopyMemorySized;
        rest = instruction.from(is_sized ? 3 : 2);
        const MemoryOperands to = take_memory_operands(rest, is_sized ? MemoryOperands{} : natural());
        const MemoryOperands from = take_memory_operands(rest, to);
        return m_builder.CreateMemCpy(operand(0), to.alignment, operand(1), from.alignment,
                                      is_sized ? operand(2) : m_builder.getInt64(size()),
                                      to.is_volatile || from.is_volatile);
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: {
        llvm::SmallVector<Value*> indices;
        if (instruction.op == spv::OpAccessChain || instruction.op == spv::OpInBoundsAccessChain)
            indices.push_back(m_builder.getInt32(0));
        for (const Id id : instruction.from(1)) {
            // LLVM names a member by 32 bits.
            const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value(id));
            indices.push_back(known && known->getValue().isSignedIntN(32) ? m_builder.getInt32(known->getSExtValue())
                                                                          : value(id));
        }
        if (!llvm::GetElementPtrInst::getIndexedType(pointee(instruction[0]), indices)) misused(instruction[0]);
        return m_builder.CreateGEP(pointee(instruction[0]), operand(0), indices);
    }
    case spv::OpPtrDiff:
        return m_builder.CreateSExtOrTrunc(m_builder.CreatePtrDiff(pointee(instruction[0]), operand(0), operand(1)),
                                           type(instruction.type));
    case spv::OpSizeOf: return llvm::ConstantInt::get(type(instruction.type), size());
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop: return operand(0);
    case spv::OpGroupAsyncCopy: {
        llvm::CallInst* copy = call(name(instruction.op), instruction);
        mark_element(*copy, pointee(instruction[1]));
        return copy;
    }
    default: return nullptr;
    }
}

Value* Translator::control(const Instruction& instruction) {
    const auto block = [&](std::size_t index) { return value_as<llvm::BasicBlock>(instruction[index]); };
    switch (instruction.op) {
    case spv::OpNop:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge: return m_builder.GetInsertBlock();
    case spv::OpPhi: return m_builder.CreatePHI(type(instruction.type), 2);
    case spv::OpBranch: return m_builder.CreateBr(block(0));
    case spv::OpBranchConditional: return m_builder.CreateCondBr(value(instruction[0]), block(1), block(2));
    case spv::OpSwitch: {
        llvm::SwitchInst* choice = m_builder.CreateSwitch(value(instruction[0]), block(1));
        const unsigned bits = choice->getCondition()->getType()->getScalarSizeInBits();
        const std::size_t words = bits > 32 ? 2 : 1;
        for (std::size_t i = 2; i < instruction.operands.size(); i += words + 1) {
            const std::uint64_t high = words == 2 ? instruction[i + 1] : 0;
            choice->addCase(m_builder.getIntN(bits, (high << 32U) | instruction[i]), block(i + words));
        }
        return choice;
    }
    case spv::OpReturn: return m_builder.CreateRetVoid();
    case spv::OpReturnValue: return m_builder.CreateRet(value(instruction[0]));
    case spv::OpUnreachable: return m_builder.CreateUnreachable();
    case spv::OpFunctionCall:
        return m_builder.CreateCall(value_as<llvm::Function>(instruction[0]),
                                    llvm::map_to_vector(instruction.from(1), [&](Id id) { return value(id); }));
    case spv::OpExtInst: {
        if (const std::string set = m_binary.definition(instruction[0]).string_at(0); set != "OpenCL.std")
            throw Unsupported("ki-emu does not support the instruction set '" + set + "'");
        // After the type and the set, the listing has its name.
        return call("ocl_" +
                        instruction.text.split(' ').second.split(' ').second.split(' ').second.split(' ').first.str(),
                    instruction, 2);
    }
    default: return nullptr;
    }
}

llvm::CallInst* Translator::call(const std::string& name, const Instruction& instruction, std::size_t first_operand) {
    llvm::SmallVector<Value*> arguments;
    for (std::size_t i = first_operand; i < instruction.operands.size(); ++i)
        arguments.push_back(instruction.is_id[i] ? value(instruction[i]) : m_builder.getInt32(instruction[i]));
    return m_builder.CreateCall(overload(m_module, "__spirv_" + name,
                                         instruction.type == 0 ? m_builder.getVoidTy() : type(instruction.type),
                                         arguments),
                                arguments);
}

Value* Translator::translate(const Instruction& instruction) {
    for (const auto family : {&Translator::memory, &Translator::arithmetic, &Translator::conversion,
                              &Translator::composite, &Translator::control}) {
        Value* const result = (this->*family)(instruction);
        if (result && instruction.type != 0 && result->getType() != type(instruction.type)) misused(instruction.result);
        if (result) return result;
    }
    return call(name(instruction.op), instruction);
}

} // namespace ki::compiler::spirv
