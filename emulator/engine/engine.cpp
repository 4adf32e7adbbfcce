#include "engine/engine.hpp"

namespace ki::engine {
namespace {

constexpr unsigned max_turns_since_divergence = 64;

} // namespace

Worker::Worker(const Launch& launch, std::uint32_t capacity, memory::PrivateLayout layout)
    : m_launch(launch), m_memory(launch.kernel, launch.bindings, capacity, layout, m_log),
      m_rendezvous(launch.kernel, capacity) {}

std::uint64_t Worker::run(std::uint64_t first, std::uint64_t end) {
    const ir::Index groups = m_launch.range.groups();
    ir::Index id = ir::unravel(first, groups);
    std::uint64_t linear = first;
    for (; linear < end && !m_launch.stop.load(std::memory_order_relaxed); ++linear) {
        m_group = ir::Group(m_launch.range, id);
        m_log.begin_group(linear);
        m_memory.clear();
        m_rendezvous.open(m_group.items());
        run_group();
        m_log.flush_prints();
        for (unsigned d = 0; d < 3 && ++id[d] == groups[d]; ++d) id[d] = 0;
    }
    return linear - first;
}

bool Worker::should_abandon(unsigned turns_since_divergence) const {
    return m_launch.stop.load(std::memory_order_relaxed) || turns_since_divergence > max_turns_since_divergence;
}

void Worker::print(const ir::Instruction& instruction, std::uint32_t item, std::span<const ops::PrintedValue> values) {
    if (m_log.is_output_full()) return;
    m_log.print(item, ops::format_print(m_launch.kernel.prints[instruction.detail], values,
                                        [&](std::uint64_t address) { return m_memory.read_string(item, address); }));
}

void Worker::check_exit(const ir::Terminator& exit, std::uint32_t item) {
    if (exit.kind == ir::Terminator::Kind::Unreachable)
        m_log.note({exit.site, report::Cause::Kind::Unreachable}, item, [&] { return report::Unreachable{exit.site}; });
}

} // namespace ki::engine
