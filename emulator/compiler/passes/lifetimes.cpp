// Finds the use of a variable after its function has returned. Every call is inlined, so the variable itself lives on,
// and a flag beside it says whether it still should.
#include "compiler/passes/passes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Its arguments are a variable, and whether that is alive from here on.
constexpr const char* lifetime_marker = "ki.lifetime";

bool holds_pointer(const Type* type) { return type->isPointerTy() || any_of(type->subtypes(), holds_pointer); }

/// Follows a variable's address through its function, by way of other variables too.
class Escape {
public:
    explicit Escape(const AllocaInst& variable) { follow_address(variable); }

    bool leaves_function() const { return m_leaves; }

private:
    void follow_address(const Value& address) {
        if (!m_addresses.insert(&address).second) return;
        for (const User* user : address.users()) {
            if (isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst, PHINode, SelectInst, InsertValueInst,
                    ExtractValueInst>(user))
                follow_address(*user);
            else if (const auto* store = dyn_cast<StoreInst>(user); store && store->getValueOperand() == &address)
                note_stored_in(*store->getPointerOperand());
            else m_leaves |= isa<ReturnInst>(user);
        }
    }

    void note_stored_in(const Value& place) {
        const Value* const holder = getUnderlyingObject(&place);
        if (isa<AllocaInst>(holder)) follow_holder(*holder);
        else m_leaves = true;
    }

    void follow_holder(const Value& holder) {
        if (!m_holders.insert(&holder).second) return;
        for (const User* user : holder.users()) {
            if (isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst>(user)) follow_holder(*user);
            else if (isa<LoadInst>(user) && holds_pointer(user->getType())) follow_address(*user);
            else if (const auto* copy = dyn_cast<MemTransferInst>(user); copy && copy->getRawSource() == &holder)
                note_stored_in(*copy->getRawDest());
        }
    }

    SmallPtrSet<const Value*, 8> m_addresses;
    SmallPtrSet<const Value*, 8> m_holders;
    bool m_leaves = false;
};

Value* is_outside(IRBuilderBase& builder, Value& pointer, AllocaInst& variable) {
    Value* const offset = builder.CreateSub(builder.CreatePtrToInt(&pointer, builder.getInt64Ty()),
                                            builder.CreatePtrToInt(&variable, builder.getInt64Ty()));
    return builder.CreateICmpUGE(
        offset, builder.getInt64(
                    variable.getAllocationSize(variable.getModule()->getDataLayout()).value_or(TypeSize::getFixed(0))));
}

/// Returns the pointers through which an instruction accesses memory.
SmallVector<Value*, 2> accessed_by(Instruction& instruction) {
    if (Value* pointer = getLoadStorePointerOperand(&instruction)) return {pointer};
    SmallVector<Value*, 2> pointers;
    if (isa<MemIntrinsic>(instruction) || builtin_called(instruction).starts_with("vload") ||
        builtin_called(instruction).starts_with("vstore"))
        for (Value* argument : cast<CallBase>(instruction).args())
            if (argument->getType()->isPointerTy()) pointers.push_back(argument);
    return pointers;
}

} // namespace

void mark_lifetimes(Function& function) {
    if (function.isDeclaration() || function.use_empty()) return;
    IRBuilder<> builder(function.getContext());
    std::vector<AllocaInst*> escaping;
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && Escape(*variable).leaves_function())
            escaping.push_back(variable);
    for (AllocaInst* variable : escaping) {
        const FunctionCallee marker =
            function.getParent()->getOrInsertFunction(lifetime_marker, FunctionType::get(builder.getVoidTy(), true));
        builder.SetInsertPoint(variable->getParent(), std::next(variable->getIterator()));
        builder.CreateCall(marker, {variable, builder.getTrue()});
        for (BasicBlock& block : function) {
            if (!isa<ReturnInst>(block.getTerminator())) continue;
            builder.SetInsertPoint(block.getTerminator());
            builder.CreateCall(marker, {variable, builder.getFalse()});
        }
    }
}

void check_lifetimes(Function& function) {
    IRBuilder<> builder(function.getContext());
    MapVector<AllocaInst*, AllocaInst*> flags;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* call = dyn_cast<CallInst>(&instruction);
        if (!call || call->getCalledOperand()->getName() != lifetime_marker) continue;
        AllocaInst*& flag = flags[cast<AllocaInst>(call->getArgOperand(0))];
        if (!flag) {
            builder.SetInsertPoint(&function.getEntryBlock(), function.getEntryBlock().begin());
            flag = builder.CreateAlloca(builder.getInt1Ty());
            builder.CreateStore(builder.getTrue(), flag);
        }
        builder.SetInsertPoint(call);
        builder.CreateStore(call->getArgOperand(1), flag);
        call->eraseFromParent();
    }
    if (flags.empty()) return;
    for (Instruction& instruction : instructions(function)) {
        for (Value* pointer : accessed_by(instruction)) {
            SmallVector<const Value*> objects;
            getUnderlyingObjects(pointer, objects, nullptr, 0);
            const bool is_unknown =
                any_of(objects, [](const Value* object) { return !isa<AllocaInst, Argument, Constant>(object); });
            const unsigned space = pointer->getType()->getPointerAddressSpace();
            if (space != 0 && space != generic_space) continue;
            for (const auto& [variable, flag] : flags) {
                if (!is_unknown && !is_contained(objects, variable)) continue;
                builder.SetInsertPoint(&instruction);
                Value* holds = builder.CreateLoad(builder.getInt1Ty(), flag);
                if (is_unknown || objects.size() > 1)
                    holds = builder.CreateOr(holds, is_outside(builder, *pointer, *variable));
                require(builder, ir::Rule::Lifetime, holds, nullptr, nullptr, variable);
            }
        }
    }
    promote_scalars(function);
}

} // namespace ki::compiler
