// The steps that the checkers see.
#include "exec/simd/addressing.hpp"

namespace ki::simd {
namespace {

using check::Column;

constexpr auto all_lanes = [] {
    std::array<std::uint32_t, ir::max_group_size> lanes{};
    for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = lane;
    return lanes;
}();

class ActiveLanes final : public engine::Execution {
public:
    ActiveLanes(const Step& step, const ir::Instruction& instruction, Interpreter& interpreter)
        : m_step(step), m_instruction(instruction), m_interpreter(interpreter) {}

    std::span<const std::uint32_t> items() override {
        const Extent& extent = m_interpreter.extent();
        if (extent.fills_box) return std::span(all_lanes).subspan(extent.box_first, extent.box_lanes);
        std::uint32_t* const lanes = m_interpreter.scratch().positions.data();
        std::size_t count = 0;
        m_interpreter.geometry().for_each_lane(m_interpreter.active(),
                                               [&](std::uint32_t lane) { lanes[count++] = lane; });
        return {lanes, count};
    }

    Column operand(std::size_t index) override {
        const ir::ValueId id = m_instruction.operands[index];
        // A trace may have put other slots in the step.
        Register& value = index < ir::max_arity ? m_interpreter[m_step.operands[index]] : m_interpreter.value(id);
        if (value.shape == Uniform) return {reinterpret_cast<std::byte*>(&value.base)};
        const ir::Type type = m_interpreter.type_of(id);
        return {static_cast<std::byte*>(const_cast<void*>(m_interpreter.shaper().lanes(value, ir::is_wide(type)))),
                ir::size_of(type)};
    }

    Column result(std::size_t index) override {
        const ir::ValueId id = m_instruction.results[index];
        if (id == ir::none) return {reinterpret_cast<std::byte*>(&m_unused[index % 2])};
        return {static_cast<std::byte*>(m_interpreter.value(id).set_varying()), ir::size_of(m_interpreter.type_of(id))};
    }

    void clear_result(std::size_t index) override {
        if (const ir::ValueId id = m_instruction.results[index]; id != ir::none) m_interpreter.value(id).set_uniform(0);
    }

    std::optional<check::Batch> locate(ir::Op op) override {
        if (Grid grid; find_any_grid(m_step, m_interpreter, op, grid) && grid.region->size <= UINT32_MAX)
            return batch_on(grid);
        const memory::Region* region = find_offsets(m_step, m_interpreter, op);
        if (region == nullptr) return std::nullopt;
        return check::Batch{m_interpreter.memory().object_of(*region), region, items(), 0,
                            m_interpreter.scratch().offsets.data()};
    }

private:
    check::Batch batch_on(const Grid& grid) {
        const ir::Access& access = m_step.access->access;
        const Extent& extent = m_interpreter.extent();
        std::uint32_t* const offsets = m_interpreter.scratch().offsets.data();
        std::int64_t base = grid.corner;
        for (unsigned d = 0; d < 3; ++d) base -= grid.steps[d] * extent.corner[d];
        m_interpreter.kernels().width[0].expand(offsets, static_cast<std::uint64_t>(base), grid.steps.data(),
                                                m_interpreter.geometry().ids(),
                                                m_interpreter.geometry().padded_lanes());
        const Rows rows = lay_out(grid, 0, extent);
        const bool has_rows = extent.fills_box && access.components == 1 && rows.lane_step == access.component_size;
        return {m_interpreter.memory().object_of(*grid.region),
                grid.region,
                items(),
                0,
                offsets,
                has_rows ? rows.length : 0};
    }

    const Step& m_step;
    const ir::Instruction& m_instruction;
    Interpreter& m_interpreter;
    std::array<std::uint64_t, 2> m_unused{}; ///< For a mask and an origin.
};

const Step* observed_access(const Step* step, Interpreter& interpreter) {
    const ir::Instruction& instruction = *step->access->instruction;
    if (interpreter.observer().wants(instruction.detail)) {
        ActiveLanes lanes(*step, instruction, interpreter);
        if (interpreter.observer().observe(instruction, lanes)) return step + 1;
    }
    return step->access->unobserved(step, interpreter);
}

const Step* execute(const Step* step, const ir::Instruction& instruction, Interpreter& interpreter) {
    ActiveLanes lanes(*step, instruction, interpreter);
    interpreter.observer().execute(instruction, lanes);
    return step + 1;
}

const Step* shadow_access(const Step* step, Interpreter& interpreter) {
    return execute(step, *step->access->instruction, interpreter);
}

const Step* other(const Step* step, Interpreter& interpreter) { return execute(step, *step->instruction, interpreter); }

const Step* defined(const Step* step, Interpreter& interpreter) {
    const Register& origin = interpreter[step->operands[0]];
    return origin.shape == Uniform && origin.base == 0 ? step + 1 : other(step, interpreter);
}

} // namespace

const Step* observe_only(const Step* step, Interpreter& interpreter) {
    ActiveLanes lanes(*step, *step->access->instruction, interpreter);
    interpreter.observer().observe(*step->access->instruction, lanes);
    return step + 1;
}

Step::Run observed_handler(ir::Op op) {
    if (ir::is_access(op)) return observed_access;
    if (ir::is_shadow_access(op)) return shadow_access;
    return op == ir::Op::Defined ? defined : other;
}

} // namespace ki::simd
