#include "exec/check/races/plan.hpp"

#include <map>
#include <numeric>
#include <set>

namespace ki::check {
namespace {

using ir::Op;
using Uses = RacePlan::Uses;

Uses uses_by(const ir::Instruction& instruction, const ir::Access& access, ir::MemoryScope everyone) {
    return {ir::writes(instruction.op, access), instruction.op != Op::Atomic || access.ordering.scope < everyone};
}

/// Cuts the code at each barrier that is sure to order the group's local memory. What an item can run without passing
/// one is a phase, and only accesses of one phase can race there.
class Phases {
public:
    explicit Phases(const ir::Kernel& kernel) : m_leaders(kernel.blocks.size()) {
        std::iota(m_leaders.begin(), m_leaders.end(), 0);
        std::vector<bool> has_local_flag(kernel.value_types.size());
        for (const ir::Preset& preset : kernel.presets)
            has_local_flag[preset.value] =
                preset.kind == ir::Preset::Kind::Constant && (preset.bits & ir::local_fence) != 0;

        for (std::size_t block = 0; block < kernel.blocks.size(); ++block) {
            std::size_t stretch = block;
            for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
                if (ir::is_access(instruction.op)) m_accesses.emplace_back(&instruction, stretch);
                if (instruction.op != Op::Barrier) continue;
                const ir::Barrier& barrier = kernel.barriers[instruction.detail];
                if (barrier.is_fence && barrier.scope == ir::Scope::Group && has_local_flag[instruction.operands[0]])
                    stretch = m_leaders.emplace_back(m_leaders.size());
            }
            for (const ir::Edge& edge : kernel.blocks[block].terminator.edges)
                m_leaders[leader(edge.target)] = leader(stretch);
        }
        for (auto& [instruction, stretch] : m_accesses) stretch = leader(stretch);
    }

    /// Returns each access with the number of its phase.
    const std::vector<std::pair<const ir::Instruction*, std::size_t>>& accesses() const { return m_accesses; }

private:
    std::size_t leader(std::size_t stretch) {
        while (m_leaders[stretch] != stretch) stretch = m_leaders[stretch] = m_leaders[m_leaders[stretch]];
        return stretch;
    }

    std::vector<std::size_t> m_leaders;
    std::vector<std::pair<const ir::Instruction*, std::size_t>> m_accesses;
};

} // namespace

void Uses::add(const Uses& other) {
    writes |= other.writes;
    is_unprotected |= other.is_unprotected;
}

RacePlan::RacePlan(ir::Kernel& kernel)
    : m_kernel(kernel), m_accesses(kernel.accesses.size()), m_uses(kernel.objects.size()) {
    watch_local_accesses();
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            note_sync_features(instruction);
            if (!ir::is_access(instruction.op)) continue;
            ir::Access& access = kernel.accesses[instruction.detail];
            const bool is_known = access.object != ir::none;
            (is_known ? m_uses[access.object] : m_uses_of_any)
                .add(uses_by(instruction, access, ir::MemoryScope::Device));
            if (!is_known || kernel.objects[access.object].space == ir::Space::Global ||
                kernel.objects[access.object].space == ir::Space::Constant)
                m_accesses[instruction.detail] = true;
            access.is_observed |= m_accesses[instruction.detail] || instruction.op == Op::Atomic;
        }
    }
}

void RacePlan::note_sync_features(const ir::Instruction& instruction) {
    static_assert(ir::count_opcodes(ir::orders_memory) == 3, "each way to order accesses is noted here");
    if (instruction.op == Op::Barrier) {
        const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
        m_sync.has_sub_group_barriers |= barrier.is_fence && barrier.scope != ir::Scope::Group;
        const auto names_all_lanes = [&](const ir::Preset& preset) {
            return preset.value == instruction.operands[barrier.arguments - 1] &&
                   preset.kind == ir::Preset::Kind::Constant && preset.bits == UINT32_MAX;
        };
        m_has_partial_barriers |=
            barrier.scope == ir::Scope::Named || (barrier.scope == ir::Scope::Mask && barrier.is_fence &&
                                                  std::ranges::none_of(m_kernel.presets, names_all_lanes));
    }
    if (instruction.op != Op::Atomic && instruction.op != Op::Fence) return;
    m_has_atomics |= instruction.op == Op::Atomic;
    const ir::Ordering ordering = instruction.op == Op::Fence ? ir::fence_ordering(instruction.detail)
                                                              : m_kernel.accesses[instruction.detail].ordering;
    if (ordering.order == ir::MemoryOrder::Relaxed && ordering.on_failure == ir::MemoryOrder::Relaxed) return;
    m_acquires |= ir::acquires(ordering.order) || ir::acquires(ordering.on_failure);
    m_releases |= ir::releases(ordering.order);
    m_sync.has_fences |= instruction.op == Op::Fence;
    m_sync.scopes.set(static_cast<std::size_t>(ordering.scope));
}

void RacePlan::watch_local_accesses() {
    const Phases phases(m_kernel);
    std::map<std::pair<std::size_t, ir::ObjectId>, Uses> uses;
    std::set<ir::ObjectId> copied; // A copy lasts across barriers.
    std::set<std::size_t> with_atomics;
    for (const auto& [instruction, phase] : phases.accesses()) {
        const ir::Access& access = m_kernel.accesses[instruction->detail];
        uses[{phase, access.object}].add(uses_by(*instruction, access, ir::MemoryScope::Group));
        if (access.is_async) copied.insert(access.object);
        if (instruction->op == Op::Atomic) with_atomics.insert(phase);
    }
    for (const auto& [instruction, phase] : phases.accesses()) {
        const ir::ObjectId object = m_kernel.accesses[instruction->detail].object;
        if (object != ir::none && m_kernel.objects[object].space != ir::Space::Local) continue;
        Uses nearby = uses[{phase, object}];
        nearby.add(uses[{phase, ir::none}]);
        if (object != ir::none && !nearby.may_race() && !copied.contains(object) && !copied.contains(ir::none))
            continue;
        m_accesses[instruction->detail] = true;
        m_has_atomics_beside_local_accesses |= with_atomics.contains(phase);
    }
}

RacePlan::ForLaunch RacePlan::for_launch(std::span<const memory::Binding> bindings, bool has_weak_memory) const {
    ForLaunch plan{m_accesses, std::vector<bool>(bindings.size()), m_sync, std::vector<bool>(bindings.size())};
    std::vector<ir::ObjectId> buffers;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id) {
        plan.objects[id] = m_kernel.objects[id].space == ir::Space::Local;
        if (m_kernel.objects[id].parameter != ir::none && bindings[id].data != nullptr) buffers.push_back(id);
    }

    for (const ir::ObjectId buffer : buffers) {
        Uses all;
        for (const ir::ObjectId other : buffers) {
            if (!bindings[buffer].overlaps(bindings[other])) continue;
            Uses own = m_uses[other];
            own.add(m_uses_of_any);
            own.writes &= m_kernel.objects[other].space == ir::Space::Global && !bindings[other].is_read_only;
            all.add(own);
        }
        plan.objects[buffer] = all.may_race();
        plan.written_buffers[buffer] = all.writes;
        plan.may_groups_race |= all.may_race();
    }
    for (std::size_t i = 0; i < plan.accesses.size(); ++i)
        if (const ir::ObjectId object = m_kernel.accesses[i].object; object != ir::none && !plan.objects[object])
            plan.accesses[i] = false;
    // Fences order nothing between items unless an atomic carries them.
    if (m_has_atomics && m_acquires && m_releases)
        plan.sync.has_atomic_order = {m_has_atomics_beside_local_accesses || has_weak_memory,
                                      plan.may_groups_race || has_weak_memory};
    if (m_has_partial_barriers) plan.sync.has_atomic_order = {true, plan.may_groups_race || has_weak_memory};
    return plan;
}

} // namespace ki::check
