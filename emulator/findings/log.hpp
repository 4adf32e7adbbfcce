// Collects what one thread's groups find and print. Merged logs do not depend on how groups were spread over threads.
#pragma once

#include "findings/finding.hpp"

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace ki::findings {

/// Occurrences with equal keys are counted, not repeated. findings/cause.hpp says which entries then share a report.
struct LogKey {
    ir::SiteId site = ir::none;
    Kind kind = Kind::OutOfBounds; ///< The record may turn out to be of a related kind.
    std::uint32_t other = ir::none; ///< An object, a second site or an origin.
    std::uint32_t variant = 0;

    auto operator<=>(const LogKey&) const = default;
};

/// Printing beyond this is dropped, and the output ends with a line that says so.
inline constexpr std::size_t max_output_size = std::size_t{16} << 20U;

class History;

class Log {
public:
    /// Keeps a History too, for a launch of so many groups.
    void keep_history(std::uint64_t groups);
    bool keeps_history() const { return m_history != nullptr; }
    History& history() { return *m_history; }

    /// For groups that run in other sizes than they are reported in. Such a launch has no barriers, and keeps no
    /// history.
    void rename_items(std::function<ir::ItemId(ir::ItemId)> rename) { m_rename = std::move(rename); }

    void begin_group(std::uint64_t group) { m_group = group; }
    void end_group() {
        flush_prints();
        if (keeps_history()) end_group_in_history();
    }

    /// `describe` is called only if this occurrence is one to show.
    template <class Describe> void note(LogKey key, std::uint32_t item, const Describe& describe) {
        Finding& finding = m_findings[key];
        const ir::ItemId named = m_rename ? m_rename({m_group, item}) : ir::ItemId(m_group, item);
        if (finding.count++ == 0 || named < ir::ItemId(finding.group, finding.item))
            finding = {describe(), named.first, named.second, finding.count};
        if (keeps_history()) note_in_history(key, item, describe);
    }

    void note(std::uint32_t item, const ItemFault& fault) {
        note({fault.site, kind_of(fault.rule), fault.object, static_cast<std::uint32_t>(fault.rule)}, item,
             [&] { return fault; });
    }
    void note_interruption(std::vector<Party> parties);
    void mark_runaway() { m_interruption->is_runaway = true; }

    bool is_output_full() const { return m_output.size() + m_pending_size > max_output_size; }
    void print(std::uint32_t item, std::string text);
    /// Fills in what the party has printed.
    void recall_prints(Party& party) const;
    /// Called at each barrier and at the end of a group. Between two calls, output is ordered by item.
    void flush_prints() {
        if (!m_pending.empty()) append_pending();
    }

    void merge(Log other);

    std::size_t causes() const { return m_findings.size(); }
    std::vector<Finding> findings() const;
    const std::optional<Interruption>& interruption() const { return m_interruption; }
    std::string output() const;
    /// All that was printed since the last call.
    std::string take_output();

private:
    /// The output of consecutive groups.
    struct Stretch {
        std::uint64_t first_group = 0;
        std::size_t begin = 0;
        std::size_t size = 0;
    };

    void append_pending();
    void note_in_history(LogKey key, std::uint32_t item, const std::function<Finding::Detail()>& describe);
    void end_group_in_history();

    std::uint64_t m_group = 0;
    std::function<ir::ItemId(ir::ItemId)> m_rename;
    std::map<LogKey, Finding> m_findings;
    std::optional<Interruption> m_interruption;
    std::vector<std::pair<std::uint32_t, std::string>> m_pending;
    std::size_t m_pending_size = 0;
    std::string m_output;
    std::vector<Stretch> m_stretches;
    std::uint64_t m_last_printing_group = 0;
    std::shared_ptr<History> m_history;
};

} // namespace ki::findings
