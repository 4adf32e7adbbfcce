#include "exec/fiber/engine.hpp"

#include "exec/engine/branch_history.hpp"
#include "exec/fiber/instructions.hpp"
#include "exec/fiber/scheduler.hpp"

namespace ki::fiber {
namespace {

using engine::BranchHistory;

class Interpreter final : public Instructions<Scheduler> {
public:
    Interpreter(const Code& code, const engine::Launch& launch)
        : Instructions(code, launch, engine::max_keys(launch.kernel)), m_branch_histories(capacity()) {}

    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() override { dismiss(); }

private:
    void run_item(std::uint32_t id) override {
        if (m_frames.empty()) m_frames.push_back(new_frame());
        Item item{id, std::move(m_frames.back())};
        m_frames.pop_back();
        interpret(item);
        m_frames.push_back(std::move(item.frame));
    }

    void on_meeting(bool is_start) override {
        m_meeting_block = is_start ? 0 : m_waiting_block;
        for (BranchHistory& history : m_branch_histories) history.clear();
    }

    std::optional<sync::Decision> find_parting(std::uint32_t a, std::uint32_t b) const override {
        return BranchHistory::parting(m_kernel, m_meeting_block, m_branch_histories[a], m_branch_histories[b]);
    }

    void interpret(Item& item) {
        std::uint64_t* const frame = item.frame.data();
        std::int32_t turn = engine::turn_length;
        for (ir::BlockId block = 0;;) {
            for (const Step* step = &m_code.steps[m_code.block_starts[block]]; step->instruction != nullptr; ++step) {
                if (step->function != nullptr) step->compute(frame);
                else if (step->instruction->op != ir::Op::Barrier) execute(item, *step->instruction);
                else if (!meet(item, *step->instruction, block)) return;
            }
            const ir::Terminator& terminator = m_kernel.blocks[block].terminator;
            if (terminator.edges.empty()) {
                check_exit(terminator, item.id);
                m_rendezvous.leave(item.id, terminator);
                return;
            }
            const bool takes_first = goes_first_way(item, terminator);
            if (terminator.decides_barrier) m_branch_histories[item.id].note(takes_first);
            pass_arguments(item, block, takes_first);
            const engine::BackEdge& back = m_code.back_edges[block];
            turn -= back.cost;
            if (back.cost != 0 &&
                (turn <= 0 || m_launch.stop.load(std::memory_order_relaxed) || m_observer.is_probing())) {
                if (m_observer.is_probing()) note_lap(item.id, back, [&](ir::ValueId id) { return value(item, id); });
                if (!end_turn(item.id, back)) return;
                turn = engine::turn_length;
            }
            block = terminator.edges[takes_first ? 0 : 1].target;
        }
    }

    /// Returns whether the item goes on.
    bool meet(Item& item, const ir::Instruction& instruction, ir::BlockId block) {
        const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
        if (barrier.scope == ir::Scope::Group) m_waiting_block = block;
        if (!wait(item.id, barrier, offer(item, instruction))) return false;
        collect(item, instruction);
        return true;
    }

    std::vector<BranchHistory> m_branch_histories;
    std::vector<Frame> m_frames; ///< Those that no item has.
    ir::BlockId m_meeting_block = 0;
    ir::BlockId m_waiting_block = 0;
};

class FiberEngine final : public SchedulingEngine {
public:
    explicit FiberEngine(const ir::Kernel& kernel) : m_code(kernel) {}

    std::unique_ptr<engine::Worker> make_worker(const engine::Launch& launch) const override {
        return std::make_unique<Interpreter>(m_code, launch);
    }

private:
    Code m_code;
};

} // namespace

std::unique_ptr<engine::Engine> make_engine(const ir::Kernel& kernel) { return std::make_unique<FiberEngine>(kernel); }

} // namespace ki::fiber
