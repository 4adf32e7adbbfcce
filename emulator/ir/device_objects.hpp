// The memory behind pipes and queues on the device. compiler/builtins/pipes.cl and enqueue.cl have the same layouts.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ki::ir {

/// The packets follow it, as a ring. The counts never wrap.
struct alignas(128) PipeHeader {
    std::uint64_t capacity = 0;
    std::uint64_t written = 0;
    std::uint64_t read = 0;
    /// As the two before, but with the reservations that are still being decided.
    std::uint64_t write_claims = 0;
    std::uint64_t read_claims = 0;
};

/// What a kernel asks of the device's queues. In the log, its wait list, its local sizes and its captures follow.
struct DeviceRequest {
    // NOLINTNEXTLINE(performance-enum-size): kernels write the log in words of 64 bits.
    enum class Kind : std::uint64_t { None, Launch, Marker, SetStatus, CaptureTimes };

    Kind kind = Kind::None;
    std::uint64_t words = 0; ///< With all that follows it.
    std::uint64_t event = 0;
    std::uint64_t value = 0; ///< The block's number, the status, or the address for the times.
    std::uint64_t waits = 0;
    std::uint64_t local_sizes = 0;
    std::uint64_t dimensions = 0;
    std::array<std::uint64_t, 3> offset{};
    std::array<std::uint64_t, 3> global_size{};
    std::array<std::uint64_t, 3> group_size{}; ///< Zeros leave it open.
};

/// The program variable in which kernels leave their requests. The driver carries them out after each launch.
struct DeviceState {
    static constexpr std::string_view symbol = "ki_device_state";

    std::uint64_t default_queue;
    std::uint64_t max_group_size;
    std::uint64_t last_event;
    std::uint64_t used_words;
    /// By event, modulo the size: the nanoseconds until its command ended, and until its children did.
    std::array<std::array<std::uint64_t, 2>, 4096> times;
    std::array<std::uint64_t, std::size_t{1} << 18U> log;
};

} // namespace ki::ir
