// How ki-compile calls a kernel: it adds a function to the source that passes the kernel to enter().
#pragma once

#include "ki/view.hpp"

extern "C" {
/// What a pointer or view points to, or the bytes of a value.
void* ki_builtin_argument(unsigned position);
std::size_t ki_builtin_extent(unsigned position, unsigned dimension);

/// The standard library compares arrays of integers with this, and a kernel has no C library.
int memcmp(const void* left, const void* right, std::size_t size) noexcept {
    for (std::size_t i = 0; i < size; ++i)
        if (const int difference =
                static_cast<const unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i])
            return difference;
    return 0;
}
}

#if defined(__clang__) && __clang_major__ < 19
#include <ki/detail/complex.hpp>
#endif

namespace ki::detail {

template <class T, unsigned position> struct argument_of {
    static_assert(std::is_trivially_copyable_v<T>,
                  "a kernel's parameter must be a pointer, a view or a trivially copyable value");
    static const T& get() { return *static_cast<const T*>(ki_builtin_argument(position)); }
};

template <class T, unsigned position> struct argument_of<T*, position> {
    static T* get() { return static_cast<T*>(ki_builtin_argument(position)); }
};

template <class T, std::size_t Rank, unsigned position> struct argument_of<view<T, Rank>, position> {
    static view<T, Rank> get() {
        return {argument_of<T*, position>::get(),
                per_dimension<Rank>([](unsigned d) { return ki_builtin_extent(position, d); })};
    }
};

template <class T, unsigned position> struct argument_of<local_view<T>, position> {
    static local_view<T> get() { return {argument_of<view<T>, position>::get()}; }
};

template <class Call, class... Parameters> void call_with_arguments(Call call, void (*)(Parameters...)) {
    [&]<unsigned... position>(std::integer_sequence<unsigned, position...>) {
        call(argument_of<std::remove_cvref_t<Parameters>, position>::get()...);
    }(std::make_integer_sequence<unsigned, sizeof...(Parameters)>{});
}

/// `kernel` gives only the signature; `call` calls it by name, so that it can be inlined.
template <class Kernel, class Call> void enter(const Kernel& kernel, Call call) {
    call_with_arguments(call, decltype(+kernel){});
}

/// For the kernel of a call of backend::kernel(). ki-compile passes the address of one that is no lambda.
template <class Function> void enter_kernel([[maybe_unused]] void* address) {
    if constexpr (std::is_pointer_v<Function>) call_with_arguments(reinterpret_cast<Function>(address), Function{});
    else call_with_arguments(Function{}, decltype(+Function{}){});
}

} // namespace ki::detail
