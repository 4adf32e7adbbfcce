#include "exec/engine/observer.hpp"

#include "exec/check/aliases.hpp"
#include "exec/check/profile.hpp"
#include "exec/check/races/detector.hpp"
#include "exec/check/races/weak_memory.hpp"
#include "exec/check/uninit/definedness.hpp"
#include "exec/memory/undo_log.hpp"
#include "exec/ops/atomic.hpp"
#include "findings/history.hpp"

namespace ki::engine {
namespace {

using check::Batch;
using check::Column;
using ir::Op;

bool is_zero(const Column& origins) { return origins.stride == 0 && origins.get<check::Origin>(0) == 0; }

check::Kind plain_kind(const ir::Access& access, bool is_write) {
    return check::kind_for(access.is_async ? check::Agent::Copy : check::Agent::Item, is_write);
}

std::byte* host_address(const Batch& batch, std::uint32_t item, unsigned byte = 0) {
    return batch.region->data + batch.region->position(batch.offset(item) + byte, item);
}

} // namespace

Observer::Observer(const Launch& launch, std::uint32_t capacity, memory::AddressSpace& memory, findings::Log& log)
    : m_launch(launch), m_memory(memory), m_log(log), m_wanted(launch.kernel.accesses.size()) {
    if (launch.races != nullptr) m_races = std::make_unique<check::RaceDetector>(*launch.races, capacity);
    if (launch.buffers != nullptr)
        m_definedness =
            std::make_unique<check::Definedness>(launch.kernel, memory, *launch.buffers, *launch.sources, log);
    if (launch.waits != nullptr) m_probe = std::make_unique<check::Probe>(*launch.waits, capacity);
    if (launch.waits != nullptr && launch.is_in_lock_step && !launch.kernel.sync.has_independent_lanes)
        m_lock_step = std::make_unique<check::LockStep>(capacity, launch.range.sub_group_size, log);
    if (launch.weak_memory != nullptr) m_weak_local_memory = std::make_unique<check::WeakMemory>();
    if (launch.profile != nullptr)
        m_profiler = std::make_unique<check::Profiler>(*launch.profile, launch.range.sub_group_size);
    if (launch.keeps_history) log.keep_history(ir::volume(launch.range.groups()));
    for (const ir::Block& block : launch.kernel.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            if (!ir::is_access(instruction.op)) continue;
            const ir::Access& access = launch.kernel.accesses[instruction.detail];
            if (!access.is_observed) continue;
            const bool is_atomic = instruction.op == Op::Atomic;
            Want& want = m_wanted[instruction.detail];
            if (m_probe && launch.waits->is_polled(access.object)) want = is_atomic ? Want::Always : Want::WhileProbing;
            if (m_races &&
                (launch.races->plan.accesses[instruction.detail] || (is_atomic && m_races->order().has_atomic_order())))
                want = Want::Always;
            if (is_atomic && launch.weak_memory != nullptr) want = Want::Always;
            if (m_profiler && access.object == ir::none) want = Want::Always;
            const auto records = [&](const check::Footprint* footprint) {
                return footprint != nullptr && footprint->records(ir::access_kind(instruction.op, access));
            };
            if (!launch.footprints.empty() &&
                (access.object == ir::none ? std::ranges::any_of(launch.footprints, records)
                                           : records(launch.footprints[access.object])))
                want = Want::Always;
            if (launch.aliases != nullptr && launch.aliases->watches(access.object)) want = Want::Always;
            if (launch.undo != nullptr && ir::writes(instruction.op, access) &&
                (access.object == ir::none ? launch.undo->follows_any() : launch.undo->follows(access.object)))
                want = Want::Always;
        }
    }
}

Observer::~Observer() = default;

void Observer::begin_group(std::uint64_t position, std::uint32_t items, std::uint32_t running) {
    m_pending_copies.clear();
    m_copies = 0;
    if (m_races) m_races->order().begin_group(position, items);
    if (m_definedness) m_definedness->begin_group(running);
    if (m_probe) m_probe->begin_group();
    if (m_lock_step) m_lock_step->reset();
    if (m_weak_local_memory) {
        m_weak_local_memory->forget();
        m_random = m_launch.schedule.random_for(~position);
    }
    if (m_profiler) m_profiler->begin_group(items);
}

void Observer::end_group(bool is_finished) {
    if (is_finished)
        for (const PendingCopy& copy : m_pending_copies) m_log.note(0, {ir::Rule::AwaitedCopy, copy.site});
    if (!m_races) return;
    m_races->end_group();
    flush_races();
}

void Observer::flush_races() {
    if (!m_races) return;
    for (findings::Race& race : m_races->take_races()) {
        for (findings::Race::Side& side : race.sides)
            side.group = m_launch.schedule.group_at(side.group, ir::volume(m_launch.range.groups()));
        m_log.note({race.sides[0].site, findings::Kind::DataRace, race.sides[1].site,
                    (race.object * findings::Race::variants) + race.variant()},
                   0, [&] { return race; });
    }
}

void Observer::note_meeting(const ir::Barrier& barrier, std::uint32_t flags, std::uint32_t item) {
    if (m_races && barrier.is_fence) m_races->order().meet(barrier, flags, item);
}

void Observer::note_arrival(std::uint32_t channel, std::span<const std::uint32_t> items) {
    if (m_races) m_races->order().arrive(channel, items);
}

void Observer::note_departure(std::uint32_t channel, std::span<const std::uint32_t> items) {
    if (m_races) m_races->order().depart(channel, items);
}

void Observer::note_meeting_in_history(const ir::Barrier& barrier) {
    m_log.history().note_meeting(barrier, m_races ? m_races->order().time() : 0);
}

template <class Visit>
void Observer::for_each_batch(const ir::Instruction& instruction, Op op, Execution& execution, Visit visit) {
    if (const std::optional<Batch> all = execution.locate(op)) {
        visit(*all);
        return;
    }
    const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
    std::array<Column, ir::max_index_terms> columns;
    for (std::size_t i = 0; i < access.terms.size(); ++i) columns[i] = execution.operand(i);
    for (const std::uint32_t& item : execution.items()) {
        memory::Indices indices{};
        for (std::size_t i = 0; i < access.terms.size(); ++i)
            indices[i] = ir::is_wide(m_launch.kernel.value_types[instruction.operands[i]])
                             ? columns[i].get<std::uint64_t>(item)
                             : memory::widened_index(columns[i].get<std::uint32_t>(item), false, access.terms[i]);
        const memory::Location place = m_memory.locate(op, access, indices);
        if (place.is_faulty && instruction.op == Op::Atomic) m_memory.report_fault(instruction, item, indices, place);
        if (place.is_valid) {
            visit(Batch{place.object, &m_memory.region(place.object), {&item, 1}, place.offset});
            continue;
        }

        for (std::size_t i = 0; instruction.op != Op::Load && i < instruction.results.size(); ++i)
            if (const ir::ValueId result = instruction.results[i]; result != ir::none)
                std::memset(execution.result(i).at(item), 0, ir::size_of(m_launch.kernel.value_types[result]));
    }
}

// ---- Accesses

bool Observer::is_watched(const ir::Instruction& instruction, const Batch& batch) const {
    return m_races && m_launch.races->plan.accesses[instruction.detail] && m_launch.races->plan.objects[batch.object];
}

void Observer::note_poll(const ir::Instruction& instruction, const Batch& batch) {
    if (!is_probing() || !m_launch.waits->is_poll(instruction.detail) || batch.region->space == ir::Space::Private)
        return;
    for (const std::uint32_t item : batch.items)
        m_probe->note_poll(item, instruction.site, batch.object, batch.offset(item));
}

void Observer::note_polled_atomic(const ir::Instruction& instruction, const Batch& batch, std::uint32_t item,
                                  std::uint64_t old, bool has_changed) {
    const check::LockStep::Cell cell{batch.object, batch.offset(item)};
    if (has_changed) m_probe->note_change(item, cell.object, cell.offset);
    if (!m_lock_step) return;
    if (has_changed) m_lock_step->note_change(item, instruction.site, cell);
    else if (m_launch.waits->is_poll(instruction.detail)) m_lock_step->note_poll(item, instruction.site, cell, old);
}

void Observer::save_for_undo(const Batch& batch, std::uint32_t size) const {
    memory::UndoLog* const undo = m_launch.undo;
    if (undo == nullptr || !undo->follows(batch.object)) return;
    const std::uint64_t run = std::max(batch.row, 1U);
    for (std::size_t first = 0; first < batch.items.size(); first += run)
        undo->save(batch.object, batch.region->data + batch.offset(batch.items[first]), run * size);
}

void Observer::observe_load(const ir::Instruction& instruction, const Batch& batch) {
    note_poll(instruction, batch);
    if (!is_watched(instruction, batch)) return;
    const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
    // Clang loads a whole vector for one component.
    const bool is_unused = std::ranges::count(instruction.results, ir::none) == access.components;
    for (std::size_t i = 0; i < access.components; ++i)
        if (is_unused || instruction.results[i] != ir::none)
            m_races->note(batch.plus(i * access.component_size),
                          {instruction.site, plain_kind(access, false), access.component_size});
}

void Observer::observe_store(const ir::Instruction& instruction, const Batch& batch, Execution& execution) {
    const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
    for (std::size_t i = 0; i < access.components; ++i) {
        const Batch part = batch.plus(i * access.component_size);
        const Column values = execution.operand(access.terms.size() + i);
        if (is_probing() && m_launch.waits->is_polled(batch.object))
            for (const std::uint32_t item : part.items)
                for (unsigned byte = 0; byte < access.component_size; ++byte)
                    if (*host_address(part, item, byte) != values.at(item)[byte]) m_probe->stop();
        if (is_watched(instruction, batch))
            m_races->note(part, {instruction.site, plain_kind(access, true), access.component_size, &values});
    }
}

template <class T>
void Observer::make_atomics(const ir::Instruction& instruction, const Batch& batch, Execution& execution) {
    const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
    const ir::Space space = batch.region->space;
    const Column values = execution.operand(access.terms.size());
    const Column expectations = execution.operand(instruction.operands.size() - 1);
    const Column results = execution.result(0);
    const bool is_raced = is_watched(instruction, batch);
    const bool is_ordered = m_races && m_races->order().has_atomic_order() && space != ir::Space::Private;
    const bool is_polled = m_probe && m_launch.waits->is_polled(batch.object);
    std::optional<check::HappensBefore::Use> use;
    if (m_races) use.emplace(m_races->order());
    note_poll(instruction, batch);
    for (const std::uint32_t& item : batch.items) {
        T& cell = *reinterpret_cast<T*>(host_address(batch, item));
        const auto address = reinterpret_cast<std::uintptr_t>(&cell);
        std::optional<check::WeakMemory::Atomic> weak;
        if (m_weak_local_memory && space != ir::Space::Private)
            weak.emplace(space == ir::Space::Local ? *m_weak_local_memory : *m_launch.weak_memory, m_races->order(),
                         item, cell, check::relation_of(space));
        std::optional<check::HappensBefore::Atomic> ordered;
        if (is_ordered) ordered.emplace(m_races->order(), item, address, space);
        const auto [value, expected] = std::pair(values.get<T>(item), expectations.get<T>(item));
        T old = ops::atomic_apply(access.atomic, cell, value, expected, space == ir::Space::Global);
        const bool has_failed = access.atomic == ir::AtomicOp::CompareExchange && old != expected;
        const auto updated = [&] { return ops::atomic_update(access.atomic, old, value, expected); };
        // A wait that kept seeing an old value would pass for a deadlock.
        if (weak && check::is_weak_load(access) && !is_probing())
            old = static_cast<T>(weak->load(m_random.next(), ordered));
        else if (weak && (access.atomic == ir::AtomicOp::Load || has_failed)) weak->note(std::nullopt, ordered);
        else if (weak) weak->note(updated(), ordered);
        results.set<std::common_type_t<T, std::uint32_t>>(item, old);
        if (is_polled) note_polled_atomic(instruction, batch, item, old, updated() != old);
        if (is_raced || is_ordered)
            m_races->note_atomic({batch.object, batch.region, {&item, 1}, batch.offset(item)}, access,
                                 {instruction.site}, has_failed, is_raced, ordered);
    }
}

bool Observer::observe(const ir::Instruction& instruction, Execution& execution) {
    for_each_batch(instruction, instruction.op, execution, [&](const Batch& batch) {
        const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
        if (m_profiler) m_profiler->count(instruction, access, batch);
        if (!m_launch.footprints.empty() && m_launch.footprints[batch.object] != nullptr)
            m_launch.footprints[batch.object]->note(batch, ir::access_kind(instruction.op, access), access.size());
        if (ir::writes(instruction.op, access)) save_for_undo(batch, access.size());
        if (m_launch.aliases != nullptr && m_launch.aliases->watches(access.object))
            m_launch.aliases->note(batch, instruction, m_log);
        if (instruction.op == Op::Load) observe_load(instruction, batch);
        else if (instruction.op == Op::Store) observe_store(instruction, batch, execution);
        else ops::with_size(access.component_size, [&]<class T>(T) { make_atomics<T>(instruction, batch, execution); });
    });
    return instruction.op == Op::Atomic;
}

// ---- Other instructions

void Observer::access_shadow(const ir::Instruction& instruction, Execution& execution) {
    const ir::Access& access = m_launch.kernel.accesses[instruction.detail];
    const std::size_t first_value = access.terms.size() + (instruction.op == Op::StoreShadow ? 0 : 1);
    const auto values = [&](std::size_t component) {
        return check::ShadowColumns{execution.operand(first_value + (2 * component)),
                                    execution.operand(first_value + (2 * component) + 1)};
    };
    const auto results = [&](std::size_t component) {
        return check::ShadowColumns{execution.result(2 * component), execution.result((2 * component) + 1)};
    };
    const auto unwritten = [&] { return execution.operand(access.terms.size()).get<check::Origin>(0); };

    bool is_any_undefined = !m_definedness->is_all_defined(access.object);
    for (std::size_t i = first_value + 1; i < instruction.operands.size() && !is_any_undefined; i += 2)
        is_any_undefined = !is_zero(execution.operand(i));
    if (is_any_undefined && instruction.op == Op::LoadShadow) {
        is_any_undefined = false;
        for_each_batch(instruction, Op::Load, execution, [&](const Batch& batch) {
            if (access.components == 1 && batch.items.size() > 1 &&
                m_definedness->is_surely_defined(batch, access.component_size))
                return;
            for (std::size_t i = 0; i < access.components; ++i)
                if (instruction.results[2 * i] != ir::none || instruction.results[(2 * i) + 1] != ir::none)
                    is_any_undefined |= m_definedness->load(batch.plus(i * access.component_size),
                                                            access.component_size, unwritten(), results(i));
        });
    } else if (is_any_undefined && instruction.op == Op::StoreShadow) {
        for_each_batch(instruction, Op::Store, execution, [&](const Batch& batch) {
            save_for_undo(batch, access.size());
            for (unsigned i = 0; i < access.components; ++i)
                m_definedness->store(batch.plus(std::uint64_t{i} * access.component_size), access.component_size,
                                     values(i), instruction.site, i);
        });
    } else if (is_any_undefined) {
        is_any_undefined = false;
        for_each_batch(instruction, Op::Atomic, execution, [&](const Batch& batch) {
            save_for_undo(batch, access.size());
            is_any_undefined |=
                m_definedness->update(batch, access, unwritten(), values(0), results(0), instruction.site);
        });
    }
    for (std::size_t i = 0; i < instruction.results.size() && !is_any_undefined; ++i) execution.clear_result(i);
}

void Observer::require_defined(const ir::Instruction& instruction, Execution& execution) {
    const Column origins = execution.operand(0);
    for (const std::uint32_t item : execution.items())
        if (const auto origin = origins.get<check::Origin>(item); origin != 0)
            m_definedness->report(
                item, {static_cast<findings::UndefinedUse::Use>(instruction.detail), instruction.site}, origin);
}

void Observer::fence(const ir::Instruction& instruction, Execution& execution) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (m_weak_local_memory && ir::fence_ordering(instruction.detail).order == ir::MemoryOrder::Sequential) {
        m_weak_local_memory->forget();
        m_launch.weak_memory->forget();
    }

    if (!m_races) return;
    const Column flags = execution.operand(0);
    if (!m_races->order().has_atomic_order() && flags.stride == 0 &&
        (flags.get<std::uint32_t>(0) & ir::image_fence) == 0)
        return;
    const check::HappensBefore::Use use(m_races->order());
    for (const std::uint32_t item : execution.items())
        m_races->order().fence(item, flags.get<std::uint32_t>(item), ir::fence_ordering(instruction.detail));
}

void Observer::execute(const ir::Instruction& instruction, Execution& execution) {
    const auto common_operand = [&](std::size_t index) {
        return execution.operand(index).get<std::uint64_t>(execution.items()[0]);
    };
    switch (instruction.op) {
    case Op::LoadShadow:
    case Op::StoreShadow:
    case Op::AtomicShadow: access_shadow(instruction, execution); break;
    case Op::Defined: require_defined(instruction, execution); break;
    case Op::Count: m_profiler->count(instruction.detail, execution.items()); break;
    case Op::Declare:
        if (m_definedness) m_definedness->declare(instruction.detail, execution.items());
        break;
    case Op::Fence: fence(instruction, execution); break;
    case Op::Issue:
        // Every item issues each copy, and the first counts.
        if (std::exchange(m_copies, common_operand(1)) == common_operand(1)) break;
        m_pending_copies.insert({common_operand(0), instruction.site});
        if (m_races) m_races->order().issue_copy(common_operand(0));
        break;
    case Op::Await:
        std::erase_if(m_pending_copies, [&](const PendingCopy& copy) { return copy.event == common_operand(0); });
        if (m_races) m_races->order().await_copies(common_operand(0));
        break;
    case Op::Note: break;
#define KI_PURE(name, ...) case Op::name:
#include "exec/check/footprint.hpp"
#include "ir/opcodes.def"
    case Op::Query:
    case Op::Load:
    case Op::Store:
    case Op::Atomic:
    case Op::Barrier:
    case Op::Bound:
    case Op::Print: throw std::logic_error("an engine has handed its own instruction to the observer");
    }
}

} // namespace ki::engine
