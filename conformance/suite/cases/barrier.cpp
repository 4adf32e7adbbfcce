// What a barrier makes visible, in the patterns that kernels use it for.
#include "suite/run.hpp"

#include <algorithm>

namespace ki::conformance {
namespace {

Real sum_up_to(const Item& it, Number end) {
    Real sum = 0;
    for (Number item = 0; item < end; ++item) sum += it.in(item);
    return sum;
}

/// The same patterns on `slots`, which is in local or in global memory.
void add_patterns(Kernels& kernels, const std::string& clause, const std::string& declaration) {
    const auto add = [&](const char* name, const char* body, auto expected, const Types& types = {u32}) {
        kernels.push_back({clause + name, "        " + declaration + body, each(expected), types});
    };
    add(
        "neighbour", R"(
        slots[l] = in[i];
        BARRIER();
        out[i] = slots[(l + 1) % L];)",
        [](const Item& it) { return it.in(it.l + 1); }, all_types());
    add("overwrite_after_read", R"(
        slots[l] = in[i];
        BARRIER();
        const T before = slots[(l + 1) % L];
        BARRIER();
        slots[l] = 100;
        BARRIER();
        out[i] = before + slots[(l + 1) % L];)",
        [](const Item& it) { return it.in(it.l + 1) + 100; });
    add("last_write_wins", R"(
        slots[l] = 1;
        BARRIER();
        slots[(l + 1) % L] = in[i];
        BARRIER();
        out[i] = slots[l];)",
        [](const Item& it) { return it.in(it.l + it.items - 1); });
    add("in_rotation", R"(
        slots[l] = 0;
        for (u32 j = 0; j < L; j++) {
            BARRIER();
            slots[(l + j) % L] += in[i];
        }
        BARRIER();
        out[i] = slots[l];)",
        [](const Item& it) { return sum_up_to(it, it.items); });
    add("tree_sum", R"(
        slots[l] = in[i];
        for (u32 gap = 1; gap < L; gap *= 2) {
            BARRIER();
            if (l % (2 * gap) == 0 && l + gap < L) slots[l] += slots[l + gap];
        }
        BARRIER();
        out[i] = slots[0];)",
        [](const Item& it) { return sum_up_to(it, it.items); }, {i32, i64, f32, f64});
    add("prefix_sum", R"(
        slots[l] = in[i];
        for (u32 gap = 1; gap < L; gap *= 2) {
            BARRIER();
            const T earlier = l >= gap ? slots[l - gap] : 0;
            BARRIER();
            slots[l] += earlier;
        }
        out[i] = slots[l];)",
        [](const Item& it) { return sum_up_to(it, it.l + 1); });
    add("sort", R"(
        slots[l] = in[i];
        for (u32 j = 0; j < L; j++) {
            BARRIER();
            if (l % 2 == j % 2 && l + 1 < L && slots[l] > slots[l + 1]) {
                const T larger = slots[l];
                slots[l] = slots[l + 1];
                slots[l + 1] = larger;
            }
        }
        BARRIER();
        out[i] = slots[l];)",
        [](const Item& it) {
            std::vector<Real> values;
            for (Number item = 0; item < it.items; ++item) values.push_back(it.in(item));
            std::ranges::sort(values);
            return values[it.l];
        });
}

} // namespace

void add_barrier_kernels(Kernels& kernels) {
    add_patterns(kernels, "barrier/local/", "LOCAL T *const slots = tile;");
    add_patterns(kernels, "barrier/global/", "GLOBAL T *const slots = cells + g * L;");
    kernels.push_back({"barrier/local/transpose",
                       R"(
        tile[LOCAL_ID(0) * LOCAL_SIZE(1) + LOCAL_ID(1)] = in[i];
        BARRIER();
        out[i] = tile[l];)",
                       each([](const Item& it) {
                           const Coordinates size = it.run.group_size();
                           return it.in((it.l / size[1]) + (size[0] * (it.l % size[1])));
                       }),
                       {f32},
                       {{{2, 3}, {5, 4}}, {{1, 2}, {16, 16}}, {{3, 1}, {2, 17}}}});
    kernels.push_back({"barrier/global/with_local", R"(
        tile[l] = in[i];
        BARRIER();
        cells[i] = tile[(l + 1) % L];
        BARRIER();
        out[i] = cells[g * L + (l + 1) % L];)",
                       each([](const Item& it) { return it.in(it.l + 2); })});
}

} // namespace ki::conformance
