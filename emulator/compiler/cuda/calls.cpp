// The bytecode has no calls. A call through a pointer becomes a choice among the functions of its type, and a recursion
// is inlined as deep as the kernel's size allows.
#include "compiler/cuda/passes.hpp"
#include "compiler/passes/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

#include <map>

namespace ki::compiler {

using namespace llvm;

namespace {

constexpr unsigned max_levels = 64;
/// Beyond the first few levels, inlining stops before it adds more instructions than this.
constexpr std::uint64_t max_growth = 150'000;
constexpr unsigned sure_levels = 3;

/// It returns its argument, which inlining does not see through.
constexpr const char* deferred_marker = "ki.deferred";
constexpr const char* exit_marker = "ki.exit";
constexpr const char* thread_prefix = "ki.thread.";

/// `is_open` says of each function that has been seen whether it is still being visited.
void defer_from(Function& function, std::map<Function*, bool>& is_open) {
    if (!is_open.try_emplace(&function, true).second) return;
    for (Instruction& instruction : instructions(function)) {
        auto* call = dyn_cast<CallInst>(&instruction);
        Function* callee = call ? call->getCalledFunction() : nullptr;
        if (!callee) continue;
        defer_from(*callee, is_open);
        if (!is_open[callee]) continue;
        const FunctionCallee hide =
            function.getParent()->getOrInsertFunction(deferred_marker, callee->getType(), callee->getType());
        call->setCalledOperand(IRBuilder<>(call).CreateCall(hide, {callee}));
    }
    is_open[&function] = false;
}

std::vector<CallInst*> calls_left(Function& kernel) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(kernel))
        if (auto* call = dyn_cast<CallInst>(&instruction);
            call &&
            (call->isIndirectCall() || (call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())))
            calls.push_back(call);
    return calls;
}

/// The thread ends there, so that no later finding follows from a result that was never computed.
void replace_by_fault(CallInst& call, ir::Rule rule, Value* value) {
    IRBuilder<> builder(&call);
    require(builder, rule, builder.getFalse(), value);
    exit_thread(builder);
    if (!call.use_empty()) call.replaceAllUsesWith(Constant::getNullValue(call.getType()));
    call.eraseFromParent();
}

void make_direct(CallInst& call) {
    if (auto* hidden = dyn_cast<CallInst>(call.getCalledOperand());
        hidden && hidden->getCalledOperand()->getName() == deferred_marker) {
        call.setCalledOperand(hidden->getArgOperand(0));
        hidden->eraseFromParent();
    }
    if (!call.isIndirectCall()) return;
    for (Function& function : *call.getModule())
        if (function.hasFnAttribute(pointee_marker) && function.getFunctionType() == call.getFunctionType())
            promoteCallWithIfThenElse(call, &function);
    IRBuilder<> builder(&call);
    replace_by_fault(call, ir::Rule::FunctionPointer,
                     builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()));
}

} // namespace

void defer_recursion(Module& module) {
    std::map<Function*, bool> is_open;
    for (Function& function : module) defer_from(function, is_open);
}

void inline_deferred_calls(Function& kernel, const std::function<void()>& prepare) {
    kernel.removeFnAttr(pointee_marker);
    const std::uint64_t max_size = kernel.getInstructionCount() + max_growth;
    for (unsigned level = 1; !calls_left(kernel).empty(); ++level) {
        prepare();
        promote_variables(kernel);
        for (CallInst* call : calls_left(kernel)) make_direct(*call);
        if (level == max_levels || (level > sure_levels && inlined_size(kernel) > max_size))
            for (CallInst* call : calls_left(kernel))
                replace_by_fault(*call, ir::Rule::CallDepth,
                                 ConstantInt::get(Type::getInt64Ty(kernel.getContext()), level));
        inline_calls(kernel);
    }
}

Value* thread_variable(IRBuilderBase& builder, StringRef name) {
    return builder.GetInsertBlock()->getModule()->getOrInsertGlobal(thread_prefix + name.str(), builder.getInt64Ty());
}

void exit_thread(IRBuilderBase& builder) {
    builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(exit_marker, builder.getVoidTy()));
}

void resolve_thread_state(Function& kernel) {
    IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
    for (GlobalVariable& global : kernel.getParent()->globals()) {
        if (!global.getName().starts_with(thread_prefix)) continue;
        AllocaInst* own = builder.CreateAlloca(builder.getInt64Ty());
        global.replaceUsesWithIf(own,
                                 [&](Use& use) { return cast<Instruction>(use.getUser())->getFunction() == &kernel; });
        builder.CreateStore(builder.getInt64(0), own);
    }
    std::vector<Instruction*> exits;
    for (Instruction& instruction : instructions(kernel))
        if (builtin_called(instruction) == exit_marker) exits.push_back(&instruction);
    for (Instruction* exit : exits) {
        BasicBlock* before = exit->getParent();
        before->splitBasicBlock(exit);
        ReturnInst* end = ReturnInst::Create(kernel.getContext());
        end->setDebugLoc(exit->getDebugLoc());
        ReplaceInstWithInst(before->getTerminator(), end);
    }
    EliminateUnreachableBlocks(kernel);
}

} // namespace ki::compiler
