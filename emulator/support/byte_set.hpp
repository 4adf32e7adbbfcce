// A set of offsets or addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ki::support {

class ByteSet {
public:
    struct Run {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;

        std::uint64_t size() const { return end - begin; }
    };

    ByteSet() = default;
    ByteSet(std::uint64_t begin, std::uint64_t size) { add(begin, size); }

    /// No run so far may begin after `begin`.
    void add(std::uint64_t begin, std::uint64_t size);

    /// They ascend, and none touches another.
    const std::vector<Run>& runs() const { return m_runs; }
    bool is_empty() const { return m_runs.empty(); }
    std::uint64_t size() const;

    bool contains(const ByteSet& other) const;
    /// Returns the first run of bytes that both have.
    std::optional<Run> first_common(const ByteSet& other) const;

private:
    /// Returns the first run that ends after `offset`.
    std::vector<Run>::const_iterator find(std::uint64_t offset) const;

    std::vector<Run> m_runs;
};

} // namespace ki::support
