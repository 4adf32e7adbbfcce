// Where a work-item is: in the launch (up to three dimensions), in its sub-group, and in the problem (any rank).
// Linear indices count with the first dimension fastest.
#pragma once

#include "ki/detail/builtins.hpp"

#include <array>
#include <utility>

namespace ki {

struct dim3 {
    std::size_t x;
    std::size_t y;
    std::size_t z;
};

template <std::size_t Rank> using index = std::array<std::size_t, Rank>;

inline constexpr std::size_t max_rank = 16;

// ---- The launch. An unused dimension has the id 0 and the size 1.

inline dim3 get_global_id() {
    return {ki_builtin_get_global_id(0), ki_builtin_get_global_id(1), ki_builtin_get_global_id(2)};
}
inline dim3 get_local_id() {
    return {ki_builtin_get_local_id(0), ki_builtin_get_local_id(1), ki_builtin_get_local_id(2)};
}
inline dim3 get_group_id() {
    return {ki_builtin_get_group_id(0), ki_builtin_get_group_id(1), ki_builtin_get_group_id(2)};
}
inline dim3 get_global_size() {
    return {ki_builtin_get_global_size(0), ki_builtin_get_global_size(1), ki_builtin_get_global_size(2)};
}
inline dim3 get_local_size() {
    return {ki_builtin_get_local_size(0), ki_builtin_get_local_size(1), ki_builtin_get_local_size(2)};
}
inline dim3 get_num_groups() {
    return {ki_builtin_get_num_groups(0), ki_builtin_get_num_groups(1), ki_builtin_get_num_groups(2)};
}

namespace detail {

inline std::size_t linear(dim3 id, dim3 size) { return id.x + (size.x * (id.y + (size.y * id.z))); }

inline unsigned items_in_group() {
    const dim3 size = get_local_size();
    return static_cast<unsigned>(size.x * size.y * size.z);
}

/// Calls `function(d)` in order, and without a loop, so that bytecode keeps the result in registers.
template <std::size_t Rank, class Function> constexpr index<Rank> per_dimension(Function function) {
    static_assert(Rank >= 1 && Rank <= max_rank);
    return [&]<unsigned... d>(std::integer_sequence<unsigned, d...>) {
        return index<Rank>{static_cast<std::size_t>(function(d))...};
    }(std::make_integer_sequence<unsigned, Rank>{});
}

template <std::size_t Rank> index<Rank> unravel(std::size_t linear, const index<Rank>& size) {
    return per_dimension<Rank>([&](unsigned d) { return std::exchange(linear, linear / size[d]) % size[d]; });
}

template <std::size_t Rank> constexpr std::size_t volume(const index<Rank>& size) {
    std::size_t product = 1;
    return per_dimension<Rank>([&](unsigned d) { return product *= size[d]; })[Rank - 1];
}

} // namespace detail

inline std::size_t local_linear_index() { return detail::linear(get_local_id(), get_local_size()); }
inline std::size_t group_linear_index() { return detail::linear(get_group_id(), get_num_groups()); }

// ---- Sub-groups are runs of linear local indices. The last one of a group may be shorter.

inline unsigned get_max_sub_group_size() { return ki_builtin_get_max_sub_group_size(); }
inline unsigned get_sub_group_id() {
    return static_cast<unsigned>(local_linear_index()) >> __builtin_ctz(get_max_sub_group_size());
}
inline unsigned get_sub_group_local_id() {
    return static_cast<unsigned>(local_linear_index()) & (get_max_sub_group_size() - 1);
}
inline unsigned get_num_sub_groups() { return ((detail::items_in_group() - 1) / get_max_sub_group_size()) + 1; }

inline unsigned get_sub_group_size() {
    const unsigned left = detail::items_in_group() - (get_sub_group_id() * get_max_sub_group_size());
    return left < get_max_sub_group_size() ? left : get_max_sub_group_size();
}

// ---- The problem. `Rank` is that of the launch's ndrange; for a grid, the problem is the whole launch.

/// Without padding.
template <std::size_t Rank = 1> index<Rank> ndrange_size() {
    return detail::per_dimension<Rank>([](unsigned d) { return ki_builtin_get_problem_size(d); });
}

template <std::size_t Rank = 1> index<Rank> group_size() {
    return detail::per_dimension<Rank>([](unsigned d) { return ki_builtin_get_problem_group_size(d); });
}

template <std::size_t Rank = 1> index<Rank> local_index() {
    if constexpr (Rank <= 3) return detail::per_dimension<Rank>([](unsigned d) { return ki_builtin_get_local_id(d); });
    else return detail::unravel(local_linear_index(), group_size<Rank>());
}

template <std::size_t Rank = 1> index<Rank> group_index() {
    if constexpr (Rank <= 3) return detail::per_dimension<Rank>([](unsigned d) { return ki_builtin_get_group_id(d); });
    else
        return detail::unravel(
            group_linear_index(), detail::per_dimension<Rank>([](unsigned d) {
                return ((ki_builtin_get_problem_size(d) - 1) / ki_builtin_get_problem_group_size(d)) + 1;
            }));
}

template <std::size_t Rank = 1> index<Rank> global_index() {
    if constexpr (Rank <= 3) {
        return detail::per_dimension<Rank>([](unsigned d) { return ki_builtin_get_global_id(d); });
    } else {
        const index<Rank> group = group_index<Rank>();
        const index<Rank> local = local_index<Rank>();
        return detail::per_dimension<Rank>(
            [&](unsigned d) { return (group[d] * ki_builtin_get_problem_group_size(d)) + local[d]; });
    }
}

/// The position within the problem, so padding leaves no gaps.
template <std::size_t Rank = 1> std::size_t global_linear_index() {
    const index<Rank> at = global_index<Rank>();
    std::size_t sum = 0;
    std::size_t stride = 1;
    return detail::per_dimension<Rank>([&](unsigned d) {
        return sum += at[d] * std::exchange(stride, stride * ki_builtin_get_problem_size(d));
    })[Rank - 1];
}

/// Whether the item lies inside the problem. Only with padding::run can a running item lie outside.
template <std::size_t Rank = 1> bool is_active() {
    const index<Rank> at = global_index<Rank>();
    bool is_inside = true;
    detail::per_dimension<Rank>([&](unsigned d) { return is_inside &= at[d] < ki_builtin_get_problem_size(d); });
    return is_inside;
}

} // namespace ki
