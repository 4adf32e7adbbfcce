// Typed device memory. The device is the host, so a buffer can be read and written between launches.
#pragma once

#include "ki/view.hpp"

#include <initializer_list>
#include <stdexcept>
#include <vector>

namespace ki {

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

    ki::view<T, Rank> view() { return {m_elements.data(), m_extents}; }
    ki::view<const T, Rank> view() const { return {m_elements.data(), m_extents}; }
    const std::vector<T>& elements() const { return m_elements; }
    const index<Rank>& extents() const { return m_extents; }
    std::size_t size() const { return m_elements.size(); }
    T* data() { return m_elements.data(); }
    const T* data() const { return m_elements.data(); }
    auto begin() { return m_elements.begin(); }
    auto end() { return m_elements.end(); }
    auto begin() const { return m_elements.begin(); }
    auto end() const { return m_elements.end(); }

    T& operator[](std::size_t at) { return m_elements.at(at); }
    const T& operator[](std::size_t at) const { return m_elements.at(at); }
    template <class... Index> T& operator()(Index... at) { return view()(at...); }
    template <class... Index> const T& operator()(Index... at) const { return view()(at...); }

private:
    static std::size_t checked_volume(const index<Rank>& extents) {
        std::size_t product = 1;
        for (const std::size_t extent : extents)
            if (__builtin_mul_overflow(product, extent, &product))
                throw std::length_error("the buffer's extents are too large");
        return product;
    }

    index<Rank> m_extents;
    std::vector<T> m_elements;
};

/// The argument for a ki::local_view<T> parameter, or for a `local T *` in OpenCL C.
template <class T> struct local {
    std::size_t count = 0;
};

} // namespace ki
