// Typed device memory. The device is the host, so a buffer can be read and written between launches.
#pragma once

#include "ki/view.hpp"

#include <initializer_list>
#include <stdexcept>
#include <utility>
#include <vector>

namespace ki {

namespace detail {
struct buffer_access;
}

template <class T, std::size_t Rank = 1> class buffer {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>,
                  "use a trivially copyable type other than bool");

public:
    /// Zeroed. One extent per dimension, the fastest first.
    template <class... Extents>
        requires(sizeof...(Extents) == Rank && (std::is_integral_v<Extents> && ...))
    explicit buffer(Extents... extents)
        : m_extents{static_cast<std::size_t>(extents)...}, m_elements(checked_volume(m_extents)) {}

    buffer(const index<Rank>& extents, std::vector<T> elements) : m_extents(extents), m_elements(std::move(elements)) {
        if (m_elements.size() != checked_volume(extents))
            throw std::invalid_argument("the number of elements does not fit the buffer's extents");
    }
    explicit buffer(std::vector<T> elements)
        requires(Rank == 1)
        : m_extents{elements.size()}, m_elements(std::move(elements)) {}
    buffer(std::initializer_list<T> elements)
        requires(Rank == 1)
        : buffer(std::vector<T>(elements)) {}

    /// Compiled kernels report a use of what nothing has written yet, from one launch to the next. Host code defines
    /// the
    /// element that it takes a mutable reference to, or the whole buffer by a mutable view, pointer or iterator.
    template <class... Extents> static buffer uninitialized(Extents... extents) {
        buffer result(extents...);
        result.m_undefined.assign(((result.size() * sizeof(T)) + 63) / 64, ~std::uint64_t{0});
        return result;
    }

    ki::view<T, Rank> view() { return {data(), m_extents}; }
    ki::view<const T, Rank> view() const { return {m_elements.data(), m_extents}; }
    const std::vector<T>& elements() const { return m_elements; }
    const index<Rank>& extents() const { return m_extents; }
    std::size_t size() const { return m_elements.size(); }
    T* data() {
        m_undefined.clear();
        return m_elements.data();
    }
    const T* data() const { return m_elements.data(); }
    auto begin() {
        m_undefined.clear();
        return m_elements.begin();
    }
    auto end() { return begin() + static_cast<std::ptrdiff_t>(size()); }
    auto begin() const { return m_elements.begin(); }
    auto end() const { return m_elements.end(); }

    T& operator[](std::size_t at) { return defined(m_elements.at(at)); }
    const T& operator[](std::size_t at) const { return m_elements.at(at); }
    template <class... Index> T& operator()(Index... at) {
        return defined(const_cast<T&>(std::as_const(*this)(at...)));
    }
    template <class... Index> const T& operator()(Index... at) const { return view()(at...); }

private:
    friend struct detail::buffer_access;

    T& defined(T& element) {
        const auto first = static_cast<std::size_t>(&element - m_elements.data()) * sizeof(T);
        for (std::size_t byte = first; !m_undefined.empty() && byte < first + sizeof(T); ++byte)
            m_undefined[byte / 64] &= ~(std::uint64_t{1} << (byte % 64));
        return element;
    }

    static std::size_t checked_volume(const index<Rank>& extents) {
        std::size_t product = 1;
        for (const std::size_t extent : extents)
            if (__builtin_mul_overflow(product, extent, &product))
                throw std::length_error("the buffer's extents are too large");
        return product;
    }

    index<Rank> m_extents;
    std::vector<T> m_elements;
    mutable std::vector<std::uint64_t> m_undefined; ///< A bit per byte, or empty if all are defined.
};

/// The argument for a ki::local_view<T> parameter, or for a `local T *` in OpenCL C.
template <class T> struct local {
    std::size_t count = 0;
};

} // namespace ki
