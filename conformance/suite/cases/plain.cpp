// Control flow without barriers, in shapes that optimisers have got wrong.
#include "suite/cases/mixing.hpp"

namespace ki::conformance {

void add_plain_kernels(Kernels& kernels) {
    MixingKernels family(kernels, "flow/plain/");
    CaseKernel& countdown = family.add("countdown", R"(
        u32 c = 1;
        for (u32 j = n % 8; j > 0; j--) {
            c = c * 3 + LOCAL_ID(0);
            c = c * 3 + n;
        }
        x += c;)",
                                       [](Xs& x) {
                                           x.each([](Number& own, Number l) {
                                               Number c = 1;
                                               for (Number j = 0; j < n % 8; ++j) c = (9 * c) + (3 * l) + n;
                                               own += c;
                                           });
                                       });
    countdown.shapes = {{{3}, {7}}, {{2}, {64}}};
    family.add("own_loop_from_a_counter", R"(
        for (u32 j = (n - 2) % 4; j > 0; j--)
            for (u32 m = 0; m < (l - j) % 4; m++) x += in[i];)",
               [](Xs& x) {
                   x.each([](Number& own, Number l) {
                       Number turns = 0;
                       for (Number j = 1; j <= (n - 2) % 4; ++j) turns += (l - j) % 4;
                       own *= 1 + turns;
                   });
               });
    family.add(
        "own_even_countdown", R"(
        u32 own[4] = {l, 1, 2, 3};
        x = x * 3 + (x + 10);
        for (u32 j = x % 4; j > 0; j--) x += own[l % 4];)",
        [](Xs& x) { x.each([](Number& own, Number l) { own = (4 * own) + 10 + (2 * (l % 4 == 0 ? l : l % 4)); }); });
    family.add("sum_of_counters", R"(
        for (u32 j = (n - 2) % 4; j > 0; j--) {
            u32 m = 0;
            do x += j + m; while (++m < (n - 2) % 4);
        })",
               [](Xs& x) {
                   for (Number j = 1; j <= (n - 2) % 4; ++j)
                       for (Number m = 0; m < (n - 2) % 4; ++m) x.add(j + m);
               });
    family.add("array_in_nested_loops", R"(
        u32 own[4] = {l, 1, 2, 3};
        u32 c = 1, round = 0;
        do {
            for (u32 j = 0; j < (n - 2) % 4; j++)
                for (u32 m = 0; m < 2; m++) {
                    own[(j | g) % 4] += (l + 3) | (c + m);
                    c += own[(n + 1) % 4];
                }
        } while (++round < c % 4);
        x += c;)",
               [](Xs& x) {
                   x.each([&](Number& value, Number l) {
                       std::array<Number, 4> own{l, 1, 2, 3};
                       Number c = 1;
                       for (Number round = 0; round == 0 || round < c % 4; ++round)
                           for (Number step = 0; step < 2 * ((n - 2) % 4); ++step) {
                               own[((step / 2) | x.g) % 4] += (l + 3) | (c + (step % 2));
                               c += own[(n + 1) % 4];
                           }
                       value += c;
                   });
               });
    family.add("switch_on_two_bits", R"(
        u32 c = 1;
        for (u32 j = 0; j < (n - 2) % 4; j++) {
            c = c * 3 + x;
            switch (c % 4 % 3) {
            case 0:
            case 1: x = x * 3 + n;
            }
        })",
               [](Xs& x) {
                   x.each([](Number& own, Number) {
                       Number c = 1;
                       for (Number j = 0; j < (n - 2) % 4; ++j) {
                           c = (3 * c) + own;
                           own = c % 4 == 2 ? own : (3 * own) + n;
                       }
                   });
               });
}

} // namespace ki::conformance
