// What each instruction does for one work-item, whatever the order in which a worker runs its items.
#pragma once

#include "exec/engine/engine.hpp"
#include "exec/fiber/code.hpp"

namespace ki::fiber {

/// By slot.
using Frame = std::vector<std::uint64_t>;

struct Item {
    std::uint32_t id = 0;
    Frame frame;
};

/// `Base` is an engine::Worker.
template <class Base> class Instructions : public Base {
protected:
    template <class... More>
    Instructions(const Code& code, const engine::Launch& launch, More... more)
        : Base(launch, more...), m_code(code), m_kernel(launch.kernel) {}

    Frame new_frame() const {
        Frame frame = this->m_launch.presets;
        frame.resize(m_code.slots.classes.size());
        return frame;
    }

    std::uint64_t& value(Item& item, ir::ValueId id) const { return item.frame[m_code.slots.of_value[id]]; }

    /// Pure instructions and barriers are left to the caller.
    void execute(Item& item, const ir::Instruction& instruction) {
        using enum ir::Effects::Execution;
        switch (ir::effects(instruction.op).execution) {
        case Access: access(item, instruction); break;
        case Query:
            value(item, instruction.results[0]) =
                this->answer(ir::query_of(instruction.detail), ir::dimension_of(instruction.detail), item.id);
            break;
        case Bound:
            if (value(item, instruction.operands[0]) == 0)
                this->report_fault(item.id, {ir::rule_of(instruction.detail), instruction.site,
                                             ir::object_of(instruction.detail),
                                             static_cast<std::int64_t>(value(item, instruction.operands[1])),
                                             value(item, instruction.operands[2])});
            break;
        case Print: {
            std::vector<ops::PrintedValue> values;
            for (const ir::ValueId operand : instruction.operands)
                values.push_back({m_kernel.value_types[operand], value(item, operand)});
            this->print(instruction, item.id, values);
            break;
        }
        case ShadowAccess:
        case Observer: {
            OneItem execution(*this, item, instruction);
            this->m_observer.execute(instruction, execution);
            break;
        }
        case Pure:
        case Barrier: throw std::logic_error("the caller runs this instruction");
        }
    }

    /// Called before an item waits at a barrier. Hands in its part of a collective, and returns its keys.
    std::span<const std::uint32_t> offer(Item& item, const ir::Instruction& instruction) {
        const ir::Barrier& barrier = m_kernel.barriers[instruction.detail];
        m_keys.clear();
        for (std::size_t i = 0; i < barrier.keys(); ++i)
            m_keys.push_back(static_cast<std::uint32_t>(value(item, instruction.operands[i])));
        if (barrier.collective != ir::Collective::None) {
            sync::Exchange& exchange = this->m_rendezvous.exchange();
            exchange.values[item.id] = value(item, instruction.operands[barrier.keys()]);
            exchange.sources[item.id] = static_cast<std::uint32_t>(value(item, instruction.operands.back()));
        }
        return m_keys;
    }
    /// Gives an item that has been released its result of the collective.
    void collect(Item& item, const ir::Instruction& instruction) {
        if (!instruction.results.empty())
            value(item, instruction.results[0]) = this->m_rendezvous.exchange().results[item.id];
    }

    bool goes_first_way(Item& item, const ir::Terminator& terminator) const {
        return !terminator.is_conditional() || value(item, terminator.condition) != 0;
    }
    void pass_arguments(Item& item, ir::BlockId block, bool is_first_way) const {
        for (const ir::Move& move : m_code.slots.moves[block][is_first_way ? 0 : 1])
            item.frame[move.to] = item.frame[move.from];
    }

    const Code& m_code;
    const ir::Kernel& m_kernel;

private:
    class OneItem final : public engine::Execution {
    public:
        OneItem(Instructions& worker, Item& item, const ir::Instruction& instruction)
            : m_worker(worker), m_item(item), m_instruction(instruction) {}

        std::span<const std::uint32_t> items() override { return {&m_item.id, 1}; }
        check::Column operand(std::size_t index) override {
            return {reinterpret_cast<std::byte*>(&m_worker.value(m_item, m_instruction.operands[index]))};
        }
        /// A narrow result is written over zeros.
        check::Column result(std::size_t index) override {
            return {reinterpret_cast<std::byte*>(&(slot_of_result(index) = 0))};
        }
        void clear_result(std::size_t index) override { slot_of_result(index) = 0; }

    private:
        std::uint64_t& slot_of_result(std::size_t index) {
            const ir::ValueId id = m_instruction.results[index];
            return id == ir::none ? m_unused[index % 2] : m_worker.value(m_item, id);
        }

        Instructions& m_worker;
        Item& m_item;
        const ir::Instruction& m_instruction;
        std::array<std::uint64_t, 2> m_unused{}; ///< For a mask and an origin.
    };

    void access(Item& item, const ir::Instruction& instruction) {
        const ir::Access& access = m_kernel.accesses[instruction.detail];
        if (access.is_observed && this->m_observer.wants(instruction.detail))
            if (OneItem execution(*this, item, instruction); this->m_observer.observe(instruction, execution)) return;
        memory::Indices indices{};
        auto operand = instruction.operands.begin();
        for (std::size_t i = 0; i < access.terms.size(); ++i, ++operand)
            indices[i] = memory::widened_index(value(item, *operand), ir::is_wide(m_kernel.value_types[*operand]),
                                               access.terms[i]);
        for (std::size_t i = 0; operand != instruction.operands.end(); ++operand) m_values[i++] = value(item, *operand);
        this->m_memory.perform(instruction, item.id, indices, m_values);
        for (std::size_t i = 0; i < instruction.results.size(); ++i)
            if (instruction.results[i] != ir::none) value(item, instruction.results[i]) = m_values[i];
    }

    memory::Components m_values{};
    std::vector<std::uint32_t> m_keys;
};

} // namespace ki::fiber
