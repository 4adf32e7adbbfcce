// Runs a group in lock step, slowly, and tells of all that a debugger may want to stop at.
//
// The items that are at the same instruction form a cohort, and the earliest cohort runs. The kernel must have the
// notes of ir/debug_info.hpp.
#pragma once

#include "exec/fiber/instructions.hpp"

#include <map>

namespace ki::debug {

using findings::Items;

struct Event {
    /// A Branch is one that is about to part its items. At a Meeting, they are about to go on.
    enum class Kind : std::uint8_t { Line, Effect, Branch, Meeting, Lap, Exit, End };
    Kind kind = Kind::End;
    std::span<const std::uint32_t> items;
    ir::SiteId site = ir::none;
    std::uint64_t tick = 0; ///< Counts the events of the group from 1.

    bool has(std::uint32_t item) const { return std::ranges::binary_search(items, item); }
};

/// A place in the source.
struct Position {
    ir::SiteId site = ir::none;
    std::uint32_t scope = 0;
};

/// A branch that parted items which have not come together since.
struct Split {
    std::uint64_t tick = 0;
    const ir::Terminator* branch = nullptr;
    const ir::Note* compare = nullptr; ///< If the branch compared two numbers.
    Items items;
    std::array<Items, 2> sides; ///< For true, then for false.
    std::map<std::uint32_t, std::array<std::uint64_t, 2>> operands;
};

/// Bytes of memory or of a mirror, some of which may be `unset`.
using Contents = std::vector<std::int16_t>;
inline constexpr std::int16_t unset = -1;

/// The two latest ticks at which something happened; zero if it has not.
struct Latest {
    std::array<std::uint64_t, 2> ticks{};

    void note(std::uint64_t tick) { ticks = {tick, ticks[0]}; }
    std::uint64_t before(std::uint64_t now) const { return ticks[ticks[0] < now ? 0 : 1]; }
};

struct Item : fiber::Item {
    using State = findings::Party::State;

    State state = State::Running;
    std::size_t step = 0;
    Position position;
    std::vector<std::uint32_t> keys; ///< At the barrier that it waits at.

    /// The site of the latest line in each of the calls that it is in, the kernel first.
    std::vector<ir::SiteId> lines;
    bool is_on_new_line = false;
    bool is_in_new_call = false;
    bool has_lapped = false; ///< It has just jumped back in a loop of one line.
    std::uint64_t lap_tick = 0;
    Latest new_lines;
    Latest meetings;

    std::vector<std::uint64_t> homes; ///< By variable: its address, or zero.
    std::map<std::uint64_t, Contents> mirrors;
    std::array<std::uint64_t, 2> compared{};
};

class Stepper final : public fiber::Instructions<engine::Worker> {
public:
    struct Listener {
        std::function<void(const Event&)> on_event;
        /// An item has written a variable or memory, which an Effect will follow.
        std::function<void(std::uint32_t item)> on_write;
    };

    Stepper(const fiber::Code& code, const engine::Launch& launch, Listener listener);

    /// Runs the group at a position in the schedule, with an empty log. Its last event is an End.
    void play(std::uint64_t position);

    const engine::Launch& launch() const { return m_launch; }
    const ir::Kernel& kernel() const { return m_kernel; }
    const ir::Group& group() const { return m_group; }
    const memory::AddressSpace& memory() const { return m_memory; }
    using Worker::answer;

    const Event& event() const { return m_event; }
    /// The steps that the items of this group have taken, in all.
    std::uint64_t work() const { return m_work; }
    const Item& item(std::uint32_t id) const { return m_items[id]; }
    /// For an item that lets others run first, the line at which it will go on.
    Position position_of(std::uint32_t id) const;
    /// Oldest first.
    const std::vector<Split>& splits() const { return m_splits; }
    /// Sorts all items, the masked ones too, by where they are.
    std::vector<findings::Party> parties() const;
    /// Whether the group has ended in a wait that another group might have ended.
    bool is_stuck_for_other_groups() const { return m_is_stuck_for_other_groups; }

    /// As an item sees them. Throws BadInput if they lie in no object.
    Contents read(std::uint32_t id, std::uint64_t address, std::uint64_t size) const;

private:
    void run_group() override;
    void run_cohort();
    void apply(const ir::Instruction& instruction);
    void apply_note(const ir::Instruction& instruction);
    void enter_line(Item& item, Position position) const;
    void write_mirror(Item& item, const ir::Instruction& instruction);
    void wait(const ir::Instruction& instruction, std::size_t step);
    void release();
    void leave(const ir::Terminator& exit);
    void branch(ir::BlockId block);
    void note_split(const ir::Terminator& branch, const std::array<Items, 2>& sides);
    /// Returns whether the items go on at once.
    bool lap(const engine::BackEdge& back);
    /// Adds running items to the cohort at a step.
    void park(const Items& items, std::size_t step);
    void tell(Event::Kind kind, const Items& items, ir::SiteId site);
    std::optional<sync::Decision> find_parting(std::uint32_t a, std::uint32_t b) const;
    ir::BlockId block_at(std::size_t step) const;

    Listener m_listener;
    std::vector<Item> m_items;
    std::map<std::size_t, Items> m_cohorts; ///< By their step; without the one that runs.
    Items m_running;
    Items m_yielded;
    const engine::BackEdge* m_yielded_at = nullptr;
    std::int32_t m_turn = 0;
    const ir::Note* m_compare = nullptr;
    std::vector<Split> m_splits;
    Event m_event;
    std::uint64_t m_work = 0;
    bool m_is_stuck_for_other_groups = false;
};

/// How many calls lead to a site.
std::size_t depth_of(const ir::Kernel& kernel, ir::SiteId site);

} // namespace ki::debug
