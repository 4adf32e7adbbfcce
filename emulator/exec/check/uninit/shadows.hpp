// The shadow of each value, and the rules by which pure operations pass them on.
#pragma once

#include "exec/check/uninit/origin.hpp"

#include <map>

namespace ki::check {

/// How undefined bits can get into a value, as far as the code tells.
enum Taint : std::uint8_t {
    untainted = 0,
    by_copy = 1, ///< Its origin says whether it is computed.
    by_computing = 2, ///< It is computed whatever its origin says, which saves setting the bit at each step.
};

class Shadows {
public:
    explicit Shadows(ir::Kernel& kernel);

    /// Instructions are appended there.
    void emit_into(std::vector<ir::Instruction>& instructions) { m_out = &instructions; }
    ir::ValueId fresh(ir::Type type);
    ir::ValueId constant(ir::Type type, std::uint64_t bits);
    Origin new_origin(const findings::Source& source);
    ir::ValueId add_source(const findings::Source& source) { return constant(ir::Type::I32, new_origin(source)); }
    Sources take_sources() { return std::move(m_sources); }

    bool is_tainted(ir::ValueId value) const { return m_taints[value] != untainted; }
    ir::Type mask_type(ir::ValueId value) const {
        return ir::is_wide(m_kernel.value_types[value]) ? ir::Type::I64 : ir::Type::I32;
    }

    /// A value without a mask is undefined as a whole, or not at all.
    void set(ir::ValueId value, ir::ValueId origin, ir::ValueId mask = ir::none) { m_shadows[value] = {origin, mask}; }
    bool has_own_mask(ir::ValueId value) const { return m_shadows[value].mask != ir::none; }
    ir::ValueId origin(ir::ValueId value);
    ir::ValueId mask(ir::ValueId value);
    /// The origin with its `computed` bit up to date, if it has to be for `receiver`, or for memory.
    ir::ValueId origin_for(ir::ValueId receiver, ir::ValueId value);
    ir::ValueId stored_origin(ir::ValueId value);
    /// Of whichever is undefined.
    ir::ValueId either(ir::ValueId a, ir::ValueId b);
    ir::ValueId all_bits_if(ir::ValueId origin, ir::Type type);
    ir::ValueId marked_computed(ir::ValueId origin);

    /// Sets the shadow of a pure instruction's result.
    void follow(const ir::Instruction& instruction);

private:
    struct Shadow {
        ir::ValueId origin = ir::none;
        ir::ValueId mask = ir::none;
    };

    void find_taints();
    unsigned taint_of(const ir::Instruction& instruction) const;
    bool only_moves_bits(const ir::Instruction& instruction) const;
    void find_packed_values();
    bool may_be_partly_defined(const ir::Instruction& instruction) const;
    bool may_divide_badly(const ir::Instruction& instruction) const;
    std::optional<std::uint64_t> bits_of(ir::ValueId value) const;

    ir::ValueId emit(ir::Op op, std::vector<ir::ValueId> operands);
    ir::ValueId zero_like(ir::ValueId value) { return constant(m_kernel.value_types[value], 0); }
    ir::ValueId is_set(ir::ValueId value) { return emit(ir::Op::Ne, {value, zero_like(value)}); }
    ir::ValueId only_if(ir::ValueId condition, ir::ValueId origin) {
        return emit(ir::Op::Select, {condition, origin, zero_like(origin)});
    }

    void follow_select(const ir::Instruction& instruction);
    void follow_logic(const ir::Instruction& instruction);
    void follow_bits(const ir::Instruction& instruction);
    void follow_shift(const ir::Instruction& instruction);
    void follow_product(const ir::Instruction& instruction);
    void follow_comparison(const ir::Instruction& instruction);
    void follow_sum(const ir::Instruction& instruction);
    ir::ValueId bits_if_undefined(ir::ValueId value, ir::ValueId any_origin);

    // Each of these returns an origin that is zero unless the operation's result is undefined.
    ir::ValueId test(ir::Op op, ir::ValueId a, ir::ValueId b, ir::ValueId source);
    ir::ValueId origin_of_bad_division(const ir::Instruction& division);
    ir::ValueId origin_of_bad_conversion(const ir::Instruction& conversion, ir::ValueId source);
    ir::ValueId origin_of_broken_precondition(const ir::Instruction& instruction);

    ir::Kernel& m_kernel;
    std::vector<ir::Instruction>* m_out = nullptr;
    Sources m_sources;
    std::vector<std::uint8_t> m_taints;
    std::vector<bool> m_is_packed;
    std::vector<Shadow> m_shadows;
    std::map<std::pair<ir::Type, std::uint64_t>, ir::ValueId> m_constants;
    std::map<ir::ValueId, std::uint64_t> m_bits;
};

} // namespace ki::check
