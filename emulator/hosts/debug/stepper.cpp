#include "hosts/debug/stepper.hpp"

#include "exec/check/uninit/definedness.hpp"
#include "report/phrases.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <ranges>

namespace ki::debug {
namespace {

using State = Item::State;
using Kind = Event::Kind;

/// A loop that items leave one by one makes a split for each. The first and the last ones are kept.
constexpr std::size_t max_splits = 64;
constexpr std::uint64_t mirror_mask = (std::uint64_t{1} << ir::mirror_bits) - 1;

Contents::iterator room_in_mirror(Item& item, std::uint64_t address, std::uint64_t size) {
    Contents& mirror = item.mirrors[address & ~mirror_mask];
    mirror.resize(std::max<std::size_t>(mirror.size(), (address & mirror_mask) + size), unset);
    return mirror.begin() + static_cast<std::ptrdiff_t>(address & mirror_mask);
}

} // namespace

std::size_t depth_of(const ir::Kernel& kernel, ir::SiteId site) {
    std::size_t depth = 0;
    while (site != ir::none && (site = kernel.sites[site].caller) != ir::none) ++depth;
    return depth;
}

Stepper::Stepper(const fiber::Code& code, const engine::Launch& launch, Listener listener)
    : Instructions(code, launch, static_cast<std::uint32_t>(ir::volume(launch.range.group_size)),
                   memory::PrivateLayout::ByItem, engine::max_keys(launch.kernel)),
      m_listener(std::move(listener)) {}

// ---- Running

void Stepper::play(std::uint64_t position) {
    m_log = {};
    m_event = {};
    m_work = 0;
    m_is_stuck_for_other_groups = false;
    if (run(position, position + 1) == 1) tell(Kind::End, {}, ir::none);
}

void Stepper::tell(Kind kind, const Items& items, ir::SiteId site) {
    m_event = {kind, items.empty() ? std::span<const std::uint32_t>() : items, site, m_event.tick + 1};
    m_listener.on_event(m_event);
}

void Stepper::run_group() {
    m_items.assign(m_group.items(), {});
    for (const std::uint32_t id : m_padding) m_items[id].state = m_rendezvous.state_of(id);
    Items all;
    for (std::uint32_t id = 0; id < m_items.size(); ++id) {
        m_items[id].id = id;
        m_items[id].frame = new_frame();
        m_items[id].homes.resize(m_kernel.debug.variables.size());
        if (m_items[id].state == State::Running) all.push_back(id);
    }
    m_splits.clear();
    m_turn = engine::turn_length;
    park(all, 0);
    while (!m_cohorts.empty()) {
        while (!m_cohorts.empty()) run_cohort();
        const engine::BackEdge* const back = std::exchange(m_yielded_at, nullptr);
        release();
        // Those in a loop may wait for items that have diverged, and would never end.
        const bool are_abandoned = m_rendezvous.has_diverged();
        for (const std::uint32_t id : std::exchange(m_yielded, {})) {
            if (are_abandoned) m_rendezvous.abandon(id, m_items[id].position.site);
            else park({id}, m_items[id].step);
        }
        if (back != nullptr && is_deadlocked(*back)) {
            m_is_stuck_for_other_groups = m_observer.probe()->depends_on_other_groups();
            m_cohorts.clear();
            return;
        }
    }
    m_rendezvous.close(m_log, std::bind_front(&Stepper::find_parting, this));
}

void Stepper::park(const Items& items, std::size_t step) {
    if (items.empty()) return;
    for (const std::uint32_t id : items) m_items[id].step = step;
    Items& cohort = m_cohorts[step];
    const auto middle = cohort.insert(cohort.end(), items.begin(), items.end());
    if (middle == cohort.begin()) return;
    std::ranges::inplace_merge(cohort, middle);
    std::erase_if(m_splits, [&](const Split& split) {
        return split.items.size() <= cohort.size() && std::ranges::includes(cohort, split.items);
    });
}

ir::BlockId Stepper::block_at(std::size_t step) const {
    return static_cast<ir::BlockId>(std::ranges::upper_bound(m_code.block_starts, step) - m_code.block_starts.begin()) -
           1;
}

/// To the end of its block, or to a barrier.
void Stepper::run_cohort() {
    auto cohort = m_cohorts.extract(m_cohorts.begin());
    m_running = std::move(cohort.mapped());
    m_compare = nullptr;
    for (std::size_t index = cohort.key();; ++index) {
        const fiber::Step& step = m_code.steps[index];
        m_work += m_running.size();
        if (step.function != nullptr) {
            for (const std::uint32_t id : m_running) step.compute(m_items[id].frame.data());
        } else if (step.instruction == nullptr) {
            branch(block_at(index));
            break;
        } else if (step.instruction->op == ir::Op::Barrier) {
            wait(*step.instruction, index);
            break;
        } else if (step.instruction->op == ir::Op::Note) {
            apply_note(*step.instruction);
        } else {
            apply(*step.instruction);
        }
    }
    m_running.clear();
}

void Stepper::apply(const ir::Instruction& instruction) {
    const bool is_write = instruction.op == ir::Op::Store || instruction.op == ir::Op::Atomic;
    Items order = m_running;
    if (m_launch.schedule.seed != 0) m_launch.schedule.random_for(m_position + m_event.tick).shuffle(order);
    for (const std::uint32_t id : order) {
        execute(m_items[id], instruction);
        if (is_write) m_listener.on_write(id);
    }
    m_observer.flush_races();
    tell(Kind::Effect, m_running, instruction.site);
}

// ---- Notes

void Stepper::apply_note(const ir::Instruction& instruction) {
    const ir::Note& note = m_kernel.debug.notes[instruction.detail];
    for (const std::uint32_t id : m_running) {
        Item& item = m_items[id];
        switch (note.kind) {
        case ir::Note::Kind::Line: enter_line(item, {instruction.site, note.index}); break;
        case ir::Note::Kind::Home: {
            const ir::SourceVariable& variable = m_kernel.debug.variables[note.index];
            const std::uint64_t home = item.homes[note.index] = value(item, instruction.operands[0]);
            const std::uint64_t size = m_kernel.debug.types[variable.type].size;
            if (ir::is_in_mirror(home) && !variable.is_parameter)
                std::fill_n(room_in_mirror(item, home, size), size, unset);
            m_listener.on_write(id);
            break;
        }
        case ir::Note::Kind::Write:
            write_mirror(item, instruction);
            m_listener.on_write(id);
            break;
        case ir::Note::Kind::Compare:
            if (note.relation.empty()) break;
            m_compare = &note;
            item.compared = {value(item, instruction.operands[0]), value(item, instruction.operands[1])};
        }
    }
    if (note.kind != ir::Note::Kind::Compare)
        tell(note.kind == ir::Note::Kind::Line ? Kind::Line : Kind::Effect, m_running, instruction.site);
}

/// To come back to a line from a call is not to start it. A loop starts one again if it has no other.
void Stepper::enter_line(Item& item, Position position) const {
    const ir::Site& site = m_kernel.sites[position.site];
    const std::size_t depth = depth_of(m_kernel, position.site);
    const ir::Site* last = depth < item.lines.size() ? &m_kernel.sites[item.lines[depth]] : nullptr;
    item.is_in_new_call = last == nullptr || last->caller != site.caller;
    item.is_on_new_line = item.is_in_new_call || last->line != site.line || last->file != site.file || item.has_lapped;
    item.has_lapped = false;
    item.lines.resize(depth + 1, position.site);
    item.lines[depth] = position.site;
    item.position = position;
    if (item.is_on_new_line) item.new_lines.note(m_event.tick + 1);
}

void Stepper::write_mirror(Item& item, const ir::Instruction& instruction) {
    const ir::Note& note = m_kernel.debug.notes[instruction.detail];
    const auto operand = [&](std::size_t index) { return value(item, instruction.operands[index]); };
    const bool has_shadows = instruction.operands.size() > 1 + note.scalars;
    auto next = room_in_mirror(item, operand(0), std::uint64_t{note.scalars} * note.index);
    for (std::uint32_t i = 1; i <= note.scalars; ++i) {
        const std::size_t origin = note.scalars + (2 * i) - 1;
        std::uint64_t mask = 0;
        if (has_shadows && operand(origin) != 0)
            mask = m_kernel.value_types[instruction.operands[i]] == ir::Type::Bool ? UINT64_MAX : operand(origin + 1);
        for (std::uint64_t byte = 0, bits = operand(i); byte < note.index; ++byte, bits >>= 8U, mask >>= 8U)
            *next++ = (mask & 0xffU) == 0xffU ? unset : static_cast<std::int16_t>(bits & 0xffU);
    }
}

// ---- Barriers and branches

void Stepper::wait(const ir::Instruction& instruction, std::size_t step) {
    const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
    for (const std::uint32_t id : std::exchange(m_running, {})) {
        Item& item = m_items[id];
        const std::span keys = offer(item, instruction);
        m_rendezvous.wait(id, barrier, keys);
        item.keys.assign(keys.begin(), keys.end());
        item.state = State::Waiting;
        item.step = step;
        if (barrier.site != ir::none) item.position.site = barrier.site;
    }
    // Otherwise the other sub-groups would run ahead.
    if (barrier.scope != ir::Scope::Group && m_yielded.empty() && !m_cohorts.empty()) release();
}

void Stepper::release() {
    const sync::Rendezvous::Release release = m_rendezvous.release();
    std::map<std::size_t, Items> by_step;
    for (const std::uint32_t id : release.items) by_step[m_items[id].step].push_back(id);
    if (release.is_whole_group) m_observer.note_group_meeting(*release.barrier);
    for (const auto& [step, items] : by_step) {
        const ir::Instruction& instruction = *m_code.steps[step].instruction;
        std::erase_if(m_splits,
                      [&, &met = items](const Split& split) { return std::ranges::includes(met, split.items); });
        if (const ir::Barrier& barrier = m_kernel.barriers[instruction.detail]; !barrier.is_shadow) {
            for (const std::uint32_t id : items) m_items[id].meetings.note(m_event.tick + 1);
            tell(Kind::Meeting, items, barrier.site);
        }
        for (const std::uint32_t id : items) {
            collect(m_items[id], instruction);
            m_items[id].state = State::Running;
        }
        park(items, step + 1);
    }
}

void Stepper::leave(const ir::Terminator& exit) {
    for (const std::uint32_t id : m_running) {
        check_exit(exit, id);
        m_rendezvous.leave(id, exit);
        m_items[id].state = m_rendezvous.state_of(id);
        if (exit.site != ir::none) m_items[id].position.site = exit.site;
    }
    tell(Kind::Exit, m_running, exit.site);
}

void Stepper::branch(ir::BlockId block) {
    const ir::Terminator& terminator = m_kernel.blocks[block].terminator;
    if (terminator.edges.empty()) {
        leave(terminator);
        return;
    }
    std::array<Items, 2> sides;
    for (const std::uint32_t id : m_running) sides[goes_first_way(m_items[id], terminator) ? 0 : 1].push_back(id);
    if (!sides[0].empty() && !sides[1].empty() && terminator.site != ir::none) note_split(terminator, sides);
    for (std::size_t way = 0; way < terminator.edges.size(); ++way) {
        for (const std::uint32_t id : sides[way]) pass_arguments(m_items[id], block, way == 0);
        const engine::BackEdge& back = m_code.back_edges[block];
        if (back.cost == 0 || lap(back)) park(sides[way], m_code.block_starts[terminator.edges[way].target]);
    }
}

void Stepper::note_split(const ir::Terminator& branch, const std::array<Items, 2>& sides) {
    if (m_splits.size() == max_splits) m_splits.erase(m_splits.begin() + (max_splits / 2));
    Split& split = m_splits.emplace_back(Split{m_event.tick + 1, &branch, m_compare, m_running, sides});
    for (const std::uint32_t id : m_running) split.operands[id] = m_items[id].compared;
    tell(Kind::Branch, m_running, branch.site);
}

bool Stepper::lap(const engine::BackEdge& back) {
    for (const std::uint32_t id : m_running) {
        Item& item = m_items[id];
        item.has_lapped = item.new_lines.ticks[1] < item.lap_tick;
        item.lap_tick = m_event.tick + 1;
        if (m_observer.is_probing()) note_lap(id, back, [&](ir::ValueId state) { return value(item, state); });
    }
    tell(Kind::Lap, m_running, back.loop);
    m_turn -= back.cost;
    if (m_turn > 0 && !m_observer.is_probing()) return true;
    m_turn = engine::turn_length;
    for (const std::uint32_t id : m_running) {
        m_items[id].step = m_code.block_starts[back.target];
        if (back.loop != ir::none) m_items[id].position.site = back.loop;
        m_yielded.push_back(id);
    }
    m_yielded_at = &back;
    return false;
}

std::optional<sync::Decision> Stepper::find_parting(std::uint32_t a, std::uint32_t b) const {
    for (const auto& split : std::views::reverse(m_splits)) {
        const auto is_true_for = [&](std::uint32_t id) { return std::ranges::binary_search(split.sides[0], id); };
        if (sync::can_part(*split.branch) && split.operands.contains(a) && split.operands.contains(b) &&
            is_true_for(a) != is_true_for(b))
            return sync::Decision{split.branch, is_true_for(b)};
    }
    return std::nullopt;
}

// ---- Looking

Position Stepper::position_of(std::uint32_t id) const {
    const Item& item = m_items[id];
    // The code of a macro or a built-in may lie in another call than the last line did.
    if (m_event.has(id) && depth_of(m_kernel, m_event.site) == depth_of(m_kernel, item.position.site))
        return {m_event.site == ir::none ? item.position.site : m_event.site, item.position.scope};
    if (item.state != State::Running || std::ranges::binary_search(m_running, id)) return item.position;
    std::size_t index = item.step;
    for (std::size_t jumps = 0; jumps < m_kernel.blocks.size();) {
        if (const ir::Instruction* instruction = m_code.steps[index].instruction) {
            if (instruction->op == ir::Op::Note)
                if (const ir::Note& note = m_kernel.debug.notes[instruction->detail]; note.kind == ir::Note::Kind::Line)
                    return {instruction->site, note.index};
            ++index;
            continue;
        }
        const ir::Terminator& terminator = m_kernel.blocks[block_at(index)].terminator;
        if (terminator.edges.size() != 1) break;
        index = m_code.block_starts[terminator.edges[0].target];
        ++jumps;
    }
    return item.position;
}

std::vector<findings::Party> Stepper::parties() const {
    std::vector<findings::Party> parties;
    for (const Item& item : m_items) {
        findings::Party own{item.state, position_of(item.id).site};
        if (item.state == State::Waiting) {
            own.barrier = &m_kernel.barriers[m_code.steps[item.step].instruction->detail];
            own.arguments.assign(item.keys.begin(), item.keys.begin() + own.barrier->arguments);
            own.iterations.assign(item.keys.begin() + own.barrier->arguments, item.keys.end());
        }
        auto party = std::ranges::find_if(parties, [&](const findings::Party& other) {
            return std::tie(own.state, own.site, own.barrier, own.arguments, own.iterations) ==
                   std::tie(other.state, other.site, other.barrier, other.arguments, other.iterations);
        });
        if (party == parties.end()) party = parties.insert(party, std::move(own));
        party->items.push_back(item.id);
    }
    return parties;
}

Contents Stepper::read(std::uint32_t id, std::uint64_t address, std::uint64_t size) const {
    Contents contents(size, unset);
    if (ir::is_in_mirror(address)) {
        const auto mirror = m_items[id].mirrors.find(address & ~mirror_mask);
        const std::uint64_t start = address & mirror_mask;
        for (std::uint64_t i = 0; mirror != m_items[id].mirrors.end() && i < size; ++i)
            if (start + i < mirror->second.size()) contents[i] = mirror->second[start + i];
        return contents;
    }
    const ir::ObjectId object = m_memory.object_at(address);
    if (object == ir::none)
        throw BadInput(address < ir::null_page ? "the pointer is null" : "the pointer leads to no object");
    const memory::Region& region = m_memory.region(object);
    const std::uint64_t offset = address - region.address;
    if (!region.holds(offset, size))
        throw BadInput(fmt::format("outside of {}, which has {}", report::object_name(m_kernel.objects[object]),
                                   support::counted(region.size / m_kernel.objects[object].element_size, "element")));
    const check::Definedness* const definedness = m_observer.definedness();
    for (std::uint64_t i = 0; i < size; ++i) {
        std::uint32_t mask = 0;
        check::Origin origin = 0;
        if (definedness != nullptr && !definedness->is_all_defined(object))
            definedness->load({object, &region, {&id, 1}, offset + i}, 1, 0,
                              {{reinterpret_cast<std::byte*>(&mask)}, {reinterpret_cast<std::byte*>(&origin)}});
        if (mask != 0xffU) contents[i] = std::to_integer<std::int16_t>(region.data[region.position(offset + i, id)]);
    }
    return contents;
}

} // namespace ki::debug
