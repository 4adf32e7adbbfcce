// Finds each value of the bytecode for the code of one phase: in its own block, in a variable, in the frame, or by
// computing it again. LLVM later turns the variables into SSA.
#pragma once

#include "compiler/codegen/builder.hpp"
#include "compiler/codegen/frame.hpp"

#include <unordered_map>

namespace ki::codegen {

class Registers {
public:
    /// `blocks` are those of the phase, ascending.
    Registers(Builder& builder, const Analysis& analysis, const Frame& frame, const std::vector<ir::BlockId>& blocks);

    /// Emits what a tile does before `block`, which follows a barrier or is the kernel's first.
    void begin_tile(ir::BlockId block);
    void begin_block(ir::BlockId block);
    /// Saves in the frame what the phase has changed of the values that `block` needs.
    void save_for(ir::BlockId block);
    /// Tells LLVM that no variable outlives a pass of its loop. A block that is skipped would make it seem so.
    void finish();

    Operand get(ir::ValueId value);
    Value* vector(ir::ValueId value) { return m_b.vector(get(value)); }
    /// Takes a scalar for a uniform value, and otherwise a vector.
    void set(ir::ValueId value, Value* computed);
    /// Emits a pure instruction or a query, unless get() will.
    void define(const ir::Instruction& instruction);
    /// Sets the parameters of an edge's target, in all lanes if `lanes` is null.
    void pass(const ir::Edge& edge, const std::vector<Operand>& arguments, Value* lanes);

private:
    bool is_defined_here(ir::ValueId value) const;
    const Operand& variables_of(ir::ValueId value);
    Operand slots_of(ir::ValueId value);
    Operand load(ir::ValueId value, const Operand& places);
    void store(const Operand& operand, const Operand& places);
    void keep(ir::ValueId value, const Operand& operand);
    Operand preset(const ir::Preset& preset);
    Operand compute(const ir::Instruction& instruction);
    Value* local_id(Value* item, unsigned dimension);

    Builder& m_b;
    const Analysis& m_analysis;
    const Frame& m_frame;
    const std::vector<ir::BlockId>& m_blocks;
    std::unordered_map<ir::ValueId, const ir::Preset*> m_presets;
    std::map<ir::ValueId, Operand> m_variables;
    std::unordered_map<ir::ValueId, Operand> m_in_block;
    std::vector<bool> m_leaves_block;
    std::map<ir::BlockId, llvm::BasicBlock*> m_starts; ///< That of a tile goes by none.
};

} // namespace ki::codegen
