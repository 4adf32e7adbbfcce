#include "exec/native/dependence.hpp"

#include <algorithm>

namespace ki::native {
namespace {

using ir::BlockId;
using ir::Op;
using Node = std::uint32_t;

/// The nodes are the values, then the blocks, the objects, and any that are added.
class Graph {
public:
    explicit Graph(const ir::Kernel& kernel)
        : m_first_block(static_cast<Node>(kernel.value_types.size())),
          m_first_object(m_first_block + static_cast<Node>(kernel.blocks.size())),
          m_inputs(m_first_object + kernel.objects.size()), m_depends(m_inputs.size()) {}

    Node block(BlockId id) const { return m_first_block + id; }
    Node object(ir::ObjectId id) const { return m_first_object + id; }
    Node add() {
        m_inputs.emplace_back();
        m_depends.push_back(0);
        return static_cast<Node>(m_inputs.size() - 1);
    }
    void link(Node node, Node input) { m_inputs[node].push_back(input); }
    void link(Node node, std::span<const Node> inputs) {
        m_inputs[node].insert(m_inputs[node].end(), inputs.begin(), inputs.end());
    }
    std::uint8_t& depends(Node node) { return m_depends[node]; }

    void propagate() {
        std::vector<std::vector<Node>> users(m_inputs.size());
        std::vector<Node> pending;
        for (Node node = 0; node < m_inputs.size(); ++node) {
            for (const Node input : m_inputs[node]) users[input].push_back(node);
            if (m_depends[node] != 0) pending.push_back(node);
        }
        while (!pending.empty()) {
            const Node node = pending.back();
            pending.pop_back();
            for (const Node user : users[node])
                if (std::exchange(m_depends[user], m_depends[user] | m_depends[node]) != m_depends[user])
                    pending.push_back(user);
        }
    }

    std::vector<bool> behind(std::vector<Node> pending) const {
        std::vector<bool> is_found(m_inputs.size());
        while (!pending.empty()) {
            const Node node = pending.back();
            pending.pop_back();
            if (!is_found[node]) pending.insert(pending.end(), m_inputs[node].begin(), m_inputs[node].end());
            is_found[node] = true;
        }
        return is_found;
    }

private:
    Node m_first_block;
    Node m_first_object;
    std::vector<std::vector<Node>> m_inputs;
    std::vector<std::uint8_t> m_depends;
};

bool is_dead_end(const ir::Kernel& kernel, const ir::Edge& edge) {
    return kernel.blocks[edge.target].terminator.kind == ir::Terminator::Kind::Unreachable;
}

/// For each block, a later one that all ways from it pass, or the number of blocks. A way that bails out does not
/// count. A jump back counts as going to every exit of its loop, which keeps this one pass.
std::vector<BlockId> find_joins(const ir::Kernel& kernel) {
    const auto end = static_cast<BlockId>(kernel.blocks.size());
    const ir::Loops loops(kernel);
    std::vector<BlockId> joins(end, end);
    const auto common = [&](BlockId a, BlockId b) {
        while (a != b && a != ir::none) (a < b ? a : b) = joins[std::min(a, b)];
        return b;
    };
    for (BlockId id = end; id-- > 0;) {
        BlockId join = ir::none;
        for (const ir::Edge& edge : kernel.blocks[id].terminator.edges) {
            if (edge.target > id && !is_dead_end(kernel, edge)) join = common(join, edge.target);
            for (BlockId inside = edge.target; inside <= id; ++inside) {
                const ir::Terminator& terminator = kernel.blocks[inside].terminator;
                if (terminator.kind < ir::Terminator::Kind::Unreachable) join = end;
                for (const ir::Edge& exit : terminator.edges)
                    if (exit.target > id && !is_dead_end(kernel, exit)) join = common(join, exit.target);
            }
        }
        joins[id] = std::min(join, end);
    }
    return joins;
}

/// Makes each block depend on the branches that decide whether, and how often, it runs.
void link_control(const ir::Kernel& kernel, Graph& graph) {
    const std::vector<BlockId> joins = find_joins(kernel);
    const ir::Loops loops(kernel);
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
        const ir::Terminator& terminator = kernel.blocks[id].terminator;
        const Node decision = graph.add();
        graph.link(decision, graph.block(id));
        const Node choice = graph.add();
        graph.link(choice, decision);
        if (terminator.is_conditional()) graph.link(choice, terminator.condition);
        const auto leads_nowhere = [&](const ir::Edge& edge) { return is_dead_end(kernel, edge); };
        const Node cause = std::ranges::any_of(terminator.edges, leads_nowhere) ? decision : choice;
        for (const ir::Edge& edge : terminator.edges) {
            if (leads_nowhere(edge)) graph.link(graph.block(edge.target), choice);
            for (std::size_t i = 0; i < edge.arguments.size(); ++i)
                graph.link(kernel.blocks[edge.target].parameters[i], std::array{edge.arguments[i], cause});
            // A branch that leaves a loop decides how often each block of it runs.
            for (BlockId loop = loops.around(id); !loops.contains(loop, edge.target); loop = loops.parent(loop))
                graph.link(graph.block(loop), cause);
            for (BlockId next = edge.target; next > id && next < joins[id]; next = joins[next])
                graph.link(graph.block(next), cause);
        }
        if (const BlockId loop = loops.around(id); loop != ir::none) graph.link(graph.block(id), graph.block(loop));
    }
}

} // namespace

Dependence::Dependence(const Lowered& lowered, std::size_t own_objects)
    : of_access(lowered.code.accesses.size()), of_bound(lowered.is_obstacle.size()) {
    const ir::Kernel& kernel = lowered.code;
    Graph graph(kernel);
    link_control(kernel, graph);
    const Node barriers = graph.add();
    std::vector<std::pair<Node, std::uint8_t*>> steps{{barriers, &of_barriers}};
    std::vector<Node> steering;
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
        const ir::Terminator& terminator = kernel.blocks[id].terminator;
        if (terminator.is_conditional()) steering.push_back(terminator.condition);
        if (terminator.kind == ir::Terminator::Kind::Unreachable) steps.emplace_back(graph.block(id), &of_all);
        for (const ir::Instruction& instruction : kernel.blocks[id].instructions) {
            const std::span<const Node> operands = instruction.operands;
            const auto add_step = [&](std::span<const Node> deciding, std::uint8_t& result) {
                steps.emplace_back(graph.add(), &result);
                graph.link(steps.back().first, deciding);
                graph.link(steps.back().first, graph.block(id));
                return steps.back().first;
            };
            Node source = ir::none;
            if (ir::is_pure(instruction.op)) {
                graph.link(instruction.results[0], operands);
                continue;
            }
            if (instruction.op == Op::Query) {
                if (ir::query_of(instruction.detail) == ir::Query::GroupId)
                    graph.depends(instruction.results[0]) = on_group;
                continue;
            }
            if (instruction.op == Op::Bound) add_step(operands, of_bound[instruction.detail]);
            if (instruction.op == Op::Declare) graph.link(graph.object(instruction.detail), graph.block(id));
            if (instruction.op == Op::Barrier)
                graph.link(barriers, add_step(operands.first(kernel.barriers[instruction.detail].keys()), of_all));
            if (ir::is_access(instruction.op)) {
                const ir::Access& access = kernel.accesses[instruction.detail];
                const Node step = add_step(operands.first(access.terms.size()), of_access[instruction.detail]);
                steering.push_back(step);
                const ir::Object* const object = access.object == ir::none ? nullptr : &kernel.objects[access.object];
                // What these objects hold follows from the kernel's own stores.
                if (object != nullptr && (object->space == ir::Space::Private || access.object >= own_objects ||
                                          (object->space == ir::Space::Constant && object->parameter == ir::none))) {
                    source = graph.add();
                    graph.link(source, std::array{step, graph.object(access.object)});
                    if (object->space == ir::Space::Local) graph.link(source, barriers);
                    if (instruction.op == Op::Store) graph.link(graph.object(access.object), operands);
                    if (instruction.op == Op::Store) graph.link(graph.object(access.object), step);
                }
            }
            for (const ir::ValueId result : instruction.results) {
                if (result != ir::none && source != ir::none) graph.link(result, source);
                else if (result != ir::none) graph.depends(result) = on_data;
            }
        }
    }
    graph.propagate();

    std::vector<Node> fixed;
    for (const auto& [node, result] : steps) {
        *result |= graph.depends(node);
        of_all |= graph.depends(node);
        if ((graph.depends(node) & on_data) == 0) fixed.push_back(node);
    }
    const std::vector<bool> proves = graph.behind(std::move(fixed));
    const std::vector<bool> steers = graph.behind(std::move(steering));
    for (const ir::Preset& preset : kernel.presets) {
        if (preset.kind != ir::Preset::Kind::Argument) continue;
        if (proves[preset.value]) proving_inputs.push_back(preset.parameter);
        if (steers[preset.value] && !ir::is_float(kernel.value_types[preset.value]))
            steering_inputs.push_back(preset.parameter);
    }
}

} // namespace ki::native
