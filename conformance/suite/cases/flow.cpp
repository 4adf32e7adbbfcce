// Barriers in branches, loops and calls.
#include "suite/cases/mixing.hpp"

namespace ki::conformance {
namespace {

void add_branches(MixingKernels family) {
    family.add("by_argument", R"(
        if (n > 2) { MIX(tile); }
        if (n > 7) { MIX(tile); })",
               [](Xs& x) { x.mix(); });
    family.add("by_group", R"(
        if (g % 2) { MIX(tile); })",
               [](Xs& x) { x.mix(x.g % 2); });
    family.add("both_arms", R"(
        if (g % 2) { x += 1; MIX(tile); }
        else { MIX(tile); x += 2; MIX(tile); })",
               [](Xs& x) {
                   x.mix(1 - (x.g % 2));
                   x.add(2 - (x.g % 2));
                   x.mix();
               });
    family.add("nested", R"(
        if (g > 0) {
            MIX(tile);
            if (g % 2) { MIX(tile); }
            x += 7;
        })",
               [](Xs& x) {
                   x.mix(x.g == 0 ? 0 : 1 + (x.g % 2));
                   x.add(x.g == 0 ? 0 : 7);
               });
    family.add("switch_with_fall_through", R"(
        switch (g % 4) {
        case 0: MIX(tile);
        case 1: MIX(tile); break;
        case 2: x += 9; break;
        default: x += 1; MIX(tile);
        })",
               [](Xs& x) {
                   x.add(std::array<Number, 4>{0, 0, 9, 1}.at(x.g % 4));
                   x.mix(std::array<Number, 4>{2, 1, 0, 1}.at(x.g % 4));
               });
    family.add("only_in_a_default_not_taken", R"(
        switch (n % 3) {
        case 2: x = 3 * x + n;
        case 1: break;
        default: BARRIER();
        })",
               [](Xs& x) { x.each([](Number& own, Number) { own = n % 3 == 2 ? (3 * own) + n : own; }); });
    family.add("by_shared_value", R"(
        tile[l] = x;
        BARRIER();
        const u32 first = tile[0];
        BARRIER();
        if (first % 2) { MIX(tile); })",
               [](Xs& x) { x.mix(x.xs[0] % 2); });
    family.add("uniform_from_ids", R"(
        if ((GLOBAL_ID(0) - LOCAL_ID(0)) / LOCAL_SIZE(0) == GROUP_ID(0) && i / L == g) { MIX(tile); })",
               [](Xs& x) { x.mix(); });
    family.add("short_circuit", R"(
        if (g == 1 || (n > 4 && g % 2 == 0)) { MIX(tile); })",
               [](Xs& x) { x.mix(x.g == 1 || x.g % 2 == 0 ? 1 : 0); });
}

void add_loops(MixingKernels family) {
    family.add("counted", R"(
        for (u32 j = 0; j < n; j++) { MIX(tile); })",
               [](Xs& x) { x.mix(n); });
    family.add("constant_count", R"(
        for (u32 j = 0; j < 3; j++) { MIX(tile); })",
               [](Xs& x) { x.mix(3); });
    family.add("by_group_and_maybe_never", R"(
        for (u32 j = g; j > 0; j--) { MIX(tile); })",
               [](Xs& x) { x.mix(x.g); });
    family.add("do_while", R"(
        u32 j = 0;
        do { MIX(tile); } while (++j < g);)",
               [](Xs& x) { x.mix(std::max(x.g, 1U)); });
    family.add("triangle", R"(
        for (u32 j = 0; j < n - 1; j++) {
            for (u32 m = 0; m < j; m++) { MIX(tile); }
            x += j;
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n - 1; ++j) {
                       x.mix(j);
                       x.add(j);
                   }
               });
    family.add("in_some_iterations", R"(
        for (u32 j = 0; j < n; j++) {
            if ((j + g) % 2) { MIX(tile); }
            x += l;
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n; ++j) {
                       x.mix((j + x.g) % 2);
                       x.each([](Number& own, Number l) { own += l; });
                   }
               });
    family.add("two_in_a_row", R"(
        for (u32 j = 0; j < g; j++) { MIX(tile); }
        for (u32 j = 0; j < n - 3; j++) { x += 1; MIX(tile); })",
               [](Xs& x) {
                   x.mix(x.g);
                   for (Number j = 0; j < n - 3; ++j) {
                       x.add(1);
                       x.mix();
                   }
               });
    family.add("until_a_shared_value", R"(
        for (u32 left = 1; left;) {
            x /= 2;
            tile[l] = x;
            BARRIER();
            left = tile[L - 1];
            BARRIER();
        })",
               [](Xs& x) {
                   do x.each([](Number& own, Number) { own /= 2; });
                   while (x.xs.back() != 0);
               });
    family.add("counter_from_own_id", R"(
        for (u32 j = l; j < n * L; j += L) { x += j; MIX(tile); })",
               [](Xs& x) {
                   for (Number j = 0; j < n; ++j) {
                       x.each([&](Number& own, Number l) { own += l + (j * static_cast<Number>(x.xs.size())); });
                       x.mix();
                   }
               });
}

void add_calls(MixingKernels family) {
    const std::string mixed = R"(
        FUNCTION u32 mixed(LOCAL T *tile, u32 l, u32 L, u32 x) { MIX(tile); return x; })";
    family.add(
        "once", R"(
        x = mixed(tile, l, L, x);)",
        [](Xs& x) { x.mix(); }, mixed);
    CaseKernel& in_one_dimension = family.add(
        "then_a_dead_store", R"(
        x += passed(tile, (LOCAL_ID(0) + 1) % LOCAL_SIZE(0), LOCAL_ID(0), n);
        tile[LOCAL_ID(0)] = LOCAL_ID(0);)",
        [](Xs& x) { x.add(n); }, R"(
        FUNCTION u32 passed(LOCAL T *tile, u32 from, u32 to, u32 value) {
            tile[to] = value;
            BARRIER();
            value = tile[from];
            BARRIER();
            return value;
        })");
    in_one_dimension.shapes = {{{1}, {2}}, {{3}, {7}}, {{2}, {64}}};
    family.add(
        "from_several_places", R"(
        x = mixed(tile, l, L, x);
        if (g % 2) x = mixed(tile, l, L, x + 1);
        else x = mixed(tile, l, L, mixed(tile, l, L, x));)",
        [](Xs& x) {
            x.mix();
            x.add(x.g % 2);
            x.mix(2 - (x.g % 2));
        },
        mixed);
    family.add(
        "two_deep_in_a_loop", R"(
        for (u32 j = 0; j < n - 2; j++) x = repeated(tile, l, L, x, j);)",
        [](Xs& x) { x.mix(3); }, mixed + R"(
        FUNCTION u32 repeated(LOCAL T *tile, u32 l, u32 L, u32 x, u32 times) {
            while (times--) x = mixed(tile, l, L, x);
            return x;
        })");
    family.add(
        "with_an_early_return", R"(
        x = unless_odd(tile, l, L, x, g) + 1;
        MIX(tile);)",
        [](Xs& x) {
            x.mix(1 - (x.g % 2));
            x.add(1);
            x.mix();
        },
        R"(
        FUNCTION u32 unless_odd(LOCAL T *tile, u32 l, u32 L, u32 x, u32 g) {
            if (g % 2) return x;
            MIX(tile);
            return x;
        })");
    family.add(
        "in_a_loop_condition", R"(
        u32 j = 0;
        while (x = mixed(tile, l, L, x), ++j < n - 2) x += 1;)",
        [](Xs& x) {
            for (Number j = 1; j <= n - 2; ++j) {
                x.mix();
                x.add(j < n - 2 ? 1 : 0);
            }
        },
        mixed);
}

} // namespace

void add_flow_kernels(Kernels& kernels) {
    add_branches({kernels, "flow/branches/"});
    add_loops({kernels, "flow/loops/"});
    add_calls({kernels, "flow/calls/"});
}

} // namespace ki::conformance
