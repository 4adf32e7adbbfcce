#include "tensors/compare.hpp"

#include "tensors/product.hpp"

#include <fmt/format.h>

namespace ki::tensors {

std::vector<Real> tolerances_of(const Call& call, Type accumulator, unsigned threads) {
    std::vector<Real> tolerances;
    if (!is_product(call.id()) || is_integer(accumulator)) return tolerances;
    for (const double magnitude : magnitudes_of(call, threads))
        tolerances.push_back(summation_error(call, accumulator, magnitude));
    return tolerances;
}

std::string Difference::text(const std::string& name) const {
    return fmt::format("{} of the {} elements of {} {}; {}", count, total, name, count == 1 ? "differs" : "differ",
                       first);
}

Difference compare(const Operand& actual, const Operand& expected,
                   const std::function<Real(std::uint64_t)>& tolerance) {
    const Type type = actual.tensor.type;
    Difference difference;
    for_each_index(actual.tensor.shape, [&](const Sizes& index) {
        const Value got = actual.value_at(index);
        const Value wanted = rounded(type, expected.value_at(index));
        const Real allowed = tolerance(difference.total++);
        const auto is_near = [&](Real a, Real b) {
            if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
            return a == b ||
                   (allowed > 0 && std::fabs(a - b) <= allowed + ulp_at(type, std::max(std::fabs(a), std::fabs(b))));
        };
        if ((!is_near(got.real(), wanted.real()) || !is_near(got.imag(), wanted.imag())) && difference.count++ == 0)
            difference.first =
                fmt::format("{} is {}, and should be {}", text_of(index), text_of(type, got), text_of(type, wanted));
    });
    return difference;
}

} // namespace ki::tensors
