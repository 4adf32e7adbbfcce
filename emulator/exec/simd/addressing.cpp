#include "exec/simd/addressing.hpp"

namespace ki::simd {
namespace {

/// Offsets have 31 bits, so that they can be gathered by.
constexpr std::uint64_t max_offset = INT32_MAX;

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
    if ((divisor & (divisor - 1)) == 0) return value >> std::countr_zero(static_cast<std::uint64_t>(divisor));
    return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

/// The usual access has one index that differs between lanes, which is tested as it is.
bool offsets_from_index(const Step& step, Interpreter& interpreter, std::size_t varying, std::int64_t fixed,
                        std::int64_t last) {
    const AccessPlan& plan = *step.access;
    const ir::IndexTerm& term = plan.access.terms[varying];
    const bool is_wide = plan.is_index_wide[varying];
    std::int64_t low = -floor_divide(fixed, term.scale);
    std::int64_t high = floor_divide(last - fixed, term.scale);
    if (!is_wide) {
        low = std::max<std::int64_t>(low, term.is_signed ? INT32_MIN : 0);
        high = std::min<std::int64_t>(high, term.is_signed ? std::int64_t{INT32_MAX} : std::int64_t{UINT32_MAX});
    }
    if (term.limit != 0) {
        low = std::max<std::int64_t>(low, 0);
        high = std::min<std::int64_t>(high, term.limit - 1);
    }
    if (low > high) return false;
    const IndexWindow window{static_cast<std::uint64_t>(low), static_cast<std::uint32_t>(high - low), 0,
                             static_cast<std::uint32_t>(term.scale),
                             static_cast<std::uint32_t>(fixed + (low * term.scale))};
    return interpreter.kernels().width[is_wide].offsets(
        interpreter.scratch().offsets.data(), interpreter.shaper().lanes(interpreter[step.operands[varying]], is_wide),
        window, interpreter.active_lanes());
}

bool offsets_from_sums(const Step& step, Interpreter& interpreter, std::uint64_t fixed, std::int64_t last) {
    const AccessPlan& plan = *step.access;
    const WidthKernels* width = interpreter.kernels().width;
    std::uint64_t* sums = interpreter.scratch().values.data();
    width[1].fill(sums, fixed, interpreter.extent().begin, interpreter.extent().end);
    for (std::size_t i = 0; i < plan.access.terms.size(); ++i) {
        Register& index = interpreter[step.operands[i]];
        if (index.shape == Uniform) continue;
        const ir::IndexTerm& term = plan.access.terms[i];
        const void* lanes = interpreter.shaper().lanes(index, plan.is_index_wide[i]);
        if (term.limit != 0 &&
            !width[plan.is_index_wide[i]].offsets(interpreter.scratch().offsets.data(), lanes,
                                                  {0, term.limit - 1, 0, 0, 0}, interpreter.active_lanes()))
            return false;
        width[plan.is_index_wide[i]].accumulate(sums, lanes, term.is_signed, static_cast<std::uint64_t>(term.scale),
                                                interpreter.active_lanes());
    }
    const IndexWindow window{0, static_cast<std::uint32_t>(last), plan.access.alignment - 1U, 1, 0};
    return width[1].offsets(interpreter.scratch().offsets.data(), sums, window, interpreter.active_lanes());
}

std::uint32_t first_active_lane(const Interpreter& interpreter) {
    const std::uint32_t word = interpreter.extent().begin / word_lanes;
    return (word * word_lanes) + static_cast<std::uint32_t>(std::countr_zero(interpreter.active()[word]));
}

} // namespace

bool find_any_grid(const Step& step, Interpreter& interpreter, ir::Op op, Grid& grid) {
    static constexpr std::array by_terms{find_grid<3, 0>, find_grid<3, 1>, find_grid<3, 2>, find_grid<3, 3>};
    const ir::Access& access = step.access->access;
    return by_terms.at(access.terms.size())(step, interpreter, op, grid) && is_regular(grid, access);
}

Scattered component_at(const memory::Region& region, std::size_t component_offset, Interpreter& interpreter) {
    Interpreter::Scratch& scratch = interpreter.scratch();
    if (!region.is_interleaved())
        return {region.data + component_offset, scratch.offsets.data(),
                region.space == ir::Space::Local ? static_cast<std::int64_t>(region.size - component_offset) : 0};
    interpreter.kernels().interleave(scratch.positions.data(), scratch.offsets.data(),
                                     static_cast<std::uint32_t>(component_offset), region.granule_shift,
                                     region.granule_stride, interpreter.active_lanes());
    return {region.data, scratch.positions.data()};
}

memory::Indices lane_indices(const Step& step, Interpreter& interpreter, std::uint32_t lane) {
    const AccessPlan& plan = *step.access;
    memory::Indices indices{};
    for (std::size_t i = 0; i < plan.access.terms.size(); ++i)
        indices[i] =
            memory::widened_index(interpreter.shaper().lane(interpreter[step.operands[i]], plan.is_index_wide[i], lane),
                                  plan.is_index_wide[i], plan.access.terms[i]);
    return indices;
}

const memory::Region* find_offsets(const Step& step, Interpreter& interpreter, ir::Op op) {
    const AccessPlan& plan = *step.access;
    const ir::Access& access = plan.access;
    std::uint64_t origin = 0;
    const memory::Region* region =
        find_region(access, interpreter.memory(),
                    access.object == ir::none
                        ? memory::sum_of(access, lane_indices(step, interpreter, first_active_lane(interpreter)))
                        : 0,
                    origin);
    if (region == nullptr || !region->allows(op, access) || region->size < access.size() ||
        (region->is_interleaved() && access.alignment < access.component_size))
        return nullptr;
    const auto last = static_cast<std::int64_t>(std::min(region->size - access.size(), max_offset));

    std::uint64_t fixed = static_cast<std::uint64_t>(access.displacement) - origin;
    std::size_t varying = 0;
    unsigned varying_count = 0;
    for (std::size_t i = 0; i < access.terms.size(); ++i) {
        const Register& index = interpreter[step.operands[i]];
        if (index.shape == Uniform) {
            if (!add_uniform(index, plan, i, fixed)) return nullptr;
        } else {
            varying = i;
            ++varying_count;
        }
    }
    const auto scale = static_cast<std::uint64_t>(varying_count == 1 ? access.terms[varying].scale : 0);
    const bool is_simple = scale - 1 < max_offset && ((fixed | scale) & (access.alignment - 1U)) == 0 &&
                           fixed + (std::uint64_t{1} << 62U) < std::uint64_t{1} << 63U;
    const bool is_valid = is_simple
                              ? offsets_from_index(step, interpreter, varying, static_cast<std::int64_t>(fixed), last)
                              : offsets_from_sums(step, interpreter, fixed, last);
    return is_valid ? region : nullptr;
}

} // namespace ki::simd
