#include "ir/verify.hpp"

#include "ir/image.hpp"
#include "ir/loops.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ki::ir {
namespace {

template <class Enum> bool at_most(Enum value, Enum last) { return value <= last; }

bool is_scalar_size(unsigned size) { return std::has_single_bit(size) && size <= 8; }

class Verifier {
public:
    Verifier(const Program& program, const Kernel& kernel)
        : m_program(program), m_kernel(kernel), m_home(kernel.value_types.size(), none) {}

    void run() {
        for (const Parameter& parameter : m_kernel.parameters) check(parameter);
        if (!m_kernel.refusal.empty()) {
            require(m_kernel.blocks.empty() && m_kernel.presets.empty() && m_kernel.objects.empty(),
                    "refused kernel has code");
            return;
        }
        for (const Type type : m_kernel.value_types) require(at_most(type, Type::F64), "unknown type");
        for (SiteId site = 0; site < m_kernel.sites.size(); ++site) {
            const Site& entry = m_kernel.sites[site];
            require(entry.file < m_program.files.size(), "site in an unknown file");
            require(entry.caller == none || entry.caller < site, "caller is not an earlier site");
        }
        require(m_kernel.objects.size() <= max_objects, "too many objects");
        for (const Object& object : m_kernel.objects) check(object);
        for (const Variable& variable : m_kernel.variables) check_site(variable.declaration);
        for (const Access& access : m_kernel.accesses) check(access);
        for (const Preset& preset : m_kernel.presets) check(preset);
        check(m_kernel.debug);

        require(!m_kernel.blocks.empty() && m_kernel.blocks[0].parameters.empty(), "no proper entry block");
        for (m_block = 0; m_block < m_kernel.blocks.size(); ++m_block) check_shape(m_kernel.blocks[m_block].terminator);
        const Loops loops(m_kernel);
        m_loops = &loops;
        check_flow();
        for (m_block = 0; m_block < m_kernel.blocks.size(); ++m_block) check(m_kernel.blocks[m_block]);
    }

private:
    void require(bool holds, const char* breach) const {
        if (holds) return;
        const std::string where = m_block < m_kernel.blocks.size() ? ", block " + std::to_string(m_block) : "";
        throw BadInput("invalid bytecode in kernel " + m_kernel.name + where + ": " + breach);
    }

    void check_site(SiteId site) const { require(site == none || site < m_kernel.sites.size(), "unknown site"); }

    void check(const Parameter& parameter) const {
        require(at_most(parameter.space, Space::Local) && parameter.layout.size > 0 &&
                    at_most(parameter.kind, Parameter::Kind::Queue) && parameter.image_shape < image_shapes.size(),
                "malformed parameter");
        if (const auto& variable = parameter.variable) {
            require(parameter.is_pointer() && !parameter.member &&
                        (variable->size == 0) == (parameter.space == Space::Local) &&
                        variable->contents.size() <= variable->size,
                    "malformed variable");
            for (const ProgramVariable::Relocation& relocation : variable->relocations)
                require(variable->size >= sizeof(void*) && relocation.offset <= variable->size - sizeof(void*),
                        "address outside its variable");
        }
        if (const auto& member = parameter.member) {
            const auto declared = m_kernel.declared_parameters();
            require(parameter.is_pointer() && member->holder < declared.size() &&
                        !declared[member->holder].is_pointer() &&
                        std::uint64_t{member->offset} + sizeof(std::uint64_t) <= declared[member->holder].layout.size,
                    "member outside a struct parameter");
        }
        for (const Field& field : parameter.layout.fields) {
            require(at_most(field.scalar.kind, Scalar::Kind::Float) && is_scalar_size(field.scalar.size),
                    "unknown scalar type");
            require(field.offset + (std::uint64_t{field.count} * field.scalar.size) <= parameter.layout.size,
                    "field outside its type");
        }
    }

    void check(const Object& object) const {
        require(at_most(object.space, Space::Local) && object.element_size > 0, "malformed object");
        check_site(object.declaration);
        if (object.parameter == none) {
            require(object.space != Space::Global, "global object without a parameter");
            require(object.contents.size() <= object.size, "contents larger than their object");
            return;
        }
        require(object.parameter < m_kernel.parameters.size(), "object of an unknown parameter");
        const Parameter& parameter = m_kernel.parameters[object.parameter];
        require(object.space == (parameter.is_pointer() ? parameter.space : Space::Constant),
                "object and parameter differ in address space");
    }

    void check(const Access& access) const {
        require(access.object == none || access.object < m_kernel.objects.size(), "access to an unknown object");
        require(access.terms.size() <= max_index_terms, "too many indices");
        require(is_scalar_size(access.component_size) && access.components >= 1 && access.components <= max_components,
                "access of an impossible size");
        require(std::has_single_bit(access.alignment), "alignment is not a power of two");
        require(at_most(access.atomic, AtomicOp::CompareExchange), "unknown atomic operation");
        require(at_most(std::max(access.ordering.order, access.ordering.on_failure), MemoryOrder::Sequential) &&
                    at_most(access.ordering.scope, MemoryScope::Device),
                "unknown memory order or scope");
    }

    void check(const Preset& preset) {
        require(at_most(preset.kind, Preset::Kind::Unwritten), "unknown kind of preset");
        define(preset.value, 0);
        const Type type = m_kernel.value_types[preset.value];
        require(is_wide(type) || preset.bits >> (type == Type::Bool ? 1U : 32U) == 0, "constant wider than its type");
        require(preset.kind != Preset::Kind::Unwritten ||
                    (preset.parameter < m_kernel.variables.size() && preset.size - 1U < size_of(type)),
                "unknown variable");
        if (preset.kind != Preset::Kind::Argument && preset.kind != Preset::Kind::Extent) return;
        require(preset.parameter < m_kernel.parameters.size(), "argument of an unknown parameter");
        const Parameter& parameter = m_kernel.parameters[preset.parameter];
        if (preset.kind == Preset::Kind::Extent) {
            const unsigned extents = parameter.is_image() ? static_cast<unsigned>(ImageField::Count) : parameter.rank;
            require(type == Type::I64 && preset.offset < extents, "extent of an unknown dimension");
            return;
        }
        const std::uint64_t available = parameter.is_pointer() ? 8 : parameter.layout.size;
        require(type != Type::Bool && preset.size <= size_of(type) &&
                    std::uint64_t{preset.offset} + preset.size <= available,
                "argument outside its parameter");
    }

    void check_shape(const Terminator& terminator) const {
        require(at_most(terminator.kind, Terminator::Kind::Case), "unknown terminator");
        const bool jumps = terminator.kind == Terminator::Kind::Jump;
        require(terminator.edges.size() == (terminator.is_conditional() ? 2 : std::size_t{jumps}),
                "wrong number of edges");
        require(terminator.is_conditional() == (terminator.condition != none), "condition does not fit the terminator");
        for (const Edge& edge : terminator.edges) {
            require(edge.target > 0 && edge.target < m_kernel.blocks.size(), "edge to an unknown block");
            require(jumps || edge.target > m_block, "a branch goes backward");
        }
        if (terminator.is_conditional())
            require(terminator.edges[0].target != terminator.edges[1].target, "a branch has one target");
        require(terminator.rejoin == none || terminator.rejoin < m_kernel.blocks.size(), "unknown rejoin block");
        check_site(terminator.site);
    }

    /// Checks the rules of block order, and numbers the dominator tree so that a subtree is a range.
    void check_flow() {
        const auto count = static_cast<BlockId>(m_kernel.blocks.size());
        std::vector<BlockId> dominator(count, none);
        dominator[0] = 0;
        for (m_block = 0; m_block < count; ++m_block) {
            require(dominator[m_block] != none, "block is never reached");
            for (const Edge& edge : m_kernel.blocks[m_block].terminator.edges) {
                if (edge.target <= m_block) {
                    require(m_loops->latch(edge.target) == m_block, "loop with two backward edges");
                    require(m_loops->around(m_block) == edge.target &&
                                m_loops->contains(m_loops->parent(edge.target), m_block),
                            "loops overlap");
                    continue;
                }
                const BlockId entered = m_loops->outermost_apart(edge.target, m_block);
                require(entered == none || entered == edge.target, "edge into the middle of a loop");
                BlockId& common = dominator[edge.target];
                for (BlockId other = m_block; common != other;) {
                    if (common == none) common = other;
                    else if (common > other) common = dominator[common];
                    else other = dominator[other];
                }
            }
        }
        m_subtree_size.assign(count, 1);
        for (BlockId block = count - 1; block > 0; --block) m_subtree_size[dominator[block]] += m_subtree_size[block];
        m_preorder.assign(count, 0);
        std::vector<std::uint32_t> next_child(count, 1);
        for (BlockId block = 1; block < count; ++block) {
            m_preorder[block] = m_preorder[dominator[block]] + next_child[dominator[block]];
            next_child[dominator[block]] += m_subtree_size[block];
        }
    }

    void define(ValueId value, BlockId block) {
        require(value < m_home.size() && m_home[value] == none, "value is unknown or defined twice");
        m_home[value] = block;
    }

    Type use(ValueId value) const {
        require(value < m_home.size() && m_home[value] != none, "value is used before it is defined");
        const BlockId home = m_home[value];
        require(m_preorder[m_block] - m_preorder[home] < m_subtree_size[home], "value is not defined on every path");
        require(m_loops->contains(m_loops->around(home), m_block), "value is used outside its loop");
        return m_kernel.value_types[value];
    }

    void use_all(std::span<const ValueId> values, Type type) const {
        for (const ValueId value : values) require(use(value) == type, "operand of the wrong type");
    }

    void check(const Block& block) {
        for (const ValueId parameter : block.parameters) define(parameter, m_block);
        for (const Instruction& instruction : block.instructions) check(instruction);
        if (block.terminator.is_conditional()) use_all({&block.terminator.condition, 1}, Type::Bool);
        for (const Edge& edge : block.terminator.edges) {
            const std::vector<ValueId>& parameters = m_kernel.blocks[edge.target].parameters;
            require(edge.arguments.size() == parameters.size(), "wrong number of arguments");
            for (std::size_t i = 0; i < parameters.size(); ++i)
                require(parameters[i] < m_home.size() && use(edge.arguments[i]) == m_kernel.value_types[parameters[i]],
                        "argument of the wrong type");
        }
    }

    void expect_counts(const Instruction& instruction, std::size_t operands, std::size_t results) const {
        require(instruction.operands.size() == operands && instruction.results.size() == results,
                "wrong number of operands or results");
    }

    void check(const Instruction& instruction) {
        require(static_cast<std::size_t>(instruction.op) < op_count && at_most(instruction.type, Type::F64),
                "unknown opcode");
        check_site(instruction.site);
        check_operands(instruction);
        for (const ValueId result : instruction.results) {
            if (result == none && is_access(instruction.op)) continue;
            define(result, m_block);
            require(m_kernel.value_types[result] == result_type(instruction.op, instruction.type),
                    "result of the wrong type");
        }
    }

    static bool fits(Precondition precondition, const Instruction& instruction) {
        const Op op = instruction.op;
        switch (precondition.kind) {
        case Precondition::Kind::None: return true;
        case Precondition::Kind::NoSignedWrap:
            return is_integer(instruction.type) && (op == Op::Add || op == Op::Sub || op == Op::Mul);
        case Precondition::Kind::Factors24: return instruction.type == Type::I32 && op == Op::Mul;
        case Precondition::Kind::ShiftCount: return op == Op::Shl || op == Op::ShrS || op == Op::ShrU;
        case Precondition::Kind::OrderedBounds: return op == Op::Select;
        case Precondition::Kind::Fits:
            return op >= Op::ToI32S && op <= Op::ToI64U && precondition.bits >= 1 && precondition.bits <= 64;
        }
        return false;
    }

    void check_pure(const Instruction& instruction) const {
        require(accepts(instruction.op, instruction.type), "opcode does not exist for this type");
        expect_counts(instruction, arity(instruction.op), 1);
        require(fits(Precondition::of(instruction.detail), instruction), "precondition does not fit the opcode");
        for (std::size_t i = 0; i < instruction.operands.size(); ++i)
            use_all({&instruction.operands[i], 1}, operand_type(instruction.op, instruction.type, i));
    }

    void check_access(const Instruction& instruction) const {
        require(instruction.detail < m_kernel.accesses.size(), "unknown access");
        const Access& access = m_kernel.accesses[instruction.detail];
        const std::size_t indices = access.terms.size();
        require(instruction.type != Type::Bool && (access.component_size == size_of(instruction.type) ||
                                                   (instruction.type == Type::I32 && access.component_size < 4)),
                "type does not fit the size of the access");
        if (instruction.op == Op::Load) expect_counts(instruction, indices, access.components);
        if (instruction.op == Op::Store) expect_counts(instruction, indices + access.components, 0);
        if (instruction.op == Op::Atomic) {
            expect_counts(instruction, indices + (access.atomic == AtomicOp::CompareExchange ? 2 : 1), 1);
            require(is_integer(instruction.type) && std::max(access.size(), 4U) == size_of(instruction.type) &&
                        access.components == 1 && access.alignment == access.size(),
                    "atomic on something other than an aligned integer");
        }
        const std::span operands(instruction.operands);
        for (const ValueId index : operands.first(indices)) require(is_integer(use(index)), "index is no integer");
        use_all(operands.subspan(indices), instruction.type);
    }

    void check_print(const Instruction& instruction) const {
        require(instruction.detail < m_kernel.prints.size(), "unknown print");
        std::size_t operands = 0;
        for (const unsigned components : m_kernel.prints[instruction.detail].components) operands += components;
        expect_counts(instruction, operands, 0);
        for (const ValueId operand : instruction.operands) require(use(operand) != Type::Bool, "bool is printed");
    }

    void check_operands(const Instruction& instruction) const {
        switch (instruction.op) {
#define KI_PURE(name, ...) case Op::name:
#include "ir/opcodes.def"
            check_pure(instruction);
            break;
        case Op::Load:
        case Op::Store:
        case Op::Atomic: check_access(instruction); break;
        case Op::Print: check_print(instruction); break;
        case Op::Barrier: check_barrier(instruction); break;
        case Op::Note: check_note(instruction); break;
        case Op::Query:
            expect_counts(instruction, 0, 1);
            require(instruction.type == Type::I64 && instruction.detail / max_rank < query_names.size() &&
                        dimension_of(instruction.detail) < dimensions_of(query_of(instruction.detail)),
                    "unknown query");
            break;
        case Op::Bound:
            expect_counts(instruction, 3, 0);
            require(object_of(instruction.detail) == none || object_of(instruction.detail) < m_kernel.objects.size(),
                    "bound of an unknown object");
            require(static_cast<std::size_t>(rule_of(instruction.detail)) < rule_count, "unknown rule");
            use_all(std::span(instruction.operands).first(1), Type::Bool);
            use_all(std::span(instruction.operands).last(2), Type::I64);
            break;
        case Op::Issue:
        case Op::Await:
            expect_counts(instruction, instruction.op == Op::Issue ? 2 : 1, 0);
            use_all(instruction.operands, Type::I64);
            break;
        case Op::Declare:
            expect_counts(instruction, 0, 0);
            require(instruction.detail < m_kernel.objects.size() &&
                        m_kernel.objects[instruction.detail].space == Space::Private,
                    "declaration of something other than a private object");
            break;
        case Op::Fence:
            require(instruction.detail <= fence_detail(MemoryOrder::Sequential, MemoryScope::Device),
                    "unknown memory order");
            expect_counts(instruction, 1, 0);
            use_all(instruction.operands, Type::I32);
            break;
        case Op::LoadShadow:
        case Op::StoreShadow:
        case Op::AtomicShadow:
        case Op::Defined:
        case Op::Count: require(false, "opcode is for the checkers alone");
        }
    }

    void check_note(const Instruction& instruction) const {
        const DebugInfo& debug = m_kernel.debug;
        require(instruction.detail < debug.notes.size(), "unknown note");
        const Note& note = debug.notes[instruction.detail];
        require(at_most(note.kind, Note::Kind::Compare), "unknown kind of note");
        const auto kind = static_cast<std::size_t>(note.kind);
        const std::array<std::size_t, 4> operands{0, 1, std::size_t{1} + note.scalars, note.relation.empty() ? 0U : 2U};
        const std::array<std::size_t, 4> indices{debug.scopes.size(), debug.variables.size(), 9, debug.types.size()};
        expect_counts(instruction, operands[kind], 0);
        require(note.index < indices[kind] && (note.kind != Note::Kind::Line || instruction.site != none),
                "malformed note");
        for (const ValueId operand : instruction.operands) use(operand);
    }

    void check(const DebugInfo& debug) const {
        for (const SourceType& type : debug.types) {
            require(at_most(type.kind, SourceType::Kind::Struct) && type.element < debug.types.size(),
                    "malformed type");
            for (const SourceType::Member& member : type.members)
                require(member.type < debug.types.size() && member.bits <= 64, "malformed member");
        }
        for (std::size_t id = 1; id < debug.scopes.size(); ++id)
            require(debug.scopes[id].parent < id && debug.scopes[id].caller < id, "scope is not within earlier ones");
        for (const SourceVariable& variable : debug.variables)
            require(variable.type < debug.types.size() && variable.scope < debug.scopes.size(), "malformed variable");
    }

    void check_barrier(const Instruction& instruction) const {
        require(instruction.detail < m_kernel.barriers.size(), "unknown barrier");
        const Barrier& barrier = m_kernel.barriers[instruction.detail];
        check_site(barrier.site);

        require(
            at_most(barrier.scope, Scope::Named) && at_most(barrier.collective, Collective::Match) &&
                (barrier.scope != Scope::Mask || (barrier.arguments > 0 && m_kernel.required_sub_group_size == 32)) &&
                (barrier.scope != Scope::Named || (barrier.arguments == 3 && barrier.collective == Collective::None)) &&
                ((!barrier.name.empty() && !barrier.is_fence) || barrier.arguments > 0),
            "malformed barrier");
        const bool has_result = barrier.collective != Collective::None;
        expect_counts(instruction, barrier.keys() + (has_result ? 2 : 0), has_result ? 1 : 0);
        const std::span operands(instruction.operands);
        use_all(operands.first(barrier.keys()), Type::I32);
        if (!has_result) return;
        use_all(operands.subspan(barrier.keys(), 1), instruction.type);
        use_all(operands.last(1), Type::I32);
        require(barrier.type == instruction.type && barrier.type != Type::Bool &&
                    static_cast<std::size_t>(barrier.combine) < op_count && accepts(barrier.combine, barrier.type) &&
                    arity(barrier.combine) == 2 &&
                    (barrier.collective < Collective::Ballot ||
                     (barrier.type == Type::I64 && barrier.scope != Scope::Group)),
                "collective does not fit its type");
    }

    const Program& m_program;
    const Kernel& m_kernel;
    const Loops* m_loops = nullptr;
    BlockId m_block = none;
    std::vector<BlockId> m_home;
    std::vector<std::uint32_t> m_preorder;
    std::vector<std::uint32_t> m_subtree_size;
};

} // namespace

void verify(const Program& program) {
    for (const Kernel& kernel : program.kernels) Verifier(program, kernel).run();
    for (const Kernel& block : program.blocks) Verifier(program, block).run();
}

} // namespace ki::ir
