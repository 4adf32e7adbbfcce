#include "exec/check/races/detector.hpp"

namespace ki::check {
namespace {

using ir::MemoryScope;

/// More records of one kind are not even looked at by an access that cannot conflict with them.
constexpr std::ptrdiff_t max_tidy_length = 16;
constexpr std::size_t min_thinned_length = 2048;

MemoryScope memory_scope_of(Record atomic) {
    return static_cast<MemoryScope>(static_cast<unsigned>(agent_of(atomic)) - static_cast<unsigned>(Agent::ItemAtomic));
}

/// Whether the two accesses would race if different items made them without ordering.
bool may_conflict(Record a, Record b) {
    return is_write(a | b) && (agent_of(a) != Agent::DeviceAtomic || agent_of(b) != Agent::DeviceAtomic);
}

/// Unlocks a chunk however its visit ends.
struct Leaving {
    Shadow::Cursor& cursor;
    ~Leaving() { cursor.leave(); }
};

template <class T> void store_run(std::byte* memory, const Column& values, std::uint32_t first, std::size_t count) {
    if (values.stride == sizeof(T)) std::memcpy(memory, values.at(first), count * sizeof(T));
    else
        for (std::uint32_t i = 0; i < count; ++i)
            std::memcpy(memory + (i * sizeof(T)), values.at(first + i), sizeof(T));
}

} // namespace

RaceDetector::RaceDetector(SharedRaces& shared, std::uint32_t capacity)
    : m_layout(shared.layout), m_sync(shared.plan.sync), m_order(m_layout, m_sync, shared.order, capacity),
      m_cursors{Shadow::Cursor(m_local_shadow, false), Shadow::Cursor(shared.shadow, true)} {}

void RaceDetector::note(const Batch& batch, const Touch& touch) {
    const Relation relation = batch.region->needs_image_fence ? image_relation : relation_of(batch.region->space);
    const Record settled = m_order.settled(relation);
    const Visit visit{batch,
                      touch,
                      relation,
                      m_cursors[relation_of(batch.region->space)],
                      relation == local_relation ? settled : 1,
                      m_order.group_start(),
                      settled - m_order.group_start()};
    const HappensBefore::Use use(m_order);
    m_order.note_accesses(batch.items, relation);
    const Leaving leaving{visit.cursor};
    if (relation != image_relation) {
        with_size(touch.size, [&]<class T>(T) { note_all<T>(visit); });
        return;
    }
    // The quick ways take an item's own accesses to be in order.
    const Record act = m_layout.act(touch.site, touch.kind);
    for (const std::uint32_t item : batch.items)
        note_cells(visit, reinterpret_cast<std::uintptr_t>(batch.region->data + batch.offset(item)),
                   m_order.now(agent_of(act)) | act | RecordLayout::by(item));
}

void RaceDetector::note_atomic(const Batch& single, const ir::Access& access, Touch touch, bool has_failed,
                               bool is_watched, std::optional<HappensBefore::Atomic>& ordered) {
    const ir::Ordering ordering = access.ordering;
    const bool is_store = access.atomic == ir::AtomicOp::Store;
    const bool writes = access.atomic != ir::AtomicOp::Load && !has_failed;
    if (ordered && !is_store) ordered->acquire(has_failed ? ordering.on_failure : ordering.order, ordering.scope);
    touch.kind = kind_for(atomic_agent(ordering.scope), writes);
    touch.size = access.size();
    if (is_watched) note(single, touch);
    if (ordered && writes) ordered->release(ordering.order, ordering.scope, is_store);
}

template <class T> void RaceDetector::note_all(const Visit& visit) {
    const Record act = m_layout.act(visit.touch.site, visit.touch.kind);
    const Record shared = m_order.now(agent_of(act)) | act;
    std::byte* const start = visit.batch.region->data + visit.batch.start;
    const std::uint32_t* const distances = visit.batch.distances;
    const Column values = visit.touch.values == nullptr ? Column{} : *visit.touch.values;
    const Record dead_below = visit.dead_below;

    const std::uint32_t* next = visit.batch.items.data();
    const std::uint32_t* const end = next + visit.batch.items.size();
    while (next != end) {
        const auto first = reinterpret_cast<std::uintptr_t>(start + distances[*next]);
        Chunk& chunk = visit.cursor.move_to(first);
        if (first % sizeof(T) == 0 && chunk.cell_size != sizeof(T)) visit.cursor.narrow(sizeof(T));
        if (first % sizeof(T) != 0 || chunk.cell_size != sizeof(T)) {
            note_cells(visit, first, shared | RecordLayout::by(*next++));
            continue;
        }
        if (const std::size_t row = visit.batch.row; row != 0) {
            const std::size_t cell = chunk.cell_at(first);
            const std::size_t count =
                std::min(((static_cast<std::size_t>(end - next) - 1) % row) + 1, (Chunk::bytes / sizeof(T)) - cell);
            if (note_run(visit, chunk, cell, count, shared | RecordLayout::by(*next))) {
                if (values.data != nullptr) store_run<T>(start + distances[*next], values, *next, count);
                next += count;
                continue;
            }
        }
        // The usual case: accesses of one cell each, as long as they stay in the chunk.
        Record* const firsts = chunk.first;
        for (const std::uintptr_t base = first / Chunk::bytes * Chunk::bytes; next != end; ++next) {
            const std::uint32_t item = *next;
            std::byte* const memory = start + distances[item];
            const std::uintptr_t within = reinterpret_cast<std::uintptr_t>(memory) - base;
            if ((within & ~(Chunk::bytes - sizeof(T))) != 0) break;
            const std::size_t cell = within / sizeof(T);
            const Record record = shared | RecordLayout::by(item);
            if (firsts[cell] < dead_below) firsts[cell] = record;
            else if (!note_quickly(visit, chunk, cell, record))
                note_fully(visit, chunk, base + within, record,
                           values.data != nullptr && std::memcmp(memory, values.at(item), sizeof(T)) == 0);
            if (values.data != nullptr) std::memcpy(memory, values.at(item), sizeof(T));
        }
    }
}

/// For consecutive items and cells, if each cell is empty or has only what the item's access makes needless. Returns
/// whether that is so. The tests are made in the top bit, so that they vectorise on any instruction set.
bool RaceDetector::note_run(const Visit& visit, Chunk& chunk, std::size_t cell, std::size_t count,
                            Record record) const {
    if (kind_of(record) > Kind::Write) return false;
    const Record limit = (visit.dead_below + 1) >> 1U;
    const auto is_alive = [limit](Record other) { return ~((other >> 1U) - limit); };
    const Record compared = m_layout.identity(~Record{0}) | ((1U << kind_bits) - (is_write(record) ? 2 : 1));
    Record* const firsts = chunk.first + cell;
    Record stays = 0;
    for (std::size_t i = 0; i < count; ++i) stays |= firsts[i];
    if (stays != 0) {
        stays = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Record difference = (firsts[i] ^ (record + (i << kind_bits))) & compared;
            stays |= is_alive(firsts[i]) & (difference | (0 - difference));
        }
        for (std::size_t i = 0; chunk.second != nullptr && i < count; ++i) stays |= is_alive(chunk.second[cell + i]);
    }
    if (stays >> 63U != 0) return false;
    for (std::size_t i = 0; i < count; ++i) firsts[i] = record + (i << kind_bits);
    return true;
}

/// For an access that is misaligned, or wider than the cells.
void RaceDetector::note_cells(const Visit& visit, std::uintptr_t address, Record record) {
    const std::uint32_t item = m_layout.item(record);
    std::byte* const memory = visit.batch.region->data + visit.batch.offset(item);
    const unsigned granule = 1U << std::countr_zero(address | visit.touch.size);
    const std::byte* const value = visit.touch.values == nullptr ? nullptr : visit.touch.values->at(item);
    for (unsigned done = 0; done < visit.touch.size;) {
        Chunk& chunk = visit.cursor.move_to(address + done);
        visit.cursor.narrow(granule);
        if (!note_quickly(visit, chunk, chunk.cell_at(address + done), record))
            note_fully(visit, chunk, address + done, record,
                       value != nullptr && std::memcmp(memory + done, value + done, chunk.cell_size) == 0);
        if (value != nullptr) std::memcpy(memory + done, value + done, chunk.cell_size);
        done += chunk.cell_size;
    }
}

/// What note_fully() would do, for the common states of a cell. Returns whether this is one.
inline bool RaceDetector::note_quickly(const Visit& visit, Chunk& chunk, std::size_t cell, Record record) const {
    const Record first = chunk.first[cell];
    if (first == Chunk::overflowed || kind_of(record) > Kind::Write || visit.relation == image_relation) return false;
    const Record second = chunk.second_of(cell);
    const auto is_past = [&](Record other) {
        return other < visit.dead_below || other - visit.group_start < visit.settled_span ||
               (m_layout.identity(other ^ record) == 0 && kind_of(other) <= Kind::Write);
    };
    const auto keep = [&](Record other) {
        if (other != 0) visit.cursor.add_second();
        chunk.first[cell] = std::max(record, other);
        if (chunk.second != nullptr) chunk.second[cell] = std::min(record, other);
        return true;
    };
    if (is_write(record)) return is_past(first) && is_past(second) && keep(0);

    // A read has to keep any write, and the reads of others.
    const auto must_stay = [&](Record other) {
        return other >= visit.dead_below && (is_write(other) || !is_past(other));
    };
    const auto is_harmless = [&](Record other) { return kind_of(other) == Kind::Read || is_past(other); };
    if (!is_harmless(first) || !is_harmless(second)) return false;
    if (!must_stay(second)) return keep(must_stay(first) ? first : 0);
    if (!must_stay(first)) return keep(second);
    if (is_write(first | second) || m_sync.has_atomic_order[visit.relation]) return false;
    const MemoryScope apart = m_layout.distance(first, second);
    const MemoryScope further = m_layout.distance(first, record);
    return apart == MemoryScope::Device ||
           (further != MemoryScope::Device && (apart >= further || !m_sync.has_sub_group_barriers));
}

bool RaceDetector::conflict(Record a, Record b) const {
    if (!is_write(a | b)) return false;
    return !is_atomic(a) || !is_atomic(b) || m_layout.distance(a, b) > std::min(memory_scope_of(a), memory_scope_of(b));
}

/// Whether all that conflicts with the earlier of two ordered accesses conflicts with the later one too.
bool RaceDetector::makes_needless(Record later, Record earlier) const {
    if (!is_atomic(later)) return is_write(later) || !is_write(earlier);
    return kind_of(later) == kind_of(earlier) && m_layout.distance(later, earlier) <= memory_scope_of(later);
}

[[gnu::noinline]] void RaceDetector::note_fully(const Visit& visit, Chunk& chunk, std::uintptr_t address, Record record,
                                                bool keeps_value) {
    const std::size_t cell = chunk.cell_at(address);
    const bool had_overflowed = chunk.first[cell] == Chunk::overflowed;
    RecordList& records = visit.cursor.open(cell);
    if (!had_overflowed) std::ranges::sort(records, {}, kind_of);
    const bool keeps_all = m_sync.has_atomic_order[visit.relation];
    bool has_race = false;
    const auto goes = [&](Record earlier) {
        if (earlier < visit.dead_below) return true;
        if (!conflict(earlier, record))
            return makes_needless(record, earlier) && m_order.is_lined_up(earlier, record, visit.relation);
        if (m_order.happens_before(earlier, record, visit.relation)) return makes_needless(record, earlier);
        report(visit, address, earlier, record, keeps_value);
        has_race = true;
        return false;
    };
    for (auto first = records.begin(); first != records.end();) {
        const auto end = std::ranges::upper_bound(first, records.end(), kind_of(*first), {}, kind_of);
        const bool is_passed_over = keeps_all && end - first > max_tidy_length && !may_conflict(*first, record) &&
                                    std::min(*first, end[-1]) >= visit.dead_below;
        first = is_passed_over ? end : records.erase(std::remove_if(first, end, goes), end);
    }
    // A cell that has a race needs no proof of another.
    if (keeps_all && !has_race) {
        if (records.size() >= min_thinned_length && records.size() == records.capacity()) thin_out(records);
        records.insert(std::ranges::upper_bound(records, kind_of(record), {}, kind_of), record);
    } else {
        add_sparingly(records, record);
    }
    if (!keeps_all && visit.relation != local_relation && !had_overflowed && records.size() > 2)
        m_overflowed.push_back(address);
    visit.cursor.close(cell, records);
}

void RaceDetector::add_sparingly(RecordList& records, Record record) const {
    const auto alike = std::ranges::equal_range(records, kind_of(record), {}, kind_of);
    const MemoryScope apart = alike.size() < 2 ? MemoryScope::Item : m_layout.distance(alike[0], alike[1]);
    // Copies end one by one, so within a group none stands for another.
    if (alike.size() < 2 || (agent_of(record) == Agent::Copy && apart != MemoryScope::Device))
        records.insert(alike.begin(), record);
    else if (m_layout.distance(alike[0], record) > apart) alike[1] = record;
}

/// Keeps each item's last access of a kind, and makes room for as many again, so that this is seldom needed.
void RaceDetector::thin_out(RecordList& records) const {
    const auto key = [&](Record record) {
        return agent_of(record) == Agent::Copy ? record
                                               : m_layout.identity(record) | static_cast<Record>(kind_of(record));
    };
    std::ranges::sort(records, {}, [&](Record record) { return std::tuple(kind_of(record), key(record), ~record); });
    records.erase(std::ranges::unique(records, {}, key).begin(), records.end());
    records.reserve(2 * records.size());
}

void RaceDetector::report(const Visit& visit, std::uintptr_t address, Record earlier, Record later, bool keeps_value) {
    const auto side = [&](Record record) {
        return findings::Race::Side{m_layout.site(record),  agent_of(record),      is_write(record),
                                    m_layout.group(record), m_layout.item(record), m_layout.time(record)};
    };
    const auto rank = [](const findings::Race::Side& any) { return std::tuple(!any.is_write, any.group, any.item); };
    const memory::Region& region = *visit.batch.region;
    findings::Race race{.sides = {side(earlier), side(later)},
                        .object = visit.batch.object,
                        .space = region.space,
                        .offset = address - reinterpret_cast<std::uintptr_t>(region.data),
                        .element_size = visit.touch.element_size,
                        .is_same_value = keeps_value && is_write(earlier) && !is_atomic(earlier),
                        .needs_image_fence = region.needs_image_fence};
    if (rank(race.sides[1]) < rank(race.sides[0])) std::swap(race.sides[0], race.sides[1]);

    const MemoryScope distance = m_layout.distance(earlier, later);
    const HappensBefore::Passed of_group = m_order.last_barrier(ir::Scope::Group);
    const HappensBefore::Passed of_sub_group = m_order.last_barrier(ir::Scope::SubGroup);
    if (distance != MemoryScope::Device && m_layout.time(earlier) < of_group.time) race.weak_barrier = of_group.site;
    race.is_past_sub_group_barrier =
        distance == MemoryScope::Group && of_sub_group.time > m_order.barrier_time(visit.relation);

    const auto [entry, is_new] =
        m_races.try_emplace({race.sides[0].site, race.sides[1].site, race.object, race.variant()}, race);
    const auto place = [&](const findings::Race& any) {
        return std::tuple(any.offset, rank(any.sides[0]), rank(any.sides[1]));
    };
    if (place(race) < place(entry->second)) entry->second = race;
}

/// To other groups, one record of a finished group is as good as all that it makes needless.
void RaceDetector::compact(std::uintptr_t address) {
    Shadow::Cursor& cursor = m_cursors[global_relation];
    const Leaving leaving{cursor};
    const std::size_t cell = cursor.move_to(address).cell_at(address);
    RecordList& records = cursor.open(cell);
    const auto is_own = [&](Record record) {
        return m_layout.distance(record, m_order.group_start()) != MemoryScope::Device;
    };
    for (std::size_t i = records.size(); i-- > 0;) {
        const auto replaces = [&](const Record& other) {
            return &other != &records[i] && is_own(other) && makes_needless(other, records[i]);
        };
        if (is_own(records[i]) && std::ranges::any_of(records, replaces))
            records.erase(records.begin() + static_cast<std::ptrdiff_t>(i));
    }
    cursor.close(cell, records);
}

void RaceDetector::end_group() {
    for (const std::uintptr_t address : m_overflowed) compact(address);
    m_overflowed.clear();
}

std::vector<findings::Race> RaceDetector::take_races() {
    std::vector<findings::Race> races;
    for (const auto& [cause, race] : m_races) races.push_back(race);
    m_races.clear();
    return races;
}

} // namespace ki::check
