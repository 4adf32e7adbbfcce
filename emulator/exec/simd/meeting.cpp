// Barriers and collectives that the active lanes can pass at once. All others go through paths.cpp.
#include "exec/simd/interpreter.hpp"
#include "ir/cuda.hpp"

#include <algorithm>
#include <bit>

namespace ki::simd {

bool Interpreter::have_same_keys(const ir::Instruction& instruction, std::size_t keys, std::uint32_t a,
                                 std::uint32_t b) {
    for (std::size_t i = 0; i < keys; ++i)
        if (m_shaper.lane(operand(instruction, i), false, a) != m_shaper.lane(operand(instruction, i), false, b))
            return false;
    return true;
}

/// Of the keys that have to be compared between lanes: none if all are uniform.
std::size_t Interpreter::varying_keys(const ir::Instruction& instruction, const ir::Barrier& barrier) {
    std::size_t count = barrier.keys();
    while (count > 0 && operand(instruction, count - 1).shape == Uniform) --count;
    return count;
}

/// Lanes of one scope have the same bits here.
std::uint32_t Interpreter::scope_bits(const ir::Barrier& barrier) const {
    return barrier.scope == ir::Scope::Group ? 0 : ~(m_launch.range.sub_group_size - 1);
}

/// Calls `visit(first lane of the sub-group, lanes, whether those are all)` for the active lanes of each mask. Returns
/// false as soon as a mask names a lane that is not here with the same one.
template <class Visit>
bool Interpreter::for_each_mask(const ir::Instruction& instruction, const ir::Barrier& barrier, const Visit& visit) {
    Register& masks = operand(instruction, barrier.arguments - 1);
    for (std::uint32_t first = 0; first < m_geometry.lanes(); first += ir::warp_size) {
        const auto own_bits = [first](const Mask& all) {
            return static_cast<std::uint32_t>(all[first / word_lanes] >> (first % word_lanes));
        };
        const std::uint32_t members = own_bits(m_geometry.everyone());
        const auto mask_of = [&](std::uint32_t lanes) {
            return static_cast<std::uint32_t>(m_shaper.lane(masks, false, first + std::countr_zero(lanes))) & members;
        };
        for (std::uint32_t rest = own_bits(m_active); rest != 0;) {
            const std::uint32_t lanes = mask_of(rest);
            if (lanes == 0 || (lanes & ~rest) != 0) return false;
            for (std::uint32_t others = lanes; masks.shape != Uniform && others != 0; others &= others - 1)
                if (mask_of(others) != lanes) return false;
            visit(first, lanes, lanes == members);
            rest &= ~lanes;
        }
    }
    return true;
}

void Interpreter::meet_by_masks(const Step* step, const ir::Barrier& barrier) {
    const bool is_collective = barrier.collective != ir::Collective::None;
    if (is_collective) offer(*step->instruction, barrier);
    else if (m_launch.races == nullptr) return;
    for_each_mask(*step->instruction, barrier, [&](std::uint32_t first, std::uint32_t lanes, bool is_whole) {
        const std::span items(m_scratch.positions.data(), std::popcount(lanes));
        for (std::uint32_t& item : items) item = first + std::countr_zero(std::exchange(lanes, lanes & (lanes - 1)));
        if (is_collective) sync::exchange(barrier, items, first, m_rendezvous.exchange());
        else m_observer.note_masked_meeting(barrier, items, is_whole);
    });
    if (is_collective) take_results(m_registers[step->result].set_varying(), ir::is_wide(barrier.type), m_active);
}

bool Interpreter::can_meet_at_once(const ir::Instruction& instruction, const ir::Barrier& barrier) {
    if (barrier.scope == ir::Scope::Named) return false;
    if (barrier.scope == ir::Scope::Mask)
        return for_each_mask(instruction, barrier, [](std::uint32_t, std::uint32_t, bool) {});
    // In lock step, no other lane can still come here. Nor can one that waits for its whole sub-group, and so for
    // these.
    const auto waits_for_all = [this](const Path& waiting) {
        return m_launch.kernel.barriers[waiting.step->instruction->detail].scope <= ir::Scope::SubGroup;
    };
    if (barrier.scope == ir::Scope::ActiveItems)
        return m_yielded.empty() && std::ranges::all_of(m_waiting, waits_for_all);
    if (const std::size_t keys = varying_keys(instruction, barrier); keys > 0) {
        std::uint32_t leader = ir::none;
        bool agree = true;
        m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) {
            if (leader == ir::none || ((leader ^ lane) & scope_bits(barrier)) != 0) leader = lane;
            agree = agree && have_same_keys(instruction, keys, leader, lane);
        });
        if (!agree) return false;
    }
    if (m_extent.is_everyone || barrier.scope == ir::Scope::Group) return m_extent.is_everyone;
    const std::uint32_t size = m_launch.range.sub_group_size;
    for (std::uint32_t first = 0; first < m_geometry.lanes(); first += size) {
        const std::uint32_t word = first / word_lanes;
        const std::uint64_t members =
            m_geometry.everyone()[word] & lanes_below(first + size, word) & ~lanes_below(first, word);
        if (const std::uint64_t active = m_active[word] & members; active != 0 && active != members) return false;
    }
    return true;
}

void Interpreter::note_fence(const ir::Instruction& instruction, const ir::Barrier& barrier) {
    const std::uint32_t size = barrier.scope == ir::Scope::Group ? ir::max_group_size : m_launch.range.sub_group_size;
    for (std::uint32_t lane = m_extent.begin; lane < m_geometry.lanes(); ++lane) {
        if (!contains(m_active, lane)) continue;
        m_observer.note_meeting(barrier, static_cast<std::uint32_t>(lane_of(instruction.operands[0], lane)), lane);
        lane |= size - 1;
    }
}

/// Hands the active lanes' operands of a collective to the rendezvous.
void Interpreter::offer(const ir::Instruction& instruction, const ir::Barrier& barrier) {
    sync::Exchange& exchange = m_rendezvous.exchange();
    const bool is_wide = ir::is_wide(barrier.type);
    const void* values =
        m_shaper.lanes(operand(instruction, barrier.keys()), is_wide, m_scratch.values.data(), m_extent);
    const auto* sources = static_cast<const std::uint32_t*>(
        m_shaper.lanes(operand(instruction, barrier.keys() + 1), false, m_scratch.offsets.data(), m_extent));
    m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) {
        exchange.values[lane] =
            is_wide ? static_cast<const std::uint64_t*>(values)[lane] : static_cast<const std::uint32_t*>(values)[lane];
        exchange.sources[lane] = sources[lane];
    });
}

void Interpreter::take_results(void* lanes, bool is_wide, const Mask& mask) {
    const sync::Exchange& exchange = m_rendezvous.exchange();
    m_geometry.for_each_lane(mask, [&](std::uint32_t lane) {
        if (is_wide) static_cast<std::uint64_t*>(lanes)[lane] = exchange.results[lane];
        else static_cast<std::uint32_t*>(lanes)[lane] = static_cast<std::uint32_t>(exchange.results[lane]);
    });
}

const Step* Interpreter::barrier(const Step* step) {
    const ir::Instruction& instruction = *step->instruction;
    const ir::Barrier& barrier = m_launch.kernel.barriers[instruction.detail];
    if (m_is_shuffled || !can_meet_at_once(instruction, barrier)) return wait(step);
    if (barrier.scope == ir::Scope::Mask) {
        meet_by_masks(step, barrier);
        return step + 1;
    }
    if (m_launch.races != nullptr && barrier.is_fence) note_fence(instruction, barrier);
    if (barrier.scope == ir::Scope::Group) on_meeting(barrier);
    if (barrier.collective == ir::Collective::None) return step + 1;

    offer(instruction, barrier);
    const std::size_t keys = barrier.scope == ir::Scope::ActiveItems ? varying_keys(instruction, barrier) : 0;
    std::uint32_t* const items = m_scratch.positions.data();
    std::size_t count = 0;
    m_geometry.for_each_lane(m_active, [&](std::uint32_t lane) { items[count++] = lane; });
    for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
        const std::uint32_t first = items[begin] & scope_bits(barrier);
        while (end < count && (items[end] & scope_bits(barrier)) == first) ++end;
        // Lanes that left a loop in different iterations are here together, but do not meet.
        const auto meets = [&, leader = items[begin]](std::uint32_t lane) {
            return have_same_keys(instruction, keys, leader, lane);
        };
        if (keys > 0) end = static_cast<std::size_t>(std::stable_partition(items + begin, items + end, meets) - items);
        sync::exchange(barrier, {items + begin, end - begin}, first, m_rendezvous.exchange());
    }
    take_results(m_registers[step->result].set_varying(), ir::is_wide(barrier.type), m_active);
    return step + 1;
}

} // namespace ki::simd
