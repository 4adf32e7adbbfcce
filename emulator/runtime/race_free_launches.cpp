#include "runtime/race_free_launches.hpp"

namespace ki::runtime {
namespace {

constexpr std::size_t max_keys = 4096;

} // namespace

RaceFreeLaunches::RaceFreeLaunches(const ir::Kernel& kernel) {
    std::vector<std::vector<ir::ValueId>> inputs(kernel.value_types.size());
    std::vector<bool> is_data(inputs.size());
    std::vector<ir::ValueId> pending;
    for (const ir::Block& block : kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            for (const ir::ValueId result : instruction.results) {
                if (result == ir::none) continue;
                inputs[result] = instruction.operands;
                is_data[result] = !ir::is_pure(instruction.op) && instruction.op != ir::Op::Query;
            }
            // What an atomic orders depends on timing.
            m_depends_on_data |= instruction.op == ir::Op::Atomic;
            if (!ir::is_access(instruction.op)) continue;
            const ir::Access& access = kernel.accesses[instruction.detail];
            if (access.object == ir::none || kernel.objects[access.object].space == ir::Space::Global ||
                kernel.objects[access.object].space == ir::Space::Constant)
                std::copy_n(instruction.operands.begin(), access.terms.size(), std::back_inserter(pending));
        }
        if (block.terminator.is_conditional()) pending.push_back(block.terminator.condition);
        for (const ir::Edge& edge : block.terminator.edges)
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                inputs[kernel.blocks[edge.target].parameters[i]].push_back(edge.arguments[i]);
    }
    std::vector<bool> decides(inputs.size());
    while (!pending.empty()) {
        const ir::ValueId value = pending.back();
        pending.pop_back();
        if (decides[value]) continue;
        decides[value] = true;
        m_depends_on_data |= is_data[value];
        pending.insert(pending.end(), inputs[value].begin(), inputs[value].end());
    }
    for (std::size_t i = 0; i < kernel.presets.size(); ++i)
        if (decides[kernel.presets[i].value] && kernel.presets[i].kind != ir::Preset::Kind::Constant)
            m_deciding_presets.push_back(i);
}

RaceFreeLaunches::Key RaceFreeLaunches::key_of(const engine::Launch& launch) const {
    const ir::Range& range = launch.range;
    if (m_depends_on_data) return {};
    Key key{range.dimensions, range.sub_group_size, range.problem.rank,
            static_cast<std::uint64_t>(range.problem.padding)};
    for (const ir::Index& sizes : {range.global_size, range.group_size, range.offset})
        key.insert(key.end(), sizes.begin(), sizes.end());
    for (unsigned d = 0; d < range.problem.rank; ++d)
        key.insert(key.end(), {range.problem.size[d], range.problem.group_size[d]});
    for (const std::size_t preset : m_deciding_presets) key.push_back(launch.presets[preset]);
    for (const memory::Binding& binding : launch.bindings) {
        key.insert(key.end(), {binding.size, binding.start, binding.address, binding.is_read_only ? 1U : 0U});
        if (binding.data != nullptr && std::ranges::any_of(launch.bindings, [&](const memory::Binding& other) {
                return &other != &binding && binding.overlaps(other);
            }))
            return {};
    }
    return key;
}

bool RaceFreeLaunches::contains(const Key& key) const {
    const std::scoped_lock lock(m_mutex);
    return m_keys.contains(key);
}

void RaceFreeLaunches::add(Key key) {
    const std::scoped_lock lock(m_mutex);
    if (m_keys.size() == max_keys) m_keys.clear();
    if (!key.empty()) m_keys.insert(std::move(key));
}

} // namespace ki::runtime
