// What an item keeps across barriers.
#include "suite/run.hpp"

#include <cmath>

namespace ki::conformance {

void add_private_kernels(Kernels& kernels) {
    kernels.push_back({.name = "private/values/loaded",
                       .body = R"(
        cells[i] = in[i];
        const T kept = cells[i];
        BARRIER();
        cells[g * L + L - 1 - l] = (T)0;
        BARRIER();
        out[i] = kept;)",
                       .judge = each([](const Item& it) { return it.own(); }),
                       .types = all_types(),
                       .inputs = Inputs::AnyBits});
    kernels.push_back({"private/values/set_by_some", R"(
        T kept = 7;
        if (l % 3 == 1) kept = in[i];
        BARRIER();
        out[i] = kept;)",
                       each([](const Item& it) { return it.l % 3 == 1 ? it.own() : 7; })});
    kernels.push_back({"private/values/truth", R"(
        const bool is_large = in[i] > 20;
        for (u32 j = 0; j < n; j++) BARRIER();
        out[i] = is_large ? l : 1000;)",
                       each([](const Item& it) { return it.own() > 20 ? it.l : 1000; })});
    kernels.push_back({"private/values/swapped_each_round", R"(
        T a = in[i], b = l;
        for (u32 j = 0; j < n; j++) {
            const T old = a;
            BARRIER();
            a = b;
            b = old;
        }
        out[i] = 1000 * a + b;)",
                       each([](const Item& it) { return (1000 * it.l) + it.own(); })});
    kernels.push_back({"private/values/counter_of_own_loop", R"(
        u32 j = 0;
        while (j * j < in[i]) j++;
        BARRIER();
        out[i] = j;)",
                       each([](const Item& it) { return std::ceil(std::sqrt(it.own())); })});
    kernels.push_back({"private/values/same_at_first", R"(
        u32 sum = n;
        for (u32 j = 0; j < n; j++) {
            BARRIER();
            if (j == l) sum = 0;
            sum += 1;
        }
        out[i] = sum;)",
                       each([](const Item& it) { return it.l < n ? n - it.l : 2 * n; })});

    kernels.push_back({.name = "private/memory/array",
                       .body = R"(
        T own[8];
        for (u32 j = 0; j < 8; j++) own[(j + n) % 8] = in[g * L + (l + j) % L];
        BARRIER();
        out[i] = own[(l + n) % 8];)",
                       .judge = each([](const Item& it) { return it.in(it.l + (it.l % 8)); }),
                       .types = all_types(),
                       .inputs = Inputs::AnyBits});
    kernels.push_back({"private/memory/filled_round_by_round", R"(
        T own[8];
        for (u32 j = 0; j < n; j++) {
            own[j] = in[i] + j;
            BARRIER();
        }
        out[i] = own[l % n];)",
                       each([](const Item& it) { return it.own() + (it.l % n); })});
    kernels.push_back({.name = "private/memory/struct",
                       .body = R"(
        Record own = {(u8)l, {in[i], in[i] + 1, in[i] + 2}};
        BARRIER();
        const Record copy = own;
        BARRIER();
        out[i] = 1000 * copy.tag + (T)copy.values[(l + n) % 3];)",
                       .judge = each([](const Item& it) { return (1000 * it.l) + it.own() + ((it.l + n) % 3); }),
                       .functions = "typedef struct { u8 tag; u64 values[3]; } Record;"});
    kernels.push_back(
        {"private/memory/pointer", R"(
        T a = 1, b = 2;
        T *chosen = (l + n) % 2 ? &a : &b;
        BARRIER();
        *chosen = in[i];
        BARRIER();
        out[i] = 1000 * a + b;)",
         each([](const Item& it) { return (it.l + n) % 2 == 1 ? (1000 * it.own()) + 2 : 1000 + it.own(); })});
}

} // namespace ki::conformance
