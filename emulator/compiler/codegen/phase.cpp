#include "compiler/codegen/phase.hpp"

#include "compiler/codegen/accesses.hpp"

namespace ki::codegen {
namespace {

using ir::BlockId;
using ir::Op;
using ir::native::Context;
using ir::native::Service;

constexpr std::uint32_t laps_per_tick = 1U << 16U;
constexpr std::uint32_t no_outcome = UINT32_MAX;

class PhaseEmitter {
public:
    PhaseEmitter(llvm::Function& function, const Phases& phases, BlockId start)
        : m_phases(phases), m_analysis(phases.analysis), m_request(m_analysis.request), m_kernel(m_analysis.kernel),
          m_flow(m_analysis.flow), m_start(start), m_blocks(m_flow.phase_from(start)), m_b(function, m_request),
          m_registers(m_b, m_analysis, phases.frame, m_blocks), m_private_memory(m_b, phases.frame),
          m_has_exits(m_kernel.sync.exits_arrive && phases.starts.size() > 1), m_fuel(m_b.variable(m_b.getInt32Ty())),
          m_outcome(m_b.variable(m_b.getInt32Ty())) {}

    void emit();

private:
    Value* of_tile(std::size_t field, unsigned bytes) {
        return m_b.at(m_b.field(field), m_b.CreateMul(m_b.to_bits(m_b.tile, 64), m_b.getInt64(bytes)));
    }
    Value* item_slots(std::size_t field) { return of_tile(field, 8 * m_b.lanes()); }
    Value* present_slot() { return of_tile(offsetof(Context, present), 8); }
    Value* no_lanes() { return llvm::Constant::getNullValue(m_b.all_lanes()->getType()); }
    llvm::BasicBlock* label(BlockId block);
    Value* parked_at(BlockId block);

    void begin_tile();
    void end_tile(llvm::BasicBlock* group_start, llvm::PHINode* tile);
    void emit_block(BlockId id);
    void emit_instruction(const ir::Instruction& instruction);
    void meet_in_tile(const ir::Instruction& instruction);
    void agree_on(std::uint32_t outcome, const Values& keys);
    void arrive(BlockId id, const ir::Instruction& instruction);
    void emit_terminator(BlockId id);
    void send(BlockId from, const ir::Edge& edge, const std::vector<Operand>& arguments, Value* lanes, bool is_blended);
    void jump(BlockId from, BlockId to);

    const Phases& m_phases;
    const Analysis& m_analysis;
    const ir::native::Request& m_request;
    const ir::Kernel& m_kernel;
    const Flow& m_flow;
    BlockId m_start;
    std::vector<BlockId> m_blocks;
    Builder m_b;
    Registers m_registers;
    PrivateMemory m_private_memory;
    bool m_has_exits; ///< Items may leave while others go on to a barrier.
    Value* m_fuel;
    Value* m_outcome; ///< What the function will return, once a tile has ended its turn.
    Value* m_present = nullptr;
    std::map<BlockId, llvm::BasicBlock*> m_labels;
    std::map<BlockId, Value*> m_parked;
    llvm::Instruction* m_tile_entry = nullptr;
};

llvm::BasicBlock* PhaseEmitter::label(BlockId block) {
    llvm::BasicBlock*& own = m_labels[block];
    return own = own != nullptr ? own : m_b.new_block();
}

Value* PhaseEmitter::parked_at(BlockId block) {
    Value*& own = m_parked[block];
    if (own != nullptr) return own;
    own = m_b.variable(no_lanes()->getType());
    llvm::IRBuilder<>(m_tile_entry).CreateStore(no_lanes(), own);
    return own;
}

void PhaseEmitter::emit() {
    m_b.CreateStore(m_b.getInt32(laps_per_tick), m_fuel);
    m_b.CreateStore(m_b.getInt32(no_outcome), m_outcome);
    llvm::BasicBlock* const group_start = m_b.new_block();
    llvm::BasicBlock* const tile_start = m_b.new_block();
    m_b.CreateBr(group_start);
    m_b.SetInsertPoint(group_start);
    m_b.CreateBr(tile_start);
    m_b.SetInsertPoint(tile_start);
    llvm::PHINode* const tile = m_b.CreatePHI(m_b.getInt32Ty(), 2);
    tile->addIncoming(m_b.getInt32(0), group_start);
    m_b.tile = tile;
    begin_tile();
    for (const BlockId id : m_blocks) emit_block(id);
    end_tile(group_start, tile);
    m_registers.finish();
}

void PhaseEmitter::begin_tile() {
    m_registers.begin_tile(m_start);
    m_present = m_b.all_lanes();
    const bool may_be_empty = m_request.has_absent_items || (m_has_exits && m_start != 0);
    Value* const noted = m_b.CreateLoad(m_b.getInt64Ty(), present_slot());
    if (m_request.has_absent_items || (m_start != 0 && !m_analysis.keeps_all_items())) {
        m_present = m_b.mask_of(noted);
    } else if (m_request.items() % m_b.lanes() != 0) {
        Value* const left =
            m_b.CreateSub(m_b.getInt32(m_request.items()), m_b.CreateMul(m_b.tile, m_b.getInt32(m_b.lanes())));
        m_present = m_b.CreateICmpULT(m_b.CreateStepVector(m_b.vector_of(m_b.getInt32Ty())), m_b.splat(left));
    }
    if (m_has_exits) m_b.CreateStore(m_b.getInt64(0), present_slot());
    m_private_memory.begin_tile(m_kernel.objects.size());
    llvm::BasicBlock* const body = m_b.new_block();
    m_tile_entry =
        m_b.CreateCondBr(may_be_empty ? m_b.CreateIsNotNull(noted) : m_b.getTrue(), body, label(m_flow.end()));
    m_b.SetInsertPoint(body);
    m_b.CreateStore(m_present, parked_at(m_start));
    m_b.CreateBr(label(m_start));
}

void PhaseEmitter::end_tile(llvm::BasicBlock* group_start, llvm::PHINode* tile) {
    m_b.SetInsertPoint(label(m_flow.end()));
    Value* const next = m_b.CreateAdd(tile, m_b.getInt32(1), "", true, true);
    tile->addIncoming(next, m_b.GetInsertBlock());
    llvm::BasicBlock* const group_end = m_b.new_block();
    m_b.CreateCondBr(m_b.CreateICmpULT(next, m_b.getInt32(m_request.tiles())), tile->getParent(), group_end);
    m_b.SetInsertPoint(group_end);
    if (m_phases.starts.size() == 1) {
        const auto add_to = [&](std::size_t field, std::int64_t amount) {
            Value* const sum = m_b.CreateAdd(m_b.CreateLoad(m_b.getInt64Ty(), m_b.field(field)), m_b.getInt64(amount));
            m_b.CreateStore(sum, m_b.field(field));
            return sum;
        };
        add_to(offsetof(Context, group), 1);
        llvm::BasicBlock* const done = m_b.new_block();
        m_b.CreateCondBr(m_b.CreateIsNotNull(add_to(offsetof(Context, groups), -1)), group_start, done);
        m_b.SetInsertPoint(done);
    }
    m_b.CreateRet(m_b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, m_b.CreateLoad(m_b.getInt32Ty(), m_outcome),
                                            m_b.getInt32(ir::native::group_is_done)));
}

void PhaseEmitter::emit_block(BlockId id) {
    m_b.SetInsertPoint(label(id));
    m_registers.begin_block(id);
    m_b.mask = m_flow.parked(id).empty() ? m_present : m_b.CreateLoad(no_lanes()->getType(), parked_at(id));
    m_b.CreateStore(no_lanes(), parked_at(id));
    if (m_flow.is_skippable(id)) {
        llvm::BasicBlock* const body = m_b.new_block();
        m_b.CreateCondBr(m_b.any(m_b.mask), body, label(m_flow.next(id, m_flow.end())));
        m_b.SetInsertPoint(body);
    }
    if (const ir::Instruction* const passed = id == 0 ? nullptr : group_barrier_of(m_kernel, id - 1))
        for (const ir::ValueId result : passed->results)
            m_registers.set(result,
                            m_b.from_bits(m_b.CreateAlignedLoad(m_b.vector_of(m_b.getInt64Ty()),
                                                                item_slots(offsetof(Context, values)), llvm::Align(8)),
                                          m_kernel.value_types[result]));
    const ir::Instruction* const barrier = group_barrier_of(m_kernel, id);
    for (const ir::Instruction& instruction : m_kernel.blocks[id].instructions)
        if (&instruction != barrier) emit_instruction(instruction);
    if (barrier != nullptr) arrive(id, *barrier);
    else emit_terminator(id);
}

void PhaseEmitter::emit_instruction(const ir::Instruction& instruction) {
    if (ir::is_pure(instruction.op) || instruction.op == Op::Query) {
        m_registers.define(instruction);
    } else if (ir::is_access(instruction.op)) {
        emit_access(m_b, m_analysis, m_registers, m_private_memory, instruction);
    } else if (instruction.op == Op::Bound) {
        const Operand holds = m_registers.get(instruction.operands[0]);
        m_b.require(holds.vector != nullptr ? holds.vector : holds.scalar);
    } else if (instruction.op == Op::Barrier) {
        meet_in_tile(instruction);
    } else if (instruction.op == Op::Declare) {
        m_private_memory.clear(instruction.detail);
    } else if (instruction.op == Op::Fence) {
        m_b.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    } else {
        throw std::logic_error("native code has no " + std::string(ir::name(instruction.op)));
    }
}

/// A tile holds whole sub-groups, and its active lanes are in the same iteration of every loop.
void PhaseEmitter::meet_in_tile(const ir::Instruction& instruction) {
    const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
    const auto show = [&](std::size_t slot, ir::ValueId value) {
        m_b.CreateAlignedStore(m_b.to_bits(m_registers.vector(value), 64), m_b.operand_slot(slot), llvm::Align(64));
    };
    if (barrier.collective != ir::Collective::None) show(0, instruction.operands[barrier.keys()]);
    if (barrier.collective == ir::Collective::Shuffle) show(1, instruction.operands.back());
    m_b.CreateStore(m_b.bits_of(m_present), m_b.operand_slot(2));
    for (std::size_t i = 0; i < barrier.arguments; ++i) show(3 + i, instruction.operands[i]);
    m_b.call(Service::Meet, instruction.detail, m_b.bits_of(m_b.mask));
    for (const ir::ValueId result : instruction.results)
        m_registers.set(result, m_b.from_bits(m_b.CreateAlignedLoad(m_b.vector_of(m_b.getInt64Ty()),
                                                                    m_b.operand_slot(0), llvm::Align(64)),
                                              m_kernel.value_types[result]));
}

/// The first tile to end its turn sets where the group is, and the others must come to the same.
void PhaseEmitter::agree_on(std::uint32_t outcome, const Values& keys) {
    Value* const before = m_b.CreateLoad(m_b.getInt32Ty(), m_outcome);
    Value* is_same = m_b.CreateICmpEQ(before, m_b.getInt32(outcome));
    for (std::size_t i = 0; i < keys.size(); ++i) {
        Value* const slot = m_b.field(offsetof(Context, keys) + (4 * i));
        if (!llvm::isa<llvm::Constant>(keys[i]))
            is_same = m_b.CreateAnd(is_same, m_b.CreateICmpEQ(m_b.CreateLoad(m_b.getInt32Ty(), slot), keys[i]));
        if (i == 0 || !llvm::isa<llvm::Constant>(keys[i])) m_b.CreateStore(keys[i], slot);
    }
    m_b.require(m_b.CreateOr(m_b.CreateICmpEQ(before, m_b.getInt32(no_outcome)), is_same));
    m_b.CreateStore(m_b.getInt32(outcome), m_outcome);
}

void PhaseEmitter::arrive(BlockId id, const ir::Instruction& instruction) {
    const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
    if (m_has_exits) {
        m_b.require(m_b.CreateIsNull(m_b.CreateLoad(m_b.getInt64Ty(), present_slot())));
        m_b.CreateStore(m_b.bits_of(m_b.mask), present_slot());
    } else {
        m_b.require(m_b.CreateICmpEQ(m_b.bits_of(m_b.mask), m_b.bits_of(m_present)));
    }
    Values keys;
    for (std::size_t i = 0; i < barrier.keys(); ++i) {
        const Operand key = m_registers.get(instruction.operands[i]);
        keys.push_back(key.shape->is_uniform() ? key.scalar : m_b.first_active(m_b.vector(key)));
        if (!key.shape->is_uniform()) m_b.require(m_b.CreateICmpEQ(m_b.vector(key), m_b.splat(keys.back())));
    }
    agree_on(std::ranges::lower_bound(m_phases.starts, id + 1) - m_phases.starts.begin(), keys);
    const auto offer = [&](std::size_t field, ir::ValueId value) {
        m_b.CreateAlignedStore(m_b.to_bits(m_registers.vector(value), 64), item_slots(field), llvm::Align(8));
    };
    if (barrier.collective != ir::Collective::None)
        offer(offsetof(Context, values), instruction.operands[barrier.keys()]);
    if (barrier.collective == ir::Collective::Shuffle) offer(offsetof(Context, sources), instruction.operands.back());
    m_registers.save_for(id + 1);
    m_b.CreateBr(label(m_has_exits ? m_flow.next(id, m_flow.end()) : m_flow.end()));
}

void PhaseEmitter::send(BlockId from, const ir::Edge& edge, const std::vector<Operand>& arguments, Value* lanes,
                        bool is_blended) {
    is_blended |= m_flow.parked(from).contains(edge.target);
    m_registers.pass(edge, arguments, is_blended ? lanes : nullptr);
    if (is_blended) lanes = m_b.CreateOr(lanes, m_b.CreateLoad(lanes->getType(), parked_at(edge.target)));
    m_b.CreateStore(lanes, parked_at(edge.target));
}

void PhaseEmitter::jump(BlockId from, BlockId to) {
    if (to <= from && !m_analysis.trip_count(to)) {
        Value* const fuel = m_b.CreateSub(m_b.CreateLoad(m_b.getInt32Ty(), m_fuel), m_b.getInt32(1));
        m_b.CreateStore(fuel, m_fuel);
        const auto tick = [&] {
            m_b.call(Service::Tick, from, m_b.bits_of(m_b.mask));
            m_b.CreateStore(m_b.getInt32(laps_per_tick), m_fuel);
        };
        m_b.only_if(m_b.CreateIsNull(fuel), tick, true);
    }
    llvm::BranchInst* const branch = m_b.CreateBr(label(to));
    if (to > from || !m_phases.is_unrolled[to]) return;
    llvm::LLVMContext& context = m_b.getContext();
    llvm::MDNode* const loop = llvm::MDNode::getDistinct(
        context, {nullptr, llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"))});
    loop->replaceOperandWith(0, loop);
    branch->setMetadata(llvm::LLVMContext::MD_loop, loop);
}

void PhaseEmitter::emit_terminator(BlockId id) {
    const ir::Terminator& terminator = m_kernel.blocks[id].terminator;
    if (terminator.kind == ir::Terminator::Kind::Unreachable) {
        m_b.bail_out();
        return;
    }
    if (terminator.edges.empty()) {
        if (!m_has_exits && m_phases.starts.size() > 1) agree_on(ir::native::group_is_done, {});
        jump(id, m_flow.next(id, m_flow.end()));
        return;
    }
    std::vector<std::vector<Operand>> arguments;
    for (const ir::Edge& edge : terminator.edges) {
        arguments.emplace_back();
        for (const ir::ValueId argument : edge.arguments) arguments.back().push_back(m_registers.get(argument));
    }
    if (m_flow.is_divergent(id)) {
        Value* const condition = m_b.CreateFreeze(m_registers.vector(terminator.condition));
        const bool has_one_target = terminator.edges[0].target == terminator.edges[1].target;
        for (std::size_t way = 0; way < 2; ++way)
            send(id, terminator.edges[way], arguments[way],
                 m_b.CreateAnd(way == 0 ? condition : m_b.CreateNot(condition), m_b.mask), has_one_target);
        jump(id, m_flow.next(id));
        return;
    }
    std::vector ways{m_b.GetInsertBlock()};
    if (terminator.is_conditional()) {
        ways = {m_b.new_block(), m_b.new_block()};
        m_b.CreateCondBr(m_registers.get(terminator.condition).scalar, ways[0], ways[1]);
    }
    for (std::size_t way = 0; way < ways.size(); ++way) {
        m_b.SetInsertPoint(ways[way]);
        send(id, terminator.edges[way], arguments[way], m_b.mask, false);
        jump(id, m_flow.next(id, terminator.edges[way].target));
    }
}

} // namespace

void emit_phase(llvm::Function& function, const Phases& phases, BlockId start) {
    PhaseEmitter(function, phases, start).emit();
}

} // namespace ki::codegen
