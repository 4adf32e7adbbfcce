// What the race detector remembers of an access, in one word.
#pragma once

#include "findings/finding.hpp"
#include "ir/range.hpp"

#include <bit>

namespace ki::check {

using findings::Agent;

/// From the top: the group's place in the launch's order, the group's time, the site, the item, the Kind. A thread's
/// later records are thus greater, and zero is no record.
using Record = std::uint64_t;

/// Twice the Agent, plus one for a write.
enum class Kind : std::uint8_t { Read, Write };
inline constexpr unsigned kind_bits = 4;

constexpr Kind kind_for(Agent agent, bool is_write) {
    return static_cast<Kind>((2 * static_cast<unsigned>(agent)) + (is_write ? 1 : 0));
}
constexpr Kind kind_of(Record record) { return static_cast<Kind>(record % (1U << kind_bits)); }
constexpr Agent agent_of(Record record) { return static_cast<Agent>(static_cast<unsigned>(kind_of(record)) / 2); }
constexpr bool is_write(Record record) { return (record & 1U) != 0; }
constexpr bool is_atomic(Record record) { return agent_of(record) >= Agent::ItemAtomic; }

constexpr Agent atomic_agent(ir::MemoryScope scope) {
    return static_cast<Agent>(static_cast<unsigned>(Agent::ItemAtomic) + static_cast<unsigned>(scope));
}

/// The widths of the fields, which follow from the launch. The time gets what the others leave.
class RecordLayout {
public:
    RecordLayout(const ir::Range& range, std::size_t sites)
        : m_sub_group_size(range.sub_group_size), m_site_shift(kind_bits + bits_for(ir::volume(range.group_size))),
          m_time_shift(m_site_shift + bits_for(sites + 1)),
          m_group_shift(std::clamp(64 - bits_for(ir::volume(range.groups()) + 1), m_time_shift + min_time_bits,
                                   m_time_shift + max_time_bits)),
          m_identity(~between(m_site_shift, m_group_shift) & ~between(0, kind_bits)) {}

    std::uint64_t max_group() const { return ~Record{0} >> m_group_shift; }
    std::uint32_t max_time() const { return time(~Record{0}); }

    /// Below all records of the group from that time on, and above all earlier ones.
    Record moment(std::uint64_t group, std::uint32_t time) const {
        return (group << m_group_shift) | (Record{time} << m_time_shift);
    }
    Record act(ir::SiteId site, Kind kind) const {
        return (Record{site + 1} << m_site_shift) | static_cast<Record>(kind);
    }
    static Record by(std::uint32_t item) { return Record{item} << kind_bits; }

    std::uint64_t group(Record record) const { return record >> m_group_shift; }
    std::uint32_t time(Record record) const { return field(record, m_time_shift, m_group_shift); }
    ir::SiteId site(Record record) const { return field(record, m_site_shift, m_time_shift) - 1; }
    std::uint32_t item(Record record) const { return field(record, kind_bits, m_site_shift); }
    std::uint32_t sub_group_size() const { return m_sub_group_size; }
    std::uint32_t sub_group_of(std::uint32_t item) const { return item >> std::countr_zero(m_sub_group_size); }

    /// The group and the item.
    Record identity(Record record) const { return record & m_identity; }

    /// The narrowest scope that holds the items of both.
    ir::MemoryScope distance(Record a, Record b) const {
        if (group(a) != group(b)) return ir::MemoryScope::Device;
        const std::uint32_t differing = item(a ^ b);
        if (differing == 0) return ir::MemoryScope::Item;
        return differing < m_sub_group_size ? ir::MemoryScope::SubGroup : ir::MemoryScope::Group;
    }

private:
    static constexpr unsigned min_time_bits = 12;
    static constexpr unsigned max_time_bits = 32;

    static unsigned bits_for(std::uint64_t count) { return static_cast<unsigned>(std::bit_width(count - 1)); }
    static Record between(unsigned low, unsigned high) { return (Record{1} << high) - (Record{1} << low); }
    static std::uint32_t field(Record record, unsigned low, unsigned high) {
        return static_cast<std::uint32_t>((record & between(low, high)) >> low);
    }

    std::uint32_t m_sub_group_size;
    unsigned m_site_shift;
    unsigned m_time_shift;
    unsigned m_group_shift;
    Record m_identity;
};

} // namespace ki::check
