#include "compiler/lower/calls.hpp"

#include "compiler/builtins/builtins.hpp"
#include "compiler/builtins/missing.hpp"
#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// From the marker that precedes a call that may synchronise.
LoopNest loops_around(const CallBase& call, Values& values) {
    const Instruction* marker = call.getPrevNode();
    while (builtin_called(*marker) != barrier_marker) marker = marker->getPrevNode();
    LoopNest loops;
    for (unsigned i = 0; i < cast<CallBase>(marker)->arg_size(); i += 2)
        loops.emplace_back(cast<ConstantInt>(marker->getOperand(i))->getZExtValue(),
                           values.numbers(*marker->getOperand(i + 1))[0].id);
    return loops;
}

Numbers lower_printf(const CallBase& call, Builder& builder, Values& values) {
    StringRef format;
    if (!getConstantStringInfo(call.getArgOperand(0), format))
        throw Unsupported("the format of printf must be a string literal");
    ir::Print print{.format = format.str()};
    std::vector<ir::ValueId> operands;
    for (const Use& argument : drop_begin(call.args())) {
        const Numbers components = values.numbers(*argument);
        print.components.push_back(static_cast<std::uint8_t>(components.size()));
        for (const Number component : components) operands.push_back(widened(component).id);
    }
    builder.kernel().prints.push_back(std::move(print));
    builder.effect(ir::Op::Print, ir::Type::I32, std::move(operands), builder.kernel().prints.size() - 1);
    return {constant(builder, int32, 0)};
}

/// Intrinsics and functions of the C library that are built-ins under another name.
struct Synonym {
    StringRef name;
    const char* builtin;
    bool is_signed = false;
};

constexpr std::array synonyms{
    Synonym{"fmuladd", "fma"},
    Synonym{"nearbyint", "rint"},
    Synonym{"minnum", "fmin"},
    Synonym{"maxnum", "fmax"},
    Synonym{"ctlz", "clz"},
    Synonym{"cttz", "ctz"},
    Synonym{"ctpop", "popcount"},
    Synonym{"umin", "min"},
    Synonym{"umax", "max"},
    Synonym{"smin", "min", true},
    Synonym{"smax", "max", true},
    Synonym{"abs", "abs", true},
    Synonym{"labs", "abs", true},
    Synonym{"llabs", "abs", true},
    Synonym{"scalbn", "ldexp", true},
    Synonym{"roundeven", "rint"},
    Synonym{"powi", "pown", true},
    Synonym{"uadd.sat", "add_sat"},
    Synonym{"sadd.sat", "add_sat", true},
    Synonym{"usub.sat", "sub_sat"},
    Synonym{"ssub.sat", "sub_sat", true},
};

/// Fills in the name and the signs, which LLVM's types do not have.
void identify(const CallBase& instruction, Call& call) {
    const Function& callee = *instruction.getCalledFunction();
    call.name = call.shown_name = builtin_called(instruction);
    if (callee.getName().starts_with(intrinsic_prefix) && callee.getName().contains('.')) {
        for (CallOperand& argument : call.arguments) argument.is_signed = instruction.hasMetadata(signed_marker);
        return;
    }
    if (callee.getName().starts_with("_Z")) {
        const std::string declaration = demangle(callee.getName());
        StringRef parameters = StringRef(declaration).split('(').second;
        for (CallOperand& argument : call.arguments) {
            argument.is_signed = !parameters.split(',').first.contains("unsigned");
            parameters = parameters.split(',').second;
        }
        return;
    }
    if (callee.isIntrinsic())
        call.name = Intrinsic::getBaseName(callee.getIntrinsicID()).drop_front(StringRef("llvm.").size());
    // The C library has sinf beside sin.
    else if (call.name.ends_with('f') && instruction.arg_size() > 0 &&
             instruction.getArgOperand(0)->getType()->isFloatTy() && !callee.getName().starts_with(intrinsic_prefix))
        call.name.pop_back();
    const auto* synonym = find_if(synonyms, [&](const Synonym& row) { return row.name == call.name; });
    if (synonym != synonyms.end()) call.name = synonym->builtin;
    for (CallOperand& argument : call.arguments)
        argument.is_signed = synonym == synonyms.end() ? call.name == "ldexp" : synonym->is_signed;
}

/// Whether a function without a body can be a built-in, and is not just a user's function of the same name.
bool may_be_builtin(const Function& callee) {
    const Triple target(callee.getParent()->getTargetTriple());
    LibFunc known{};
    return callee.isIntrinsic() || callee.getName().starts_with(intrinsic_prefix) ||
           callee.getName().starts_with("__to_") ||
           (callee.getName().starts_with("_Z")
                ? target.isSPIR()
                : TargetLibraryInfoImpl(target).getLibFunc(callee.getName(), known) || callee.doesNotAccessMemory());
}

Numbers lower_builtin(const CallBase& instruction, const Function& callee, Builder& builder, Values& values) {
    Call call{.builder = builder};
    call.arguments.resize(instruction.arg_size());
    identify(instruction, call);
    if (const std::string_view feature = missing_feature(call.name); !feature.empty())
        throw Unsupported("'" + call.name + "': ki-emu does not support " + std::string(feature));
    if (StringRef name = call.name; name.consume_front(spirv_prefix))
        throw Unsupported("ki-emu does not support SPIR-V's Op" + name.str() + " with these operands");
    if (!may_be_builtin(callee)) throw Unsupported("'" + call.shown_name + "' is declared but never defined");
    if (may_synchronize(call.name)) {
        call.loops = loops_around(instruction, values);
        // The C++ header ends with the name of the intrinsic that the user called.
        if (StringRef name; callee.getName().starts_with(intrinsic_prefix) && !callee.getName().contains('.') &&
                            getConstantStringInfo(instruction.args().end()[-1], name)) {
            call.shown_name = name;
            call.arguments.pop_back();
        }
    }

    for (auto [argument, value] : zip(call.arguments, instruction.args())) {
        if (value->getType()->isPointerTy()) argument.pointer = values.pointer(*value);
        else argument.values = values.numbers(*value);
        for (Number& component : argument.values)
            if (argument.is_signed && !component.type.is_float()) component = component.as_signed();
    }
    const std::vector<NumberType> result = scalars_of(instruction.getType());
    call.result_width = static_cast<unsigned>(result.size());
    if (!result.empty()) call.result_type = result[0];
    if (auto results = expand_builtin(call)) return std::move(*results);
    throw Unsupported("ki-emu does not support the built-in '" + call.shown_name + "'");
}

ir::AtomicOp atomic_op(AtomicRMWInst::BinOp op) {
    constexpr std::array<std::pair<AtomicRMWInst::BinOp, ir::AtomicOp>, 15> rows{
        {{AtomicRMWInst::Xchg, ir::AtomicOp::Exchange},
         {AtomicRMWInst::Add, ir::AtomicOp::Add},
         {AtomicRMWInst::Sub, ir::AtomicOp::Sub},
         {AtomicRMWInst::And, ir::AtomicOp::And},
         {AtomicRMWInst::Or, ir::AtomicOp::Or},
         {AtomicRMWInst::Xor, ir::AtomicOp::Xor},
         {AtomicRMWInst::Min, ir::AtomicOp::MinS},
         {AtomicRMWInst::UMin, ir::AtomicOp::MinU},
         {AtomicRMWInst::Max, ir::AtomicOp::MaxS},
         {AtomicRMWInst::UMax, ir::AtomicOp::MaxU},
         {AtomicRMWInst::FMin, ir::AtomicOp::FloatMin},
         {AtomicRMWInst::FMax, ir::AtomicOp::FloatMax},
         {AtomicRMWInst::UIncWrap, ir::AtomicOp::Increment},
         {AtomicRMWInst::UDecWrap, ir::AtomicOp::Decrement},
         {AtomicRMWInst::FAdd, ir::AtomicOp::FloatAdd}}};
    for (const auto& [theirs, ours] : rows)
        if (theirs == op) return ours;
    throw Unsupported("ki-emu does not support the atomic operation '" + AtomicRMWInst::getOperationName(op).str() +
                      "'");
}

ir::MemoryScope memory_scope_of(const Instruction& atomic) {
    using enum ir::MemoryScope;
    // The empty name is LLVM's own for the whole system. The others are those of the producers of SPIR-V.
    static constexpr std::array<std::pair<std::string_view, ir::MemoryScope>, 7> known{{{"singlethread", Item},
                                                                                        {"work_item", Item},
                                                                                        {"subgroup", SubGroup},
                                                                                        {"workgroup", Group},
                                                                                        {"device", Device},
                                                                                        {"all_svm_devices", Device},
                                                                                        {"", Device}}};
    SmallVector<StringRef> names;
    atomic.getContext().getSyncScopeNames(names);
    const std::string_view name = names[getAtomicSyncScopeID(&atomic).value_or(SyncScope::System)];
    for (const auto& [its_name, scope] : known)
        if (its_name == name) return scope;
    throw Unsupported("it uses the synchronisation scope '" + std::string(name) + "', which ki-emu does not know");
}

ir::MemoryOrder order_of(AtomicOrdering ordering) {
    if (ordering == AtomicOrdering::SequentiallyConsistent) return ir::MemoryOrder::Sequential;
    if (isAcquireOrStronger(ordering))
        return isReleaseOrStronger(ordering) ? ir::MemoryOrder::AcquireRelease : ir::MemoryOrder::Acquire;
    return isReleaseOrStronger(ordering) ? ir::MemoryOrder::Release : ir::MemoryOrder::Relaxed;
}

} // namespace

Numbers lower_call(const CallBase& call, Builder& builder, Values& values) {
    const Function* callee = call.getCalledFunction();
    if (!callee)
        throw Unsupported(
            "ki-emu does not support inline assembly, virtual calls, or calls through pointers that vary");
    if (callee->hasFnAttribute(refusal_marker))
        throw Unsupported(callee->getFnAttribute(refusal_marker).getValueAsString().str());
    if (callee->getName() == barrier_marker) return {};
    if (builtin_called(call) == "printf") return lower_printf(call, builder, values);
    if (callee->getIntrinsicID() == Intrinsic::expect) return values.numbers(*call.getArgOperand(0));
    if (callee->getIntrinsicID() == Intrinsic::assume)
        builder.require(ir::Rule::Assumption, values.numbers(*call.getArgOperand(0))[0].id);
    if (callee->getIntrinsicID() == Intrinsic::is_constant) return {constant(builder, boolean, 0)};
    if (const auto* hint = dyn_cast<IntrinsicInst>(&call); hint && hint->isAssumeLikeIntrinsic() && call.use_empty())
        return {};
    return lower_builtin(call, *callee, builder, values);
}

Numbers lower_atomic(const Instruction& instruction, Builder& builder, Values& values) {
    const auto operand = [&](unsigned index) { return values.numbers(*instruction.getOperand(index))[0]; };
    const ir::MemoryScope memory_scope = memory_scope_of(instruction);
    const auto update = [&](unsigned address, ir::AtomicOp op, const Numbers& operands, AtomicOrdering order,
                            AtomicOrdering on_failure = AtomicOrdering::Monotonic) {
        return atomic(values.pointer(*instruction.getOperand(address)), op, operands,
                      {order_of(order), memory_scope, order_of(on_failure)});
    };
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        return {update(0, ir::AtomicOp::Load, {constant(builder, scalars_of(instruction.getType())[0], 0)},
                       load->getOrdering())};
    if (const auto* modify = dyn_cast<AtomicRMWInst>(&instruction))
        return {modify->getOperation() == AtomicRMWInst::FSub
                    ? update(0, ir::AtomicOp::FloatAdd, {-operand(1)}, modify->getOrdering())
                    : update(0, atomic_op(modify->getOperation()), {operand(1)}, modify->getOrdering())};
    if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        const Number old = update(0, ir::AtomicOp::CompareExchange, {operand(2), operand(1)},
                                  swap->getSuccessOrdering(), swap->getFailureOrdering());
        return {old, old == operand(1)};
    }
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
        update(1, ir::AtomicOp::Store, {operand(0)}, store->getOrdering());
    else
        fence(constant(builder, uint32, ir::local_fence | ir::global_fence),
              order_of(cast<FenceInst>(instruction).getOrdering()), memory_scope);
    return {};
}

} // namespace ki::compiler
