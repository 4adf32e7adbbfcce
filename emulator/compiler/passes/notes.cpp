// Keeps variables in sight of a debugger while they move into registers. See ir/debug_info.hpp.
#include "compiler/passes/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

CallInst* add_note(IRBuilder<>& builder, ArrayRef<Value*> operands) {
    Module& module = *builder.GetInsertBlock()->getModule();
    CallInst* call = builder.CreateCall(
        module.getOrInsertFunction(note_marker, FunctionType::get(builder.getVoidTy(), true)), operands);
    call->setDoesNotAccessMemory();
    return call;
}

void collect_globals(Value* value, SetVector<GlobalVariable*>& globals) {
    if (auto* global = dyn_cast<GlobalVariable>(value)) globals.insert(global);
    else if (auto* expression = dyn_cast<ConstantExpr>(value))
        for (Value* operand : expression->operands()) collect_globals(operand, globals);
}

void note_globals(Function& function, const SourceIndex& index) {
    SetVector<GlobalVariable*> globals;
    for (Instruction& instruction : instructions(function))
        for (Value* operand : instruction.operands()) collect_globals(operand, globals);
    // Clang puts the value of a constant in place of its uses.
    for (GlobalVariable& global : function.getParent()->globals())
        if (global.isConstant() && global.hasInitializer() && global.use_empty() &&
            !global.getInitializer()->needsRelocation())
            globals.insert(&global);
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    builder.SetCurrentDebugLocation({});
    for (GlobalVariable* global : globals) {
        SmallVector<DIGlobalVariableExpression*> descriptions;
        global->getDebugInfo(descriptions);
        if (!descriptions.empty() && index.covers(descriptions[0]->getVariable()->getFilename()))
            add_note(builder, {global})->setMetadata(note_marker, descriptions[0]->getVariable());
    }
}

class Mirror {
public:
    explicit Mirror(AllocaInst& variable) : m_variable(variable), m_layout(variable.getModule()->getDataLayout()) {
        find_uses(variable, 0);
    }

    void make() {
        if (m_noted.empty()) return;
        // The list only counts the module's mirrors.
        NamedMDNode& mirrors = *m_variable.getModule()->getOrInsertNamedMetadata(note_marker);
        m_address = ir::mirror_address(mirrors.getNumOperands());
        mirrors.addOperand(MDNode::get(m_variable.getContext(), {}));

        IRBuilder<> builder(m_variable.getContext());
        for (const auto& [use, offset] : m_noted) use->set(builder.getInt64(m_address + offset));
        for (const auto& [write, offset] : m_writes) {
            builder.SetInsertPoint(write->getNextNode());
            builder.SetCurrentDebugLocation(write->getDebugLoc());
            if (auto* store = dyn_cast<StoreInst>(write)) note(builder, store->getValueOperand(), offset);
            else note_block(builder, offset, cast<ConstantInt>(cast<MemIntrinsic>(write)->getLength())->getZExtValue());
        }
    }

private:
    void find_uses(Value& pointer, std::uint64_t offset) {
        for (Use& use : pointer.uses()) {
            auto* user = cast<Instruction>(use.getUser());
            APInt step(64, 0);
            if (auto* element = dyn_cast<GetElementPtrInst>(user)) element->accumulateConstantOffset(m_layout, step);
            if (is_note(*user)) m_noted.emplace_back(&use, offset);
            else if (isa<StoreInst>(user) || (isa<MemIntrinsic>(user) && use.getOperandNo() == 0))
                m_writes.emplace_back(user, offset);
            else if (isa<GetElementPtrInst, CastInst>(user)) find_uses(*user, offset + step.getZExtValue());
        }
    }

    void note(IRBuilder<>& builder, Value* value, std::uint64_t offset) {
        if (!value->getType()->isAggregateType()) {
            add_note(builder, {builder.getInt64(m_address + offset), value});
            return;
        }
        for_each_part(value->getType(), [&](unsigned number, Type* /*part*/, std::uint64_t start) {
            note(builder, builder.CreateExtractValue(value, number), offset + start);
        });
    }

    void note_block(IRBuilder<>& builder, std::uint64_t begin, std::uint64_t size) {
        const std::function<void(Type*, std::uint64_t)> visit = [&](Type* type, std::uint64_t offset) {
            if (offset >= begin + size || offset + m_layout.getTypeStoreSize(type) <= begin) return;
            if (type->isAggregateType()) {
                for_each_part(type, [&](unsigned, Type* part, std::uint64_t start) { visit(part, offset + start); });
                return;
            }
            Value* place = builder.CreateConstGEP1_64(builder.getInt8Ty(), &m_variable, offset);
            note(builder, builder.CreateAlignedLoad(type, place, commonAlignment(m_variable.getAlign(), offset)),
                 offset);
        };
        visit(m_variable.getAllocatedType(), 0);
    }

    void for_each_part(Type* type, const std::function<void(unsigned, Type*, std::uint64_t)>& visit) const {
        if (auto* record = dyn_cast<StructType>(type)) {
            for (unsigned i = 0; i < record->getNumElements(); ++i)
                visit(i, record->getElementType(i), m_layout.getStructLayout(record)->getElementOffset(i));
            return;
        }
        Type* element = type->getArrayElementType();
        for (unsigned i = 0; i < type->getArrayNumElements(); ++i)
            visit(i, element, i * m_layout.getTypeAllocSize(element));
    }

    AllocaInst& m_variable;
    const DataLayout& m_layout;
    std::uint64_t m_address = 0;
    std::vector<std::pair<Use*, std::uint64_t>> m_noted;
    std::vector<std::pair<Instruction*, std::uint64_t>> m_writes;
};

} // namespace

bool is_note(const Value& value) {
    const auto* call = dyn_cast<CallInst>(&value);
    return call && call->getCalledOperand()->getName() == note_marker;
}

void note_variables(Function& function, const SourceIndex& index) {
    DenseSet<std::pair<const MDNode*, const DILocation*>> noted;
    std::vector<DebugRecord*> declarations;
    for (Instruction& instruction : instructions(function)) {
        if (is_note(instruction)) noted.insert({instruction.getMetadata(note_marker), instruction.getDebugLoc()});
        for (DebugRecord* record : records_at(instruction))
            if (const Value* address = declared_address(*record);
                address && !isa<UndefValue>(address) && is_whole(*record) &&
                index.covers(record->getVariable()->getScope()->getFilename()))
                declarations.push_back(record);
    }
    if (noted.empty()) note_globals(function, index);
    for (DebugRecord* record : declarations) {
        if (noted.contains({record->getVariable(), record->getDebugLoc()})) continue;
        IRBuilder<> builder(&instruction_after(*record));
        builder.SetCurrentDebugLocation(record->getDebugLoc());
        add_note(builder, {declared_address(*record)})->setMetadata(note_marker, record->getVariable());
    }
}

void mirror_writes(AllocaInst& variable) { Mirror(variable).make(); }

} // namespace ki::compiler
