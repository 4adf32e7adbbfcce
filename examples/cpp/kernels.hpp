// KernelAbstractions' examples, in C++. Each runs natively (see main.cpp), or as bytecode with every check:
//
//   ki-emu run examples/cpp/kernels.hpp --kernel transpose --ndrange 3,2 --arg out=zeros:2x3 --arg in=iota:3x2
//
// Matrices have their first index fastest.
#pragma once

#include <ki/ki.hpp>

#include <algorithm>
#include <array>

template <class T> void copy(ki::view<T> out, ki::view<const T> in) {
    const std::size_t i = ki::global_linear_index();
    out[i] = in[i];
}

inline void transpose(ki::view<float, 2> out, ki::view<const float, 2> in) {
    const auto [i, j] = ki::global_index<2>();
    out(j, i) = in(i, j);
}

inline void matmul(ki::view<float, 2> c, ki::view<const float, 2> a, ki::view<const float, 2> b) {
    const auto [i, j] = ki::global_index<2>();
    float sum = 0;
    for (std::size_t k = 0; k < a.extent(1); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
}

inline constexpr std::size_t tile = 8;

/// Items outside the result still fill the tiles, so this needs groups of tile x tile, and padding::run.
inline void tiled_matmul(ki::view<float, 2> c, ki::view<const float, 2> a, ki::view<const float, 2> b) {
    const auto from_a = ki::localmemory<float, tile + 1, tile>();
    const auto from_b = ki::localmemory<float, tile + 1, tile>();
    const auto [x, y] = ki::local_index<2>();
    const auto [i, j] = ki::global_index<2>();
    const std::size_t depth = a.extent(1);
    float sum = 0;
    for (std::size_t first = 0; first < depth; first += tile) {
        from_a(x, y) = i < a.extent(0) && first + y < depth ? a(i, first + y) : 0;
        from_b(x, y) = j < b.extent(1) && first + x < depth ? b(first + x, j) : 0;
        ki::barrier();
        for (std::size_t k = 0; k < tile; ++k) sum += from_a(x, k) * from_b(k, y);
        ki::barrier();
    }
    if (ki::is_active<2>()) c(i, j) = sum;
}

/// Counts in `window`, as many bins at a time as the group has items. Needs padding::run.
inline void histogram(ki::view<int> bins, ki::view<const int> values, ki::local_view<int> window) {
    const std::size_t own = ki::local_linear_index();
    for (std::size_t first = 0; first < bins.size(); first += window.size()) {
        window[own] = 0;
        ki::barrier();
        if (ki::is_active()) {
            const std::size_t bin = static_cast<std::size_t>(values[ki::global_linear_index()]) - first;
            if (bin < window.size()) ki::atomic_add(window[bin], 1);
        }
        ki::barrier();
        if (first + own < bins.size()) ki::atomic_add(bins[first + own], window[own]);
    }
}

/// Needs padding::run, so that every lane has an item to read from.
inline void shuffle_sum(int* total, const int* values) {
    int sum = ki::is_active() ? values[ki::global_linear_index()] : 0;
    for (unsigned offset = ki::get_max_sub_group_size() / 2; offset > 0; offset /= 2) {
        const int other = ki::shfl_down(sum, offset);
        if (ki::get_sub_group_local_id() + offset < ki::get_sub_group_size()) sum += other;
    }
    if (ki::get_sub_group_local_id() == 0) ki::atomic_add(*total, sum);
}

/// Replaces each value with the median of itself and its neighbours in the group; `window` outlives the barrier.
inline void median_of_three(ki::view<int> data) {
    const std::size_t i = ki::global_linear_index();
    const std::size_t first = i - ki::local_linear_index();
    const std::size_t last = std::min(first + ki::group_size()[0], data.size()) - 1;
    std::array window{data[std::max(i, first + 1) - 1], data[i], data[std::min(i + 1, last)]};
    ki::barrier();
    data[i] = std::clamp(window[1], std::min(window[0], window[2]), std::max(window[0], window[2]));
}
