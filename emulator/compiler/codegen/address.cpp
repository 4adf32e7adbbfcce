#include "compiler/codegen/address.hpp"

namespace ki::codegen {
namespace {

using Kind = Shape::Kind;

std::pair<std::int64_t, std::int64_t> ends_of(const Steps& steps) {
    if (steps.empty()) return {};
    return {std::ranges::min(steps), std::ranges::max(steps)};
}

} // namespace

Address::Address(Builder& builder, const ir::Access& access, std::span<const Operand> indices, Value* start)
    : m_b(builder), m_access(access), m_indices(indices), m_start(start) {
    for (const Operand& index : indices) m_kind = std::max(m_kind, index.shape->kind);
    if (m_kind == Kind::Uniform || m_kind == Kind::Varying) return;
    constexpr auto limit = static_cast<std::int64_t>(ir::native::max_step);
    m_steps.resize(builder.lanes());
    for (unsigned lane = 0; lane < builder.lanes(); ++lane) {
        for (std::size_t i = 0; i < indices.size(); ++i) {
            std::int64_t step = 0;
            if (__builtin_mul_overflow(indices[i].shape->step(lane), access.terms[i].scale, &step) ||
                step < -limit / 4 || step > limit / 4)
                m_kind = Kind::Varying;
            else m_steps[lane] += step;
        }
    }
}

Value* Address::widened(Value* index, std::size_t term, unsigned bits) const {
    return m_b.CreateIntCast(index, index->getType()->getWithNewBitWidth(bits), m_access.terms[term].is_signed);
}

template <class Form> Value* Address::sum(unsigned bits, Form form) const {
    const Shape uniform{Kind::Uniform};
    Value* total =
        form({&uniform, m_b.to_bits(m_b.CreateAdd(m_start, m_b.getInt64(m_access.displacement)), bits), nullptr});
    for (std::size_t i = 0; i < m_indices.size(); ++i) {
        Value* const index = widened(form(m_indices[i]), i, bits);
        total = m_b.CreateAdd(
            total, m_b.CreateMul(index, llvm::ConstantInt::getSigned(index->getType(), m_access.terms[i].scale)));
    }
    return total;
}

Value* Address::offsets(unsigned bits) const {
    return sum(bits, [&](const Operand& operand) { return m_b.vector(operand); });
}

Value* Address::first_offset(unsigned bits) const {
    return sum(bits, [](const Operand& operand) { return operand.scalar; });
}

/// Whether `extent` bytes from an offset, scalar or not, are inside and aligned.
Value* Address::fits(Value* offset, Value* size, std::uint64_t extent) const {
    Value* end = m_b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, size, m_b.getInt64(extent - 1));
    if (offset->getType()->isVectorTy()) end = m_b.splat(end);
    return m_b.CreateAnd(m_b.CreateICmpULT(offset, end),
                         m_b.CreateIsNull(m_b.CreateAnd(offset, m_access.alignment - 1U)));
}

Value* Address::is_each_inside(Value* size) const {
    Value* all = fits(offsets(64), size, m_access.size());
    for (std::size_t i = 0; i < m_indices.size(); ++i)
        if (const std::uint32_t limit = m_access.terms[i].limit; limit != 0)
            all = m_b.CreateAnd(
                all, m_b.CreateICmpULT(widened(m_b.vector(m_indices[i]), i, 64), m_b.splat(m_b.getInt64(limit))));
    return all;
}

/// A scalar test of the lowest and the highest lane, active or not.
Value* Address::are_all_inside(Value* size) const {
    const auto [lowest, highest] = ends_of(m_steps);
    Value* all = fits(m_b.CreateAdd(first_offset(64), m_b.getInt64(lowest)), size, highest - lowest + m_access.size());
    for (std::size_t i = 0; i < m_indices.size(); ++i) {
        const ir::IndexTerm& term = m_access.terms[i];
        const auto [least, greatest] = ends_of(m_indices[i].shape->steps);
        const auto require_between = [&, least = least, span = greatest - least](std::int64_t begin, std::int64_t end) {
            Value* const index = m_b.CreateAdd(widened(m_indices[i].scalar, i, 64), m_b.getInt64(least - begin));
            all = m_b.CreateAnd(all,
                                m_b.CreateICmpULT(index, m_b.getInt64(std::max<std::int64_t>(end - begin - span, 0))));
        };
        const bool may_wrap = least != greatest && m_indices[i].scalar->getType()->isIntegerTy(32) &&
                              m_indices[i].shape->most > INT32_MAX;
        if (term.limit != 0) require_between(0, term.limit);
        else if (may_wrap && term.is_signed) require_between(INT32_MIN, std::int64_t{INT32_MAX} + 1);
        else if (may_wrap) require_between(0, std::int64_t{UINT32_MAX} + 1);
    }
    return all;
}

void Address::require_inside(Value* size) const {
    const auto is_aligned = [&](std::int64_t step) { return step % m_access.alignment == 0; };
    if (m_kind > Kind::Linear || !std::ranges::all_of(m_steps, is_aligned)) m_b.require(is_each_inside(size));
    else if (is_uniform() || m_b.is_full()) m_b.require(are_all_inside(size));
    else m_b.only_if(m_b.CreateNot(are_all_inside(size)), [&] { m_b.require(is_each_inside(size)); }, true);
}

Place Address::place_in(Value* data, Value* size) const {
    Place place{data, size, offsets(32), nullptr, m_steps, m_kind == Kind::Likely};
    if (m_kind < Kind::Likely) place.first = first_offset(32);
    // An idle lane may be undefined, and must be the same number in each use.
    if (m_kind == Kind::Likely)
        place.first = m_b.CreateFreeze(m_b.CreateExtractElement(place.offsets, std::uint64_t{0}));
    return place;
}

} // namespace ki::codegen
