// One interface to the parts of LLVM that differ between the versions that ki-emu builds with.
#pragma once

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace ki::compiler {

/// Names the place before an instruction to LLVM.
inline auto before(llvm::Instruction& instruction) {
#if LLVM_VERSION_MAJOR >= 20
    return instruction.getIterator();
#else
    return &instruction;
#endif
}

/// Names a target to LLVM.
inline auto target_named(const char* triple) {
#if LLVM_VERSION_MAJOR >= 21
    return llvm::Triple(triple);
#else
    return triple;
#endif
}

#if LLVM_VERSION_MAJOR >= 18
inline constexpr auto object_file = llvm::CodeGenFileType::ObjectFile;
/// The pass, as a pipeline names it when one round is enough.
inline constexpr const char* instcombine_once = "instcombine<no-verify-fixpoint>";
#else
inline constexpr auto object_file = llvm::CGFT_ObjectFile;
inline constexpr const char* instcombine_once = "instcombine<max-iterations=1>";
#endif

/// Says where a variable of the source is. Before LLVM 19 it is a call among the instructions.
#if LLVM_VERSION_MAJOR >= 19
using DebugRecord = llvm::DbgVariableRecord;
#else
using DebugRecord = llvm::DbgVariableIntrinsic;
#endif

/// Converts the debug information of a module that has been read from a file to the form of DebugRecord.
void use_debug_records(llvm::Module& module);
llvm::SmallVector<DebugRecord*> records_at(const llvm::Instruction& instruction);
llvm::SmallVector<DebugRecord*> declarations_of(llvm::AllocaInst& variable);
/// Null unless the record is a declaration.
llvm::Value* declared_address(const DebugRecord& record);
/// The first instruction that runs once the record holds.
llvm::Instruction& instruction_after(DebugRecord& record);

/// Whether a signed addition, subtraction or multiplication can overflow, by what is known of its operands' bits.
llvm::OverflowResult signed_overflow_of(const llvm::Instruction& operation);

/// Turns the constant expressions in a function that contain one of these constants into instructions.
void expand_constant_users(llvm::ArrayRef<llvm::Constant*> constants, llvm::Function& function);

/// The blocks whose branches depend on a value that `may_differ` between threads.
llvm::SmallPtrSet<const llvm::BasicBlock*, 8> divergent_blocks(llvm::Function& function,
                                                               bool (*may_differ)(const llvm::Value*));

/// Makes the context add its diagnostics to a text, where it would print them and end the process.
void collect_diagnostics(llvm::LLVMContext& context, std::string& text);

} // namespace ki::compiler
