// The queries of ids and sizes.
#include "suite/run.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

CaseKernel query(const std::string& name, const char* macro, Coordinates (*expected)(const Item&)) {
    return {name,
            fmt::format("out[3 * i] = {0}(0);\nout[3 * i + 1] = {0}(1);\nout[3 * i + 2] = {0}(2);", macro),
            each([expected](const Item& it) { return Values{expected(it)[0], expected(it)[1], expected(it)[2]}; }),
            {u32},
            {{{3}, {7}},
             {{7}, {3}},
             {{2}, {130}},
             {{2, 3}, {5, 4}},
             {{4, 1}, {1, 9}},
             {{2, 3, 4}, {5, 3, 2}},
             {{1, 2, 5}, {2, 1, 3}}},
            3};
}

} // namespace

void add_index_kernels(Kernels& kernels) {
    kernels.push_back(query("index/ids/global", "GLOBAL_ID", [](const Item& it) { return it.global_id(); }));
    kernels.push_back(query("index/ids/local", "LOCAL_ID", [](const Item& it) { return it.local_id(); }));
    kernels.push_back(query("index/ids/group", "GROUP_ID", [](const Item& it) { return it.group_id(); }));
    kernels.push_back({"index/ids/chosen_dimension", R"(
        u32 sum = 0;
        for (u32 d = 0; d < n - 2; d++) sum = sum * 1000 + GLOBAL_ID(d);
        out[i] = sum;)",
                       each([](const Item& it) {
                           return (((it.global_id()[0] * 1000) + it.global_id()[1]) * 1000) + it.global_id()[2];
                       })});
    kernels.push_back({"index/ids/after_barriers", R"(
        u32 before = GLOBAL_ID(0) + LOCAL_ID(1);
        for (u32 j = 0; j < n; j++) BARRIER();
        out[i] = before * 1000 + GLOBAL_ID(0) + LOCAL_ID(1);)",
                       each([](const Item& it) { return 1001 * (it.global_id()[0] + it.local_id()[1]); })});

    kernels.push_back(query("index/sizes/local", "LOCAL_SIZE", [](const Item& it) { return it.run.group_size(); }));
    kernels.push_back(query("index/sizes/groups", "NUM_GROUPS", [](const Item& it) { return it.run.group_counts(); }));
    kernels.push_back(query("index/sizes/global", "GLOBAL_SIZE", [](const Item& it) {
        Coordinates size = it.run.group_size();
        for (std::size_t d = 0; d < size.size(); ++d) size[d] *= it.run.group_counts()[d];
        return size;
    }));

    kernels.push_back({"index/unused/third",
                       R"(
        const u32 at = GLOBAL_ID(0) + GLOBAL_SIZE(0) * GLOBAL_ID(1);
        out[2 * at] = GLOBAL_ID(2) + LOCAL_ID(2) + GROUP_ID(2);
        out[2 * at + 1] = 100 * GLOBAL_SIZE(2) + 10 * LOCAL_SIZE(2) + NUM_GROUPS(2);)",
                       each([](const Item&) { return Values{0, 111}; }),
                       {u32},
                       {{{3}, {7}}, {{2, 3}, {5, 4}}},
                       2});
    kernels.push_back({"index/unused/second",
                       R"(
        out[2 * GLOBAL_ID(0)] = GLOBAL_ID(1) + LOCAL_ID(1) + GROUP_ID(1);
        out[2 * GLOBAL_ID(0) + 1] = 100 * GLOBAL_SIZE(1) + 10 * LOCAL_SIZE(1) + NUM_GROUPS(1);)",
                       each([](const Item&) { return Values{0, 111}; }),
                       {u32},
                       {{{3}, {7}}, {{2}, {1}}},
                       2});
}

} // namespace ki::conformance
