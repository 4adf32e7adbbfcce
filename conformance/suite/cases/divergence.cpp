// Barriers beside jumps, and beside code in which items go different ways.
#include "suite/cases/mixing.hpp"

namespace ki::conformance {
namespace {

/// n - 3 shared rounds, and then up to two of each item's own.
void ragged_tail(Xs& x) {
    for (Number j = 0; j < n - 1; ++j) {
        x.mix(j < n - 3 ? 1 : 0);
        x.each([&](Number& own, Number l) { own += j < n - 3 + (l % 3) ? 1 : 0; });
    }
}

void add_ragged(MixingKernels family) {
    family.add("extra_iterations", R"(
        for (u32 j = 0; j < n - 3 + l % 3; j++) {
            if (j < n - 3) { MIX(tile); }
            x += 1;
        })",
               ragged_tail);
    family.add("left_by_break", R"(
        for (u32 j = 0;; j++) {
            if (j < n - 3) { MIX(tile); }
            else if (j >= n - 3 + l % 3) break;
            x += 1;
        })",
               ragged_tail);
    family.add("first_iteration_only", R"(
        for (u32 j = 0; j <= l; j++) {
            if (j == 0) { MIX(tile); }
            x += j;
        })",
               [](Xs& x) {
                   x.mix();
                   x.each([](Number& own, Number l) { own += l * (l + 1) / 2; });
               });
    family.add("longer_for_each_item", R"(
        for (u32 j = 0; j < n + l; j++) {
            if (j < n) BARRIER();
            x = 3 * x + j;
        })",
               [](Xs& x) {
                   x.each([](Number& own, Number l) {
                       for (Number j = 0; j < n + l; ++j) own = (3 * own) + j;
                   });
               });
    family.add("then_another_barrier", R"(
        for (u32 j = 0; j < n - 3 + l % 3; j++) {
            if (j < n - 3) { MIX(tile); }
            x += 1;
        }
        MIX(tile);)",
               [](Xs& x) {
                   ragged_tail(x);
                   x.mix();
               });
}

void add_jumps(MixingKernels family) {
    family.add("break_between_barriers", R"(
        for (u32 j = 0; j < n; j++) {
            MIX(tile);
            if (j == g) break;
            MIX(tile);
        })",
               [](Xs& x) { x.mix(std::min((2 * x.g) + 1, 2 * n)); });
    family.add("barrier_before_break", R"(
        for (u32 j = 0; j < n; j++) {
            if (j == g) { MIX(tile); break; }
            x += 1;
        })",
               [](Xs& x) {
                   x.add(std::min(x.g, n));
                   x.mix(x.g < n ? 1 : 0);
               });
    family.add("continue", R"(
        for (u32 j = 0; j < n; j++) {
            if (j % 2) continue;
            MIX(tile);
            if (j == g) continue;
            x += 1;
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n; j += 2) {
                       x.mix();
                       x.add(j == x.g ? 0 : 1);
                   }
               });
    family.add("group_returns", R"(
        if (g % 2) { out[i] = x; return; }
        MIX(tile);)",
               [](Xs& x) { x.mix(1 - (x.g % 2)); });
    family.add("group_returns_from_a_loop", R"(
        for (u32 j = 0; j < n; j++) {
            MIX(tile);
            if (j == g) { out[i] = x + 1; return; }
        })",
               [](Xs& x) {
                   x.mix(std::min(x.g + 1, n));
                   x.add(x.g < n ? 1 : 0);
               });
    family.add("items_return_after_the_last", R"(
        MIX(tile);
        if (l % 2) { out[i] = 0; return; }
        x += 1;)",
               [](Xs& x) {
                   x.mix();
                   x.each([](Number& own, Number l) { own = l % 2 == 1 ? 0 : own + 1; });
               });
    family.add("out_of_two_loops", R"(
        for (u32 j = 0; j < n; j++)
            for (u32 m = 0; m < 2; m++) {
                if (2 * j + m == g + 1) goto done;
                MIX(tile);
            }
        done:;)",
               [](Xs& x) { x.mix(x.g + 1); });
    family.add("loop_of_gotos", R"(
        u32 j = 0;
        again:
        MIX(tile);
        if (++j < n - 2) goto again;)",
               [](Xs& x) { x.mix(n - 2); });
}

void add_rejoining(MixingKernels family) {
    family.add("both_arms_between", R"(
        MIX(tile);
        if (l % 2) x += 5; else x *= 2;
        MIX(tile);)",
               [](Xs& x) {
                   x.mix();
                   x.each([](Number& own, Number l) { own += l % 2 == 1 ? 5 : own; });
                   x.mix();
               });
    family.add("own_loop_in_a_shared_one", R"(
        for (u32 j = 0; j < n - 2; j++) {
            for (u32 m = x % 4; m > 0; m--) x += m;
            MIX(tile);
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n - 2; ++j) {
                       x.each([](Number& own, Number) { own += own % 4 * ((own % 4) + 1) / 2; });
                       x.mix();
                   }
               });
    family.add("own_continue_after_the_barrier", R"(
        for (u32 j = 0; j < n; j++) {
            MIX(tile);
            if ((l + j) % 2) continue;
            x += j;
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n; ++j) {
                       x.mix();
                       x.each([&](Number& own, Number l) { own += (l + j) % 2 == 1 ? 0 : j; });
                   }
               });
    family.add("same_test_on_both_sides", R"(
        if (l < 3) x += 1;
        MIX(tile);
        if (l < 3) x += 100;
        MIX(tile);
        if (l < 3) x = 0;)",
               [](Xs& x) {
                   for (const Number amount : {1, 100}) {
                       x.each([&](Number& own, Number l) { own += l < 3 ? amount : 0; });
                       x.mix();
                   }
                   x.each([](Number& own, Number l) { own = l < 3 ? 0 : own; });
               });
    family.add("own_switch", R"(
        switch (l % 3) {
        case 0: x += 10;
        case 1: x *= 2; break;
        default: x = 1;
        }
        MIX(tile);)",
               [](Xs& x) {
                   x.each([](Number& own, Number l) { own = l % 3 == 2 ? 1 : 2 * (own + (l % 3 == 0 ? 10 : 0)); });
                   x.mix();
               });
    family.add("own_switch_in_a_guarded_loop", R"(
        u32 j = 0;
        do {
            if (n) {
                BARRIER();
                x = 3 * x + l;
                switch (x % 3) {
                case 0:
                case 1: break;
                default: x = 3 * x + n;
                }
            }
        } while (++j < n);)",
               [](Xs& x) {
                   for (Number j = 0; j < n; ++j)
                       x.each([](Number& own, Number l) {
                           own = (3 * own) + l;
                           own = own % 3 == 2 ? (3 * own) + n : own;
                       });
               });
    family.add("own_do_loop_in_a_countdown", R"(
        u32 own[4] = {l, 1, 2, 3};
        for (u32 j = n % 4; j > 0; j--) {
            u32 m = 0;
            do {
                x += own[l % 4];
                own[x % 4] += n;
            } while (++m < l % 4);
            MIX(tile);
        })",
               [](Xs& x) {
                   static_assert(n % 4 == 1);
                   x.each([](Number& value, Number l) {
                       std::array<Number, 4> own{l, 1, 2, 3};
                       for (Number m = 0; m < std::max(l % 4, 1U); ++m) {
                           value += own[l % 4];
                           own[value % 4] += n;
                       }
                   });
                   x.mix();
               });
    CaseKernel& unreached = family.add("barrier_that_no_item_reaches", R"(
        switch ((n + 1) % 3) {
        case 0:
        case 1:
            switch (l % 3) {
            case 0:
            case 1:
                if (n) { out[i] = l; return; }
                BARRIER();
            }
            break;
        default: x = 3 * x + n;
        }
        x += 31 * l;)",
                                       [](Xs& x) {
                                           static_assert((n + 1) % 3 == 0);
                                           x.each([](Number& own, Number l) { own = l % 3 < 2 ? l : own + (31 * l); });
                                       });
    unreached.shapes = {{{3}, {2}}, {{2}, {7}}};
    family.add("leader_in_turn", R"(
        for (u32 j = 0; j < n; j++) {
            if (l == j % L) x += 50;
            MIX(tile);
        })",
               [](Xs& x) {
                   for (Number j = 0; j < n; ++j) {
                       x.xs[j % x.xs.size()] += 50;
                       x.mix();
                   }
               });
}

} // namespace

void add_divergence_kernels(Kernels& kernels) {
    add_ragged({kernels, "flow/ragged/"});
    add_jumps({kernels, "flow/jumps/"});
    add_rejoining({kernels, "flow/rejoin/"});
}

} // namespace ki::conformance
