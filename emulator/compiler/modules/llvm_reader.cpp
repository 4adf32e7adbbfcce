// LLVM IR for a SPIR target, as text or bitcode.
#include "compiler/modules/modules.hpp"
#include "compiler/modules/positions.hpp"
#include "compiler/versions/llvm.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

namespace ki::compiler {
namespace {

using namespace llvm;

std::unique_ptr<Module> load(LLVMContext& context, const ir::CompileRequest& request) {
    // Its upgrade of debug information ends the process if the module is invalid.
    static_cast<cl::opt<bool>*>(cl::getRegisteredOptions()["disable-auto-upgrade-debug-info"])->setValue(true);
    SMDiagnostic problem;
    std::unique_ptr<Module> module = parseIR(MemoryBufferRef(request.source, request.path), problem, context);
    std::string message;
    raw_string_ostream stream(message);
    if (!module) {
        problem.print("", stream, false);
        throw BadInput(fmt::format("{}ki-emu reads the IR of LLVM {} and earlier; from a later one, make SPIR-V",
                                   message, LLVM_VERSION_MAJOR));
    }
    const Triple target(module->getTargetTriple());
    if (target.getArch() != Triple::spir64 && target.getArch() != Triple::spirv64)
        throw Unsupported(fmt::format("the module's target is '{}', and ki-emu runs spir64 and spirv64", target.str()));
    bool has_broken_debug_info = false;
    if (verifyModule(*module, &stream, &has_broken_debug_info))
        throw BadInput("the module is not valid LLVM IR: " + message);
    if (has_broken_debug_info) StripDebugInfo(*module);
    if (module->getDataLayoutStr().empty()) module->setDataLayout(spir_layout);
    if (module->getDataLayout().isBigEndian() || module->getDataLayout().getPointerSize() != sizeof(std::uint64_t))
        throw Unsupported("the module's data layout is not that of spir64");
    module->setTargetTriple(target_named(spir_triple));
    use_debug_records(*module);
    return module;
}

/// The instructions in a module's text, for text that has each on a line of its own.
std::vector<Position> find_instructions(std::string_view text, DIFile* file) {
    std::vector<Position> found;
    bool is_in_function = false;
    bool is_in_switch = false;
    unsigned number = 0;
    for (const StringRef line : support::lines_of(text)) {
        ++number;
        const StringRef code = line.split(';').first.trim();
        if (is_in_function && !is_in_switch && !code.empty() && code != "}" && code != "{" && !code.ends_with(":") &&
            !code.starts_with("#dbg_") && !code.contains("call void @llvm.dbg.")) {
            const std::size_t result = code.starts_with("%") ? line.find('=') + 1 : 0;
            found.push_back({file, number, static_cast<unsigned>(line.find_first_not_of(" \t", result) + 1)});
        }
        is_in_switch = (is_in_switch || code.starts_with("switch ")) && !code.contains(']');
        is_in_function = code.starts_with("define ") || (is_in_function && code != "}");
    }
    return found;
}

/// Gives a module without lines those of its own text.
ir::SourceFile list(Module& module, const ir::CompileRequest& request) {
    StripDebugInfo(module);
    Positions positions(module);
    ir::SourceFile listing{request.path, request.source, true};
    std::vector<Position> found = find_instructions(listing.text, positions.file(request.path));
    if (found.size() != module.getInstructionCount()) {
        listing.text.clear();
        raw_string_ostream(listing.text) << module;
        found = find_instructions(listing.text, positions.file(request.path));
        found.resize(module.getInstructionCount());
    }
    // A function that is used before its definition moves there.
    auto next = found.begin();
    for (Function& function : module) {
        if (function.isDeclaration()) continue;
        positions.enter(function, plain_name(function.getName()));
        for (Instruction& instruction : instructions(function)) {
            instruction.setDebugLoc(positions.at(*next));
            if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
                std::string name = variable->getName().str();
                if (name.empty()) name = fmt::format("of line {}", next->line);
                positions.declare(*variable, name, *next, *variable->getParent()->getFirstNonPHIOrDbgOrAlloca());
            }
            ++next;
        }
    }
    return listing;
}

std::string text_in(const Function& kernel, const char* key, unsigned index) {
    const MDNode* list = kernel.getMetadata(key);
    const auto* text =
        list && index < list->getNumOperands() ? dyn_cast_or_null<MDString>(list->getOperand(index)) : nullptr;
    return text ? text->getString().str() : "";
}

std::uint32_t number_in(const Function& kernel, const char* key, unsigned index) {
    const MDNode* list = kernel.getMetadata(key);
    const auto* number = list && index < list->getNumOperands()
                             ? mdconst::dyn_extract_or_null<ConstantInt>(list->getOperand(index))
                             : nullptr;
    return number ? static_cast<std::uint32_t>(number->getLimitedValue(UINT32_MAX)) : 0;
}

/// "uint4" from "uint __attribute__((ext_vector_type(4)))*", and "int" from "_Atomic(int)*".
std::string element_name(StringRef type) {
    type.consume_front("_Atomic(");
    const StringRef width = type.split("ext_vector_type(").second.take_while(isDigit);
    return (type.take_while([](char letter) { return isAlnum(letter) || letter == '_'; }) + width).str();
}

EntryPoint entry_for(Function& kernel) {
    EntryPoint entry{kernel.getName().str(), &kernel};
    for (unsigned d = 0; d < 3; ++d) entry.group_size.at(d) = number_in(kernel, "reqd_work_group_size", d);
    entry.sub_group_size = number_in(kernel, "intel_reqd_sub_group_size", 0);
    for (const Argument& argument : kernel.args()) {
        const std::string name = text_in(kernel, "kernel_arg_name", argument.getArgNo());
        entry.parameters.push_back({name.empty() ? argument.getName().str() : name, nullptr,
                                    element_name(text_in(kernel, "kernel_arg_base_type", argument.getArgNo()))});
    }
    for (const Instruction& instruction : instructions(kernel))
        for (const DebugRecord* record : records_at(instruction))
            if (const unsigned index = record->getVariable()->getArg() - 1;
                index < kernel.arg_size() && !record->getDebugLoc().getInlinedAt())
                entry.parameters[index].name = record->getVariable()->getName();
    return entry;
}

} // namespace

ReadModule read_llvm(LLVMContext& context, const ir::CompileRequest& request) {
    ReadModule read{load(context, request)};
    if (none_of(*read.module, [](const Function& function) { return function.getSubprogram() && !function.empty(); }))
        read.files[request.path] = list(*read.module, request);
    for (Function& function : *read.module)
        if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration())
            read.entries.push_back(entry_for(function));
    return read;
}

} // namespace ki::compiler
