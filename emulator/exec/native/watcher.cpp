#include "exec/native/watcher.hpp"

namespace ki::native {

using ir::Op;

template <class Visit> bool Watcher::Part::all_stretches(Visit visit) const {
    std::uint32_t start = offsets[std::countr_zero(lanes)];
    std::uint32_t end = start;
    for (std::uint64_t rest = lanes; rest != 0; rest &= rest - 1) {
        const std::uint32_t offset = offsets[std::countr_zero(rest)];
        if (offset != end && !visit(start + begin, end - start)) return false;
        if (offset != end) start = offset;
        end = offset + size;
    }
    return visit(start + begin, end - start);
}

template <class Visit> bool Watcher::Part::all_cells(const Plan::Object& plan, Visit visit) const {
    // The stores to cells would make the compiler load these again.
    const auto [shift, base, start] = std::tuple(plan.cell_shift, plan.first_cell, begin);
    const auto all_lanes = [&](auto count) {
        bool holds = true;
        for (std::uint64_t rest = lanes; rest != 0; rest &= rest - 1) {
            const unsigned lane = std::countr_zero(rest);
            const std::uint64_t first = base + ((offsets[lane] + start) >> shift);
            for (std::uint32_t i = 0; i < count; ++i) holds &= visit(first + i, lane, i);
        }
        return holds;
    };
    return size >> shift == 1 ? all_lanes(std::integral_constant<std::uint32_t, 1>()) : all_lanes(size >> shift);
}

Watcher::Watcher(const SharedRun& run)
    : m_run(run), m_clock(run.plan.local_cells + run.plan.global_cells != 0), m_local_cells(run.plan.local_cells),
      m_local_bytes(run.plan.local_cells), m_global_cells(run.touched_cells) {
    for (std::uint32_t i = 0; i < run.plan.duties.size(); ++i) {
        m_watched_from.push_back(run.plan.duties[i] == 0 ? UINT32_MAX : 0);
        const ir::ObjectId object = run.program.lowered.code.accesses[i].object;
        if (run.plan.duties[i] != checks_definedness || object == ir::none) continue;
        const Plan::Object& plan = run.plan.objects[object];
        if (!plan.is_local) skip_defined(i, plan.defined_size);
        else if (!plan.is_same_in_all_groups) m_prefixes[object].accesses.push_back(i);
    }
}

void Watcher::skip_defined(std::uint32_t access, std::uint64_t defined_size) {
    const std::uint64_t size = m_run.program.lowered.code.accesses[access].size();
    m_watched_from[access] = static_cast<std::uint32_t>(std::max(defined_size + 1, size) - size);
}

void Watcher::begin_group() {
    if (m_clock.begin_group()) std::ranges::fill(m_local_cells, Cell{});
    for (auto& [object, prefix] : m_prefixes) {
        prefix.cells = 0;
        for (const std::uint32_t access : prefix.accesses) m_watched_from[access] = 0;
    }
}

void Watcher::pass_barrier() {
    for (auto& [object, prefix] : m_prefixes) {
        const Plan::Object& plan = m_run.plan.objects[object];
        const std::uint64_t end = m_run.situation.launch.bindings[object].size >> plan.cell_shift;
        const std::uint64_t before = prefix.cells;
        while (prefix.cells < end && m_local_cells[plan.first_cell + prefix.cells].writer >= m_clock.group_start())
            ++prefix.cells;
        if (prefix.cells == before) continue;
        for (const std::uint32_t access : prefix.accesses) skip_defined(access, prefix.cells << plan.cell_shift);
    }
}

bool Watcher::end_group() {
    const std::vector<ir::Access>& accesses = m_run.program.prepared.code.accesses;
    if (!std::exchange(m_has_ended_a_group, true) && !m_run.program.has_unknown_objects)
        for (std::size_t i = 0; i < accesses.size(); ++i)
            if (m_run.plan.duties[i] != 0 && (m_run.plan.duties[i] & bails_out) == 0 &&
                m_run.plan.objects[accesses[i].object].is_same_in_all_groups)
                m_watched_from[i] = UINT32_MAX;
    return m_global_cells.end_group();
}

bool Watcher::watch(const ir::native::Context& context, std::uint32_t index, ir::ObjectId object, std::uint32_t tile,
                    std::uint64_t lanes) {
    const Plan::Object& plan = m_run.plan.objects[object];
    const ir::Instruction& instruction = *m_run.program.accesses[index];
    const ir::Access& access = m_run.program.lowered.code.accesses[index];
    if ((m_run.plan.duties[index] & bails_out) != 0) return false;
    Part part{context,
              object,
              access,
              instruction.op,
              static_cast<unsigned>(m_run.plan.duties[index] & plan.duties),
              reinterpret_cast<const std::uint32_t*>(context.operands[0].data()),
              tile,
              lanes,
              0,
              access.size()};
    if ((part.duties & notes_footprint) != 0 && m_run.footprints[object] != nullptr)
        part.all_stretches([&](std::uint32_t offset, std::uint32_t size) {
            m_run.footprints[object]->note(offset, ir::access_kind(part.op, access), size);
            return true;
        });
    const auto watch_part = [&] { return plan.is_local ? watch_local(part) : watch_buffer(part); };
    const auto unused = std::ranges::count(instruction.results, ir::none);
    if (unused == 0 || unused == access.components) return watch_part();
    // Clang loads a whole vector for one component.
    part.size = access.component_size;
    for (const ir::ValueId result : instruction.results) {
        if (result != ir::none && !watch_part()) return false;
        part.begin += part.size;
    }
    return true;
}

bool Watcher::watch_local(const Part& part) {
    const Plan::Object& plan = m_run.plan.objects[part.object];
    const Order order =
        m_clock.order(plan.is_ordered_by_any_barrier ? 0 : ir::local_fence, part.tile, m_run.program.lanes);
    const Stamp first_item = part.tile * m_run.program.lanes;
    Cell* const cells = m_local_cells.data();
    const bool is_raced = (part.duties & checks_races) != 0;
    if (part.op != Op::Store && (part.duties & checks_definedness) != 0) {
        const Stamp start = m_clock.group_start();
        if (!part.all_cells(plan, [&](std::uint64_t cell, unsigned, unsigned) { return cells[cell].writer >= start; }))
            return false;
    }
    if (part.duties == 0 || (part.op != Op::Store && !is_raced)) return true;
    if (part.op == Op::Load)
        return part.all_cells(plan, [&](std::uint64_t cell, unsigned lane, unsigned) {
            return order.read(cells[cell], first_item + lane);
        });
    if (plan.takes_equal_writes) return part.op == Op::Store && write_equal_values(part, order);
    const bool is_shared = part.op == Op::Atomic && part.access.ordering.scope >= ir::MemoryScope::Group;
    return part.all_cells(plan, [&](std::uint64_t cell, unsigned lane, unsigned) {
        return order.write(cells[cell], is_shared ? Order::atomics : first_item + lane);
    }) || !is_raced;
}

bool Watcher::write_equal_values(const Part& part, const Order& order) {
    const unsigned shift = std::countr_zero(part.access.component_size);
    return part.all_cells(m_run.plan.objects[part.object], [&](std::uint64_t index, unsigned lane, unsigned byte) {
        const auto value = static_cast<std::uint8_t>(part.context.operands[2 + (byte >> shift)][lane] >>
                                                     (8 * (byte & (part.access.component_size - 1))));
        const Stamp item = (part.tile * order.lanes) + lane;
        Cell& cell = m_local_cells[index];
        const bool is_alone = order.is_before(cell.writer, item);
        cell.writer = order.now | (is_alone ? item : Order::many);
        return (std::exchange(m_local_bytes[index], value) == value || is_alone) && order.is_before(cell.reader, item);
    });
}

bool Watcher::check_definedness(const Part& part) const {
    constexpr std::uint32_t word_bits = 64;
    std::uint64_t* const words = m_run.definedness->words(part.object);
    return words == nullptr || part.all_stretches([&](std::uint32_t offset, std::uint32_t size) {
        for (std::uint32_t count = 0; size != 0; offset += count, size -= count) {
            count = std::min(size, word_bits - (offset % word_bits));
            const std::uint64_t bits = (UINT64_MAX >> (word_bits - count)) << (offset % word_bits);
            const std::atomic_ref word(words[offset / word_bits]);
            if ((word.load(std::memory_order_relaxed) & bits) == 0) continue;
            if (part.op != Op::Store) return false;
            if (count == word_bits) word.store(0, std::memory_order_relaxed);
            else word.fetch_and(~bits, std::memory_order_relaxed);
        }
        return true;
    });
}

bool Watcher::watch_buffer(const Part& part) {
    const Plan::Object& plan = m_run.plan.objects[part.object];
    const engine::Launch& launch = m_run.situation.launch;
    if ((part.duties & saves_for_undo) != 0 && m_run.undo->follows(part.object))
        part.all_stretches([&](std::uint32_t offset, std::uint32_t size) {
            m_run.undo->save(part.object, launch.bindings[part.object].data + offset, size);
            return true;
        });
    if ((part.duties & checks_definedness) != 0 && !check_definedness(part)) return false;
    if ((part.duties & checks_races) == 0) return true;
    const Order order =
        m_clock.order(plan.is_ordered_by_any_barrier ? 0 : ir::global_fence, part.tile, m_run.program.lanes);
    const Stamp first_item = part.tile * m_run.program.lanes;
    if (!ir::writes(part.op, part.access))
        return part.all_cells(plan, [&](std::uint64_t cell, unsigned lane, unsigned) {
            return order.read(m_global_cells.touch(cell, false), first_item + lane);
        });
    return part.all_cells(plan, [&](std::uint64_t cell, unsigned lane, unsigned) {
        return order.write(m_global_cells.touch(cell, true), first_item + lane);
    });
}

} // namespace ki::native
