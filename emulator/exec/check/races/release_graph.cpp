#include "exec/check/races/release_graph.hpp"

namespace ki::check {
namespace {

/// The holder of a lock finds the one before it within this many steps.
constexpr unsigned near_depth = 4;

/// The parties that can vouch for an access: an async copy has the last, any other access the first three.
std::pair<std::size_t, std::size_t> vouchers(Record access) {
    return agent_of(access) == Agent::Copy ? std::pair(3, 4) : std::pair(0, 3);
}

} // namespace

std::array<ReleaseGraphSearch::Party, 4> ReleaseGraphSearch::parties_of(Record record) const {
    constexpr Party items = ir::max_group_size;
    const Party group = m_layout.group(record) * 4 * items;
    const std::uint32_t item = m_layout.item(record);
    return {group, group + items + m_layout.sub_group_of(item), group + (2 * items) + item, group + (3 * items)};
}

std::array<std::uint32_t, 4> ReleaseGraphSearch::times_of(const ReleaseNode& node) const {
    return {node.group_time, node.sub_group_time, m_layout.time(node.release) + 1, node.copy_time};
}

bool ReleaseGraphSearch::is_near(const ReleaseNode* node, Record access, unsigned depth) const {
    if (node == nullptr || depth == 0) return false;
    if (node->release != 0 && m_layout.group(node->release) == m_layout.group(access))
        for (auto [i, end] = vouchers(access); i < end; ++i)
            if (parties_of(node->release)[i] == parties_of(access)[i] && m_layout.time(access) < times_of(*node)[i])
                return true;
    return is_near(node->earlier, access, depth - 1) || is_near(node->own, access, depth - 1);
}

bool ReleaseGraphSearch::has_seen(Record access) const {
    for (auto [i, end] = vouchers(access); i < end; ++i)
        if (const auto found = m_current.times.find(parties_of(access)[i]);
            found != m_current.times.end() && m_layout.time(access) < found->second)
            return true;
    return false;
}

void ReleaseGraphSearch::take_over_former() {
    m_former.root = m_current.root;
    if (m_former.reached.size() > m_current.reached.size()) std::swap(m_former, m_current);
    m_current.reached.merge(m_former.reached);
    m_current.unopened.insert(m_current.unopened.begin(), m_former.unopened.begin(), m_former.unopened.end());
    for (const auto& [party, time] : m_former.times) m_current.times[party] = std::max(m_current.times[party], time);
    m_former = {};
}

void ReleaseGraphSearch::open_next() {
    const ReleaseNode& node = *m_current.unopened.front();
    m_current.unopened.pop_front();
    if (&node == m_former.root) {
        take_over_former();
        return;
    }
    for (std::size_t i = 0; node.release != 0 && i < 4; ++i) {
        std::uint32_t& time = m_current.times[parties_of(node.release)[i]];
        time = std::max(time, times_of(node)[i]);
    }
    for (const ReleaseNode* part : {node.earlier, node.own})
        if (part != nullptr && m_current.reached.insert(part).second) m_current.unopened.push_back(part);
}

bool ReleaseGraphSearch::holds(const ReleaseNode* set, Record access) {
    if (set == nullptr) return false;
    if ((set == m_current.root && has_seen(access)) || is_near(set, access, near_depth)) return true;
    if (set != m_current.root) {
        if (m_current.reached.size() >= m_former.reached.size()) std::swap(m_current, m_former);
        m_current = {set, {set}, {set}};
    }
    while (!has_seen(access)) {
        if (m_current.unopened.empty()) return false;
        open_next();
    }
    return true;
}

void ReleaseGraphSearch::forget() {
    if (m_current.root == nullptr) return;
    m_current = {};
    m_former = {};
}

} // namespace ki::check
