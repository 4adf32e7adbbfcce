#include "fiber/engine.hpp"

#include "fiber/code.hpp"
#include "fiber/fiber.hpp"
#include "fiber/trail.hpp"
#include "ops/query.hpp"

namespace ki::fiber {
namespace {

class FiberWorker final : public engine::Worker {
public:
    FiberWorker(const Code& code, const engine::Launch& launch, std::uint32_t capacity)
        : Worker(launch, capacity, memory::PrivateLayout::ByItem), m_code(code), m_kernel(launch.kernel),
          m_items(capacity) {
        for (std::uint32_t id = 0; id < capacity; ++id) m_items[id].id = id;
    }

    FiberWorker(const FiberWorker&) = delete;
    FiberWorker& operator=(const FiberWorker&) = delete;
    ~FiberWorker() override { dismiss(); }

private:
    using Frame = std::vector<std::uint64_t>;

    struct Item {
        std::uint32_t id = 0;
        bool is_runnable = false;
        /// An item has these only between its start and its end, so items that never wait share one of each.
        std::unique_ptr<Fiber> fiber;
        Frame frame;
        Trail trail;
    };

    // ---- Scheduling

    void run_group() override {
        const auto items = std::span(m_items).first(m_group.items());
        m_meeting_block = 0;
        m_turns_since_divergence = 0;
        for (;;) {
            for (Item& item : items) {
                item.is_runnable = true;
                item.trail.clear();
            }
            while (take_turns(items))
                if (m_rendezvous.has_diverged()) ++m_turns_since_divergence;
            if (!m_rendezvous.has_met()) break;
            m_meeting_block = m_waiting_block;
            m_log.flush_prints();
            m_rendezvous.open(m_group.items());
        }
        m_rendezvous.close(m_log, [&](std::uint32_t a, std::uint32_t b) {
            return Trail::parting(m_kernel, m_meeting_block, m_items[a].trail, m_items[b].trail);
        });
        if (m_rendezvous.is_anyone_waiting()) dismiss();
    }

    /// Returns whether any item can still run.
    bool take_turns(std::span<Item> items) {
        bool any = false;
        for (Item& item : items) {
            if (item.is_runnable) run_turn(item);
            any |= item.is_runnable;
        }
        return any;
    }

    void run_turn(Item& item) {
        item.is_runnable = false;
        if (item.fiber) {
            item.fiber->resume();
        } else {
            item.frame = take_frame();
            item.fiber = m_fibers.take();
            item.fiber->start([this, &item] { interpret(item); });
        }
        if (!item.fiber->is_idle()) return;
        m_fibers.give_back(std::move(item.fiber));
        m_frames.push_back(std::move(item.frame));
    }

    Frame take_frame() {
        if (m_frames.empty()) m_frames.emplace_back(m_launch.presets).resize(m_code.slots.classes.size());
        Frame frame = std::move(m_frames.back());
        m_frames.pop_back();
        return frame;
    }

    /// Lets suspended items return from their fibers.
    void dismiss() {
        m_is_dismissed = true;
        for (Item& item : m_items)
            if (item.fiber && !item.fiber->is_idle()) run_turn(item);
        m_is_dismissed = false;
    }

    /// Returns whether the item goes on.
    bool suspend(Item& item) const {
        item.fiber->suspend();
        return !m_is_dismissed;
    }

    // ---- One work-item

    void interpret(Item& item) {
        std::uint64_t* const frame = item.frame.data();
        std::int32_t turn = engine::turn_length;
        for (ir::BlockId block = 0;;) {
            for (const Step* step = &m_code.steps[m_code.block_starts[block]]; step->instruction != nullptr; ++step) {
                if (step->function != nullptr)
                    frame[step->result] =
                        step->function(frame[step->operands[0]], frame[step->operands[1]], frame[step->operands[2]]);
                else if (!execute(item, *step->instruction, block)) return;
            }
            const ir::Terminator& terminator = m_kernel.blocks[block].terminator;
            if (terminator.edges.empty()) {
                check_exit(terminator, item.id);
                m_rendezvous.leave(item.id, terminator);
                return;
            }
            const bool takes_first = !terminator.is_conditional() || value(item, terminator.condition) != 0;
            if (terminator.decides_barrier) item.trail.note(takes_first);
            for (const ir::Move& move : m_code.slots.moves[block][takes_first ? 0 : 1])
                frame[move.to] = frame[move.from];
            const engine::BackEdge& back = m_code.back_edges[block];
            if (back.cost != 0 && ((turn -= back.cost) <= 0 || m_launch.stop.load(std::memory_order_relaxed))) {
                if (!end_turn(item, back.loop)) return;
                turn = engine::turn_length;
            }
            block = terminator.edges[takes_first ? 0 : 1].target;
        }
    }

    bool end_turn(Item& item, ir::SiteId loop) {
        if (should_abandon(m_turns_since_divergence)) {
            m_rendezvous.abandon(item.id, loop);
            return false;
        }
        item.is_runnable = true;
        return suspend(item);
    }

    std::uint64_t& value(Item& item, ir::ValueId id) const { return item.frame[m_code.slots.of_value[id]]; }

    /// Returns whether the item goes on.
    bool execute(Item& item, const ir::Instruction& instruction, ir::BlockId block) {
        if (ir::is_access(instruction.op)) {
            access(item, instruction);
        } else if (instruction.op == ir::Op::Query) {
            const unsigned dimension = ir::dimension_of(instruction.detail);
            const ops::Answer answer =
                ops::answer(ir::query_of(instruction.detail), dimension, m_launch.range, m_group);
            value(item, instruction.results[0]) =
                answer.base + (answer.adds_local_id ? ir::unravel(item.id, m_group.size)[dimension] : 0);
        } else if (instruction.op == ir::Op::Barrier) {
            m_barrier_operands.clear();
            for (const ir::ValueId operand : instruction.operands)
                m_barrier_operands.push_back(static_cast<std::uint32_t>(value(item, operand)));
            m_rendezvous.wait(item.id, instruction, m_barrier_operands);
            m_waiting_block = block;
            return suspend(item);
        } else if (instruction.op == ir::Op::Print) {
            std::vector<ops::PrintedValue> values;
            for (const ir::ValueId operand : instruction.operands)
                values.push_back({m_kernel.value_types[operand], value(item, operand)});
            print(instruction, item.id, values);
        } else {
            std::atomic_thread_fence(std::memory_order_seq_cst);
        }
        return true;
    }

    void access(Item& item, const ir::Instruction& instruction) {
        const ir::Access& access = m_kernel.accesses[instruction.detail];
        memory::Indices indices{};
        auto operand = instruction.operands.begin();
        for (std::size_t i = 0; i < access.terms.size(); ++i, ++operand)
            indices[i] = memory::widened_index(value(item, *operand), ir::is_wide(m_kernel.value_types[*operand]),
                                               access.terms[i]);
        for (std::size_t i = 0; operand != instruction.operands.end(); ++operand) m_values[i++] = value(item, *operand);
        m_memory.perform(instruction, item.id, indices, m_values);
        for (std::size_t i = 0; i < instruction.results.size(); ++i)
            if (instruction.results[i] != ir::none) value(item, instruction.results[i]) = m_values[i];
    }

    const Code& m_code;
    const ir::Kernel& m_kernel;
    FiberPool m_fibers;
    std::vector<Item> m_items;
    std::vector<Frame> m_frames;
    memory::Components m_values{};
    std::vector<std::uint32_t> m_barrier_operands;
    ir::BlockId m_meeting_block = 0;
    ir::BlockId m_waiting_block = 0;
    unsigned m_turns_since_divergence = 0;
    bool m_is_dismissed = false;
};

class FiberEngine final : public engine::Engine {
public:
    explicit FiberEngine(const ir::Kernel& kernel) : m_code(kernel) {}

    std::unique_ptr<engine::Worker> make_worker(const engine::Launch& launch) const override {
        return std::make_unique<FiberWorker>(m_code, launch,
                                             static_cast<std::uint32_t>(ir::volume(launch.range.group_size)));
    }

    unsigned max_workers(const engine::Launch& launch) const override {
        return max_fibers / static_cast<unsigned>(ir::volume(launch.range.group_size));
    }

private:
    Code m_code;
};

} // namespace

std::unique_ptr<engine::Engine> make_engine(const ir::Kernel& kernel) { return std::make_unique<FiberEngine>(kernel); }

} // namespace ki::fiber
