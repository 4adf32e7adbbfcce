#include "exec/native/lowering.hpp"

#include "exec/native/constants.hpp"
#include "exec/native/fold.hpp"
#include "exec/native/obstacles.hpp"

#include <bit>

namespace ki::native {
namespace {

using ir::Op;
using ir::Query;
using ir::Type;
using ir::ValueId;

class Lowering {
public:
    Lowering(const check::Prepared& prepared, const Geometry& geometry)
        : m_prepared(prepared), m_from(prepared.code), m_geometry(geometry), m_code(m_result.code), m_constants(m_code),
          m_shadow_objects(m_from.objects.size(), ir::none) {
        m_code = {.name = m_from.name,
                  .sync = m_from.sync,
                  .value_types = m_from.value_types,
                  .presets = m_from.presets,
                  .accesses = m_from.accesses,
                  .barriers = m_from.barriers};
        m_result.has_shadow.resize(m_from.accesses.size());
        for (std::uint32_t i = 0; i < m_code.presets.size(); ++i) {
            ir::Preset& preset = m_code.presets[i];
            const bool is_input = preset.kind == ir::Preset::Kind::Argument || preset.kind == ir::Preset::Kind::Extent;
            preset = is_input ? ir::Preset{ir::Preset::Kind::Argument, preset.value, 0, i}
                              : ir::Preset{ir::Preset::Kind::Constant, preset.value, preset.bits};
        }
        for (const ir::Object& object : m_from.objects)
            m_code.objects.push_back({.space = object.space, .size = object.size, .parameter = object.parameter});
        for (ir::ObjectId id = 0; prepared.sources && id < m_from.objects.size(); ++id) {
            if (m_from.objects[id].space != ir::Space::Private && !geometry.holds_undefined[id]) continue;
            m_shadow_objects[id] = static_cast<ir::ObjectId>(m_code.objects.size());
            m_code.objects.push_back(ir::Object(m_code.objects[id]));
        }
    }

    Lowered run() {
        std::vector<ir::BlockId> starts;
        std::vector<ir::BlockId> ends;
        for (ir::BlockId id = 0; id < m_from.blocks.size(); ++id) {
            const ir::Block& block = m_from.blocks[id];
            starts.push_back(static_cast<ir::BlockId>(m_code.blocks.size()));
            m_code.blocks.push_back({block.parameters});
            for (const ir::Instruction& instruction : block.instructions) follow(instruction);
            m_code.blocks.back().terminator = {block.terminator.kind, block.terminator.condition,
                                               block.terminator.edges};
            ends.push_back(static_cast<ir::BlockId>(m_code.blocks.size() - 1));
            m_result.origins.resize(m_code.blocks.size(), id);
        }
        for (const ir::BlockId end : ends)
            for (ir::Edge& edge : m_code.blocks[end].terminator.edges) edge.target = starts[edge.target];
        m_result.has_shadow.resize(m_code.accesses.size());
        fold_constants(m_code);
        return std::move(m_result);
    }

private:
    void append(ir::Instruction instruction) {
        instruction.site = ir::none;
        m_code.blocks.back().instructions.push_back(std::move(instruction));
    }
    ValueId emit(Op op, std::vector<ValueId> operands, ValueId result = ir::none) {
        const Type type = m_code.value_types[operands.back()];
        if (result == ir::none) result = m_constants.fresh(ir::result_type(op, type));
        append({op, type, {result}, std::move(operands)});
        return result;
    }
    ValueId number(std::uint64_t bits, Type type = Type::I64) { return m_constants.get(type, bits); }
    ValueId zero_like(ValueId value) { return number(0, m_code.value_types[value]); }
    void set_to_zero(std::span<const ValueId> results) {
        for (const ValueId result : results)
            if (result != ir::none) m_code.presets.push_back({.value = result});
    }

    void require(ValueId condition, bool is_obstacle = false) {
        append({Op::Bound, Type::Bool, {}, {condition}, static_cast<std::uint32_t>(m_result.is_obstacle.size())});
        m_result.is_obstacle.push_back(is_obstacle);
    }
    void require_zero(ValueId value) { require(emit(Op::Eq, {value, zero_like(value)})); }

    void follow(const ir::Instruction& instruction) {
        const Query query = ir::query_of(instruction.detail);
        const bool counts_present = instruction.op == Op::Query && query >= Query::PresentCount;
        if (!obstacle_in(m_prepared, instruction).empty() || (counts_present && m_geometry.has_absent_items())) {
            require(number(0, Type::Bool), true);
            set_to_zero(instruction.results);
            return;
        }
        switch (instruction.op) {
        case Op::Query:
            emit(Op::Or, {answer(query, ir::dimension_of(instruction.detail)), number(0)}, instruction.results[0]);
            break;
        case Op::Bound: require(instruction.operands[0]); break;
        case Op::Defined: require_zero(instruction.operands[0]); break;
        case Op::LoadShadow:
        case Op::StoreShadow:
        case Op::AtomicShadow: follow_shadow(instruction); break;
        case Op::Declare:
            if (m_shadow_objects[instruction.detail] != ir::none)
                append({.op = Op::Declare, .detail = m_shadow_objects[instruction.detail]});
            break;
        case Op::Barrier:
            append(instruction);
            if (m_code.barriers[instruction.detail].scope != ir::Scope::Group) break;
            m_code.blocks.back().terminator = {
                ir::Terminator::Kind::Jump, ir::none, {{static_cast<ir::BlockId>(m_code.blocks.size())}}};
            m_code.blocks.emplace_back();
            break;
        case Op::Note:
        case Op::Count: break;
        default: append(instruction);
        }
    }

    ValueId answer(Query query, unsigned dimension) {
        const auto of = [&](Query other) { return answer(other, dimension); };
        const auto before_group = [&] { return emit(Op::Mul, {of(Query::GroupId), of(Query::EnqueuedLocalSize)}); };
        const ir::Index& size = m_geometry.group_size;
        const std::uint32_t detail = ir::query_detail(query, dimension);
        switch (query) {
        case Query::LocalId:
        case Query::GroupId:
            if (query == Query::LocalId && size[dimension] == 1) return number(0);
            append({Op::Query, Type::I64, {m_constants.fresh(Type::I64)}, {}, detail});
            return m_code.blocks.back().instructions.back().results[0];
        case Query::GlobalId:
            return emit(Op::Add, {emit(Op::Add, {before_group(), of(Query::GlobalOffset)}), of(Query::LocalId)});
        case Query::LocalSize:
            if (!m_geometry.has_remainder) return number(size[dimension]);
            return emit(Op::MinU, {emit(Op::Sub, {of(Query::GlobalSize), before_group()}), number(size[dimension])});
        case Query::EnqueuedLocalSize: return number(size[dimension]);
        case Query::SubGroupSize: return number(m_geometry.sub_group_size);
        case Query::PresentCount: return number(ir::volume(size));
        case Query::PresentRank: {
            ValueId rank = number(0);
            for (unsigned d = 3; d-- > 0;)
                rank = emit(Op::Add, {emit(Op::Mul, {rank, number(size[d])}), answer(Query::LocalId, d)});
            return rank;
        }
        default:
            const auto input = static_cast<std::uint32_t>(m_from.presets.size() + m_result.queries.size());
            m_result.queries.push_back(detail);
            m_code.presets.push_back({ir::Preset::Kind::Argument, m_constants.fresh(Type::I64), 0, input});
            return m_code.presets.back().value;
        }
    }

    void follow_shadow(const ir::Instruction& instruction) {
        ir::Access access = m_from.accesses[instruction.detail];
        const std::size_t first_value = access.terms.size() + (instruction.op == Op::StoreShadow ? 0 : 1);
        const bool has_object = access.object != ir::none && m_shadow_objects[access.object] != ir::none;
        const bool is_followed =
            has_object && m_geometry.holds_undefined[access.object] && instruction.op != Op::AtomicShadow;
        for (std::size_t i = first_value + 1; !is_followed && i < instruction.operands.size(); i += 2)
            require_zero(instruction.operands[i]);
        if (!is_followed) set_to_zero(instruction.results);
        m_result.has_shadow[instruction.detail] = !has_object;
        if (!has_object) return;

        const Type type = access.component_size == 8 ? Type::I64 : Type::I32;
        const ValueId ones = number(UINT64_MAX >> (64 - (8 * access.component_size)), type);
        const bool replaces = access.atomic == ir::AtomicOp::Store || access.atomic == ir::AtomicOp::Exchange;
        const bool is_atomic = instruction.op == Op::AtomicShadow;
        access.object = m_shadow_objects[access.object];
        const auto make_access = [&](Op op) -> ir::Instruction {
            m_code.accesses.push_back(access);
            return {op,
                    type,
                    {},
                    {instruction.operands.begin(), instruction.operands.begin() + std::ssize(access.terms)},
                    static_cast<std::uint32_t>(m_code.accesses.size() - 1)};
        };
        if (instruction.op != Op::StoreShadow) load_shadows(instruction, make_access(Op::Load), ones, is_followed);
        if (instruction.op == Op::LoadShadow || (is_atomic && !replaces)) return;
        ir::Instruction store = make_access(Op::Store);
        for (std::size_t i = first_value; i < instruction.operands.size(); i += 2)
            store.operands.push_back(is_followed ? emit(Op::Xor, {instruction.operands[i], ones}) : ones);
        append(std::move(store));
    }

    void load_shadows(const ir::Instruction& instruction, ir::Instruction load, ValueId ones, bool is_followed) {
        const bool updates = instruction.op == Op::AtomicShadow &&
                             m_from.accesses[instruction.detail].atomic != ir::AtomicOp::Store &&
                             m_from.accesses[instruction.detail].atomic != ir::AtomicOp::Exchange;
        for (std::size_t i = 0; i < instruction.results.size(); i += 2) {
            const bool is_used =
                updates || instruction.results[i] != ir::none || instruction.results[i + 1] != ir::none;
            load.results.push_back(is_used ? m_constants.fresh(load.type) : ir::none);
        }
        append(load);
        for (std::size_t i = 0; i < load.results.size(); ++i) {
            if (load.results[i] == ir::none) continue;
            const ValueId is_defined = emit(Op::Eq, {load.results[i], ones});
            if (!is_followed) {
                require(is_defined);
                continue;
            }
            emit(Op::Xor, {load.results[i], ones}, instruction.results[2 * i]);
            // Any use bails out, so one origin is as good as another.
            emit(Op::Select, {is_defined, number(0, Type::I32), number(1, Type::I32)},
                 instruction.results[(2 * i) + 1]);
        }
    }

    const check::Prepared& m_prepared;
    const ir::Kernel& m_from;
    const Geometry& m_geometry;
    Lowered m_result;
    ir::Kernel& m_code;
    Constants m_constants;
    std::vector<ir::ObjectId> m_shadow_objects;
};

} // namespace

Lowered lower(const check::Prepared& prepared, const Geometry& geometry) { return Lowering(prepared, geometry).run(); }

} // namespace ki::native
