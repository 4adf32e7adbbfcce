#include "compiler/codegen/analysis.hpp"

#include <algorithm>

namespace ki::codegen {

using ir::Op;
using Kind = Shape::Kind;

Analysis::Analysis(const ir::native::Request& given)
    : request(given), kernel(given.kernel), loops(kernel), flow(kernel), m_shapes(kernel.value_types.size()),
      m_definitions(m_shapes.size()), m_blocks(m_shapes.size(), ir::none) {
    for (unsigned d = 0; d < 3; ++d) m_local_ids[d] = shape_of_local_id(request, d);
    for (const ir::Preset& preset : kernel.presets)
        m_shapes[preset.value] =
            preset.kind == ir::Preset::Kind::Constant ? Shape::constant(preset.bits) : Shape{Kind::Uniform};
    for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) {
        for (const ir::ValueId parameter : kernel.blocks[id].parameters) m_blocks[parameter] = id;
        for (const ir::Instruction& instruction : kernel.blocks[id].instructions) {
            for (const ir::ValueId result : instruction.results) {
                if (result == ir::none) continue;
                m_definitions[result] = &instruction;
                m_blocks[result] = &instruction == group_barrier_of(kernel, id) ? id + 1 : id;
            }
        }
    }
    for (bool has_changed = true; std::exchange(has_changed, false);)
        for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id)
            if (flow.is_reached(id)) has_changed |= update(id);
}

Shape Analysis::shape_of_result(const ir::Instruction& instruction) const {
    const auto operand = [&](std::size_t index) -> const Shape& {
        return m_shapes[instruction.operands[std::min(index, instruction.operands.size() - 1)]];
    };
    if (ir::is_pure(instruction.op)) return shape_of(instruction, operand(0), operand(1), operand(2), request.lanes);
    if (instruction.op == Op::Query) {
        const unsigned dimension = ir::dimension_of(instruction.detail);
        if (ir::query_of(instruction.detail) == ir::Query::LocalId) return m_local_ids[dimension];
        return {.kind = Kind::Uniform, .most = (ir::native::max_global_size / request.group_size[dimension]) - 1};
    }
    if (instruction.op != Op::Load) return {Kind::Varying};
    const ir::Access& access = kernel.accesses[instruction.detail];
    const bool is_shared = access.object == ir::none || kernel.objects[access.object].space != ir::Space::Private;
    const bool is_one_place =
        std::ranges::all_of(instruction.operands, [&](ir::ValueId index) { return m_shapes[index].is_uniform(); });
    return {.kind = is_shared && is_one_place ? Kind::Uniform : Kind::Varying,
            .most = UINT64_MAX >> (64 - (8 * access.component_size))};
}

bool Analysis::update(ir::BlockId id) {
    const ir::Block& block = kernel.blocks[id];
    for (const ir::Instruction& instruction : block.instructions)
        for (const ir::ValueId result : instruction.results)
            if (result != ir::none) m_shapes[result] = shape_of_result(instruction);
    const ir::Terminator& terminator = block.terminator;
    bool has_changed = flow.update(id, terminator.is_conditional() && !m_shapes[terminator.condition].is_uniform());
    for (const ir::Edge& edge : terminator.edges) {
        const bool is_blended = flow.parked(id).contains(edge.target) ||
                                (flow.is_divergent(id) && terminator.edges[0].target == terminator.edges[1].target);
        for (std::size_t i = 0; i < edge.arguments.size(); ++i) {
            const ir::ValueId parameter = kernel.blocks[edge.target].parameters[i];
            Shape joined = join(m_shapes[parameter], m_shapes[edge.arguments[i]], is_blended);
            // A bound that grows around a loop would go on growing.
            if (edge.target <= id && joined.most != m_shapes[parameter].most) joined.most = UINT64_MAX;
            has_changed |= joined != m_shapes[parameter];
            m_shapes[parameter] = std::move(joined);
        }
    }
    return has_changed;
}

bool Analysis::keeps_all_items() const {
    for (ir::BlockId id = 0; kernel.sync.exits_arrive && id < kernel.blocks.size(); ++id)
        if (group_barrier_of(kernel, id) != nullptr && !flow.parked(id).empty()) return false;
    return true;
}

std::optional<unsigned> Analysis::trip_count(ir::BlockId loop) const {
    constexpr std::uint64_t max_trips = 4096;
    const ir::Block& header = kernel.blocks[loop];
    const ir::Terminator& test = header.terminator;
    const ir::Instruction* const comparison = test.is_conditional() ? m_definitions[test.condition] : nullptr;
    if (loop == 0 || comparison == nullptr || comparison->op < Op::LtS || comparison->op > Op::LeU ||
        loops.contains(loop, test.edges[1].target) || !m_shapes[comparison->operands[1]].is_constant())
        return std::nullopt;
    const ir::ValueId counter = comparison->operands[0];
    const auto index = std::ranges::find(header.parameters, counter) - header.parameters.begin();
    const auto passed_by = [&](ir::BlockId from) {
        const std::vector<ir::Edge>& edges = kernel.blocks[from].terminator.edges;
        const auto edge = std::ranges::find(edges, loop, &ir::Edge::target);
        return edge == edges.end() || index == std::ssize(header.parameters) ? ir::none : edge->arguments[index];
    };
    const auto [first, next] = std::pair(passed_by(loop - 1), passed_by(loops.latch(loop)));
    const ir::Instruction* const sum = next == ir::none ? nullptr : m_definitions[next];
    if (first == ir::none || !m_shapes[first].is_constant() || sum == nullptr || sum->op != Op::Add ||
        sum->operands[0] != counter || !m_shapes[sum->operands[1]].is_constant())
        return std::nullopt;
    const auto number = [&](ir::ValueId value) -> std::int64_t {
        return static_cast<std::int32_t>(m_shapes[value].low);
    };
    const std::int64_t step = number(sum->operands[1]);
    const std::int64_t span = number(comparison->operands[1]) - number(first) + (comparison->op >= Op::LeS ? 1 : 0);
    if (step <= 0 || span < 0 || span / step > std::int64_t{max_trips} ||
        m_shapes[comparison->operands[1]].low > INT32_MAX / 2)
        return std::nullopt;
    return static_cast<unsigned>((span + step - 1) / step);
}

} // namespace ki::codegen
