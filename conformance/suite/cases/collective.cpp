// Sub-groups, shuffles and reductions. Which items form a sub-group is open, so each kernel notes that too.
#include "suite/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace ki::conformance {
namespace {

struct Lane {
    const Item& item;
    Number sub_group;
    Number lane;
    std::vector<Real> inputs; ///< Of its sub-group, by lane.

    Number size() const { return static_cast<Number>(inputs.size()); }
    Real sum(Number end) const { return std::accumulate(inputs.begin(), inputs.begin() + end, Real{0}); }
    /// Where a lane has no item, the kernels keep their own input.
    Real from(Number other) const { return inputs[other < size() ? other : lane]; }
};

enum Note : std::uint8_t { id, lane, size, max_size, count };

Number note(const Run& run, Number i, Note which) {
    return static_cast<Number>(run.notes[(8 * std::size_t{i}) + which]);
}

/// The inputs of a group's sub-groups, or nothing after reporting that the notes contradict each other.
std::optional<std::vector<std::vector<Real>>> sub_groups_of(Run& run, Number g) {
    const Number first = g * run.group_items;
    std::map<Number, std::map<Number, Real>> members;
    for (Number i = first; i < first + run.group_items; ++i) members[note(run, i, id)][note(run, i, lane)] = run.in[i];
    std::size_t lanes = 0;
    for (const auto& [sub_group, inputs] : members) lanes += inputs.size();
    for (Number i = first; i < first + run.group_items; ++i) {
        const std::size_t actual = members[note(run, i, id)].size();
        if (lanes == run.group_items && note(run, i, count) == members.size() && note(run, i, id) < members.size() &&
            note(run, i, size) == actual && note(run, i, lane) < actual && actual <= note(run, i, max_size))
            continue;
        run.fail(fmt::format("item {} of group {} says that it is lane {} of {} (at most {}) in sub-group {} of {}; "
                             "the group's {} items name {} sub-groups and {} lanes, {} of them in this one",
                             i - first, g, note(run, i, lane), note(run, i, size), note(run, i, max_size),
                             note(run, i, id), note(run, i, count), run.group_items, members.size(), lanes, actual));
        return std::nullopt;
    }
    std::vector<std::vector<Real>> sub_groups;
    for (const auto& [sub_group, inputs] : members) {
        sub_groups.emplace_back();
        for (const auto& [index, input] : inputs) sub_groups.back().push_back(input);
    }
    return sub_groups;
}

template <class Expected>
CaseKernel by_lane(const std::string& name, const std::string& body, Expected expected, const Types& types = {u32},
                   unsigned width = 1) {
    const auto judge = [expected](Run& run) {
        run.launch();
        std::vector<std::vector<std::vector<Real>>> groups;
        for (Number g = 0; g < run.groups; ++g) {
            const auto sub_groups = sub_groups_of(run, g);
            if (!sub_groups) return;
            groups.push_back(*sub_groups);
        }
        run.expect_each([&](const Item& it) {
            return Values{
                expected(Lane{it, note(run, it.i, id), note(run, it.i, lane), groups[it.g][note(run, it.i, id)]})};
        });
    };
    return {.name = name,
            .body = R"(
        const u32 lane = SUB_GROUP_LANE(), size = SUB_GROUP_SIZE();
        GLOBAL u32 *const note = notes + 8 * i;
        note[0] = SUB_GROUP_ID(), note[1] = lane, note[2] = size, note[3] = MAX_SUB_GROUP_SIZE(), note[4] = NUM_SUB_GROUPS();)" +
                    body,
            .judge = judge,
            .types = types,
            .width = width,
            .inputs = name.starts_with("shuffle") && types.size() > 1 ? Inputs::AnyBits : Inputs::Small};
}

Types summable() { return {i32, u32, i64, u64, f32, f64}; }

void add_sub_groups(Kernels& kernels) {
    CaseKernel queries = by_lane("sub-group/queries/partition", "\n        out[i] = 0;", [](const Lane&) { return 0; });
    queries.shapes = {{{2}, {1}},   {{3}, {7}},   {{3}, {32}},      {{2}, {33}},        {{3}, {64}},
                      {{2}, {100}}, {{1}, {256}}, {{2, 3}, {5, 4}}, {{1, 2}, {16, 16}}, {{2, 1, 2}, {3, 5, 7}}};
    kernels.push_back(queries);
    kernels.push_back(by_lane("sub-group/queries/after_a_barrier", R"(
        BARRIER();
        out[i] = 1000 * SUB_GROUP_ID() + SUB_GROUP_LANE();)",
                              [](const Lane& it) { return (1000 * it.sub_group) + it.lane; }));

    const auto next = [](const Lane& it) { return it.from((it.lane + 1) % it.size()); };
    kernels.push_back(by_lane("sub-group/barrier/local", R"(
        LOCAL_ARRAY(T, rows, 4 * MAX_ITEMS);
        LOCAL T *const row = rows + SUB_GROUP_ID() * MAX_SUB_GROUP_SIZE();
        row[lane] = in[i];
        SUB_GROUP_BARRIER();
        out[i] = row[(lane + 1) % size];)",
                              next));
    kernels.push_back(by_lane("sub-group/barrier/global_in_a_loop", R"(
        GLOBAL T *const total = cells + g * L + SUB_GROUP_ID();
        for (u32 j = 0; j < MAX_SUB_GROUP_SIZE(); j++) {
            if (lane == MAX_SUB_GROUP_SIZE() - 1 - j) *total += in[i];
            SUB_GROUP_BARRIER();
        }
        out[i] = *total;)",
                              [](const Lane& it) { return it.sum(it.size()); }));

    kernels.push_back(by_lane(
        "sub-group/votes/any_and_all", R"(
        out[3 * i] = SUB_GROUP_ANY(in[i] > 37);
        out[3 * i + 1] = SUB_GROUP_ALL(in[i] > 1);
        out[3 * i + 2] = SUB_GROUP_ALL(lane < size) + 2 * SUB_GROUP_ANY(lane >= size);)",
        [](const Lane& it) { return Values{std::ranges::max(it.inputs) > 37, std::ranges::min(it.inputs) > 1, 1}; },
        {u32}, 3));
    kernels.push_back(by_lane("sub-group/votes/ballot", "\n        out[i] = SUB_GROUP_BALLOT(in[i] > 20);",
                              [](const Lane& it) {
                                  std::uint64_t bits = 0;
                                  for (Number other = 0; other < std::min(it.size(), 64U); ++other)
                                      bits |= std::uint64_t{it.inputs[other] > 20} << other;
                                  return bits;
                              },
                              {u64}));

    kernels.push_back(by_lane(
        "sub-group/reduce/sum_min_max", R"(
        out[3 * i] = SUB_GROUP_SUM(in[i]);
        out[3 * i + 1] = SUB_GROUP_MIN(in[i]);
        out[3 * i + 2] = SUB_GROUP_MAX(in[i]);)",
        [](const Lane& it) {
            return Values{it.sum(it.size()), std::ranges::min(it.inputs), std::ranges::max(it.inputs)};
        },
        summable(), 3));
    kernels.push_back(by_lane(
        "sub-group/reduce/scans", R"(
        out[2 * i] = SUB_GROUP_SCAN(in[i]);
        out[2 * i + 1] = SUB_GROUP_EXCLUSIVE_SCAN(in[i]);)",
        [](const Lane& it) { return Values{it.sum(it.lane + 1), it.sum(it.lane)}; }, summable(), 2));

    kernels.push_back(by_lane("sub-group/independent/every_other", R"(
        T result = 1;
        if (SUB_GROUP_ID() % 2 == 0) result = SUB_GROUP_SUM(in[i]);
        out[i] = result;)",
                              [](const Lane& it) { return it.sub_group % 2 == 0 ? it.sum(it.size()) : 1; }));
    // Its result is the same however items form sub-groups, so its host program suits every device.
    kernels.push_back({"sub-group/independent/count_own_lanes", R"(
        u32 lanes = 0;
        if (SUB_GROUP_ID() % 2 == 0) lanes = SUB_GROUP_SUM(1u);
        BARRIER();
        out[i] = lanes == (1 - SUB_GROUP_ID() % 2) * SUB_GROUP_SIZE();)",
                       each([](const Item&) { return 1; })});
    kernels.push_back(by_lane("sub-group/independent/own_trip_count", R"(
        T result = 0;
        for (u32 j = 0; j <= SUB_GROUP_ID() % 3; j++) result += SUB_GROUP_MAX(in[i]);
        BARRIER();
        out[i] = result;)",
                              [](const Lane& it) { return (1 + (it.sub_group % 3)) * std::ranges::max(it.inputs); }));
}

void add_shuffles(Kernels& kernels) {
    kernels.push_back(by_lane(
        "shuffle/lane/reverse", "\n        out[i] = SHUFFLE(in[i], size - 1 - lane);",
        [](const Lane& it) { return it.from(it.size() - 1 - it.lane); }, all_types()));
    kernels.push_back(by_lane("shuffle/lane/twice_in_a_row", R"(
        const T first = SHUFFLE(in[i], (lane + 1) % size);
        out[i] = SHUFFLE(first, (lane + n) % size);)",
                              [](const Lane& it) { return it.from((it.lane + 1 + n) % it.size()); }));
    kernels.push_back(by_lane(
        "shuffle/relative/down_and_up", R"(
        const T later = SHUFFLE_DOWN(in[i], 1u), earlier = SHUFFLE_UP(in[i], 2u);
        out[2 * i] = lane + 1 < size ? later : in[i];
        out[2 * i + 1] = lane >= 2 ? earlier : in[i];)",
        [](const Lane& it) { return Values{it.from(it.lane + 1), it.from(it.lane - 2)}; }, all_types(), 2));
    kernels.push_back(by_lane("shuffle/relative/sum", R"(
        T sum = in[i];
        for (u32 gap = 1; gap < MAX_SUB_GROUP_SIZE(); gap *= 2) {
            const T later = SHUFFLE_DOWN(sum, gap);
            if (lane + gap < size) sum += later;
        }
        out[i] = sum;)",
                              [](const Lane& it) { return it.sum(it.size()) - it.sum(it.lane); }));
    kernels.push_back(by_lane(
        "shuffle/xor/pairs", R"(
        const T other = SHUFFLE_XOR(in[i], 3u);
        out[i] = (lane ^ 3) < size ? other : in[i];)",
        [](const Lane& it) { return it.from(it.lane ^ 3U); }, all_types()));
}

std::vector<Real> group_inputs(const Item& it) {
    std::vector<Real> inputs;
    for (Number l = 0; l < it.items; ++l) inputs.push_back(it.in(l));
    return inputs;
}

Real group_sum(const Item& it) {
    const std::vector<Real> inputs = group_inputs(it);
    return std::accumulate(inputs.begin(), inputs.end(), Real{0});
}

} // namespace

void add_collective_kernels(Kernels& kernels) {
    add_sub_groups(kernels);
    add_shuffles(kernels);
    kernels.push_back({"reduce/group/sum",
                       "out[i] = GROUP_SUM(in[i]);",
                       each(group_sum),
                       summable(),
                       {{{2}, {1}}, {{3}, {7}}, {{2}, {80}}, {{1}, {256}}, {{1, 2, 2}, {3, 2, 4}}}});
    kernels.push_back({.name = "reduce/group/min_and_max",
                       .body = "out[2 * i] = GROUP_MIN(in[i]);\nout[2 * i + 1] = GROUP_MAX(in[i]);",
                       .judge = each([](const Item& it) {
                           return Values{std::ranges::min(group_inputs(it)), std::ranges::max(group_inputs(it))};
                       }),
                       .types = summable(),
                       .width = 2,
                       .inputs = Inputs::AnyBits});
    kernels.push_back({"reduce/group/in_a_loop", R"(
        T total = 0;
        for (u32 j = 0; j < n; j++) total += GROUP_SUM(in[i] * j);
        out[i] = total;)",
                       each([](const Item& it) { return 10 * group_sum(it); })});
}

} // namespace ki::conformance
