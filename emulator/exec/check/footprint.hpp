// The bytes of a buffer that a launch touches, for a host that checks the order between commands.
#pragma once

#include "exec/check/batch.hpp"
#include "exec/memory/bytes.hpp"
#include "support/byte_set.hpp"

#include <atomic>

namespace ki::check {

/// The least range that holds all that threads have added.
struct Hull {
    std::atomic<std::uint64_t> begin = UINT64_MAX;
    std::atomic<std::uint64_t> end = 0;

    void add(std::uint64_t first, std::uint64_t last);
};

/// Marks as observed the accesses that a footprint may have to see.
void mark_buffer_accesses(ir::Kernel& kernel);

/// The threads of a launch share it.
class Footprint {
public:
    /// `kinds` has a bit for each ir::access_kind() that is to be recorded.
    Footprint(std::uint64_t size, unsigned kinds);

    bool records(unsigned kind) const { return m_bits.at(kind).data() != nullptr; }
    void note(const Batch& batch, unsigned kind, std::uint64_t size);
    void note(std::uint64_t offset, unsigned kind, std::uint64_t size);
    /// Returns the offsets, each plus `base`.
    support::ByteSet bytes(unsigned kind, std::uint64_t base) const;

private:
    std::array<memory::Bytes, ir::access_kinds> m_bits;
    std::array<Hull, ir::access_kinds> m_hulls;
};

} // namespace ki::check
