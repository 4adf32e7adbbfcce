// Local arrays.
#include "suite/run.hpp"

namespace ki::conformance {
namespace {

Real opposite(const Item& it) { return it.in(it.items - 1 - it.l); }

/// Passes launch-sized arrays, each with a type and a number of elements per item.
template <class Expected>
auto with_arrays(const std::vector<std::pair<std::optional<Type>, unsigned>>& arrays, Expected expected) {
    return [=](Run& run) {
        for (const auto& [type, count] : arrays)
            run.request.arguments.push_back(
                {Argument::Kind::Local, std::uint64_t{type.value_or(run.type).size} * count * run.group_items});
        each(expected)(run);
    };
}

void add_distinct(Kernels& kernels) {
    kernels.push_back({.name = "local/distinct/equal_arrays",
                       .body = R"(
        LOCAL_ARRAY(T, other, MAX_ITEMS);
        tile[l] = in[i];
        other[l] = (T)l;
        BARRIER();
        out[2 * i] = tile[L - 1 - l];
        out[2 * i + 1] = other[L - 1 - l];)",
                       .judge = each([](const Item& it) { return Values{opposite(it), it.items - 1 - it.l}; }),
                       .types = {u8, i16, u32, i64, f32, f64},
                       .width = 2});
    kernels.push_back({.name = "local/distinct/odd_sizes",
                       .body = R"(
        LOCAL_ARRAY(u8, bytes, 3);
        LOCAL_ARRAY(u64, wide, 1);
        LOCAL_ARRAY(u16, shorts, 5);
        if (l == 0) {
            for (u32 j = 0; j < n - 2; j++) bytes[j] = 1 + j;
            wide[0] = ~(u64)0;
            for (u32 j = 0; j < n; j++) shorts[j] = 100 * j;
        }
        BARRIER();
        out[i] = bytes[l % 3] + shorts[l % 5] + (wide[0] == ~(u64)0);)",
                       .judge = each([](const Item& it) { return 2 + (it.l % 3) + (100 * (it.l % 5)); })});
    kernels.push_back({.name = "local/distinct/static_and_sized",
                       .body = R"(
        BIND_LOCAL(T, first);
        BIND_LOCAL(T, second);
        tile[l] = 1;
        first[l] = in[i];
        second[l] = 1000 * l;
        BARRIER();
        out[i] = tile[0] + first[L - 1 - l] + second[L - 1];)",
                       .judge = with_arrays({{{}, 1}, {{}, 1}},
                                            [](const Item& it) { return 1 + opposite(it) + (1000 * (it.items - 1)); }),
                       .parameters = ", LOCAL_PARAMETER(T, first), LOCAL_PARAMETER(T, second)"});
    kernels.push_back({"local/distinct/chosen_at_run_time", R"(
        LOCAL_ARRAY(T, other, MAX_ITEMS);
        LOCAL T *own = l % 2 ? tile : other;
        LOCAL T *spare = l % 2 ? other : tile;
        own[l] = in[i];
        spare[l] = 77;
        BARRIER();
        out[i] = tile[L - 1 - l];)",
                       each([](const Item& it) { return (it.items - 1 - it.l) % 2 == 1 ? opposite(it) : 77; })});
}

} // namespace

void add_local_kernels(Kernels& kernels) {
    kernels.push_back({.name = "local/static/reverse",
                       .body = R"(
        tile[l] = in[i];
        BARRIER();
        out[i] = tile[L - 1 - l];)",
                       .judge = each(opposite),
                       .types = all_types(),
                       .inputs = Inputs::AnyBits});
    kernels.push_back({"local/static/one_element", R"(
        LOCAL_ARRAY(T, last, 1);
        if (l == L - 1) last[0] = in[i];
        BARRIER();
        out[i] = last[0];)",
                       each([](const Item& it) { return it.in(it.items - 1); })});
    kernels.push_back({.name = "local/static/structs",
                       .body = R"(
        LOCAL_ARRAY(Entry, entries, MAX_ITEMS);
        entries[l].tag = (u8)l;
        entries[l].amount = in[i];
        BARRIER();
        Entry copy = entries[L - 1 - l];
        out[i] = 1000 * copy.tag + (T)copy.amount;)",
                       .judge = each([](const Item& it) { return (1000 * (it.items - 1 - it.l)) + opposite(it); }),
                       .functions = "typedef struct { u8 tag; u64 amount; } Entry;"});

    kernels.push_back({.name = "local/sized/reverse",
                       .body = R"(
        BIND_LOCAL(T, sized);
        sized[l] = in[i];
        BARRIER();
        out[i] = sized[L - 1 - l];)",
                       .judge = with_arrays({{{}, 1}}, opposite),
                       .types = all_types(),
                       .inputs = Inputs::AnyBits,
                       .parameters = ", LOCAL_PARAMETER(T, sized)"});
    kernels.push_back(
        {.name = "local/sized/wide_after_odd_bytes",
         .body = R"(
        BIND_LOCAL(u8, bytes);
        BIND_LOCAL(T, wide);
        for (u32 j = 0; j < 3; j++) bytes[3 * l + j] = (u8)j;
        wide[l] = in[i];
        BARRIER();
        out[i] = wide[L - 1 - l] ^ bytes[3 * L - 1];)",
         .judge = with_arrays({{u8, 3}, {{}, 1}},
                              [](const Item& it) { return static_cast<std::uint64_t>(opposite(it)) ^ 2U; }),
         .types = {u64},
         .inputs = Inputs::AnyBits,
         .parameters = ", LOCAL_PARAMETER(u8, bytes), LOCAL_PARAMETER(T, wide)"});
    add_distinct(kernels);

    kernels.push_back({"local/per-group/many_groups",
                       R"(
        tile[l] = g;
        u32 strangers = 0;
        for (u32 j = 0; j < 8 * n; j++) {
            BARRIER();
            strangers += tile[(l + j) % L] != g;
        }
        out[i] = strangers;)",
                       each([](const Item&) { return 0; }),
                       {u32},
                       {{{300}, {4}}, {{61}, {33}}, {{9, 11}, {2, 3}}}});
    kernels.push_back({.name = "local/per-group/sized",
                       .body = R"(
        BIND_LOCAL(T, sized);
        sized[l] = 0;
        for (u32 j = 0; j < 8 * n; j++) {
            BARRIER();
            sized[(l + j) % L] += g;
        }
        BARRIER();
        out[i] = sized[l];)",
                       .judge = with_arrays({{{}, 1}}, [](const Item& it) { return 8 * n * it.g; }),
                       .shapes = {{{300}, {4}}, {{61}, {33}}},
                       .parameters = ", LOCAL_PARAMETER(T, sized)"});

    kernels.push_back({"local/lifetime/beside_another", R"(
        LOCAL_ARRAY(T, busy, MAX_ITEMS);
        tile[l] = in[i];
        T sum = 0;
        for (u32 j = 0; j < n; j++) {
            busy[l] = j;
            BARRIER();
            sum += busy[L - 1 - l];
            BARRIER();
        }
        out[i] = sum + tile[L - 1 - l];)",
                       each([](const Item& it) { return 10 + opposite(it); })});
    kernels.push_back({.name = "local/lifetime/through_functions",
                       .body = R"(
        put(tile + l, in[i]);
        BARRIER();
        out[i] = take(tile, L - 1 - l);)",
                       .judge = each(opposite),
                       .functions = R"(
        FUNCTION void put(LOCAL T *place, T value) { *place = value; }
        FUNCTION T take(LOCAL const T *array, u32 at) { return array[at]; })"});
}

} // namespace ki::conformance
