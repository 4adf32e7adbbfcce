#include "hosts/opencl/core/undefined.hpp"

#include <algorithm>
#include <utility>

namespace ki::opencl {
namespace {

constexpr std::uint64_t word_bits = 64;

std::uint64_t words_for(std::uint64_t size) { return (size + word_bits - 1) / word_bits; }
std::uint64_t low_bits(std::uint64_t count) { return ~std::uint64_t{0} >> (word_bits - count); }

void copy_bits(Undefined::Words& target, std::uint64_t offset, std::uint64_t size, const Undefined::Words& source,
               std::uint64_t from) {
    while (size > 0) {
        const std::uint64_t count =
            std::min({size, word_bits - (offset % word_bits), source.empty() ? size : word_bits - (from % word_bits)});
        const std::uint64_t bits =
            source.empty() ? 0 : (source[from / word_bits] >> (from % word_bits)) & low_bits(count);
        std::uint64_t& word = target[offset / word_bits];
        word = (word & ~(low_bits(count) << (offset % word_bits))) | (bits << (offset % word_bits));
        offset += count;
        from += count;
        size -= count;
    }
}

} // namespace

Undefined::Undefined(std::uint64_t size, bool is_all_undefined)
    : m_size(size), m_words(is_all_undefined ? words_for(size) : 0, ~std::uint64_t{0}) {
    if (is_all_undefined && size % word_bits != 0) m_words.back() = low_bits(size % word_bits);
}

void Undefined::assign(std::uint64_t offset, std::uint64_t size, const Words& source, std::uint64_t source_offset) {
    if (source.empty() && (m_words.empty() || size == m_size)) {
        m_words = Words();
        return;
    }
    m_words.resize(words_for(m_size));
    copy_bits(m_words, offset, size, source, source_offset);
}

void Undefined::settle() {
    if (m_words.empty() || m_words[m_witness] != 0) return;
    const auto found = std::ranges::find_if(m_words, [](std::uint64_t word) { return word != 0; });
    m_witness = found == m_words.end() ? 0 : static_cast<std::size_t>(found - m_words.begin());
    if (found == m_words.end()) m_words = Words();
}

Undefined::Words Undefined::lend(std::uint64_t offset, std::uint64_t size, bool is_only_part) {
    settle();
    if (m_words.empty() || (size == m_size && is_only_part)) return std::exchange(m_words, {});
    Words part(words_for(size));
    copy_bits(part, 0, size, m_words, offset);
    return part;
}

void Undefined::take_back(std::uint64_t offset, std::uint64_t size, Words words, bool is_only_part) {
    if (size == m_size && is_only_part) m_words = std::move(words);
    else assign(offset, size, words, 0);
}

} // namespace ki::opencl
