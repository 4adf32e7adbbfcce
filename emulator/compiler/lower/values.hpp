// What each LLVM value has become in the bytecode, and the lowering of the instructions that only compute.
#pragma once

#include "compiler/lower/objects.hpp"

#include <llvm/IR/Operator.h>

#include <span>

namespace ki::compiler {

/// The scalars of a type in order; a pointer counts as a 64-bit integer. Throws Unsupported for a type with no
/// counterpart in the bytecode.
std::vector<NumberType> scalars_of(llvm::Type* type);

class Values {
public:
    Values(const llvm::DataLayout& layout, Builder& builder, Objects& objects)
        : m_layout(layout), m_builder(builder), m_objects(objects) {}

    /// Integers are unsigned. A pointer gives its address.
    Numbers numbers(const llvm::Value& value);
    Pointer pointer(const llvm::Value& value);

    void define(const llvm::Value& value, Numbers numbers);
    /// The value of something that was never written.
    Numbers unwritten(llvm::Type* type, const ir::Variable& variable = {});

    /// The registers in which `value` is passed to a phi node or select `receiver`: a pointer goes as an offset if the
    /// receiver's object is known.
    Numbers passed_to(const llvm::Value& receiver, const llvm::Value& value);
    void receive(const llvm::Value& receiver, Numbers registers);

    /// Lowers an instruction or constant expression that has no effect.
    void compute(const llvm::Operator& operation);

private:
    Numbers constant_numbers(const llvm::Constant& value);
    Pointer element_pointer(const llvm::GEPOperator& element);
    Numbers arithmetic(const llvm::Operator& operation);
    Numbers rearranged(const llvm::Operator& operation);

    const llvm::DataLayout& m_layout;
    Builder& m_builder;
    Objects& m_objects;
    llvm::DenseMap<const llvm::Value*, Numbers> m_numbers;
    llvm::DenseMap<const llvm::Value*, Pointer> m_pointers;
    std::map<std::tuple<std::string, ir::SiteId, bool>, std::uint32_t> m_variables;
    std::map<std::tuple<std::uint32_t, ir::Type, unsigned>, ir::ValueId> m_unwritten;
};

} // namespace ki::compiler
