// Which bytes of an allocation nothing has written yet, between launches.
#pragma once

#include <cstdint>
#include <vector>

namespace ki::opencl {

class Undefined {
public:
    /// As runtime::Argument::undefined.
    using Words = std::vector<std::uint64_t>;

    Undefined() = default;
    Undefined(std::uint64_t size, bool is_all_undefined);

    bool holds(std::uint64_t offset) const {
        return !m_words.empty() && ((m_words[offset / 64] >> (offset % 64)) & 1U) != 0;
    }
    void define(std::uint64_t offset, std::uint64_t size) { assign(offset, size, {}, 0); }
    void copy(std::uint64_t offset, std::uint64_t size, const Undefined& source, std::uint64_t source_offset) {
        assign(offset, size, source.m_words, source_offset);
    }

    /// For a launch: those of a part, and then what became of them. The whole is moved, not copied.
    Words lend(std::uint64_t offset, std::uint64_t size, bool is_only_part);
    void take_back(std::uint64_t offset, std::uint64_t size, Words words, bool is_only_part);

    /// For a built-in kernel, which works on the whole's own.
    Words& words() { return m_words; }
    std::uint64_t size() const { return m_size; }
    /// Drops the words if all is defined, which makes launches faster.
    void settle();

private:
    void assign(std::uint64_t offset, std::uint64_t size, const Words& source, std::uint64_t source_offset);

    std::uint64_t m_size = 0;
    Words m_words;
    std::size_t m_witness = 0; ///< A word that was not zero when last seen.
};

} // namespace ki::opencl
