#include "session/snapshot.hpp"

#include <algorithm>
#include <cstring>

namespace ki::session {

Snapshot::Snapshot(const ir::Kernel& kernel, std::span<const runtime::Argument> arguments,
                   std::vector<std::span<std::byte>> more) {
    std::vector<std::span<std::byte>> parts = std::move(more);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const runtime::Argument& argument = arguments[i];
        if (!kernel.parameters[i].is_pointer() || argument.data == nullptr || argument.is_boundless) continue;
        parts.emplace_back(argument.data, argument.size);
        if (argument.undefined != nullptr) m_undefined.try_emplace(argument.undefined, *argument.undefined);
    }
    std::ranges::sort(parts, std::less(), [](std::span<std::byte> part) { return part.data(); });
    for (const std::span<std::byte> part : parts) {
        if (m_blocks.empty() || !std::less()(part.data(), m_blocks.back().end())) m_blocks.push_back({part.data()});
        Block& block = m_blocks.back();
        if (block.end() < part.data() + part.size())
            block.bytes.insert(block.bytes.end(), block.end(), part.data() + part.size());
    }
}

std::byte* Snapshot::copy_of(const std::byte* original) {
    Block& block = std::ranges::upper_bound(m_blocks, original, std::less(), &Block::start)[-1];
    return block.bytes.data() + (original - block.start);
}

void Snapshot::restore() const {
    // Writing only what has changed spares read-only memory, and leaves inputs in the caches of the threads.
    for (const Block& block : m_blocks)
        if (!block.bytes.empty() && std::memcmp(block.start, block.bytes.data(), block.bytes.size()) != 0)
            std::ranges::copy(block.bytes, block.start);
    for (const auto& [bits, saved] : m_undefined) *bits = saved;
}

} // namespace ki::session
