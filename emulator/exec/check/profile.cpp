#include "exec/check/profile.hpp"

namespace ki::check {
namespace {

using ir::Op;

void add_bytes(findings::Work& work, Op op, const ir::Access& access, ir::Space space, std::uint64_t items) {
    const auto index = static_cast<std::size_t>(space);
    if (op == Op::Load || (op == Op::Atomic && access.atomic != ir::AtomicOp::Store))
        work.read.at(index) += items * access.size();
    if (ir::writes(op, access)) work.written.at(index) += items * access.size();
}

} // namespace

std::vector<Stretch> add_counts(ir::Kernel& kernel) {
    std::vector<Stretch> stretches;
    const auto work_at = [&](ir::SiteId site) -> findings::Work& {
        return stretches.back()[std::min<std::size_t>(site, kernel.sites.size())];
    };
    for (ir::Block& block : kernel.blocks) {
        const auto begin_stretch = [&] {
            block.instructions.push_back({.op = Op::Count, .detail = static_cast<std::uint32_t>(stretches.size())});
            stretches.emplace_back();
        };
        const std::vector<ir::Instruction> original = std::exchange(block.instructions, {});
        begin_stretch();
        for (const ir::Instruction& instruction : original) {
            block.instructions.push_back(instruction);
            if (ir::effects(instruction.op).profile == ir::Effects::Profile::Free) continue;
            findings::Work& work = work_at(instruction.site);
            ++work.instructions;
            if (ir::is_access(instruction.op)) {
                ir::Access& access = kernel.accesses[instruction.detail];
                if (access.object == ir::none) access.is_observed = true;
                else add_bytes(work, instruction.op, access, kernel.objects[access.object].space, 1);
            } else if (instruction.op == Op::Barrier) {
                ++work.barriers;
                // Items that diverge never get past it.
                begin_stretch();
            }
        }
        if (block.terminator.is_conditional()) ++work_at(block.terminator.site).instructions;
    }
    return stretches;
}

Profiler::Profiler(SharedProfile& shared, std::uint32_t sub_group_size)
    : m_shared(shared), m_sub_group_size(sub_group_size), m_entries(shared.stretches.size()),
      m_by_site(shared.by_site.size()) {}

Profiler::~Profiler() {
    for (std::size_t stretch = 0; stretch < m_entries.size(); ++stretch) {
        for (const auto& [site, work] : m_shared.stretches[stretch]) {
            m_by_site[site].add(work, m_entries[stretch].items);
            m_by_site[site].lanes += work.instructions * m_entries[stretch].lanes;
        }
    }
    const std::scoped_lock lock(m_shared.mutex);
    for (std::size_t site = 0; site < m_by_site.size(); ++site) m_shared.by_site[site].add(m_by_site[site]);
}

void Profiler::count(std::uint32_t stretch, std::span<const std::uint32_t> items) {
    Entries& entries = m_entries[stretch];
    entries.items += items.size();
    if (items.size() == m_items) {
        entries.lanes += m_items;
        return;
    }
    std::uint32_t end = 0;
    for (const std::uint32_t item : items) {
        if (item < end) continue;
        const std::uint32_t first = item - (item % m_sub_group_size);
        end = std::min(first + m_sub_group_size, m_items);
        entries.lanes += end - first;
    }
}

void Profiler::count(const ir::Instruction& instruction, const ir::Access& access, const Batch& batch) {
    if (access.object == ir::none)
        add_bytes(m_by_site[std::min<std::size_t>(instruction.site, m_by_site.size() - 1)], instruction.op, access,
                  batch.region->space, batch.items.size());
}

} // namespace ki::check
