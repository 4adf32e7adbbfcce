#include "exec/native/known_footprint.hpp"

#include <algorithm>
#include <bit>

namespace ki::native {
namespace {

using Run = support::ByteSet::Run;

constexpr std::uint64_t word_bits = 64;

/// Calls `visit(word, bits)` for each word of a bitmap that has bits of a run.
template <class Visit> void for_each_word(const Run& run, Visit visit) {
    const std::uint64_t last = (run.end - 1) / word_bits;
    std::uint64_t word = run.begin / word_bits;
    std::uint64_t bits = UINT64_MAX << (run.begin % word_bits);
    if (word < last) visit(word++, std::exchange(bits, UINT64_MAX));
    for (; word < last; ++word) visit(word, UINT64_MAX);
    visit(last, bits & (UINT64_MAX >> (word_bits - 1 - ((run.end - 1) % word_bits))));
}

} // namespace

KnownFootprint::KnownFootprint(const check::Footprint& recorded, const memory::UndefinedBytes& undefined) {
    std::vector<Run> needed;
    const auto add_defined = [&](std::uint64_t word, std::uint64_t bits) {
        for (bits &= undefined.empty() ? UINT64_MAX : ~undefined[word]; bits != 0; bits &= bits + (bits & -bits)) {
            const std::uint64_t begin = (word * word_bits) + std::countr_zero(bits);
            if (needed.empty() || needed.back().end != begin) needed.push_back({begin, begin});
            needed.back().end += std::countr_one(bits >> std::countr_zero(bits));
        }
    };
    for (unsigned kind = 0; kind < ir::access_kinds; ++kind) {
        m_touched[kind] = recorded.bytes(kind, 0);
        if (kind == ir::writing_access) continue;
        for (const Run& run : m_touched[kind].runs()) for_each_word(run, add_defined);
    }
    std::ranges::sort(needed, {}, &Run::begin);
    for (const Run& run : needed) m_needed.add(run.begin, run.size());
}

std::size_t KnownFootprint::runs() const {
    std::size_t total = m_needed.runs().size();
    for (const support::ByteSet& bytes : m_touched) total += bytes.runs().size();
    return total;
}

bool KnownFootprint::reads_only_defined(const memory::UndefinedBytes& undefined) const {
    if (undefined.empty()) return true;
    std::uint64_t any = 0;
    for (const Run& run : m_needed.runs())
        for_each_word(run, [&](std::uint64_t word, std::uint64_t bits) { any |= undefined[word] & bits; });
    return any == 0;
}

void KnownFootprint::mark_defined(memory::UndefinedBytes& undefined) const {
    if (undefined.empty()) return;
    for (const Run& run : m_touched[ir::writing_access].runs())
        for_each_word(run,
                      [words = undefined.data()](std::uint64_t word, std::uint64_t bits) { words[word] &= ~bits; });
}

void KnownFootprint::copy_to(check::Footprint& footprint) const {
    for (unsigned kind = 0; kind < ir::access_kinds; ++kind)
        for (const Run& run : m_touched[kind].runs()) footprint.note(run.begin, kind, run.size());
}

} // namespace ki::native
