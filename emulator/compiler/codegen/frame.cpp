#include "compiler/codegen/frame.hpp"

#include <algorithm>

namespace ki::codegen {

Frame::Frame(const Analysis& analysis)
    : m_analysis(analysis), m_kernel(analysis.kernel), m_objects(m_kernel.objects.size()),
      m_slots(m_kernel.value_types.size()), m_live(m_kernel.blocks.size()), m_costs(m_slots.size(), max_cost + 1) {
    for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id)
        m_has_barriers |= group_barrier_of(m_kernel, id) != nullptr;
    place_objects();
    m_private_size = m_size;
    find_costs();
    if (m_has_barriers) place_values();
}

std::uint64_t Frame::allot(std::uint64_t bytes_per_tile) {
    constexpr std::uint64_t line = 64;
    return std::exchange(m_size, m_size + (((bytes_per_tile * m_analysis.request.tiles()) + line - 1) / line * line));
}

void Frame::place_objects() {
    constexpr std::uint64_t max_stack = 16384;
    for (const ir::Block& block : m_kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            if (!ir::is_access(instruction.op)) continue;
            const ir::Access& access = m_kernel.accesses[instruction.detail];
            if (access.object == ir::none || m_kernel.objects[access.object].space != ir::Space::Private) continue;
            Private& own = m_objects[access.object];
            own.granule = std::min<unsigned>({own.granule, access.component_size, access.alignment});
            own.size =
                ((m_kernel.objects[access.object].size / own.granule) + 1) * own.granule * m_analysis.request.lanes;
        }
    }
    std::uint64_t stack = 0;
    for (Private& own : m_objects) {
        own.is_on_stack = !m_has_barriers && stack + own.size <= max_stack;
        if (own.is_on_stack) stack += own.size;
        else own.offset = allot(own.size);
    }
}

void Frame::find_costs() {
    for (const ir::Preset& preset : m_kernel.presets) m_costs[preset.value] = 0;
    for (const ir::Block& block : m_kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            const ir::Op op = instruction.op;
            if (op != ir::Op::Query && op > ir::Op::Select && (op < ir::Op::ExtendS || op > ir::Op::Wrap)) continue;
            const bool divides_slowly =
                op >= ir::Op::DivS && op <= ir::Op::RemU && !m_analysis.shape(instruction.operands[1]).is_constant();
            unsigned cost = m_analysis.shape(instruction.results[0]).has_vector() ? 8 : 1;
            if (divides_slowly) cost += max_cost;
            for (const ir::ValueId operand : instruction.operands) cost += m_costs[operand];
            m_costs[instruction.results[0]] = std::min(cost, max_cost + 1);
        }
    }
}

/// Walks back from the uses of each value to its definition.
void Frame::place_values() {
    std::vector<std::vector<ir::BlockId>> predecessors(m_kernel.blocks.size());
    std::vector<std::vector<ir::BlockId>> uses(m_slots.size());
    for (ir::BlockId id = 0; id < m_kernel.blocks.size(); ++id) {
        if (!m_analysis.flow.is_reached(id)) continue;
        const auto note = [&](ir::ValueId value) {
            if (!is_recomputed(value) && m_analysis.block_of(value) != id) uses[value].push_back(id);
        };
        const ir::Block& block = m_kernel.blocks[id];
        for (const ir::Instruction& instruction : block.instructions) std::ranges::for_each(instruction.operands, note);
        if (block.terminator.is_conditional()) note(block.terminator.condition);
        for (const ir::Edge& edge : block.terminator.edges) {
            std::ranges::for_each(edge.arguments, note);
            predecessors[edge.target].push_back(id);
        }
    }
    std::vector<ir::ValueId> last_seen(m_kernel.blocks.size(), ir::none);
    for (ir::ValueId value = 0; value < uses.size(); ++value) {
        bool is_kept = false;
        for (std::vector<ir::BlockId>& pending = uses[value]; !pending.empty();) {
            const ir::BlockId block = pending.back();
            pending.pop_back();
            if (block == m_analysis.block_of(value) || std::exchange(last_seen[block], value) == value) continue;
            pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
            if (block == 0 || group_barrier_of(m_kernel, block - 1) == nullptr) continue;
            m_live[block].push_back(value);
            is_kept = true;
        }
        if (!is_kept) continue;
        const Shape& shape = m_analysis.shape(value);
        const std::uint64_t size = ir::size_of(m_kernel.value_types[value]);
        if (shape.has_scalar()) m_slots[value].scalars = allot(size);
        if (shape.has_vector()) m_slots[value].vectors = allot(size * m_analysis.request.lanes);
    }
}

} // namespace ki::codegen
