// The offsets of an access, and the test of its bounds.
#pragma once

#include "compiler/codegen/transfers.hpp"

#include <span>

namespace ki::codegen {

class Address {
public:
    /// `start` is an I64 that is added to the access's own sum.
    Address(Builder& builder, const ir::Access& access, std::span<const Operand> indices, Value* start);

    bool is_uniform() const { return m_kind == Shape::Kind::Uniform; }
    /// Returns the sum for each lane, or for lane 0 if it has a scalar, in so many bits.
    Value* offsets(unsigned bits) const;
    Value* first_offset(unsigned bits) const;

    /// Bails out unless each active lane is aligned, within its rows, and within so many bytes. Lanes at constant steps
    /// are tested at once.
    void require_inside(Value* size) const;
    /// The same test as a mask.
    Value* is_each_inside(Value* size) const;
    Place place_in(Value* data, Value* size) const;

private:
    template <class Form> Value* sum(unsigned bits, Form form) const;
    Value* widened(Value* index, std::size_t term, unsigned bits) const;
    Value* fits(Value* offset, Value* size, std::uint64_t extent) const;
    Value* are_all_inside(Value* size) const;

    Builder& m_b;
    const ir::Access& m_access;
    std::span<const Operand> m_indices;
    Value* m_start;
    Shape::Kind m_kind = Shape::Kind::Uniform;
    Steps m_steps; ///< In bytes.
};

} // namespace ki::codegen
