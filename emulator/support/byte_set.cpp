#include "support/byte_set.hpp"

#include <algorithm>

namespace ki::support {

void ByteSet::add(std::uint64_t begin, std::uint64_t size) {
    if (size == 0) return;
    if (m_runs.empty() || m_runs.back().end < begin) m_runs.push_back({begin, begin + size});
    else m_runs.back().end = std::max(m_runs.back().end, begin + size);
}

std::uint64_t ByteSet::size() const {
    std::uint64_t total = 0;
    for (const Run& run : m_runs) total += run.size();
    return total;
}

std::vector<ByteSet::Run>::const_iterator ByteSet::find(std::uint64_t offset) const {
    return std::ranges::upper_bound(m_runs, offset, {}, &Run::end);
}

bool ByteSet::contains(const ByteSet& other) const {
    return std::ranges::all_of(other.m_runs, [this](const Run& run) {
        const auto own = find(run.begin);
        return own != m_runs.end() && own->begin <= run.begin && run.end <= own->end;
    });
}

std::optional<ByteSet::Run> ByteSet::first_common(const ByteSet& other) const {
    const bool is_shorter = m_runs.size() <= other.m_runs.size();
    const ByteSet& longer = is_shorter ? other : *this;
    for (const Run& run : is_shorter ? m_runs : other.m_runs)
        if (const auto found = longer.find(run.begin); found != longer.m_runs.end() && found->begin < run.end)
            return Run{std::max(run.begin, found->begin), std::min(run.end, found->end)};
    return std::nullopt;
}

} // namespace ki::support
