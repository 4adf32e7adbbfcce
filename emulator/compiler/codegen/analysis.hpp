// What the code generator knows of a kernel before it starts: the shape of each value, and the flow of each tile.
// Each depends on the other, since lanes part at a branch that varies, and a value varies where they come together.
#pragma once

#include "compiler/codegen/flow.hpp"
#include "compiler/codegen/shape.hpp"
#include "ir/loops.hpp"

namespace ki::codegen {

class Analysis {
public:
    explicit Analysis(const ir::native::Request& given);

    const Shape& shape(ir::ValueId value) const { return m_shapes[value]; }
    /// Null for a parameter or a preset.
    const ir::Instruction* definition(ir::ValueId value) const { return m_definitions[value]; }
    /// None for a preset. The result of a group's collective belongs to the block after it.
    ir::BlockId block_of(ir::ValueId value) const { return m_blocks[value]; }
    /// Whether every item that starts the kernel comes to each barrier, or else the code bails out.
    bool keeps_all_items() const;
    /// How often a loop runs its body, if constants decide that and it is not often.
    std::optional<unsigned> trip_count(ir::BlockId loop) const;

    const ir::native::Request& request;
    const ir::Kernel& kernel;
    const ir::Loops loops;
    Flow flow;

private:
    Shape shape_of_result(const ir::Instruction& instruction) const;
    bool update(ir::BlockId id);

    std::vector<Shape> m_shapes;
    std::vector<const ir::Instruction*> m_definitions;
    std::vector<ir::BlockId> m_blocks;
    std::array<Shape, 3> m_local_ids;
};

} // namespace ki::codegen
