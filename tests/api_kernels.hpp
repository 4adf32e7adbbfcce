// Kernels for api_test.cpp, which runs each natively and as bytecode.
#pragma once

#include <ki/ki.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace kernels {

inline void queries(ki::view<std::size_t> out) {
    if (ki::group_linear_index() != 23 || ki::local_linear_index() != 29) return;
    std::size_t next = 0;
    for (const ki::dim3 each : {ki::get_global_id(), ki::get_local_id(), ki::get_group_id(), ki::get_global_size(),
                                ki::get_local_size(), ki::get_num_groups()})
        for (const std::size_t value : {each.x, each.y, each.z}) out[next++] = value;
    for (const unsigned value : {ki::get_sub_group_id(), ki::get_sub_group_local_id(), ki::get_sub_group_size(),
                                 ki::get_max_sub_group_size(), ki::get_num_sub_groups()})
        out[next++] = value;
}

template <std::size_t Rank> void indices(ki::view<int, Rank> out) {
    const ki::index<Rank> at = ki::global_index<Rank>();
    bool is_consistent = ki::is_active<Rank>() && ki::ndrange_size<Rank>() == out.extents();
    for (std::size_t d = 0; d < Rank; ++d)
        is_consistent &= at[d] == (ki::group_index<Rank>()[d] * ki::group_size<Rank>()[d]) + ki::local_index<Rank>()[d];
    for (int round = 0; round < 2; ++round) ki::barrier();
    out[at] += is_consistent ? static_cast<int>(ki::global_linear_index<Rank>()) : -1;
}

/// The map x -> scale * x + shift. Composing these is associative, but not commutative.
struct affine {
    unsigned scale;
    unsigned shift;
    short depth;
};

inline affine compose(affine first, affine then) {
    return {first.scale * then.scale, (first.shift * then.scale) + then.shift,
            static_cast<short>(first.depth + then.depth)};
}

inline void reductions(ki::view<unsigned, 3> out) {
    const auto [x, y] = ki::global_index<2>();
    const affine own{3, static_cast<unsigned>(x + (100 * y)), 1};
    const affine same{1, 0, 0};
    out(0, x, y) = ki::groupreduce(compose, own, same).shift;
    out(1, x, y) = ki::groupreduce(compose, own, same, ki::reduce_by::shuffles).shift;
    out(2, x, y) = ki::sub_group_reduce(compose, own).shift;
    out(3, x, y) = ki::sub_group_scan(compose, own).shift;
    out(4, x, y) = ki::sub_group_exclusive_scan(compose, own, same).shift;
}

inline void shuffles(ki::view<long, 2> out) {
    const unsigned lane = ki::get_sub_group_local_id();
    const std::size_t i = ki::local_linear_index();
    const long value = static_cast<long>(i) << 32U;
    out(i, 0) = ki::shfl(value, 1) >> 32U;
    const unsigned char next = ki::shfl_down(static_cast<unsigned char>(i), 1);
    out(i, 1) = i == 6 ? 6 : next;
    out(i, 2) = static_cast<long>(ki::shfl_up(ki::half(i), 1, 2));
    const double opposite = ki::shfl_xor(static_cast<double>(i), 2);
    out(i, 3) = i == 5 ? 5 : static_cast<long>(opposite);
    ki::sub_group_barrier();
    out(i, 4) = static_cast<long>(ki::sub_group_ballot(lane % 2 == 1)) + (ki::sub_group_any(i == 5) ? 100 : 0) +
                (ki::sub_group_all(i < 5) ? 1000 : 0);
}

inline void atomics(int* ints, float* floats, unsigned long* lock) {
    const int i = static_cast<int>(ki::global_linear_index());
    ki::atomic_sub(ints[0], i);
    ki::atomic_min(ints[1], 5 - i);
    ki::atomic_or(ints[2], i);
    ki::atomic_add(floats[0], 0.5F);
    ki::atomic_max(floats[1], static_cast<float>(i));
    for (bool is_done = false; !is_done;) {
        is_done = ki::atomic_compare_exchange(*lock, 0, 1) == 0;
        if (!is_done) continue;
        ints[3] += 2;
        ki::atomic_store(*lock, 0);
    }
    // The first item waits for the last of its group.
    if (ki::local_linear_index() == 9) ki::atomic_exchange(ints[4 + ki::group_linear_index()], 1);
    while (ki::local_linear_index() == 0 && ki::atomic_load(ints[4 + ki::group_linear_index()]) == 0) {}
}

struct settings {
    float scale;
    std::array<int, 3> order;
};

inline constexpr auto library = [](float* out, ki::half* halves, settings given, bool negate) {
    std::array<int, 3> sorted = given.order;
    std::sort(sorted.begin(), sorted.end(), std::greater{});
    std::swap(sorted[0], sorted[1]);
    sorted[1] = sorted[2];
    const auto i = static_cast<float>(ki::get_global_id().x);
    out[ki::get_global_id().x] =
        std::sqrt(i * given.scale) + std::floor(std::exp(i)) + std::fabs(std::copysign(1.0F, -i)) +
        static_cast<float>(*std::max_element(sorted.begin(), sorted.end()) + sorted.at(ki::get_global_id().x)) +
        (std::isnan(i) || !negate ? 0.0F : -100.0F);
    halves[ki::get_global_id().x] = ki::half(2048) + ki::half(i + 1);
    ki::print("item ", ki::get_global_id().x, ' ', negate, ' ', -0.5 * i, "\n");
};

inline void publish(ki::view<int> tile) {
    tile[ki::local_linear_index()] = 1;
    ki::barrier();
}

inline void early_return(unsigned count) {
    const auto tile = ki::localmemory<int, 8>();
    if (ki::global_linear_index() >= count) return;
    publish(tile);
}

inline void ragged_shuffle(int* out) {
    if (ki::get_sub_group_local_id() < 3) out[ki::local_linear_index()] = ki::shfl_down(1, 1);
}

inline void varying_offset(int* out) { out[ki::local_linear_index()] = ki::shfl_down(1, ki::get_sub_group_local_id()); }

inline void past_the_row(ki::view<int, 2> out) { out(ki::local_linear_index(), 0) = 1; }

inline void reverse_in_tile(ki::view<int> out, bool waits) {
    const auto tile = ki::localmemory<int, 8>();
    const std::size_t i = ki::local_linear_index();
    tile[i] = static_cast<int>(i) + 1;
    if (waits) ki::barrier();
    else ki::sub_group_barrier();
    out[ki::global_linear_index()] = tile[7 - i];
}

struct pair {
    int first;
    int second;
};

/// Group 0 sets the first member of each element, and the others the second.
inline void members(ki::view<pair> out) {
    pair& element = out[ki::local_linear_index()];
    (ki::group_linear_index() == 0 ? element.first : element.second) = 1 + static_cast<int>(ki::group_linear_index());
}

/// Element 0 is a lock, 1 an atomic count, and 2 a total.
inline void add_under_lock(ki::view<int> cells, bool locks) {
    ki::atomic_add(cells[1], 1);
    for (bool is_done = false; !is_done;) {
        is_done = !locks || ki::atomic_exchange(cells[0], 1) == 0;
        if (!is_done) continue;
        cells[2] = cells[2] + 1;
        if (locks) ki::atomic_store(cells[0], 0);
    }
}

} // namespace kernels
