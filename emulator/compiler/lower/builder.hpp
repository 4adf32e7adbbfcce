// Appends instructions to a kernel. It shares equal computations, moves loop-invariant ones out of their loops and
// applies a few identities; it never adds, drops or moves an effect.
#pragma once

#include "ir/program.hpp"

#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace ki::compiler {

/// Where a block stands among the others. Loops go by their first block.
struct BlockPlace {
    ir::BlockId loop = ir::none;
    ir::BlockId loop_end = ir::none; ///< The last block of that loop.
    ir::BlockId preheader = ir::none; ///< The only block that enters that loop.
    /// The block's interval in a walk of the dominator tree.
    unsigned tree_in = 0;
    unsigned tree_out = 0;
};

class Builder {
public:
    Builder(ir::Kernel& kernel, std::vector<BlockPlace> places);

    ir::Kernel& kernel() { return m_kernel; }
    void enter(ir::BlockId block) { m_block = block; }
    ir::SiteId site() const { return m_site; }
    void set_site(ir::SiteId site) { m_site = site; }
    ir::Type type_of(ir::ValueId value) const { return m_kernel.value_types[value]; }

    ir::ValueId constant(ir::Type type, std::uint64_t bits);
    ir::ValueId preset(ir::Type type, ir::Preset preset);
    ir::ValueId parameter(ir::BlockId block, ir::Type type);
    /// The instruction's type is that of its first operand, or of the second for a Select.
    ir::ValueId pure(ir::Op op, std::vector<ir::ValueId> operands, ir::Precondition precondition = {});
    /// Has the engines report a fault wherever `holds` is false. `value` and `limit` are I64, or none.
    void require(ir::Rule rule, ir::ValueId holds, ir::ObjectId object = ir::none, ir::ValueId value = ir::none,
                 ir::ValueId limit = ir::none);
    ir::ValueId query(ir::Query query, unsigned dimension);
    std::vector<ir::ValueId> effect(ir::Op op, ir::Type type, std::vector<ir::ValueId> operands, std::size_t detail,
                                    std::size_t results = 0);

    std::optional<std::uint64_t> constant_bits(ir::ValueId value) const { return m_origins[value].bits; }
    /// The operands of `value`, if a pure `op` computes it.
    const std::vector<ir::ValueId>* match(ir::ValueId value, ir::Op op) const;
    /// The condition, if the number is 1 where that holds and otherwise 0.
    std::optional<ir::ValueId> truth_in(ir::ValueId number) const;

private:
    struct Origin {
        ir::BlockId block = 0;
        std::optional<std::uint64_t> bits;
        std::optional<ir::Op> op;
        std::vector<ir::ValueId> operands;
    };

    ir::ValueId fresh(ir::Type type, Origin origin);
    bool in_loop_of(ir::BlockId member, ir::BlockId block) const;
    bool can_see(ir::BlockId block, ir::BlockId home) const;
    bool hoist(ir::ValueId value);
    bool is_visible(ir::ValueId value) const;
    ir::BlockId earliest_block(const std::vector<ir::ValueId>& operands) const;
    std::optional<ir::ValueId> simplify(ir::Op op, const std::vector<ir::ValueId>& operands);
    std::optional<ir::ValueId> simplify_unary(ir::Op op, ir::ValueId operand);
    std::optional<ir::ValueId> simplify_with_constant(ir::Op op, ir::ValueId left, std::uint64_t right);

    ir::Kernel& m_kernel;
    std::vector<BlockPlace> m_places;
    ir::BlockId m_block = 0;
    ir::SiteId m_site = ir::none;
    std::vector<Origin> m_origins;
    std::map<std::pair<ir::Type, std::uint64_t>, ir::ValueId> m_constants;
    std::map<std::tuple<ir::Op, std::vector<ir::ValueId>, std::uint32_t>, ir::ValueId> m_computed;
    std::map<std::uint32_t, ir::ValueId> m_queries;
};

} // namespace ki::compiler
