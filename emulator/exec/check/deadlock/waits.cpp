#include "exec/check/deadlock/waits.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ki::check {

using ir::Op;
using ir::ValueId;

/// What in a loop can influence its end, its barriers, or memory that is polled.
class Waits::Slice {
public:
    Slice(const Waits& waits, ir::BlockId loop)
        : m_kernel(waits.m_kernel), m_loop(loop), m_latch(waits.m_loops.latch(loop)) {
        std::vector<ir::BlockId> branches;
        for (ir::BlockId id = loop; id <= m_latch; ++id) {
            const ir::Block& block = m_kernel.blocks[id];
            for (const ir::Instruction& instruction : block.instructions) {
                for (const ValueId result : instruction.results) m_definitions[result] = &instruction;
                if (!ir::is_access(instruction.op)) continue;
                const ir::Access& access = m_kernel.accesses[instruction.detail];
                if (ir::writes(instruction.op, access) && waits.is_polled(access.object))
                    m_pending.insert(m_pending.end(), instruction.operands.begin(), instruction.operands.end());
            }
            if (block.terminator.is_conditional()) branches.push_back(id);
            for (const ir::Edge& edge : block.terminator.edges)
                for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                    m_arguments.emplace(m_kernel.blocks[edge.target].parameters[i], edge.arguments[i]);
        }
        do {
            while (!m_pending.empty()) {
                const ValueId value = m_pending.back();
                m_pending.pop_back();
                if (m_values.insert(value).second) follow(value);
            }
            std::erase_if(branches, [&](ir::BlockId branch) {
                if (is_side_trip(waits, branch)) return false;
                m_pending.push_back(m_kernel.blocks[branch].terminator.condition);
                return true;
            });
        } while (!m_pending.empty());
    }

    const std::vector<std::uint32_t>& reads() const { return m_reads; }

    std::vector<ValueId> state() const {
        std::vector<ValueId> parameters = m_kernel.blocks[m_loop].parameters;
        std::erase_if(parameters, [&](ValueId parameter) { return !m_values.contains(parameter); });
        return parameters;
    }

    bool may_repeat_its_state() const {
        return std::ranges::none_of(state(), [&](ValueId parameter) { return is_counter(parameter); });
    }

private:
    /// Whether both ways of a branch rejoin with nothing changed that matters so far, as those of a back-off do.
    bool is_side_trip(const Waits& waits, ir::BlockId branch) const {
        constexpr ir::BlockId max_blocks = 64;
        const ir::Terminator& terminator = m_kernel.blocks[branch].terminator;
        const ir::BlockId rejoin = terminator.rejoin;
        if (terminator.decides_barrier || rejoin <= branch || rejoin > m_latch || rejoin - branch > max_blocks)
            return false;
        const auto matters = [&](const ir::Instruction& instruction) {
            return instruction.op == Op::Barrier ||
                   (ir::is_access(instruction.op) &&
                    ir::writes(instruction.op, m_kernel.accesses[instruction.detail]) &&
                    waits.is_polled(m_kernel.accesses[instruction.detail].object));
        };
        const auto leads_out = [&](const ir::Edge& edge) { return edge.target <= branch || edge.target > rejoin; };
        const auto is_in_slice = [&](ValueId value) { return m_values.contains(value); };
        for (ir::BlockId id = branch; id < rejoin; ++id) {
            const ir::Block& block = m_kernel.blocks[id];
            if (block.terminator.edges.empty() || std::ranges::any_of(block.terminator.edges, leads_out) ||
                (id != branch && std::ranges::any_of(block.instructions, matters)) ||
                std::ranges::any_of(m_kernel.blocks[id + 1].parameters, is_in_slice))
                return false;
        }
        return true;
    }

    void follow(ValueId value) {
        for (auto [passed, end] = m_arguments.equal_range(value); passed != end; ++passed)
            m_pending.push_back(passed->second);
        const auto found = m_definitions.find(value);
        if (found == m_definitions.end()) return;
        const ir::Instruction& instruction = *found->second;
        // The keys of a collective do not change its result.
        const std::size_t keys = instruction.op == Op::Barrier ? m_kernel.barriers[instruction.detail].keys() : 0;
        m_pending.insert(m_pending.end(), instruction.operands.begin() + static_cast<std::ptrdiff_t>(keys),
                         instruction.operands.end());
        if (ir::is_access(instruction.op)) m_reads.push_back(instruction.detail);
    }

    /// One that each iteration moves on by the same step.
    bool is_counter(ValueId parameter) const {
        const auto found = m_definitions.find(m_arguments.find(parameter)->second);
        if (found == m_definitions.end()) return false;
        const ir::Instruction& next = *found->second;
        return (next.op == Op::Add || next.op == Op::Sub) && next.operands[0] == parameter &&
               !m_definitions.contains(next.operands[1]) && !m_arguments.contains(next.operands[1]);
    }

    const ir::Kernel& m_kernel;
    ir::BlockId m_loop;
    ir::BlockId m_latch;
    std::unordered_map<ValueId, const ir::Instruction*> m_definitions;
    std::unordered_multimap<ValueId, ValueId> m_arguments; ///< By parameter.
    std::vector<ValueId> m_pending;
    std::set<ValueId> m_values;
    std::vector<std::uint32_t> m_reads;
};

void Waits::mark(std::vector<bool>& objects, ir::ObjectId object) const {
    objects[std::min<std::size_t>(object, m_kernel.objects.size())] = true;
    const auto is_buffer = [&](ir::ObjectId id) {
        return m_kernel.objects[id].parameter != ir::none && m_kernel.objects[id].space != ir::Space::Local;
    };
    if (!m_may_buffers_overlap || object == ir::none || !is_buffer(object)) return;
    for (ir::ObjectId other = 0; other < m_kernel.objects.size(); ++other)
        if (is_buffer(other)) objects[other] = true;
}

Waits::Waits(ir::Kernel& kernel, bool may_buffers_overlap)
    : m_kernel(kernel), m_may_buffers_overlap(may_buffers_overlap), m_loops(kernel), m_polls(kernel.accesses.size()),
      m_polled(kernel.objects.size() + 1), m_written(m_polled) {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        m_states.clear();
        for (ir::BlockId loop = 0; loop < kernel.blocks.size(); ++loop) {
            if (m_loops.latch(loop) == ir::none) continue;
            const Slice slice(*this, loop);
            if (!slice.may_repeat_its_state()) continue;
            m_states[loop] = slice.state();
            for (const std::uint32_t access : slice.reads()) {
                const ir::ObjectId object = kernel.accesses[access].object;
                has_grown |= !m_polled[std::min<std::size_t>(object, kernel.objects.size())];
                mark(m_polled, object);
                m_polls[access] = true;
            }
        }
    }
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            if (!ir::is_access(instruction.op)) continue;
            ir::Access& access = kernel.accesses[instruction.detail];
            const bool writes = ir::writes(instruction.op, access);
            if (writes) mark(m_written, access.object);
            access.is_observed |= m_polls[instruction.detail] || (writes && is_polled(access.object));
        }
    }
}

bool Waits::is_in_waiting_loop(ir::BlockId loop) const {
    while (loop != ir::none && !m_states.contains(loop)) loop = m_loops.parent(loop);
    return loop != ir::none;
}

bool Waits::is_polled(ir::ObjectId object) const {
    return object == ir::none ? std::ranges::count(m_polled, true) != 0 : m_polled[object] || m_polled.back();
}

bool Waits::can_other_groups_change(ir::ObjectId object) const {
    return m_kernel.objects[object].space == ir::Space::Global && is_written(object);
}

bool Waits::can_wait_for_other_groups() const {
    for (ir::ObjectId object = 0; object < m_kernel.objects.size(); ++object)
        if (is_polled(object) && can_other_groups_change(object)) return true;
    return false;
}

bool Waits::holds_for(std::span<const memory::Binding> bindings) const {
    if (m_may_buffers_overlap) return true;
    for (ir::ObjectId object = 0; object < bindings.size(); ++object)
        for (ir::ObjectId other = 0; is_polled(object) && bindings[object].data != nullptr && other < bindings.size();
             ++other)
            if (other != object && is_written(other) && bindings[object].overlaps(bindings[other])) return false;
    return true;
}

ir::SiteId Waits::find_writer(ir::ObjectId object, ir::BlockId loop) const {
    for (std::size_t i = m_loops.latch(loop) + 1 - loop; i < m_kernel.blocks.size(); ++i)
        for (const ir::Instruction& instruction : m_kernel.blocks[(loop + i) % m_kernel.blocks.size()].instructions)
            if (ir::is_access(instruction.op) && m_kernel.accesses[instruction.detail].object == object &&
                ir::writes(instruction.op, m_kernel.accesses[instruction.detail]))
                return instruction.site;
    return ir::none;
}

} // namespace ki::check
