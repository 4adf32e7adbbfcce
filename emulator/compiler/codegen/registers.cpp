#include "compiler/codegen/registers.hpp"

#include "compiler/codegen/operations.hpp"

namespace ki::codegen {

using ir::native::Context;

Registers::Registers(Builder& builder, const Analysis& analysis, const Frame& frame,
                     const std::vector<ir::BlockId>& blocks)
    : m_b(builder), m_analysis(analysis), m_frame(frame), m_blocks(blocks),
      m_leaves_block(analysis.kernel.value_types.size()) {
    for (const ir::Preset& preset : analysis.kernel.presets) m_presets[preset.value] = &preset;
    for (const ir::BlockId id : blocks) {
        const ir::Block& block = analysis.kernel.blocks[id];
        const auto note = [&](ir::ValueId value) {
            if (analysis.block_of(value) != id) m_leaves_block[value] = true;
        };
        for (const ir::Instruction& instruction : block.instructions) std::ranges::for_each(instruction.operands, note);
        for (const ir::Edge& edge : block.terminator.edges) std::ranges::for_each(edge.arguments, note);
        if (block.terminator.is_conditional()) note(block.terminator.condition);
        if (group_barrier_of(analysis.kernel, id) != nullptr) std::ranges::for_each(frame.live_at(id + 1), note);
    }
}

bool Registers::is_defined_here(ir::ValueId value) const {
    return std::ranges::binary_search(m_blocks, m_analysis.block_of(value));
}

const Operand& Registers::variables_of(ir::ValueId value) {
    Operand& variables = m_variables[value];
    if (variables.shape != nullptr) return variables;
    llvm::Type* const type = m_b.type_of(m_analysis.kernel.value_types[value]);
    const Shape& shape = m_analysis.shape(value);
    return variables = {&shape, shape.has_scalar() ? m_b.variable(type) : nullptr,
                        shape.has_vector() ? m_b.variable(m_b.vector_of(type)) : nullptr};
}

Operand Registers::slots_of(ir::ValueId value) {
    const Shape& shape = m_analysis.shape(value);
    const unsigned size = ir::size_of(m_analysis.kernel.value_types[value]);
    const auto entry = [&](std::uint64_t start, unsigned bytes) {
        return m_b.at(m_b.at(m_b.frame(), static_cast<std::int64_t>(start)),
                      m_b.CreateMul(m_b.to_bits(m_b.tile, 64), m_b.getInt64(bytes)));
    };
    return {&shape, shape.has_scalar() ? entry(m_frame.slot_of(value).scalars, size) : nullptr,
            shape.has_vector() ? entry(m_frame.slot_of(value).vectors, size * m_b.lanes()) : nullptr};
}

Operand Registers::load(ir::ValueId value, const Operand& places) {
    llvm::Type* const type = m_b.type_of(m_analysis.kernel.value_types[value]);
    const auto from = [&](Value* place, llvm::Type* form) -> Value* {
        return place == nullptr ? nullptr : m_b.CreateAlignedLoad(form, place, llvm::Align(1));
    };
    return {places.shape, from(places.scalar, type), from(places.vector, m_b.vector_of(type))};
}

void Registers::store(const Operand& operand, const Operand& places) {
    if (places.scalar != nullptr) m_b.CreateAlignedStore(operand.scalar, places.scalar, llvm::Align(1));
    if (places.vector != nullptr) m_b.CreateAlignedStore(m_b.vector(operand), places.vector, llvm::Align(1));
}

void Registers::begin_tile(ir::BlockId block) {
    begin_block(ir::none);
    for (const ir::ValueId value : m_frame.live_at(block))
        if (is_defined_here(value)) store(load(value, slots_of(value)), variables_of(value));
}

void Registers::begin_block(ir::BlockId block) {
    m_in_block.clear();
    m_starts[block] = m_b.GetInsertBlock();
}

void Registers::finish() {
    for (const auto& [value, variables] : m_variables) {
        const ir::BlockId block = m_analysis.block_of(value);
        ir::BlockId loop = m_analysis.loops.around(block);
        if (loop == block && m_analysis.definition(value) == nullptr) loop = m_analysis.loops.parent(loop);
        for (const ir::BlockId start : {loop, ir::none}) {
            if (!m_starts.contains(start)) continue;
            m_b.SetInsertPoint(m_starts[start], m_starts[start]->getFirstInsertionPt());
            for (Value* const variable : {variables.scalar, variables.vector})
                if (variable != nullptr)
                    m_b.CreateStore(llvm::UndefValue::get(llvm::cast<llvm::AllocaInst>(variable)->getAllocatedType()),
                                    variable);
        }
    }
}

void Registers::save_for(ir::BlockId block) {
    for (const ir::ValueId value : m_frame.live_at(block))
        if (is_defined_here(value)) store(get(value), slots_of(value));
}

Operand Registers::preset(const ir::Preset& preset) {
    Value* const bits =
        preset.kind == ir::Preset::Kind::Constant
            ? m_b.getInt64(preset.bits)
            : m_b.table_entry(offsetof(Context, inputs), preset.parameter * sizeof(std::uint64_t), m_b.getInt64Ty());
    return {&m_analysis.shape(preset.value), m_b.from_bits(bits, m_analysis.kernel.value_types[preset.value])};
}

Operand Registers::get(ir::ValueId value) {
    if (const auto found = m_in_block.find(value); found != m_in_block.end()) return found->second;
    Operand operand;
    if (const auto found = m_presets.find(value); found != m_presets.end()) operand = preset(*found->second);
    else if (m_frame.is_recomputed(value)) operand = compute(*m_analysis.definition(value));
    else operand = load(value, is_defined_here(value) ? variables_of(value) : slots_of(value));
    return m_in_block[value] = operand;
}

void Registers::keep(ir::ValueId value, const Operand& operand) {
    m_in_block[value] = operand;
    if (m_leaves_block[value]) store(operand, variables_of(value));
}

void Registers::set(ir::ValueId value, Value* computed) {
    const Shape& shape = m_analysis.shape(value);
    keep(value, shape.is_uniform() ? Operand{&shape, computed} : Operand{&shape, nullptr, computed});
}

void Registers::define(const ir::Instruction& instruction) {
    if (!m_frame.is_recomputed(instruction.results[0])) keep(instruction.results[0], compute(instruction));
}

Value* Registers::local_id(Value* item, unsigned dimension) {
    const std::vector<std::uint32_t>& size = m_analysis.request.group_size;
    const auto number = [&](std::uint32_t value) { return llvm::ConstantInt::get(item->getType(), value); };
    for (unsigned d = 0; d < dimension; ++d) item = m_b.CreateUDiv(item, number(size[d]));
    return m_b.to_bits(m_b.CreateURem(item, number(size[dimension])), 64);
}

Operand Registers::compute(const ir::Instruction& instruction) {
    const Shape& shape = m_analysis.shape(instruction.results[0]);
    if (instruction.op == ir::Op::Query) {
        const unsigned dimension = ir::dimension_of(instruction.detail);
        if (ir::query_of(instruction.detail) == ir::Query::GroupId) {
            Value* const id = m_b.CreateLoad(m_b.getInt64Ty(), m_b.field(offsetof(Context, group) + (8 * dimension)));
            return {&shape, m_b.CreateAnd(id, llvm::NextPowerOf2(shape.most) - 1)};
        }
        Value* const first = m_b.CreateNUWMul(m_b.tile, m_b.getInt32(m_b.lanes()));
        if (shape.has_scalar()) return {&shape, local_id(first, dimension)};
        Value* const lanes = m_b.CreateStepVector(m_b.vector_of(m_b.getInt32Ty()));
        return {&shape, nullptr, local_id(m_b.CreateAdd(m_b.splat(first), lanes), dimension)};
    }
    Values scalars;
    Values vectors;
    for (const ir::ValueId value : instruction.operands) {
        const Operand operand = get(value);
        if (shape.has_scalar()) scalars.push_back(operand.scalar);
        if (shape.has_vector()) vectors.push_back(m_b.vector(operand));
    }
    const auto emit = [&](const Values& operands) {
        return operands.empty() ? nullptr : emit_operation(m_b, instruction.op, instruction.type, operands);
    };
    return {&shape, emit(scalars), emit(vectors)};
}

void Registers::pass(const ir::Edge& edge, const std::vector<Operand>& arguments, Value* lanes) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const ir::ValueId parameter = m_analysis.kernel.blocks[edge.target].parameters[i];
        const Operand& variables = variables_of(parameter);
        Operand argument = arguments[i];
        if (lanes != nullptr)
            argument.vector = m_b.CreateSelect(lanes, m_b.vector(argument), load(parameter, variables).vector);
        store(argument, variables);
    }
}

} // namespace ki::codegen
