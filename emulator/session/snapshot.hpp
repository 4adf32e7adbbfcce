#pragma once

#include "runtime/prepared_kernel.hpp"

#include <map>

namespace ki::session {

/// A copy of a launch's buffers, and of which of their bytes are undefined. Those that overlap do so in the copy too.
class Snapshot {
public:
    /// `more` is further memory to copy. A boundless argument is left out.
    Snapshot(const ir::Kernel& kernel, std::span<const runtime::Argument> arguments,
             std::vector<std::span<std::byte>> more = {});

    std::byte* copy_of(const std::byte* original);
    void restore() const;

private:
    struct Block {
        std::byte* start;
        std::vector<std::byte> bytes;

        std::byte* end() const { return start + bytes.size(); }
    };

    std::vector<Block> m_blocks;
    std::map<std::vector<std::uint64_t>*, std::vector<std::uint64_t>> m_undefined;
};

} // namespace ki::session
