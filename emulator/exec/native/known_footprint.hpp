// The bytes of a buffer that fixed accesses touch. Later launches touch the same, so their accesses need no watching.
#pragma once

#include "exec/check/footprint.hpp"
#include "exec/memory/address_space.hpp"

namespace ki::native {

class KnownFootprint {
public:
    /// Takes a clean launch's accesses of all kinds, and the bytes that were undefined at its start.
    KnownFootprint(const check::Footprint& recorded, const memory::UndefinedBytes& undefined);

    const support::ByteSet& touched(unsigned kind) const { return m_touched[kind]; }
    /// What it takes in memory, and in time for each launch.
    std::size_t runs() const;
    /// Whether a launch that starts from these bits is sure to read nothing undefined.
    bool reads_only_defined(const memory::UndefinedBytes& undefined) const;

    void mark_defined(memory::UndefinedBytes& undefined) const;
    void copy_to(check::Footprint& footprint) const;

private:
    std::array<support::ByteSet, ir::access_kinds> m_touched;
    support::ByteSet m_needed; ///< What is read, but for the bytes that the launch was seen to write first.
};

} // namespace ki::native
