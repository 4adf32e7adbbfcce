#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t max_instructions = 4'000'000;

Function* defined_callee(const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && !callee->isDeclaration() ? callee : nullptr;
}

/// Zero in `sizes` marks a function that is being measured.
std::uint64_t inlined_size(const Function& function, std::map<const Function*, std::uint64_t>& sizes) {
    const auto [entry, is_new] = sizes.try_emplace(&function, 0);
    if (!is_new && entry->second == 0)
        throw Unsupported("'" + demangle(function.getName()) + "' is recursive, which kernels may not be");
    if (!is_new) return entry->second;
    std::uint64_t size = 0;
    for (const Instruction& instruction : instructions(function)) {
        const Function* callee = defined_callee(instruction);
        size += 1 + (callee ? inlined_size(*callee, sizes) : 0);
        if (size > max_instructions)
            throw Unsupported("with its calls inlined it passes the limit of " + std::to_string(max_instructions) +
                              " instructions");
    }
    return entry->second = size;
}

} // namespace

std::string builtin_called(const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration()) return "";
    const std::string declaration = demangle(callee->getName());
    StringRef name = StringRef(declaration).split('(').first;
    if (name.consume_front(intrinsic_prefix) || name.starts_with(spirv_prefix)) name = name.split('.').first;
    // C has no overloading, so the header declares one function per width.
    name.consume_back("_64");
    return name.str();
}

CallInst* call_builtin(IRBuilderBase& builder, const Twine& name, ArrayRef<Value*> arguments, Type* result,
                       bool is_signed) {
    CallInst* call = builder.CreateCall(
        overload(*builder.GetInsertBlock()->getModule(), (intrinsic_prefix + name).str(), result, arguments),
        arguments);
    if (is_signed) call->setMetadata(signed_marker, MDNode::get(builder.getContext(), {}));
    return call;
}

std::uint64_t inlined_size(const Function& function) {
    std::map<const Function*, std::uint64_t> sizes;
    return inlined_size(function, sizes);
}

void merge_straight_runs(Function& function) {
    for (BasicBlock& block : function) {
        while (BasicBlock* next = block.getSingleSuccessor())
            if (!MergeBlockIntoPredecessor(next)) break;
    }
}

bool inline_calls(Function& function) {
    inlined_size(function);
    for (bool any = false;; any = true) {
        std::vector<CallBase*> calls;
        for (Instruction& instruction : instructions(function))
            if (defined_callee(instruction)) calls.push_back(cast<CallBase>(&instruction));
        if (calls.empty()) {
            EliminateUnreachableBlocks(function);
            return any;
        }
        // Inlining moves all that follows a call in its block, so long blocks are cut up first, from the end.
        for (CallBase* call : reverse(calls)) call->getParent()->splitBasicBlock(call->getNextNode());
        for (CallBase* call : calls) {
            InlineFunctionInfo info;
            const InlineResult result = InlineFunction(*call, info, false, nullptr, false);
            if (!result.isSuccess())
                throw Unsupported(std::string("a call cannot be inlined: ") + result.getFailureReason());
        }
    }
}

Function& flatten(Function& kernel) {
    ValueToValueMapTy mapping;
    Function& copy = *CloneFunction(&kernel, mapping);
    inline_calls(copy);
    return copy;
}

} // namespace ki::compiler
