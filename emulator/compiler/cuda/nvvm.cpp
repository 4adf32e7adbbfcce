// Most of NVVM's intrinsics and of libdevice's functions are one instruction of PTX, and the rest are built-ins.
#include "compiler/cuda/passes.hpp"
#include "compiler/cuda/ptx.hpp"
#include "compiler/passes/passes.hpp"
#include "ir/cuda.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace ki::compiler {

using namespace llvm;

namespace {

/// In the PTX, \1 is what the name's first group has matched, and $* stands for the result and all arguments.
struct Translation {
    const char* name;
    const char* ptx;
};

constexpr std::array intrinsics{
    Translation{R"(read\.ptx\.sreg\.lanemask\.(..))", R"(mov.u32 $0, %lanemask_\1;)"},
    Translation{R"(read\.ptx\.sreg\.(.*))", R"(mov.u64 $0, %\1;)"},
    Translation{"barrier0", "bar.sync 0;"},
    Translation{R"(barrier0\.(popc|and|or))", R"(bar.red.\1 $0, 0, $1;)"},
    Translation{R"(barrier|barrier\.n|bar\.sync)", "bar.sync $*;"},
    Translation{R"(barrier\.sync(\.cnt)?)", "barrier.sync $*;"},
    Translation{R"(barrier\.cta\.([a-z.]*)\.(all|count))", R"(barrier.\1 $*;)"},
    Translation{R"((bar\.warp\.sync|membar\..*|exit))", R"(\1 $*;)"},
    Translation{R"((shfl\.sync\.[a-z]*)\.[if]32)", R"(\1.b32 $0, $2, $3, $4, $1;)"},
    Translation{R"(vote\.([a-z]*)\.sync)", R"(vote.sync.\1 $0, $2, $1;)"},
    Translation{R"((vote\.[a-z]*))", R"(\1 $*;)"},
    Translation{"activemask", "activemask.b32 $0;"},
    Translation{R"((isspacep\.[a-z]*))", R"(\1 $*;)"},
};

constexpr std::array libdevice{
    Translation{"(int|uint|float)_as_.*", "mov.b32 $*;"},
    Translation{"(longlong|double)_as_.*", "mov.b64 $*;"},
    Translation{"double2hiint", "mov.b64 {_, $0}, $1;"},
    Translation{"double2loint", "mov.b64 {$0, _}, $1;"},
    Translation{"hiloint2double", "mov.b64 $0, {$2, $1};"},
    Translation{"float2half_rn", "cvt.rn.f16.f32 $*;"},
    Translation{"half2float", "cvt.f32.f16 $*;"},
    Translation{"(brev|clz|popc)", R"(\1.b32 $*;)"},
    Translation{"(brev|clz|popc)ll", R"(\1.b64 $*;)"},
    Translation{"ffs(ll)?", ".reg .b64 a; neg.s64 a, $1; and.b64 a, a, $1; bfind.u64 $0, a; add.u32 $0, $0, 1;"},
    Translation{"byte_perm", ".reg .b32 a; and.b32 a, $3, 0x7777; prmt.b32 $0, $1, $2, a;"},
    Translation{"(abs|min|max|sad)", R"(\1.s32 $*;)"},
    Translation{"u(min|max|sad)", R"(\1.u32 $*;)"},
    Translation{"ll(abs|min|max)", R"(\1.s64 $*;)"},
    Translation{"ull(min|max)", R"(\1.u64 $*;)"},
    Translation{"mul24", "mul24.lo.s32 $*;"},
    Translation{"umul24", "mul24.lo.u32 $*;"},
    Translation{"mulhi", "mul.hi.s32 $*;"},
    Translation{"umulhi", "mul.hi.u32 $*;"},
    Translation{"mul64hi", "mul.hi.s64 $*;"},
    Translation{"umul64hi", "mul.hi.u64 $*;"},
    Translation{"saturatef", "cvt.sat.f32.f32 $*;"},
    Translation{"fast_fdividef", "div.approx.f32 $*;"},
    Translation{"frsqrt_rn", ".reg .f64 a; cvt.f64.f32 a, $1; rsqrt.approx.f64 a, a; cvt.rn.f32.f64 $0, a;"},
    Translation{"signbitf", "shr.u32 $0, $1, 31;"},
    Translation{"signbitd", "shr.u64 $0, $1, 63;"},

};

std::string by_table(std::span<const Translation> table, StringRef name) {
    for (const Translation& row : table)
        if (const Regex pattern(
                fmt::format("^{}$", StringRef(row.name).contains('(') ? row.name : fmt::format("({})", row.name)));
            pattern.match(name))
            return pattern.sub(row.ptx, name);
    return "";
}

/// For the names with a rounding, such as fadd_rz and float2int_rn.
std::string by_rounding(StringRef name) {
    static const Regex arithmetic("^([fd]?)(add|sub|mul|div|rcp|sqrt|fma)(f?)(_ieee)?_r([nzud])$");
    static const Regex conversion("^([a-z]+)2([a-z]+)_r([nzud])$");
    static const std::map<StringRef, StringRef> types{{"float", "f32"}, {"double", "f64"}, {"int", "s32"},
                                                      {"uint", "u32"},  {"ll", "s64"},     {"ull", "u64"}};
    const char rounding = name.ends_with("u") ? 'p' : (name.ends_with("d") ? 'm' : name.back());
    SmallVector<StringRef> parts;
    if (arithmetic.match(name, &parts))
        return fmt::format("{}.r{}.f{} $*;", parts[2].str(), rounding, parts[1] == "f" || parts[3] == "f" ? 32 : 64);
    if (!conversion.match(name, &parts) || !types.contains(parts[1]) || !types.contains(parts[2])) return "";
    return fmt::format("cvt.r{}{}.{}.{} $*;", rounding, types.at(parts[2]).starts_with("f") ? "" : "i",
                       types.at(parts[2]).str(), types.at(parts[1]).str());
}

void replace_by_ptx(CallInst& call, std::string text) {
    std::vector<std::string> operands;
    while (operands.size() < call.arg_size() + (call.getType()->isVoidTy() ? 0 : 1))
        operands.push_back(fmt::format("${}", operands.size()));
    if (const std::size_t all = text.find("$*"); all != text.npos) text.replace(all, 2, join(operands, ","));
    ptx::replace(call, text);
}

void replace(CallInst& call, Value* value) {
    call.replaceAllUsesWith(value);
    call.eraseFromParent();
}

void replace_by_builtin(CallInst& call, StringRef name) {
    static const std::map<StringRef, StringRef> renamed{
        {"scalbn", "ldexp"},       {"powi", "pown"},    {"nearbyint", "rint"},
        {"uhadd", "hadd"},         {"urhadd", "rhadd"}, {"finite", "isfinite"},
        {"isfinited", "isfinite"}, {"isinfd", "isinf"}, {"isnand", "isnan"}};
    const SmallVector<Value*> arguments(call.args());
    const bool is_signed = !name.starts_with("u");
    name.consume_front("fast_");
    if (any_of(arguments, [](Value* argument) { return argument->getType()->isFloatTy(); })) name.consume_back("f");
    IRBuilder<> builder(&call);
    replace(call, call_builtin(builder, renamed.contains(name) ? renamed.at(name) : name, arguments, call.getType(),
                               is_signed));
}

void refuse(CallInst& call, StringRef name) {
    const std::string_view feature = ir::refused_cuda_feature(name);
    Function& stub =
        *Function::Create(call.getFunctionType(), GlobalValue::ExternalLinkage, "ki.refused", call.getModule());
    stub.addFnAttr(refusal_marker, fmt::format("ki-emu does not support {}",
                                               feature.empty() ? "'" + name.str() + "'" : std::string(feature)));
    call.setCalledFunction(&stub);
}

void translate(CallInst& call) {
    if (call.isInlineAsm())
        return ptx::replace(call, std::string(cast<InlineAsm>(call.getCalledOperand())->getAsmString()));
    const Function* callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration()) return;
    IRBuilder<> builder(&call);
    StringRef name = callee->getName();
    if (name == "__assert_fail" || name == "__assertfail") {
        require(builder, ir::Rule::Assertion, builder.getFalse());
        exit_thread(builder);
        call.eraseFromParent();
    } else if (name.starts_with("llvm.nvvm.ldg.")) {
        replace(call, builder.CreateLoad(call.getType(), call.getArgOperand(0)));
    } else if (name.consume_front("llvm.nvvm.")) {
        const std::string text = by_table(intrinsics, name);
        if (text.empty()) refuse(call, name);
        else replace_by_ptx(call, text);
    } else if (!ir::refused_cuda_feature(name).empty()) {
        refuse(call, name);
    } else if (name.consume_front("__nv_")) {
        std::string text = by_table(libdevice, name);
        if (text.empty()) text = by_rounding(name);
        if (text.empty()) replace_by_builtin(call, name);
        else replace_by_ptx(call, text);
    }
}

} // namespace

void translate_nvvm(Module& module) {
    std::vector<CallInst*> calls;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
    for (CallInst* call : calls) translate(*call);

    constexpr unsigned nvvm_constant_space = 4;
    for (GlobalVariable& global : module.globals()) {
        // One kernel may construct an object and another call it, so a table of virtual functions needs one address.
        if (global.getName().starts_with("_ZTV")) global.setConstant(false);
        // The host may write a __constant__ variable, which Clang 20 and later call constant.
        if (global.isExternallyInitialized() && global.getAddressSpace() == nvvm_constant_space)
            global.setConstant(false);
    }
}

} // namespace ki::compiler
