// The geometric functions.
#include "compiler/builtins/builtins.hpp"

namespace ki::compiler {
namespace {

using ir::Op;

/// Halves are computed as floats.
Builtin on_vectors(std::function<Numbers(const Numbers&, const Numbers&)> function) {
    return [function = std::move(function)](const Call& call) {
        std::array<Numbers, 2> inputs;
        for (std::size_t i = 0; i < call.arguments.size(); ++i)
            for (const Number component : call[i]) inputs.at(i).push_back(widened(component));
        Numbers results = function(inputs[0], inputs[1]);
        for (Number& result : results) result = convert(result, call.result_type);
        return results;
    };
}

Number dot(const Numbers& a, const Numbers& b) {
    Number sum = a[0] * b[0];
    for (std::size_t i = 1; i < a.size(); ++i) sum = fma(a[i], b[i], sum);
    return sum;
}

Numbers times(Numbers vector, Number factor) {
    for (Number& component : vector) component = component * factor;
    return vector;
}

Numbers difference(Numbers a, const Numbers& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = a[i] - b[i];
    return a;
}

Number fast_length(const Numbers& vector) { return apply(Op::Sqrt, {dot(vector, vector)}); }

/// A power of two that keeps the squares of a vector from overflowing or vanishing.
Number safe_scale(const Numbers& vector) {
    const Number squares = dot(vector, vector);
    const double large = squares.type.bits == 64 ? 0x1p600 : 0x1p90;
    return select(squares > large, squares.like(1 / large),
                  select(squares < 1 / large, squares.like(large), squares.like(1)));
}

Number length(const Numbers& vector) {
    const Number scale = safe_scale(vector);
    return fast_length(times(vector, scale)) / scale;
}

Numbers fast_normalize(const Numbers& vector) {
    const Number norm = fast_length(vector);
    return times(vector, select(norm == 0, norm.like(1), 1 / norm));
}

Numbers normalize(Numbers vector) {
    // Infinite components count as one, and the others then as zero.
    Number has_infinity = is_inf(vector[0]);
    for (const Number component : vector) has_infinity = has_infinity | is_inf(component);
    for (Number& component : vector) {
        const Number unit = select(is_inf(component), component.like(1), component * 0);
        component = select(has_infinity, copysign(unit, component), component);
    }
    const Number scale = safe_scale(vector);
    const Number norm = fast_length(times(vector, scale));
    const Number one = norm.like(1);
    // Scaling down comes last, so that a small component beside a large one keeps its digits.
    return times(times(times(vector, max(scale, one)), select(norm == 0, one, 1 / norm)), min(scale, one));
}

Numbers cross(const Numbers& a, const Numbers& b) {
    Numbers result(a.size(), a[0].like(0));
    for (std::size_t i = 0; i < 3; ++i) {
        const std::size_t next = (i + 1) % 3;
        const std::size_t last = (i + 2) % 3;
        result[i] = (a[next] * b[last]) - (a[last] * b[next]);
    }
    return result;
}

} // namespace

void add_geometric_builtins(BuiltinTable& table) {
    using In = const Numbers&;
    table.insert({
        {"dot", on_vectors([](In a, In b) { return Numbers{dot(a, b)}; })},
        {"cross", on_vectors(cross)},
        {"length", on_vectors([](In a, In) { return Numbers{length(a)}; })},
        {"distance", on_vectors([](In a, In b) { return Numbers{length(difference(a, b))}; })},
        {"normalize", on_vectors([](In a, In) { return normalize(a); })},
        {"fast_length", on_vectors([](In a, In) { return Numbers{fast_length(a)}; })},
        {"fast_distance", on_vectors([](In a, In b) { return Numbers{fast_length(difference(a, b))}; })},
        {"fast_normalize", on_vectors([](In a, In) { return fast_normalize(a); })},
    });
}

} // namespace ki::compiler
