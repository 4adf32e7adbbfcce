#include "frontend/calls.hpp"

#include "frontend/builtins/builtins.hpp"
#include "frontend/dialect.hpp"
#include "frontend/passes/passes.hpp"
#include "ir/error.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ki::frontend {
namespace {

using namespace llvm;

void lower_barrier(const CallBase& call, Builder& builder, Values& values, Sites& sites) {
    ir::Barrier barrier;
    for (const MDOperand& loop : call.getMetadata(loops_marker)->operands())
        barrier.loops.push_back(sites.of(dyn_cast_or_null<DILocation>(loop.get())));
    std::vector<ir::ValueId> operands;
    for (const Use& argument : call.args()) operands.push_back(values.numbers(*argument)[0].id);
    builder.kernel().barriers.push_back(std::move(barrier));
    builder.effect(ir::Op::Barrier, ir::Type::I32, std::move(operands), builder.kernel().barriers.size() - 1);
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

/// Intrinsics that are built-ins under another name.
struct Synonym {
    Intrinsic::ID intrinsic;
    const char* builtin;
    bool is_signed = false;
};

constexpr std::array synonyms{
    Synonym{Intrinsic::fmuladd, "fma"},    Synonym{Intrinsic::fma, "fma"},
    Synonym{Intrinsic::fabs, "fabs"},      Synonym{Intrinsic::sqrt, "sqrt"},
    Synonym{Intrinsic::floor, "floor"},    Synonym{Intrinsic::ceil, "ceil"},
    Synonym{Intrinsic::trunc, "trunc"},    Synonym{Intrinsic::rint, "rint"},
    Synonym{Intrinsic::round, "round"},    Synonym{Intrinsic::minnum, "fmin"},
    Synonym{Intrinsic::maxnum, "fmax"},    Synonym{Intrinsic::copysign, "copysign"},
    Synonym{Intrinsic::ctlz, "clz"},       Synonym{Intrinsic::cttz, "ctz"},
    Synonym{Intrinsic::ctpop, "popcount"}, Synonym{Intrinsic::umin, "min"},
    Synonym{Intrinsic::umax, "max"},       Synonym{Intrinsic::smin, "min", true},
    Synonym{Intrinsic::smax, "max", true}, Synonym{Intrinsic::abs, "abs", true},
};

/// Fills in the name and the signs, which LLVM's types do not have.
void identify(const Function& callee, Call& call) {
    if (callee.isIntrinsic()) {
        const auto* synonym =
            find_if(synonyms, [&](const Synonym& row) { return row.intrinsic == callee.getIntrinsicID(); });
        call.name = synonym == synonyms.end() ? callee.getName().str() : synonym->builtin;
        for (Argument& argument : call.arguments) argument.is_signed = synonym != synonyms.end() && synonym->is_signed;
        return;
    }
    const std::string declaration = demangle(callee.getName());
    auto [name, parameters] = StringRef(declaration).split('(');
    call.name = name;
    for (Argument& argument : call.arguments) {
        argument.is_signed = !parameters.split(',').first.contains("unsigned");
        parameters = parameters.split(',').second;
    }
}

Numbers lower_builtin(const CallBase& instruction, const Function& callee, Builder& builder, Values& values) {
    Call call{.builder = builder};
    call.arguments.resize(instruction.arg_size());
    identify(callee, call);
    if (const std::string_view feature = missing_feature(call.name); !feature.empty())
        throw Unsupported("'" + call.name + "': ki-emu does not support " + std::string(feature));
    if (!callee.isIntrinsic() && !callee.getName().starts_with("_Z"))
        throw Unsupported("'" + call.name + "' is declared but never defined");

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
    throw Unsupported("ki-emu does not support the built-in '" + call.name + "'");
}

} // namespace

Numbers lower_call(const CallBase& call, Builder& builder, Values& values, Sites& sites) {
    const Function* callee = call.getCalledFunction();
    if (!callee) throw Unsupported("ki-emu does not support inline assembly or calls through pointers");
    if (callee->getName() == barrier_marker) {
        lower_barrier(call, builder, values, sites);
        return {};
    }
    if (callee->getName() == "printf") return lower_printf(call, builder, values);
    if (callee->getIntrinsicID() == Intrinsic::expect) return values.numbers(*call.getArgOperand(0));
    if (callee->getIntrinsicID() == Intrinsic::is_constant) return {constant(builder, boolean, 0)};
    if (const auto* hint = dyn_cast<IntrinsicInst>(&call); hint && hint->isAssumeLikeIntrinsic() && call.use_empty())
        return {};
    return lower_builtin(call, *callee, builder, values);
}

} // namespace ki::frontend
