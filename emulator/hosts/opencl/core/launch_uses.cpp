#include "hosts/opencl/core/launch_uses.hpp"

#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {
namespace {

constexpr unsigned writing_kinds = (1U << ir::writing_access) | (1U << (ir::writing_access | ir::atomic_access));
/// A launch that is no larger is traced among a context's first commands.
constexpr std::uint64_t few_items = 1024;
/// Comparing so many bytes of the host's memory for each item costs less than recording which are read.
constexpr std::uint64_t compared_per_item = 256;

} // namespace

LaunchUses::LaunchUses(const Launch& launch)
    : m_launch(launch), m_kinds(launch.executable->access_kinds(launch.code)), m_arguments(launch.memories.size()) {
    const std::uint64_t items = ir::volume(launch.range.global_size);
    const Context& context = *launch.context;
    const bool may_race =
        command_order().is_on() &&
        (context.has_parallel_commands || (context.commands <= always_traced_commands && items <= few_items));
    for (std::size_t i = 0; i < m_arguments.size(); ++i) {
        const Memory* const memory = launch.memories[i].get();
        if (memory == nullptr) continue;
        const Allocation& allocation = *memory->allocation;
        const unsigned kinds = m_kinds[i] | m_kinds.back();
        m_arguments[i].access.emplace(memory, (kinds & writing_kinds) != 0);
        if (kinds == 0) continue;
        // This goes by the kernel's code, since a device may move a whole buffer whichever part of it a launch touches.
        if (!allocation.mappings.empty())
            memory->check_unmapped(
                (m_kinds[i] & writing_kinds) != 0,
                fmt::format("kernel {}, through '{}',", launch.code.name, launch.code.parameters[i].name),
                launch.code.name);
        const bool may_miss_change =
            allocation.has_hosts_memory() &&
            (memory->size > items * compared_per_item || allocation.view->first_change(memory->all_bytes()));
        if (may_race || may_miss_change || (allocation.is_watched && (kinds & writing_kinds) != 0) ||
            !allocation.suspicions.empty())
            m_arguments[i].footprint = std::make_unique<check::Footprint>(memory->size, kinds);
    }
}

support::ByteSet LaunchUses::bytes_read(std::size_t argument) const {
    return footprint(argument) == nullptr ? support::ByteSet()
                                          : footprint(argument)->bytes(0, m_launch.memories[argument]->offset);
}

void LaunchUses::finish() const {
    for (std::size_t i = 0; i < m_arguments.size() && command_order().is_on(); ++i) {
        const Memory* const memory = m_launch.memories[i].get();
        for (unsigned kind = 0; memory != nullptr && kind < ir::access_kinds; ++kind) {
            const check::Footprint* const exact = footprint(i);
            if ((((m_kinds[i] | (exact != nullptr ? m_kinds.back() : 0)) >> kind) & 1U) == 0) continue;
            support::ByteSet bytes = exact != nullptr ? exact->bytes(kind, memory->offset) : memory->all_bytes();
            if (bytes.is_empty()) continue;
            if (exact != nullptr && kind != ir::writing_access) memory->check_unchanged(bytes);
            memory->note_use(kind, std::move(bytes), exact != nullptr);
            if ((kind & ir::writing_access) != 0) memory->allocation->has_unseen_results = true;
        }
    }
}

} // namespace ki::opencl
