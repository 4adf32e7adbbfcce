#include "exec/native/worker.hpp"

#include "exec/ops/evaluate.hpp"

#include <cstring>
#include <numeric>

namespace ki::native {
namespace {

/// A loop without a counter may never end, and only an interpreter can tell.
constexpr double max_waiting_seconds = 1;
constexpr unsigned phases_per_tick = 4096;

} // namespace

Worker::Worker(SharedRun& run, const Code& code)
    : m_run(run), m_code(code), m_program(run.program), m_launch(run.situation.launch), m_range(run.situation.range),
      m_tiles(static_cast<std::uint32_t>((ir::volume(m_range.group_size) + m_program.lanes - 1) / m_program.lanes)),
      m_memory(m_launch.kernel, m_launch.bindings, 0, memory::PrivateLayout::ByItem, m_log),
      m_frame(code.image().frame_size), m_watcher(run),
      m_meetings(*this, m_watcher.clock(), m_program.lanes, m_range.sub_group_size) {
    for (ir::ObjectId id = 0; id < m_launch.bindings.size(); ++id) {
        const memory::Region& region = m_memory.region(id);
        m_regions.push_back({region.data, region.size, region.start, region.address});
    }
    // The objects that say what is defined follow in the order of their own.
    for (ir::ObjectId id = 0; m_regions.size() < m_program.lowered.code.objects.size(); ++id) {
        const bool is_local = m_launch.kernel.objects[id].space == ir::Space::Local;
        if (m_launch.kernel.objects[id].space != ir::Space::Private && !m_program.geometry.holds_undefined[id])
            continue;
        m_regions.push_back(ir::native::Region(m_regions[id]));
        if (is_local) m_regions.back().data = m_local_shadows.emplace_back(m_regions[id].size + 4).data();
    }
    services = {serve<&Worker::watch>, serve<&Worker::resolve>, serve<&Worker::evaluate>, serve<&Worker::meet>,
                serve<&Worker::tick>};
    math = math_functions(m_program.target.register_size);
    inputs = run.situation.inputs.data();
    regions = m_regions.data();
    watched_from = m_watcher.watched_from();
    if (m_range.group_size != m_launch.range.group_size)
        m_log.rename_items([this](ir::ItemId item) { return ir::regrouped(item, m_range, m_launch.range.group_size); });
}

// ---- Services

/// No exception can pass through the generated code. An interpreter will meet the same lack of memory, and report it.
template <auto member>
std::uint64_t Worker::serve(Context* context, std::uint32_t detail, std::uint32_t tile, std::uint64_t lanes) noexcept {
    try {
        return (static_cast<Worker*>(context)->*member)(detail, tile, lanes);
    } catch (...) {
        return 0;
    }
}

std::uint64_t Worker::watch(std::uint32_t access, std::uint32_t tile, std::uint64_t lanes) {
    ir::ObjectId object = m_launch.kernel.accesses[access].object;
    if (object == ir::none)
        object = static_cast<ir::ObjectId>(std::bit_cast<const ir::native::Region*>(operands[1][0]) - regions);
    return m_watcher.watch(*this, access, object, tile, lanes) ? 1 : 0;
}

std::uint64_t Worker::resolve(std::uint32_t access, std::uint32_t /*tile*/, std::uint64_t address) {
    const ir::ObjectId object = m_memory.object_at(address);
    if (object == ir::none) return 0;
    const memory::Region& region = m_memory.region(object);
    const bool is_plain = region.space != ir::Space::Private && !m_program.geometry.holds_undefined[object] &&
                          region.allows(m_program.accesses[access]->op, m_launch.kernel.accesses[access]);
    return is_plain ? reinterpret_cast<std::uintptr_t>(&regions[object]) : 0;
}

std::uint64_t Worker::evaluate(std::uint32_t detail, std::uint32_t /*tile*/, std::uint64_t /*lanes*/) {
    const auto op = static_cast<ir::Op>(detail / ir::type_count);
    const ops::Function function = ops::function_for(op, static_cast<ir::Type>(detail % ir::type_count));
    const std::size_t last = ir::arity(op) - 1;
    for (std::uint32_t lane = 0; lane < m_program.lanes; ++lane)
        operands[0][lane] =
            function(operands[0][lane], operands[std::min<std::size_t>(1, last)][lane], operands[last][lane]);
    return 1;
}

std::uint64_t Worker::meet(std::uint32_t barrier, std::uint32_t tile, std::uint64_t lanes) {
    return m_meetings.meet_in_tile(m_launch.kernel.barriers[barrier], tile, lanes) ? 1 : 0;
}

std::uint64_t Worker::tick(std::uint32_t block, std::uint32_t tile, std::uint64_t lanes) {
    const engine::BackEdge& back = m_program.back_edges[m_program.lowered.origins[block]];
    if (may_go_on(back.loop, m_program.prepared.waits.is_in_waiting_loop(back.target))) return 1;
    if (!m_launch.stop) return 0;
    findings::Party running{.site = back.loop};
    const ir::Index size = ir::Group(m_range, group).size;
    for (; lanes != 0; lanes &= lanes - 1) {
        const ir::Index id = ir::unravel((tile * m_program.lanes) + std::countr_zero(lanes), m_range.group_size);
        running.items.push_back(static_cast<std::uint32_t>(ir::ravel(id, size)));
    }
    m_log.begin_group(ir::ravel(group, m_range.groups()));
    m_log.note_interruption({std::move(running)});
    return 0;
}

bool Worker::may_go_on(ir::SiteId loop, bool may_be_waiting) {
    if (m_launch.stop || m_run.has_bailed_out) return false;
    if (!m_first_tick || m_first_tick->first != group) m_first_tick = {group, support::Clock::now()};
    const double seconds = support::seconds_since(m_first_tick->second);
    const engine::Patience* const patience = m_launch.patience;
    if (patience != nullptr && patience->on_end && seconds >= patience->seconds &&
        !std::exchange(m_has_lost_patience, true))
        patience->on_end(
            ir::regrouped({ir::ravel(group, m_range.groups()), 0}, m_range, m_launch.range.group_size).first, loop);
    return !may_be_waiting || m_run.plan.is_sure || seconds < max_waiting_seconds;
}

// ---- Groups

std::uint64_t Worker::find_present_items() {
    const bool has_padding = m_program.geometry.has_padding;
    ir::Index size = m_range.group_size;
    std::uint64_t whole_groups = 0;
    for (unsigned d = 3; d-- > 0;) {
        const std::uint64_t all =
            has_padding && d < m_range.problem.rank ? m_range.problem.size[d] : m_range.global_size[d];
        size[d] = std::min(size[d], all - (group[d] * size[d]));
        whole_groups = all / m_range.group_size[d];
    }
    // Where an exit counts as an arrival, the code changes the entries.
    const bool is_changed = m_launch.kernel.sync.exits_arrive && m_code.image().phases.size() > 1;
    if (std::exchange(m_present_size, size) != size || (is_changed && m_program.geometry.has_absent_items())) {
        std::fill_n(present.begin(), m_tiles, 0);
        for (std::uint64_t row = 0; row < size[1] * size[2]; ++row) {
            const std::uint64_t first = ir::ravel({0, row % size[1], row / size[1]}, m_range.group_size);
            for (std::uint64_t item = first, count = 0; item < first + size[0]; item += count) {
                const std::uint64_t lane = item % m_program.lanes;
                count = std::min(m_program.lanes - lane, first + size[0] - item);
                present[item / m_program.lanes] |= (UINT64_MAX >> (64 - count)) << lane;
            }
        }
    }
    return std::max(whole_groups, group[0] + 1) - group[0];
}

bool Worker::run_phases() {
    const ir::native::Image& image = m_code.image();
    // With the checker of undefined values, no result can show what an earlier group has left.
    if (!m_program.prepared.sources || !m_local_shadows.empty()) m_memory.clear();
    for (const memory::Bytes& shadow : m_local_shadows) std::memset(shadow.data(), 0, shadow.size());
    std::memset(m_frame.data(), 0, image.private_size);
    m_watcher.begin_group();
    std::int32_t phase = 0;
    for (unsigned count = 1; (phase = m_code.phase(phase)(this, m_frame.data())) > 0; ++count) {
        const ir::Barrier& barrier = m_launch.kernel.barriers[image.phases[phase].barrier];
        if (!m_meetings.pass(barrier, m_tiles)) return false;
        m_watcher.pass_barrier();
        if (count % phases_per_tick == 0 && !may_go_on(barrier.site, !m_program.prepared.waits.is_empty()))
            return false;
    }
    return phase == ir::native::group_is_done && m_watcher.end_group();
}

std::uint64_t Worker::run(std::uint64_t first, std::uint64_t end) {
    const ir::native::Image& image = m_code.image();
    const bool runs_rows = image.phases.size() == 1 && image.private_size == 0 && m_memory.storage().empty() &&
                           m_run.plan.global_cells == 0;
    const ir::Index all = m_range.groups();
    ir::Index next = ir::unravel(first, all);
    std::uint64_t position = first;
    while (position < end && !m_launch.stop.load(std::memory_order_relaxed) &&
           !m_run.has_bailed_out.load(std::memory_order_relaxed)) {
        group = next;
        const std::uint64_t alike = find_present_items();
        const std::uint64_t count = groups = runs_rows ? std::min(alike, end - position) : 1;
        if (!run_phases()) {
            if (!m_launch.stop) m_run.has_bailed_out = true;
            break;
        }
        position += count;
        next[0] += count;
        for (unsigned d = 0; d < 2 && next[d] == all[d]; ++d) {
            next[d] = 0;
            ++next[d + 1];
        }
    }
    return position - first;
}

} // namespace ki::native
