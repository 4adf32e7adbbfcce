#include "exec/check/footprint.hpp"

#include <bit>

namespace ki::check {
namespace {

constexpr std::uint64_t word_bits = 64;
constexpr auto relaxed = std::memory_order_relaxed;

std::uint64_t* words_in(const memory::Bytes& bits) { return reinterpret_cast<std::uint64_t*>(bits.data()); }

void set_bits(std::uint64_t* words, std::uint64_t begin, std::uint64_t end) {
    while (begin < end) {
        const std::uint64_t count = std::min(end - begin, word_bits - (begin % word_bits));
        const std::uint64_t bits = (~std::uint64_t{0} >> (word_bits - count)) << (begin % word_bits);
        const std::atomic_ref word(words[begin / word_bits]);
        if (count == word_bits) word.store(bits, relaxed);
        else if ((word.load(relaxed) & bits) != bits) word.fetch_or(bits, relaxed);
        begin += count;
    }
}

} // namespace

void Hull::add(std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t seen = begin.load(relaxed);
         first < seen && !begin.compare_exchange_weak(seen, first, relaxed);) {}
    for (std::uint64_t seen = end.load(relaxed); last > seen && !end.compare_exchange_weak(seen, last, relaxed);) {}
}

void mark_buffer_accesses(ir::Kernel& kernel) {
    for (ir::Access& access : kernel.accesses) {
        const std::uint32_t parameter = access.object == ir::none ? ir::none : kernel.objects[access.object].parameter;
        access.is_observed |=
            access.object == ir::none || (parameter != ir::none && kernel.parameters[parameter].is_pointer() &&
                                          kernel.parameters[parameter].space != ir::Space::Local);
    }
}

Footprint::Footprint(std::uint64_t size, unsigned kinds) {
    for (unsigned kind = 0; kind < ir::access_kinds; ++kind)
        if (((kinds >> kind) & 1U) != 0)
            m_bits.at(kind) = memory::Bytes(((size / word_bits) + 1) * sizeof(std::uint64_t));
}

void Footprint::note(const Batch& batch, unsigned kind, std::uint64_t size) {
    if (!records(kind)) return;
    std::uint64_t* const words = words_in(m_bits.at(kind));
    std::uint64_t low = UINT64_MAX;
    std::uint64_t high = 0;
    const std::size_t row = std::max(batch.row, 1U);
    for (std::size_t first = 0; first < batch.items.size();) {
        const std::uint64_t begin = batch.offset(batch.items[first]);
        std::uint64_t end = begin + (row * size);
        for (first += row; first < batch.items.size() && batch.offset(batch.items[first]) - begin <= end - begin;
             first += row)
            end = std::max(end, batch.offset(batch.items[first]) + (row * size));
        set_bits(words, begin, end);
        low = std::min(low, begin);
        high = std::max(high, end);
    }
    m_hulls.at(kind).add(low, high);
}

void Footprint::note(std::uint64_t offset, unsigned kind, std::uint64_t size) {
    if (!records(kind)) return;
    set_bits(words_in(m_bits.at(kind)), offset, offset + size);
    m_hulls.at(kind).add(offset, offset + size);
}

support::ByteSet Footprint::bytes(unsigned kind, std::uint64_t base) const {
    support::ByteSet set;
    const Hull& hull = m_hulls.at(kind);
    for (std::uint64_t start = hull.begin / word_bits * word_bits; start < hull.end; start += word_bits) {
        for (std::uint64_t word = words_in(m_bits.at(kind))[start / word_bits]; word != 0;) {
            const int first = std::countr_zero(word);
            set.add(base + start + first, std::countr_one(word >> first));
            // This clears the lowest run of ones.
            word &= word + (std::uint64_t{1} << first);
        }
    }
    return set;
}

} // namespace ki::check
