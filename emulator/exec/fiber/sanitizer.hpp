#pragma once

#include <cstddef>

// AddressSanitizer has to be told about each change of stack. These are null unless the process has it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void** save, const void* bottom,
                                                                              std::size_t size);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void* save, const void** bottom,
                                                                               std::size_t* size);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void* start,
                                                                             std::size_t size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace ki::fiber {

inline void leave_stack(void** save, const void* next_bottom, std::size_t next_size) {
    if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(save, next_bottom, next_size);
}

inline void enter_stack(void* save, const void** previous_bottom, std::size_t* previous_size) {
    if (__sanitizer_finish_switch_fiber != nullptr)
        __sanitizer_finish_switch_fiber(save, previous_bottom, previous_size);
}

} // namespace ki::fiber
