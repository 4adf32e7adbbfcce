// Writes the LLVM IR of one phase: vectors and masks of a tile's width, calls of the runtime, and bailing out.
#pragma once

#include "compiler/codegen/shape.hpp"

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>

namespace ki::codegen {

using llvm::Value;
using Values = std::vector<Value*>;

/// A value of the bytecode. Its shape says which of the two forms it has.
struct Operand {
    const Shape* shape = nullptr;
    Value* scalar = nullptr;
    Value* vector = nullptr;
};

class Builder : public llvm::IRBuilder<> {
public:
    Builder(llvm::Function& function, const ir::native::Request& request);

    unsigned lanes() const { return m_request.lanes; }
    unsigned register_size() const { return m_request.register_size; }
    llvm::Type* type_of(ir::Type type);
    llvm::VectorType* vector_of(llvm::Type* element) const { return llvm::FixedVectorType::get(element, lanes()); }
    llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(getContext(), "", &m_function); }
    /// Room on the stack, for the whole function.
    llvm::AllocaInst* variable(llvm::Type* type);
    Value* at(Value* base, Value* bytes) { return CreateGEP(getInt8Ty(), base, bytes); }
    Value* at(Value* base, std::int64_t bytes) { return at(base, getInt64(bytes)); }

    // ---- Vectors

    Value* splat(Value* scalar) { return CreateVectorSplat(lanes(), scalar); }
    Value* steps(llvm::Type* element, const Steps& steps) const;
    Value* vector(const Operand& operand);
    /// These turn a scalar or a vector into integers of so many bits, and back.
    Value* to_bits(Value* value, unsigned bits);
    Value* from_bits(Value* bits, ir::Type type);

    // ---- Masks

    Value* all_lanes() { return llvm::Constant::getAllOnesValue(vector_of(getInt1Ty())); }
    bool is_full() { return mask == all_lanes(); }
    /// A mask as an I64, and back.
    Value* bits_of(Value* lanes);
    Value* mask_of(Value* bits);
    Value* any(Value* lanes) { return CreateIsNotNull(CreateBitCast(lanes, getIntNTy(this->lanes()))); }
    /// Whether a condition, scalar or not, holds in each active lane.
    Value* holds(Value* condition);
    Value* first_active(Value* vector);

    // ---- Control

    /// Bails out unless the condition holds().
    void require(Value* condition);
    void bail_out() { CreateBr(m_bail); }
    /// Emits both ways, of which the first is the likely one, and returns the values of the one that was taken.
    Values choose(Value* condition, const std::function<Values()>& if_true, const std::function<Values()>& if_false);
    void only_if(Value* condition, const std::function<void()>& action, bool is_rare = false);
    /// Emits a loop over the active lanes, in ascending order. There must be one.
    void for_each_lane(const std::function<void(Value* lane)>& action);
    /// Puts a vector where a loop over the lanes can index it, and returns a function that does.
    std::function<Value*(Value* lane)> by_lane(Value* vector);

    // ---- The runtime

    Value* frame() const { return m_function.getArg(1); }
    Value* field(std::size_t offset) { return at(m_function.getArg(0), static_cast<std::int64_t>(offset)); }
    Value* operand_slot(std::size_t index);
    /// Loads, once for the function, an entry of a table that a field of the context points to.
    Value* table_entry(std::size_t table, std::size_t offset, llvm::Type* type);
    /// Bails out if the service does.
    Value* call(ir::native::Service service, std::uint32_t detail, Value* lanes);

    Value* tile = nullptr; ///< Its number in the group.
    Value* mask = nullptr; ///< The active lanes.

private:
    llvm::Function& m_function;
    const ir::native::Request& m_request;
    llvm::BasicBlock* m_entry;
    llvm::BasicBlock* m_bail;
    std::map<std::pair<std::size_t, std::size_t>, Value*> m_table_entries;
};

} // namespace ki::codegen
