// Turns a launch's arguments into what each route takes.
#pragma once

#include "ki/buffer.hpp"
#include "ki/half.hpp"

namespace ki::detail {

// ---- For a native kernel

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the arguments outlive the launch.
template <class T> const T& viewed(const T& value) { return value; }
template <class T, std::size_t Rank> view<T, Rank> viewed(buffer<T, Rank>& memory) { return memory.view(); }
template <class T, std::size_t Rank> view<const T, Rank> viewed(const buffer<T, Rank>& memory) { return memory.view(); }

// The rest run on the work-item's fiber.

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the arguments outlive the launch.
template <class T> const T& on_device(const T& value) { return value; }

template <class T> local_view<T> on_device(const local<T>& memory) {
    return {{static_cast<T*>(ki_builtin_local(sizeof(T), memory.count, &memory, {})), {memory.count}}};
}

/// A view that also converts to a pointer, for a kernel that takes one.
template <class View> struct view_or_pointer : View {
    operator decltype(std::declval<View>().data())() const { return this->data(); }
};

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as above.
template <class T> const T& loosened(const T& value) { return value; }
template <class T, std::size_t Rank> view_or_pointer<view<T, Rank>> loosened(const view<T, Rank>& memory) {
    return {memory};
}
template <class T> view_or_pointer<local_view<T>> loosened(const local_view<T>& memory) { return {memory}; }

template <class Function, class... Arguments>
void call_kernel(const Function& function, const Arguments&... arguments) {
    if constexpr (std::is_invocable_v<const Function&, const Arguments&...>) function(arguments...);
    else function(loosened(arguments)...);
}

// ---- For bytecode

struct argument {
    enum class passing : std::uint8_t { value, buffer, read_only_buffer, local };
    enum class number : std::uint8_t { signed_integer, unsigned_integer, floating_point, none };

    passing passed = passing::value;
    number type = number::none;
    std::size_t element_size = 0;
    const void* data = nullptr;
    std::vector<std::size_t> extents;
    std::vector<std::uint64_t>* undefined = nullptr;
};

template <class T> argument erased_as(argument::passing passed, const void* data, std::vector<std::size_t> extents) {
    using number = argument::number;
    number type = number::none;
    if constexpr (std::is_floating_point_v<T> || is_half<std::remove_cv_t<T>>) type = number::floating_point;
    if constexpr (std::is_integral_v<T>) type = std::is_signed_v<T> ? number::signed_integer : number::unsigned_integer;
    return {passed, type, sizeof(T), data, std::move(extents)};
}

template <class T> inline constexpr bool is_buffer = false;
template <class T, std::size_t Rank> inline constexpr bool is_buffer<buffer<T, Rank>> = true;

template <class T>
concept erasable =
    is_buffer<std::remove_cv_t<T>> || (std::is_trivially_copyable_v<T> && !std::is_pointer_v<std::decay_t<T>>);

template <class T> argument erased(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "pass a ki::buffer or ki::view, which has a size");
    return erased_as<T>(argument::passing::value, &value, {});
}

template <class T, std::size_t Rank> argument erased(const view<T, Rank>& memory) {
    return erased_as<T>(std::is_const_v<T> ? argument::passing::read_only_buffer : argument::passing::buffer,
                        memory.data(), {memory.extents().begin(), memory.extents().end()});
}

struct buffer_access {
    template <class T, std::size_t Rank>
    static argument erase(const buffer<T, Rank>& memory, argument::passing passed) {
        argument result = erased(memory.view());
        result.passed = passed;
        result.undefined = &memory.m_undefined;
        return result;
    }
};
template <class T, std::size_t Rank> argument erased(buffer<T, Rank>& memory) {
    return buffer_access::erase(memory, argument::passing::buffer);
}
template <class T, std::size_t Rank> argument erased(const buffer<T, Rank>& memory) {
    return buffer_access::erase(memory, argument::passing::read_only_buffer);
}
template <class T> argument erased(const local<T>& memory) {
    return erased_as<T>(argument::passing::local, nullptr, {memory.count});
}

} // namespace ki::detail
