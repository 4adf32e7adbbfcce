// Problems that do not fill their last groups.
#include "suite/run.hpp"

namespace ki::conformance {
namespace {

Shapes problems(Launch::Unit unit) {
    Shapes shapes{{{1}, {8}},  {{13}, {8}},      {{16}, {8}},           {{129}, {64}},
                  {{49}, {5}}, {{5, 7}, {4, 3}}, {{3, 5, 4}, {2, 2, 3}}};
    for (CaseSizes& shape : shapes) shape.unit = unit;
    return shapes;
}

bool is_inside(const Item& it) {
    for (std::size_t d = 0; d < it.run.request.extent.size(); ++d)
        if (it.global_id()[d] >= it.run.request.extent[d]) return false;
    return true;
}

Real sum_inside(const Item& it) {
    Real sum = 0;
    for (Number l = 0; l < it.items; ++l) sum += is_inside(it.run.item((it.g * it.items) + l)) ? it.in(l) : 0;
    return sum;
}

template <class Expected> auto only_inside(Expected expected) {
    return each(
        [expected](const Item& it) { return is_inside(it) ? static_cast<Real>(expected(it)) : Run::untouched; });
}

/// The kernel gets the problem's size, and knows whether it `is_inside`.
CaseKernel guarded(const std::string& name, const std::string& body, const std::function<void(Run&)>& judge) {
    return {
        .name = "padding/guarded/" + name,
        .body =
            "        const bool is_inside = GLOBAL_ID(0) < width && GLOBAL_ID(1) < height && GLOBAL_ID(2) < depth;" +
            body,
        .judge =
            [judge](Run& run) {
                Sizes extent = run.request.extent;
                extent.resize(3, 1);
                for (const std::uint64_t size : extent)
                    run.request.arguments.push_back(
                        {Argument::Kind::Value, 0, Array(u32, 1, static_cast<Real>(size)).bytes});
                judge(run);
            },
        .shapes = problems(Launch::Unit::Problem),
        .parameters = ", u32 width, u32 height, u32 depth"};
}

} // namespace

void add_padding_kernels(Kernels& kernels) {
    kernels.push_back({"padding/rounded/all_run",
                       "out[i] = GLOBAL_SIZE(0) * GLOBAL_SIZE(1) * GLOBAL_SIZE(2);",
                       each([](const Item& it) { return it.run.items(); }),
                       {u32},
                       problems(Launch::Unit::Problem)});

    kernels.push_back(guarded("neutral_tile", R"(
        tile[l] = is_inside ? in[i] + 1 : 1;
        BARRIER();
        if (!is_inside) return;
        T sum = 0;
        for (u32 j = 0; j < L; j++) sum += tile[j];
        out[i] = sum;)",
                              only_inside([](const Item& it) { return sum_inside(it) + it.items; })));
    kernels.push_back(guarded("every_segment_in_a_loop", R"(
        T sum;
        if (is_inside) sum = 0;
        for (u32 j = 0; j < n; j++) {
            if (is_inside) tile[l] = in[i] + j;
            BARRIER();
            if (is_inside) sum += tile[0];
            BARRIER();
        }
        if (is_inside) out[i] = sum;)",
                              only_inside([](const Item& it) { return (n * it.in(0)) + 10; })));

    const Shapes masked = problems(Launch::Unit::MaskedProblem);
    kernels.push_back({"padding/masked/do_nothing",
                       "out[i] = in[i];",
                       only_inside([](const Item& it) { return it.own(); }),
                       {u32},
                       masked});
    kernels.push_back({"padding/masked/barriers_in_a_loop",
                       R"(
        if (l == 0) tile[0] = 0;
        for (u32 j = 0; j < n; j++) {
            BARRIER();
            ATOMIC_ADD(tile, in[i]);
        }
        BARRIER();
        out[i] = tile[0];)",
                       only_inside([](const Item& it) { return n * sum_inside(it); }),
                       {u32},
                       masked});
    kernels.push_back(
        {"padding/masked/group_sum", "out[i] = GROUP_SUM(in[i]);", only_inside(sum_inside), {u32}, masked});
}

} // namespace ki::conformance
