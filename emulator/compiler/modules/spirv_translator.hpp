// SPIR-V to LLVM IR. What LLVM has no instruction for becomes a call of __spirv_NAME, or of __spirv_ocl_NAME for
// OpenCL.std, with the operands in order. That is the form that producers write too, and passes/spirv_calls.cpp reads.
#pragma once

#include "compiler/modules/modules.hpp"
#include "compiler/modules/spirv_debug.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

namespace ki::compiler::spirv {

class Translator {
public:
    Translator(const ir::CompileRequest& request, const Binary& binary, ReadModule& result);
    void run();

private:
    using Instructions = llvm::ArrayRef<Instruction>;

    // spirv_declarations.cpp
    llvm::Type* make_type(const Instruction& instruction);
    llvm::Constant* make_constant(const Instruction& instruction);
    llvm::Constant* specialize(const Instruction& instruction, llvm::Constant* otherwise);
    llvm::Constant* evaluate(const Instruction& instruction);
    llvm::GlobalVariable* make_global(const Instruction& instruction);
    void link(llvm::GlobalValue& global, Id id);
    void declare(const Instruction& instruction);

    // spirv_translator.cpp
    void declare_function(Instructions function);
    void define_function(Instructions function);
    void complete_phi(const Instruction& instruction);
    void add_entry(const Instruction& entry);
    Position listed(const Instruction& instruction);
    std::string variable_name(const Instruction& variable) const;

    // spirv_instructions.cpp
    llvm::Value* translate(const Instruction& instruction);
    llvm::Value* arithmetic(const Instruction& instruction);
    llvm::Value* conversion(const Instruction& instruction);
    llvm::Value* composite(const Instruction& instruction);
    llvm::Value* memory(const Instruction& instruction);
    llvm::Value* control(const Instruction& instruction);
    llvm::CallInst* call(const std::string& name, const Instruction& instruction, std::size_t first_operand = 0);

    /// These throw BadInput for an id of another kind.
    llvm::Type* type(Id id) const;
    llvm::Value* value(Id id);
    template <class Kind> Kind* value_as(Id id) {
        auto* found = llvm::dyn_cast<Kind>(value(id));
        if (!found) misused(id);
        return found;
    }
    /// What a value that is a pointer points to.
    llvm::Type* pointee(Id pointer) const;
    [[noreturn]] static void misused(Id id);

    const ir::CompileRequest& m_request;
    const Binary& m_binary;
    ReadModule& m_result;
    llvm::Module& m_module;
    llvm::LLVMContext& m_context;
    /// Folding would give LLVM's idea of a division by zero or an overflow, and hide the fault.
    llvm::IRBuilder<llvm::NoFolder> m_builder;
    Positions m_positions;
    DebugInfo m_debug;
    llvm::DenseMap<Id, llvm::Type*> m_types;
    llvm::DenseMap<Id, llvm::Value*> m_values;
    std::map<const llvm::Function*, std::vector<EntryPoint::Hints>> m_hints;
};

} // namespace ki::compiler::spirv
