#include "compiler/codegen/builder.hpp"

#include <llvm/IR/MDBuilder.h>

namespace ki::codegen {
namespace {

llvm::MDNode* odds(llvm::LLVMContext& context, std::uint32_t first, std::uint32_t second) {
    return llvm::MDBuilder(context).createBranchWeights(first, second);
}

constexpr std::uint32_t nearly_always = 1U << 20U;

} // namespace

Builder::Builder(llvm::Function& function, const ir::native::Request& request)
    : llvm::IRBuilder<>(function.getContext()), m_function(function), m_request(request), m_entry(new_block()),
      m_bail(new_block()) {
    SetInsertPoint(m_bail);
    CreateRet(getInt32(ir::native::bailed_out));
    SetInsertPoint(new_block());
    llvm::BranchInst::Create(GetInsertBlock(), m_entry);
    tile = getInt32(0);
    mask = all_lanes();
}

llvm::Type* Builder::type_of(ir::Type type) {
    if (ir::is_float(type)) return ir::is_wide(type) ? getDoubleTy() : getFloatTy();
    return getIntNTy(type == ir::Type::Bool ? 1 : 8 * ir::size_of(type));
}

llvm::AllocaInst* Builder::variable(llvm::Type* type) {
    return llvm::IRBuilder<>(m_entry->getTerminator()).CreateAlloca(type);
}

Value* Builder::steps(llvm::Type* element, const Steps& steps) const {
    std::vector<llvm::Constant*> constants;
    for (unsigned lane = 0; lane < lanes(); ++lane)
        constants.push_back(llvm::ConstantInt::getSigned(element, steps.empty() ? 0 : steps[lane]));
    return llvm::ConstantVector::get(constants);
}

Value* Builder::vector(const Operand& operand) {
    if (operand.vector != nullptr) return operand.vector;
    Value* const first = splat(operand.scalar);
    const Steps& own = operand.shape->steps;
    return own.empty() ? first : CreateAdd(first, steps(operand.scalar->getType(), own));
}

Value* Builder::to_bits(Value* value, unsigned bits) {
    llvm::Type* const type = value->getType();
    return CreateZExtOrTrunc(CreateBitCast(value, type->getWithNewType(getIntNTy(type->getScalarSizeInBits()))),
                             type->getWithNewType(getIntNTy(bits)));
}

Value* Builder::from_bits(Value* bits, ir::Type type) {
    llvm::Type* const element = type_of(type);
    return CreateBitCast(to_bits(bits, element->getScalarSizeInBits()), bits->getType()->getWithNewType(element));
}

Value* Builder::bits_of(Value* lanes) {
    return CreateZExt(CreateBitCast(lanes, getIntNTy(this->lanes())), getInt64Ty());
}

Value* Builder::mask_of(Value* bits) {
    return CreateBitCast(CreateTrunc(bits, getIntNTy(lanes())), vector_of(getInt1Ty()));
}

Value* Builder::holds(Value* condition) {
    if (!condition->getType()->isVectorTy()) return condition;
    Value* const fails = CreateNot(condition);
    return CreateNot(any(is_full() ? fails : CreateAnd(fails, mask)));
}

Value* Builder::first_active(Value* vector) {
    if (is_full()) return CreateExtractElement(vector, std::uint64_t{0});
    return CreateExtractElement(vector, CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits_of(mask), getTrue()));
}

void Builder::require(Value* condition) {
    condition = holds(condition);
    if (condition == getTrue()) return;
    llvm::BasicBlock* const rest = new_block();
    CreateCondBr(condition, rest, m_bail, odds(getContext(), nearly_always, 1));
    SetInsertPoint(rest);
}

Values Builder::choose(Value* condition, const std::function<Values()>& if_true,
                       const std::function<Values()>& if_false) {
    if (const auto* const known = llvm::dyn_cast<llvm::ConstantInt>(condition))
        return known->isOne() ? if_true() : if_false();
    std::array ways{new_block(), new_block()};
    llvm::BasicBlock* const rest = new_block();
    CreateCondBr(condition, ways[0], ways[1], odds(getContext(), 8, 1));
    std::array<Values, 2> results;
    for (std::size_t way = 0; way < 2; ++way) {
        SetInsertPoint(ways[way]);
        results[way] = way == 0 ? if_true() : if_false();
        ways[way] = GetInsertBlock();
        CreateBr(rest);
    }
    SetInsertPoint(rest);
    for (std::size_t i = 0; i < results[0].size(); ++i) {
        if (results[0][i] == nullptr) continue;
        llvm::PHINode* const either = CreatePHI(results[0][i]->getType(), 2);
        for (std::size_t way = 0; way < 2; ++way) either->addIncoming(results[way][i], ways[way]);
        results[0][i] = either;
    }
    return results[0];
}

void Builder::only_if(Value* condition, const std::function<void()>& action, bool is_rare) {
    llvm::BasicBlock* const body = new_block();
    llvm::BasicBlock* const rest = new_block();
    CreateCondBr(condition, body, rest, is_rare ? odds(getContext(), 1, nearly_always) : nullptr);
    SetInsertPoint(body);
    action();
    CreateBr(rest);
    SetInsertPoint(rest);
}

void Builder::for_each_lane(const std::function<void(Value*)>& action) {
    Value* const active = bits_of(mask);
    llvm::BasicBlock* const before = GetInsertBlock();
    llvm::BasicBlock* const body = new_block();
    llvm::BasicBlock* const rest = new_block();
    CreateBr(body);
    SetInsertPoint(body);
    llvm::PHINode* const left = CreatePHI(getInt64Ty(), 2);
    action(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()));
    Value* const next = CreateAnd(left, CreateSub(left, getInt64(1)));
    left->addIncoming(active, before);
    left->addIncoming(next, GetInsertBlock());
    CreateCondBr(CreateIsNotNull(next), body, rest);
    SetInsertPoint(rest);
}

std::function<Value*(Value*)> Builder::by_lane(Value* vector) {
    Value* const copy = variable(vector->getType());
    CreateStore(vector, copy);
    return [this, copy, element = vector->getType()->getScalarType()](Value* lane) {
        return CreateLoad(element, CreateGEP(element, copy, lane));
    };
}

Value* Builder::operand_slot(std::size_t index) {
    return field(offsetof(ir::native::Context, operands) + (index * sizeof(ir::native::Context::operands[0])));
}

Value* Builder::table_entry(std::size_t table, std::size_t offset, llvm::Type* type) {
    Value*& entry = m_table_entries[{table, offset}];
    if (entry != nullptr) return entry;
    const InsertPointGuard guard(*this);
    SetInsertPoint(m_entry->getTerminator());
    return entry = CreateLoad(type, at(CreateLoad(getPtrTy(), field(table)), static_cast<std::int64_t>(offset)));
}

Value* Builder::call(ir::native::Service service, std::uint32_t detail, Value* lanes) {
    auto* const type =
        llvm::FunctionType::get(getInt64Ty(), {getPtrTy(), getInt32Ty(), getInt32Ty(), getInt64Ty()}, false);
    const std::size_t slot =
        offsetof(ir::native::Context, services) + (static_cast<std::size_t>(service) * sizeof(void*));
    Value* const result =
        CreateCall(type, CreateLoad(getPtrTy(), field(slot)), {m_function.getArg(0), getInt32(detail), tile, lanes});
    require(CreateIsNotNull(result));
    return result;
}

} // namespace ki::codegen
