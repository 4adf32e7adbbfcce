#include "exec/check/uninit/instrument.hpp"

#include "exec/check/uninit/shadows.hpp"
#include "ir/dead_code.hpp"

namespace ki::check {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;
using Use = findings::UndefinedUse::Use;

class Instrumenter {
public:
    explicit Instrumenter(ir::Kernel& kernel)
        : m_kernel(kernel), m_shadows(kernel), m_barriers(std::exchange(kernel.barriers, {})) {}

    Sources run() {
        m_shadows.emit_into(m_out);
        for (ir::Block& block : m_kernel.blocks) add_parameters(block);
        for (ir::Block& block : m_kernel.blocks) {
            for (const ir::Instruction& instruction : block.instructions) follow(instruction);
            if (block.terminator.is_conditional())
                require({&block.terminator.condition, 1}, Use::Branch, block.terminator.site);
            for (ir::Edge& edge : block.terminator.edges) add_arguments(edge);
            block.instructions = std::exchange(m_out, {});
        }
        ir::remove_dead_code(m_kernel);
        return m_shadows.take_sources();
    }

private:
    bool has_mask(ValueId value) const { return m_kernel.value_types[value] != Type::Bool; }

    /// Returns the mask and the origin.
    std::array<ValueId, 2> fresh_shadow(ValueId value) {
        if (value == ir::none) return {ir::none, ir::none};
        const std::array shadow{has_mask(value) ? m_shadows.fresh(m_shadows.mask_type(value)) : ir::none,
                                m_shadows.fresh(Type::I32)};
        m_shadows.set(value, shadow[1], shadow[0]);
        return shadow;
    }

    void add_parameters(ir::Block& block) {
        for (const ValueId parameter : std::vector(block.parameters))
            if (m_shadows.is_tainted(parameter))
                for (const ValueId part : fresh_shadow(parameter))
                    if (part != ir::none) block.parameters.push_back(part);
    }

    void add_arguments(ir::Edge& edge) {
        for (std::size_t i = 0, count = edge.arguments.size(); i < count; ++i) {
            const ValueId parameter = m_kernel.blocks[edge.target].parameters[i];
            const ValueId argument = edge.arguments[i];
            if (!m_shadows.is_tainted(parameter)) continue;
            if (has_mask(parameter)) edge.arguments.push_back(m_shadows.mask(argument));
            edge.arguments.push_back(m_shadows.origin_for(parameter, argument));
        }
    }

    ValueId any_origin(std::span<const ValueId> values) {
        ValueId any = m_shadows.constant(Type::I32, 0);
        for (const ValueId value : values) any = m_shadows.either(any, m_shadows.origin(value));
        return any;
    }

    void require(std::span<const ValueId> values, Use use, ir::SiteId site) {
        const ValueId origin = any_origin(values);
        if (origin != m_shadows.constant(Type::I32, 0))
            m_out.push_back({Op::Defined, Type::I32, {}, {origin}, static_cast<std::uint32_t>(use), site});
    }

    void follow(const ir::Instruction& instruction) {
        using enum ir::Effects::Operands;
        switch (ir::effects(instruction.op).operands) {
        case Propagated:
            m_out.push_back(instruction);
            m_shadows.follow(instruction);
            return;
        case Exchanged: follow_barrier(instruction); return;
        case Noted: m_out.push_back(with_shadows(instruction)); return;
        case Accessed: follow_access(instruction); break;
        case Printed: require(instruction.operands, Use::Print, instruction.site); break;
        case Defined: require(instruction.operands, Use::Argument, instruction.site); break;
        case Any: break;
        }
        m_out.push_back(instruction);
    }

    ir::Instruction with_shadows(ir::Instruction note) {
        for (std::size_t i = 1; i <= m_kernel.debug.notes[note.detail].scalars; ++i)
            note.operands.insert(note.operands.end(),
                                 {m_shadows.origin(note.operands[i]), m_shadows.mask(note.operands[i])});
        return note;
    }

    void follow_access(const ir::Instruction& instruction) {
        const ir::Access& access = m_kernel.accesses[instruction.detail];
        const auto indices = std::span(instruction.operands).first(access.terms.size());
        const auto values = std::span(instruction.operands).subspan(indices.size());
        require(indices, Use::Address, instruction.site);

        ir::Instruction shadow{Op::StoreShadow,    instruction.type, {}, {indices.begin(), indices.end()},
                               instruction.detail, instruction.site};
        if (instruction.op != Op::Store) {
            shadow.op = instruction.op == Op::Load ? Op::LoadShadow : Op::AtomicShadow;
            shadow.operands.push_back(
                access.object == ir::none
                    ? m_shadows.constant(Type::I32, 0)
                    : m_shadows.add_source({findings::Source::Kind::Object, access.object, instruction.site}));
        }
        if (values.size() == 2 && instruction.op == Op::Atomic) {
            const ValueId origin = m_shadows.marked_computed(any_origin(values));
            shadow.operands.insert(shadow.operands.end(), {m_shadows.all_bits_if(origin, instruction.type), origin});
        } else {
            for (const ValueId value : values)
                shadow.operands.insert(shadow.operands.end(), {m_shadows.mask(value), m_shadows.stored_origin(value)});
        }
        for (const ValueId result : instruction.results)
            for (const ValueId part : fresh_shadow(result)) shadow.results.push_back(part);
        m_out.push_back(std::move(shadow));
    }

    /// The kernel's barriers are numbered anew, as they have to lie in the order of the code.
    void add_barrier(ir::Instruction instruction, const ir::Barrier& barrier) {
        instruction.detail = static_cast<std::uint32_t>(m_kernel.barriers.size());
        m_kernel.barriers.push_back(barrier);
        m_out.push_back(std::move(instruction));
    }

    void follow_barrier(const ir::Instruction& instruction) {
        const ir::Barrier& barrier = m_barriers[instruction.detail];
        require(std::span(instruction.operands).first(barrier.arguments), Use::Argument, instruction.site);
        add_barrier(instruction, barrier);
        // Lanes may meet at a mask from different places, and must then make the same exchanges after it.
        const bool is_masked = barrier.scope == ir::Scope::Mask;
        if (barrier.collective == ir::Collective::None || !(is_masked || m_shadows.is_tainted(instruction.results[0])))
            return;

        const ValueId result = instruction.results[0];
        const ValueId value = instruction.operands[barrier.keys()];
        const auto share = [&](ValueId part, std::uint64_t identity) {
            ir::Barrier shadow = barrier;
            shadow.is_shadow = true;
            if (barrier.collective >= ir::Collective::Ballot) shadow.collective = ir::Collective::Reduce;
            shadow.type = m_kernel.value_types[part];
            shadow.combine = Op::MaxU;
            shadow.identity = identity;
            ir::Instruction copy = instruction;
            copy.type = shadow.type;
            copy.operands[barrier.keys()] = part;
            copy.results = {m_shadows.fresh(shadow.type)};
            add_barrier(copy, shadow);
            return copy.results[0];
        };
        if (barrier.collective != ir::Collective::Shuffle) {
            const ValueId origin = share(m_shadows.origin(value), 0);
            if (m_shadows.is_tainted(result)) m_shadows.set(result, origin);
            return;
        }
        require({&instruction.operands.back(), 1}, Use::Argument, instruction.site);
        const Origin missing = m_shadows.new_origin({findings::Source::Kind::Shuffle, 0, instruction.site}) | computed;
        const ValueId origin = share(m_shadows.stored_origin(value), missing);
        if (is_masked || m_shadows.has_own_mask(value))
            m_shadows.set(
                result, origin,
                share(m_shadows.mask(value), ir::is_wide(barrier.type) ? ~std::uint64_t{0} : ~std::uint32_t{0}));
        else m_shadows.set(result, origin);
    }

    ir::Kernel& m_kernel;
    Shadows m_shadows;
    std::vector<ir::Barrier> m_barriers;
    std::vector<ir::Instruction> m_out;
};

} // namespace

Sources instrument(ir::Kernel& kernel) { return Instrumenter(kernel).run(); }

} // namespace ki::check
