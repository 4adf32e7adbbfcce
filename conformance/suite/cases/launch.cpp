// Launches, their errors, and limits.
#include "suite/run.hpp"

#include <algorithm>

namespace ki::conformance {
namespace {

constexpr const char* count_runs = "out[i] = out[i] + in[i] + 1;";

void expect_runs(Run& run, unsigned times) {
    run.launch(times);
    run.expect_each([&](const Item& it) { return Values{Run::untouched + (times * (it.own() + 1))}; });
}

/// `spoil` makes the launch wrong. A right one must work after it.
CaseKernel refused(const std::string& name, const std::function<void(Run&)>& spoil) {
    return {"launch/errors/" + name,
            count_runs,
            [=](Run& run) {
                const CaseSizes shape{run.request.extent, run.request.group_size};
                spoil(run);
                run.expect_refusal();
                run.reshape(shape);
                expect_runs(run, 1);
            },
            {u32},
            {{{2}, {3}}, {{3, 1, 2}, {2, 2, 1}}}};
}

void add_arguments(Kernels& kernels) {
    kernels.push_back({.name = "launch/arguments/copy",
                       .body = "out[i] = in[i];",
                       .judge = each([](const Item& it) { return it.own(); }),
                       .types = all_types(),
                       .inputs = Inputs::AnyBits});
    // OpenCL does not promise a half as an argument.
    kernels.push_back({.name = "launch/arguments/value",
                       .body = "out[i] = value;",
                       .judge =
                           [](Run& run) {
                               run.pass(run.type, run.in[0]);
                               each([](const Item& it) { return it.run.in[0]; })(run);
                           },
                       .types = {i8, u8, i16, u16, i32, u32, i64, u64, f32, f64},
                       .inputs = Inputs::AnyBits,
                       .parameters = ", T value"});
    kernels.push_back({.name = "launch/arguments/mixed_sizes",
                       .body = "out[i] = a + b + c + (i64)d + e + n;",
                       .judge =
                           [](Run& run) {
                               for (const auto& [type, number] :
                                    {std::pair(i8, -3.0), {i64, 1e12}, {u16, 60000}, {f32, 700}, {u8, 200}})
                                   run.pass(type, number);
                               each([](const Item&) { return 1e12 + 60897 + n; })(run);
                           },
                       .types = {i64},
                       .parameters = ", i8 a, i64 b, u16 c, f32 d, u8 e"});
    kernels.push_back({"launch/arguments/own_copy", R"(
        n += l;
        BARRIER();
        out[i] = n;)",
                       each([](const Item& it) { return n + it.l; })});
}

void add_limits(Kernels& kernels) {
    const auto largest = [](std::size_t d) {
        return [d](Run& run) {
            Sizes size(d + 1, 1);
            size[d] = std::min(run.max_group_size, run.device.max_group_dims[d]);
            Sizes groups(d + 1, 1);
            groups[0] = 2;
            run.reshape({groups, size});
            each([](const Item& it) { return it.in(it.items - 1 - it.l); })(run);
        };
    };
    for (const std::size_t d : {0, 1, 2})
        kernels.push_back({std::string("limits/group/along_") + "xyz"[d],
                           R"(
            cells[i] = in[i];
            BARRIER();
            out[i] = cells[g * L + L - 1 - l];)",
                           largest(d),
                           {u32},
                           {{{2}, {1}}}});
    kernels.push_back({.name = "limits/local/all",
                       .body = R"(
        BIND_LOCAL(u32, pool);
        for (u32 j = l; j < words; j += L) pool[j] = j + g;
        BARRIER();
        u32 wrong = 0;
        for (u32 j = L - 1 - l; j < words; j += L) wrong += pool[j] != j + g;
        out[i] = wrong;)",
                       .judge =
                           [](Run& run) {
                               const std::uint64_t bytes =
                                   (std::max<std::uint64_t>(run.device.local_memory, 2048) - 1024) / 4 * 4;
                               run.request.arguments.push_back({Argument::Kind::Local, bytes});
                               run.pass(u32, static_cast<Real>(bytes) / 4);
                               each([](const Item&) { return 0; })(run);
                           },
                       .shapes = {{{2}, {32}}},
                       .parameters = ", LOCAL_PARAMETER(u32, pool), u32 words"});
    kernels.push_back({"limits/groups/many",
                       "out[i] = (T)(g >> 10);",
                       each([](const Item& it) { return it.g >> 10U; }),
                       {u8},
                       {{{66000}, {1}}}});
}

} // namespace

void add_launch_kernels(Kernels& kernels) {
    kernels.push_back({"launch/items/once",
                       count_runs,
                       [](Run& run) { expect_runs(run, 1); },
                       {u32},
                       {{{1}, {1}},
                        {{1}, {13}},
                        {{13}, {1}},
                        {{7}, {3}},
                        {{100}, {17}},
                        {{3}, {256}},
                        {{3, 2}, {2, 5}},
                        {{1, 5}, {9, 1}},
                        {{2, 3, 4}, {5, 3, 2}},
                        {{1, 1, 7}, {1, 1, 3}}}});
    kernels.push_back({"launch/items/counted", "ATOMIC_ADD(cells, 1u);", [](Run& run) {
                           run.launch();
                           run.expect(run.cells, 0, run.items());
                       }});
    add_arguments(kernels);
    kernels.push_back({"launch/order/three_times", count_runs, [](Run& run) { expect_runs(run, 3); }});
    kernels.push_back({"launch/empty/no_groups",
                       "cells[l] = 1;",
                       [](Run& run) {
                           run.launch();
                           run.expect(run.cells, 0, 0);
                       },
                       {u32},
                       {{{0}, {4}}, {{1, 0}, {2, 2}}, {{1, 1, 0}, {2, 2, 2}}, {{0}, {4}, Launch::Unit::Problem}}});
    kernels.push_back(refused("empty_group", [](Run& run) { run.request.group_size.back() = 0; }));
    kernels.push_back(refused("group_too_large", [](Run& run) { run.reshape({{1}, {run.max_group_size + 1}}); }));
    kernels.push_back(
        refused("product_too_large", [](Run& run) { run.reshape({{1, 1}, {(run.max_group_size / 2) + 1, 2}}); }));
    kernels.push_back(refused("four_dimensions", [](Run& run) { run.reshape({{2, 1, 1, 1}, {3, 1, 1, 1}}); }));
    add_limits(kernels);
}

} // namespace ki::conformance
