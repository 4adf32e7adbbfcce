#include "fiber/engine.hpp"

#include "engine/trail.hpp"
#include "fiber/code.hpp"
#include "fiber/scheduler.hpp"

namespace ki::fiber {
namespace {

using engine::Trail;

class Interpreter final : public Scheduler {
public:
    Interpreter(const Code& code, const engine::Launch& launch)
        : Scheduler(launch, engine::max_keys(launch.kernel)), m_code(code), m_kernel(launch.kernel),
          m_trails(capacity()) {}

    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() override { dismiss(); }

private:
    using Frame = std::vector<std::uint64_t>;

    struct Item {
        std::uint32_t id = 0;
        Frame frame;
    };

    class OneItem final : public engine::Execution {
    public:
        OneItem(Interpreter& interpreter, Item& item, const ir::Instruction& instruction)
            : m_interpreter(interpreter), m_item(item), m_instruction(instruction) {}

        std::span<const std::uint32_t> items() override { return {&m_item.id, 1}; }
        check::Column operand(std::size_t index) override {
            return {reinterpret_cast<std::byte*>(&m_interpreter.value(m_item, m_instruction.operands[index]))};
        }
        /// A narrow result is written over zeros.
        check::Column result(std::size_t index) override {
            return {reinterpret_cast<std::byte*>(&(slot_of_result(index) = 0))};
        }
        void clear_result(std::size_t index) override { slot_of_result(index) = 0; }

    private:
        std::uint64_t& slot_of_result(std::size_t index) {
            const ir::ValueId id = m_instruction.results[index];
            return id == ir::none ? m_unused[index % 2] : m_interpreter.value(m_item, id);
        }

        Interpreter& m_interpreter;
        Item& m_item;
        const ir::Instruction& m_instruction;
        std::array<std::uint64_t, 2> m_unused{}; ///< For a mask and an origin.
    };

    void run_item(std::uint32_t id) override {
        if (m_frames.empty()) m_frames.emplace_back(m_launch.presets).resize(m_code.slots.classes.size());
        Item item{id, std::move(m_frames.back())};
        m_frames.pop_back();
        interpret(item);
        m_frames.push_back(std::move(item.frame));
    }

    void on_meeting(bool is_start) override {
        m_meeting_block = is_start ? 0 : m_waiting_block;
        for (Trail& trail : m_trails) trail.clear();
    }

    std::optional<sync::Decision> find_parting(std::uint32_t a, std::uint32_t b) const override {
        return Trail::parting(m_kernel, m_meeting_block, m_trails[a], m_trails[b]);
    }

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
            if (terminator.decides_barrier) m_trails[item.id].note(takes_first);
            for (const ir::Move& move : m_code.slots.moves[block][takes_first ? 0 : 1])
                frame[move.to] = frame[move.from];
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

    std::uint64_t& value(Item& item, ir::ValueId id) const { return item.frame[m_code.slots.of_value[id]]; }

    /// Returns whether the item goes on.
    bool execute(Item& item, const ir::Instruction& instruction, ir::BlockId block) {
        if (ir::is_access(instruction.op)) {
            access(item, instruction);
        } else if (instruction.op == ir::Op::Query) {
            value(item, instruction.results[0]) =
                answer(ir::query_of(instruction.detail), ir::dimension_of(instruction.detail), item.id);
        } else if (instruction.op == ir::Op::Barrier) {
            return meet(item, instruction, block);
        } else if (instruction.op == ir::Op::Bound) {
            if (value(item, instruction.operands[0]) == 0)
                report_index(item.id, {instruction.site, instruction.detail,
                                       static_cast<std::int64_t>(value(item, instruction.operands[1])),
                                       value(item, instruction.operands[2])});
        } else if (instruction.op == ir::Op::Print) {
            std::vector<ops::PrintedValue> values;
            for (const ir::ValueId operand : instruction.operands)
                values.push_back({m_kernel.value_types[operand], value(item, operand)});
            print(instruction, item.id, values);
        } else {
            OneItem execution(*this, item, instruction);
            m_observer.execute(instruction, execution);
        }
        return true;
    }

    bool meet(Item& item, const ir::Instruction& instruction, ir::BlockId block) {
        const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
        m_keys.clear();
        for (std::size_t i = 0; i < barrier.keys(); ++i)
            m_keys.push_back(static_cast<std::uint32_t>(value(item, instruction.operands[i])));
        if (barrier.scope == ir::Scope::Group) m_waiting_block = block;
        if (barrier.collective == ir::Collective::None) return wait(item.id, barrier, m_keys);
        sync::Exchange& exchange = m_rendezvous.exchange();
        exchange.values[item.id] = value(item, instruction.operands[barrier.keys()]);
        exchange.sources[item.id] = static_cast<std::uint32_t>(value(item, instruction.operands.back()));
        if (!wait(item.id, barrier, m_keys)) return false;
        value(item, instruction.results[0]) = exchange.results[item.id];
        return true;
    }

    void access(Item& item, const ir::Instruction& instruction) {
        const ir::Access& access = m_kernel.accesses[instruction.detail];
        if (access.is_observed && m_observer.wants(instruction.detail))
            if (OneItem execution(*this, item, instruction); m_observer.observe(instruction, execution)) return;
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
    std::vector<Trail> m_trails;
    std::vector<Frame> m_frames; ///< Those that no item has.
    memory::Components m_values{};
    std::vector<std::uint32_t> m_keys;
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
