// Device, pinned and managed memory.
#pragma once

#include "hosts/cuda/boundary.hpp"

namespace ki::cuda {

inline constexpr std::size_t pitch_alignment = 512;

/// Throws if the device has no room for it.
Ref<Memory> allocate(Sharing sharing, std::size_t size);

/// Lets kernels use some of the host's own memory, for as long as the result lives.
Ref<Memory> adopt(void* pointer, std::size_t size, Sharing sharing);

void free_all();

/// The running command may have written pinned or managed memory. Until the host has waited for that, its accesses
/// fault, and those to the written bytes are reported.
void guard_until_awaited(const Ref<Memory>& memory);

/// While it lives, the runtime itself may touch such memory.
struct UnguardedMemory {
    UnguardedMemory();
    UnguardedMemory(const UnguardedMemory&) = delete;
    UnguardedMemory& operator=(const UnguardedMemory&) = delete;
    ~UnguardedMemory(); // NOLINT(bugprone-exception-escape)
};

} // namespace ki::cuda
