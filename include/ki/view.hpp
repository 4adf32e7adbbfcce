// Bounds-checked arrays of any rank, with the first dimension fastest, and local memory.
#pragma once

#include "ki/index.hpp"

#include <type_traits>

namespace ki {
namespace detail {

/// An index that knows where it was written, since operators cannot have default arguments.
template <class Value> struct placed {
    template <class From>
        requires std::is_convertible_v<From, Value>
    constexpr placed(From from, call_site where = {}) : value(static_cast<Value>(from)), site(where) {}

    Value value;
    call_site site;
};

template <std::size_t> using subscript = placed<std::size_t>;

#ifndef __KI_EMU__
/// Stands in for an element that does not exist: it reads as zero, and what is written is dropped.
template <class T> T& missing_element(std::size_t at, std::size_t extent, call_site site) {
    ki_builtin_bad_index(at, extent, site);
    alignas(T) static thread_local std::array<std::byte, sizeof(T)> bytes;
    bytes = {};
    return *reinterpret_cast<T*>(bytes.data());
}
#endif

template <class T, std::size_t Rank>
T& element(T* data, const index<Rank>& extents, const index<Rank>& at, [[maybe_unused]] call_site site) {
#ifdef __KI_EMU__
    std::size_t stride = sizeof(T);
    per_dimension<Rank>([&](unsigned d) {
        data = static_cast<T*>(ki_builtin_step(data, at[d], extents[d], stride));
        return stride *= extents[d];
    });
#else
    std::size_t linear = 0;
    for (std::size_t d = 0, stride = 1; d < Rank; stride *= extents[d++]) {
        if (at[d] >= extents[d]) return missing_element<T>(at[d], extents[d], site);
        linear += at[d] * stride;
    }
    ki_builtin_use_element({const_cast<const std::remove_cv_t<T>*>(data), linear, sizeof(T), std::is_scalar_v<T>},
                           site);
    data += linear;
#endif
    return *data;
}

template <class View, class T, class Dimensions> struct call_operator;

template <class View, class T, std::size_t... d> struct call_operator<View, T, std::index_sequence<0, d...>> {
    /// One index per dimension.
    T& operator()(subscript<0> first, subscript<d>... rest) const {
        const auto& self = static_cast<const View&>(*this);
        return element<T, 1 + sizeof...(d)>(self.data(), self.extents(), {first.value, rest.value...}, first.site);
    }
};

} // namespace detail

/// An index out of bounds is a finding in a kernel, and throws std::out_of_range on the host.
template <class T, std::size_t Rank = 1>
class view : public detail::call_operator<view<T, Rank>, T, std::make_index_sequence<Rank>> {
public:
    constexpr view() = default;
    constexpr view(T* data, const index<Rank>& extents) : m_data(data), m_extents(extents) {}
    template <class U>
        requires std::is_same_v<const U, T>
    constexpr view(const view<U, Rank>& other) : view(other.data(), other.extents()) {}

    constexpr T* data() const { return m_data; }
    constexpr const index<Rank>& extents() const { return m_extents; }
    constexpr std::size_t extent(std::size_t dimension) const { return m_extents[dimension]; }
    constexpr std::size_t size() const { return detail::volume(m_extents); }
    constexpr T* begin() const { return m_data; }
    constexpr T* end() const { return m_data + size(); }

    /// By linear index.
    T& operator[](detail::subscript<0> at) const {
#ifdef __KI_EMU__
        return *static_cast<T*>(ki_builtin_step(m_data, at.value, size(), sizeof(T)));
#else
        return detail::element<T, 1>(m_data, {size()}, {at.value}, at.site);
#endif
    }
    T& operator[](detail::placed<index<Rank>> at) const {
        return detail::element<T, Rank>(m_data, m_extents, at.value, at.site);
    }

private:
    T* m_data = nullptr;
    index<Rank> m_extents{};
};

/// The parameter type for local memory whose size the launch gives, as ki::local<T>{count}.
template <class T> struct local_view : view<T> {};

/// An array that the group shares: one per call in the source, alive until the group ends, and not initialised.
template <class T, std::size_t... Extents> view<T, sizeof...(Extents)> localmemory(detail::call_site site = {}) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 128);
    constexpr std::size_t count = (Extents * ...);
    // Tells apart the instances of a template, which share a position.
    static constexpr char tag = 0;
    return {static_cast<T*>(ki_builtin_local(sizeof(T), count, &tag, site)), {Extents...}};
}

} // namespace ki
