#include "findings/log.hpp"

#include "findings/history.hpp"

#include <algorithm>

namespace ki::findings {

void Log::keep_history(std::uint64_t groups) { m_history = std::make_shared<History>(groups); }

void Log::note_in_history(LogKey key, std::uint32_t item, const std::function<Finding::Detail()>& describe) {
    m_history->note(key, m_group, item, describe);
}

void Log::end_group_in_history() { m_history->end_group(); }

void Log::note_interruption(std::vector<Party> parties) {
    m_interruption = {m_group, std::move(parties), keeps_history() ? m_history->meetings_around({}) : Meetings{}};
    if (!m_rename) return;
    // The group to show is that of the first item which was still running.
    std::vector<Party>& shown = m_interruption->parties;
    const auto running = std::ranges::find(shown, Party::State::Running, &Party::state);
    m_interruption->group = m_rename({m_group, running == shown.end() ? 0 : running->items.at(0)}).first;
    for (Party& party : shown) {
        for (const std::uint32_t item : std::exchange(party.items, {}))
            if (const ir::ItemId named = m_rename({m_group, item}); named.first == m_interruption->group)
                party.items.push_back(named.second);
    }
    std::erase_if(shown, [](const Party& party) { return party.items.empty(); });
}

void Log::print(std::uint32_t item, std::string text) {
    if (text.empty()) return;
    m_pending_size += text.size();
    // An item that prints in a long loop keeps one entry.
    if (!m_pending.empty() && m_pending.back().first == item) m_pending.back().second += text;
    else m_pending.emplace_back(item, std::move(text));
}

void Log::recall_prints(Party& party) const {
    party.printer = ir::none;
    for (const auto& [item, text] : m_pending)
        if (std::ranges::binary_search(party.items, item)) party.printer = std::min(party.printer, item);
    for (const auto& [item, text] : m_pending)
        if (item == party.printer) party.printed += text;
}

void Log::append_pending() {
    std::ranges::stable_sort(m_pending, {}, [](const auto& entry) { return entry.first; });
    if (m_stretches.empty() || m_group - m_last_printing_group > 1) m_stretches.push_back({m_group, m_output.size()});
    m_last_printing_group = m_group;
    for (const auto& [item, text] : m_pending) m_output += text;
    m_stretches.back().size += std::exchange(m_pending_size, 0);
    m_pending.clear();
}

void Log::merge(Log other) {
    for (auto& [key, theirs] : other.m_findings) {
        Finding& ours = m_findings[key];
        const std::uint64_t count = ours.count + theirs.count;
        if (ours.count == 0 || std::pair(theirs.group, theirs.item) < std::pair(ours.group, ours.item))
            ours = std::move(theirs);
        ours.count = count;
    }
    if (other.m_interruption && (!m_interruption || other.m_interruption->group < m_interruption->group))
        m_interruption = std::move(other.m_interruption);
    for (const Stretch& stretch : other.m_stretches)
        m_stretches.push_back({stretch.first_group, m_output.size() + stretch.begin, stretch.size});
    m_output += other.m_output;
    if (!keeps_history()) m_history = std::move(other.m_history);
    else if (other.keeps_history()) m_history->merge(std::move(*other.m_history));
}

std::vector<Finding> Log::findings() const {
    std::vector<Finding> findings;
    findings.reserve(m_findings.size());
    for (const auto& [key, finding] : m_findings) {
        findings.push_back(finding);
        if (keeps_history()) findings.back().spread = m_history->spread_of(key);
    }
    return findings;
}

std::string Log::take_output() {
    flush_prints();
    std::string text = output();
    m_output.clear();
    m_stretches.clear();
    return text;
}

std::string Log::output() const {
    std::vector<Stretch> stretches = m_stretches;
    std::ranges::sort(stretches, {}, &Stretch::first_group);
    std::string text;
    for (const Stretch& stretch : stretches) {
        text.append(m_output, stretch.begin, stretch.size);
        if (text.size() > max_output_size) {
            text.resize(max_output_size);
            return text + "\n[ki-emu: the output is cut off at " + std::to_string(max_output_size >> 20U) + " MiB]\n";
        }
    }
    return text;
}

} // namespace ki::findings
