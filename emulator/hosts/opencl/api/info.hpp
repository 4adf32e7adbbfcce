// The answer to a clGet...Info query.
#pragma once

#include "hosts/opencl/api/boundary.hpp"

#include <bit>
#include <cstring>

namespace ki::opencl {

class Info {
public:
    Info(std::size_t capacity, void* value, std::size_t* size) : m_capacity(capacity), m_value(value), m_size(size) {}

    /// The type is named at each use, since the specification fixes it.
    template <class T> void put(const std::type_identity_t<T>& value) const {
        const auto copy = std::bit_cast<std::array<std::byte, sizeof(std::array<T, 1>)>>(value);
        bytes(copy.data(), copy.size());
    }
    template <class T> void list(const std::vector<T>& values) const {
        bytes(values.data(), std::span(values).size_bytes());
    }
    void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }
    void handle(const void* value) const { put<const void*>(value); }
    void truth(bool value) const { put<cl_bool>(value ? CL_TRUE : CL_FALSE); }

    /// For an answer that the program's own array receives. Returns whether there is one.
    bool reserve(std::size_t size) const {
        require(m_value == nullptr || m_capacity >= size, CL_INVALID_VALUE,
                "the answer has {} bytes, and there is room for {}", size, m_capacity);
        if (m_size != nullptr) *m_size = size;
        return m_value != nullptr;
    }

    static void unknown(cl_uint name) {
        throw Error(CL_INVALID_VALUE, fmt::format("{:#x} is no query of this function", name));
    }

private:
    void bytes(const void* data, std::size_t size) const {
        if (reserve(size) && size > 0) std::memcpy(m_value, data, size);
    }

    std::size_t m_capacity;
    void* m_value;
    std::size_t* m_size;
};

inline constexpr cl_version opencl_version = CL_MAKE_VERSION(3, 0, 0);

cl_name_version named(std::string_view name, cl_version version);
/// Those of the device, which are the platform's too.
std::vector<cl_name_version> extensions();
/// The names, with blanks between them.
std::string names_in(const std::vector<cl_name_version>& list);

/// Hands out a list that has room for `capacity` entries, and its whole length.
template <class T> void hand_out(const std::vector<T>& all, cl_uint capacity, T* entries, cl_uint* count) {
    require(entries == nullptr || capacity > 0, CL_INVALID_VALUE, "the list has room for no entry");
    if (entries != nullptr) std::copy_n(all.begin(), std::min<std::size_t>(capacity, all.size()), entries);
    if (count != nullptr) *count = static_cast<cl_uint>(all.size());
}

} // namespace ki::opencl
