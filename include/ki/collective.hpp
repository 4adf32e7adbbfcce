// What the items of a group or sub-group do together. All of them must make the call, apart from masked padding.
#pragma once

#include "ki/view.hpp"

namespace ki {

/// Each item's earlier accesses to global and local memory become visible to the whole group.
inline void barrier(detail::call_site site = {}) { ki_builtin_barrier(detail::all_fences, site.named("barrier")); }
inline void sub_group_barrier(detail::call_site site = {}) {
    ki_builtin_sub_group_barrier(detail::all_fences, site.named("sub_group_barrier"));
}

template <class T>
inline constexpr bool is_shuffleable = std::is_trivially_copyable_v<T> && !std::is_array_v<T> && sizeof(T) <= 256;

namespace detail {

template <class T> T shuffle(T value, unsigned source, unsigned uniform, call_site site) {
    static_assert(is_shuffleable<T>);
    using word = std::conditional_t<sizeof(T) % 8 == 0, std::uint64_t, std::uint32_t>;
    const auto move = [&](std::size_t offset, auto size) {
        word bits = 0;
        __builtin_memcpy(&bits, reinterpret_cast<const char*>(&value) + offset, decltype(size)::value);
        if constexpr (sizeof(word) == 8) bits = ki_builtin_shfl_64(bits, source, uniform, site);
        else bits = ki_builtin_shfl(bits, source, uniform, site);
        __builtin_memcpy(reinterpret_cast<char*>(&value) + offset, &bits, decltype(size)::value);
    };
    [&]<std::size_t... i>(std::index_sequence<i...>) {
        (move(i * sizeof(word),
              std::integral_constant<std::size_t, ((i + 1) * sizeof(word) <= sizeof(T) ? sizeof(word)
                                                                                       : sizeof(T) % sizeof(word))>{}),
         ...);
    }(std::make_index_sequence<(sizeof(T) + sizeof(word) - 1) / sizeof(word)>{});
    return value;
}

/// Zero, or more than there are lanes, stands for the whole sub-group.
inline unsigned segment(unsigned width) {
    return width == 0 || width > get_max_sub_group_size() ? get_max_sub_group_size() : width;
}

inline constexpr unsigned no_lane = 64;

inline unsigned highest_lane(std::uint64_t lanes) {
    return lanes == 0 ? no_lane : 63 - static_cast<unsigned>(__builtin_clzll(lanes));
}
inline std::uint64_t present_lanes(call_site site) { return ki_builtin_ballot(1, site); }
inline unsigned previous_lane(call_site site) {
    return highest_lane(present_lanes(site) & ((std::uint64_t{1} << get_sub_group_local_id()) - 1));
}

} // namespace detail

// ---- Shuffles are no memory fences. A `width`, a power of two, cuts the sub-group into segments that shuffle apart.
// A source outside the segment gives the caller's own value, and one without an item an undefined value.

template <class T> T shfl(T value, unsigned lane, unsigned width = 0, detail::call_site site = {}) {
    const unsigned within = detail::segment(width) - 1;
    return detail::shuffle(value, (get_sub_group_local_id() & ~within) | (lane & within), width, site.named("shfl"));
}

/// All lanes pass the same offset.
template <class T> T shfl_down(T value, unsigned offset, unsigned width = 0, detail::call_site site = {}) {
    const unsigned own = get_sub_group_local_id();
    const unsigned after = ~own & (detail::segment(width) - 1);
    return detail::shuffle(value, offset <= after ? own + offset : own, offset, site.named("shfl_down"));
}

template <class T> T shfl_up(T value, unsigned offset, unsigned width = 0, detail::call_site site = {}) {
    const unsigned own = get_sub_group_local_id();
    const unsigned before = own & (detail::segment(width) - 1);
    return detail::shuffle(value, offset <= before ? own - offset : own, offset, site.named("shfl_up"));
}

template <class T> T shfl_xor(T value, unsigned mask, unsigned width = 0, detail::call_site site = {}) {
    const unsigned own = get_sub_group_local_id();
    return detail::shuffle(value, mask < detail::segment(width) ? own ^ mask : own, width, site.named("shfl_xor"));
}

/// Bit i is lane i's.
inline std::uint64_t sub_group_ballot(bool truth, detail::call_site site = {}) {
    return ki_builtin_ballot(truth ? 1 : 0, site.named("sub_group_ballot"));
}
inline bool sub_group_any(bool truth, detail::call_site site = {}) {
    return sub_group_ballot(truth, site.named("sub_group_any")) != 0;
}
inline bool sub_group_all(bool truth, detail::call_site site = {}) {
    return sub_group_ballot(!truth, site.named("sub_group_all")) == 0;
}

// ---- Reductions and scans take any associative `op`, and keep the order of the items.

/// Includes the caller's own value.
template <class Op, class T> T sub_group_scan(Op op, T value, detail::call_site site = {}) {
    site = site.named("sub_group_scan");
    // Each lane doubles its reach along the lanes that have items, so gaps from padding do no harm.
    unsigned previous = detail::previous_lane(site);
    for (unsigned reach = 1; reach < get_max_sub_group_size(); reach *= 2) {
        const T earlier = detail::shuffle(value, previous, 0, site);
        const unsigned further = detail::shuffle(previous, previous, 0, site);
        if (previous == detail::no_lane) continue;
        value = op(earlier, value);
        previous = further;
    }
    return value;
}

/// The first lane gets `neutral`.
template <class Op, class T>
T sub_group_exclusive_scan(Op op, T value, std::type_identity_t<T> neutral, detail::call_site site = {}) {
    site = site.named("sub_group_exclusive_scan");
    const unsigned previous = detail::previous_lane(site);
    const T earlier = detail::shuffle(sub_group_scan(op, value, site), previous, 0, site);
    return previous == detail::no_lane ? neutral : earlier;
}

/// Every lane gets the result.
template <class Op, class T> T sub_group_reduce(Op op, T value, detail::call_site site = {}) {
    site = site.named("sub_group_reduce");
    const unsigned last = detail::highest_lane(detail::present_lanes(site));
    return detail::shuffle(sub_group_scan(op, value, site), last, 0, site);
}

enum class reduce_by : std::uint8_t { tree, shuffles };

namespace detail {

inline constexpr std::size_t max_group_size = 1024;

/// Reduces the first `count` slots, which the caller has written, with one item of the group per pair.
template <class Op, class T> T reduce_slots(Op op, view<T> slots, unsigned count, call_site site) {
    const unsigned rank = ki_builtin_get_present_rank();
    const unsigned workers = ki_builtin_get_present_count();
    barrier(site);
    for (unsigned stride = 1; stride < count; stride *= 2) {
        for (unsigned left = 2 * stride * rank; left + stride < count; left += 2 * stride * workers)
            slots[left] = op(slots[left], slots[left + stride]);
        barrier(site);
    }
    const T result = slots[0];
    // The next call may write the slots.
    barrier(site);
    return result;
}

} // namespace detail

/// For any group size. Every item gets the result, and masked padding contributes `neutral`.
template <class Op, class T>
T groupreduce(Op op, T value, std::type_identity_t<T> neutral, reduce_by method = reduce_by::tree,
              detail::call_site site = {}) {
    site = site.named("groupreduce");
    const view<T> slots = localmemory<T, detail::max_group_size>(site);
    if (method == reduce_by::tree) {
        slots[ki_builtin_get_present_rank()] = value;
        return detail::reduce_slots(op, slots, ki_builtin_get_present_count(), site);
    }
    // A sub-group that is all padding writes nothing.
    for (unsigned slot = ki_builtin_get_present_rank(); slot < get_num_sub_groups();
         slot += ki_builtin_get_present_count())
        slots[slot] = neutral;
    barrier(site);
    const T partial = sub_group_scan(op, value, site);
    if (get_sub_group_local_id() == detail::highest_lane(detail::present_lanes(site)))
        slots[get_sub_group_id()] = partial;
    return detail::reduce_slots(op, slots, get_num_sub_groups(), site);
}

} // namespace ki
