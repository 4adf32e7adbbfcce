#include "compiler/versions/llvm.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/ReplaceConstant.h>

namespace ki::compiler {

using namespace llvm;

namespace {

/// Tells LLVM's analysis which values may differ between threads.
struct DivergentTarget : TargetTransformInfoImplCRTPBase<DivergentTarget> {
    DivergentTarget(const DataLayout& layout, bool (*may_differ)(const Value*))
        : TargetTransformInfoImplCRTPBase(layout), may_differ(may_differ) {}

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method,modernize-use-override,readability-convert-member-functions-to-static)
    // These are virtual only from LLVM 21 on.
    bool hasBranchDivergence(const Function* /*function*/) const { return true; }
#if LLVM_VERSION_MAJOR >= 22
    InstructionUniformity getInstructionUniformity(const Value* value) const {
        return may_differ(value) ? InstructionUniformity::NeverUniform : InstructionUniformity::Default;
    }
#else
    bool isSourceOfDivergence(const Value* value) const { return may_differ(value); }
#endif
    // NOLINTEND(bugprone-derived-method-shadowing-base-method,modernize-use-override,readability-convert-member-functions-to-static)

    bool (*may_differ)(const Value*);
};

struct DiagnosticCollector : DiagnosticHandler {
    explicit DiagnosticCollector(std::string& text) : stream(text) {}

    bool handleDiagnostics(const DiagnosticInfo& info) override {
        DiagnosticPrinterRawOStream printer(stream);
        info.print(printer);
        stream << "\n";
        return true;
    }

    raw_string_ostream stream;
};

} // namespace

void use_debug_records([[maybe_unused]] Module& module) {
#if LLVM_VERSION_MAJOR == 19 || LLVM_VERSION_MAJOR == 20
    module.setIsNewDbgInfoFormat(true);
#endif
}

#if LLVM_VERSION_MAJOR >= 19
SmallVector<DebugRecord*> records_at(const Instruction& instruction) {
    return to_vector(map_range(filterDbgVars(instruction.getDbgRecordRange()), [](DebugRecord& one) { return &one; }));
}

SmallVector<DebugRecord*> declarations_of(AllocaInst& variable) { return to_vector(findDVRDeclares(&variable)); }

Value* declared_address(const DebugRecord& record) {
    return record.getType() == DebugRecord::LocationType::Declare ? record.getAddress() : nullptr;
}

Instruction& instruction_after(DebugRecord& record) { return *record.getMarker()->MarkedInstr; }
#else
SmallVector<DebugRecord*> records_at(const Instruction& instruction) {
    if (const auto* record = dyn_cast<DebugRecord>(&instruction)) return {const_cast<DebugRecord*>(record)};
    return {};
}

SmallVector<DebugRecord*> declarations_of(AllocaInst& variable) {
    SmallVector<DebugRecord*> records;
    findDbgUsers(records, &variable);
    erase_if(records, [](const DebugRecord* record) { return !isa<DbgDeclareInst>(record); });
    return records;
}

Value* declared_address(const DebugRecord& record) {
    return isa<DbgDeclareInst>(record) ? record.getVariableLocationOp(0) : nullptr;
}

Instruction& instruction_after(DebugRecord& record) { return *record.getNextNonDebugInstruction(); }
#endif

OverflowResult signed_overflow_of(const Instruction& operation) {
    const auto with = [&](const auto&... known) {
        const Value* const a = operation.getOperand(0);
        const Value* const b = operation.getOperand(1);
        if (operation.getOpcode() == Instruction::Add) return computeOverflowForSignedAdd(a, b, known...);
        if (operation.getOpcode() == Instruction::Sub) return computeOverflowForSignedSub(a, b, known...);
        return computeOverflowForSignedMul(a, b, known...);
    };
#if LLVM_VERSION_MAJOR >= 18
    return with(SimplifyQuery(operation.getModule()->getDataLayout()));
#else
    return with(operation.getModule()->getDataLayout(), nullptr, nullptr, nullptr);
#endif
}

void expand_constant_users(ArrayRef<Constant*> constants, [[maybe_unused]] Function& function) {
#if LLVM_VERSION_MAJOR >= 19
    convertUsersOfConstantsToInstructions(constants, &function);
#else
    convertUsersOfConstantsToInstructions(constants);
#endif
}

SmallPtrSet<const BasicBlock*, 8> divergent_blocks(Function& function, bool (*may_differ)(const Value*)) {
    const auto target = [may_differ](const Function& own) {
        DivergentTarget made(own.getParent()->getDataLayout(), may_differ);
#if LLVM_VERSION_MAJOR >= 21
        return TargetTransformInfo(std::make_unique<DivergentTarget>(std::move(made)));
#else
        return TargetTransformInfo(std::move(made));
#endif
    };
    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([&] { return TargetIRAnalysis(target); });
    UniformityInfo uniformity = UniformityInfoAnalysis().run(function, analyses);
    SmallPtrSet<const BasicBlock*, 8> blocks;
    for (const BasicBlock& block : function)
        if (uniformity.hasDivergentTerminator(block)) blocks.insert(&block);
    return blocks;
}

void collect_diagnostics(LLVMContext& context, std::string& text) {
    context.setDiagnosticHandler(std::make_unique<DiagnosticCollector>(text));
}

} // namespace ki::compiler
