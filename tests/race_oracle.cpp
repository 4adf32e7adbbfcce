// Happens-before as docs/checks.md states it, in the plainest way.
#include "race_kernel.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <utility>

namespace ki::test {
namespace {

using Kind = Statement::Kind;
/// For local and for global memory: the latest statement of each agent that comes before, counted from 1.
using Clock = std::array<std::map<unsigned, unsigned>, 2>;

constexpr unsigned acquire = 1;
constexpr unsigned release = 2;
constexpr unsigned sequential = 4;
constexpr unsigned plain = 3; ///< In place of a scope.

bool has(const Statement& statement, unsigned order) {
    return statement.order == sequential || (statement.order & order) != 0;
}

void join(Clock& clock, const Clock& other, unsigned flags) {
    for (unsigned space = 0; space < 2; ++space)
        for (const auto& [agent, time] : other[space])
            if (((flags >> space) & 1U) != 0) clock[space][agent] = std::max(clock[space][agent], time);
}

class Oracle {
public:
    Oracle(const RaceKernel& generated, const std::vector<std::uint32_t>& seen)
        : m_script(generated), m_seen(seen), m_items(std::size_t{generated.groups} * generated.group_size),
          m_last_barrier(generated.groups) {}

    std::set<RacingPair> run() {
        for (bool has_moved = true; std::exchange(has_moved, false);)
            for (unsigned item = 0; item < m_items.size(); ++item)
                while (m_items[item].next < m_script.statements.size() && step(item)) has_moved = true;
        for (const Item& item : m_items)
            if (item.next != m_script.statements.size()) throw std::logic_error("the log fits no execution");
        std::set<RacingPair> races;
        for (const Access& a : m_accesses)
            for (const Access& b : m_accesses)
                if (conflict(a, b) && !is_before(a, b) && !is_before(b, a))
                    races.insert({a.array, {{a.statement, a.item}, {b.statement, b.item}}});
        return races;
    }

private:
    struct Access {
        unsigned array, offset, size, statement, item, agent, scope;
        bool is_write;
        Clock clock;
    };
    struct Head {
        unsigned item, scope, flags;
        Clock clock;
    };
    struct Item {
        unsigned next = 0;
        Clock clock;
        std::vector<Head> fences;
        std::vector<Head> read_from;
    };

    bool share(unsigned scope, unsigned a, unsigned b) const {
        const unsigned size = m_script.group_size;
        return scope == 2 || (a / size == b / size && (scope == 1 || a % size / RaceKernel::sub_group_size ==
                                                                         b % size / RaceKernel::sub_group_size));
    }

    bool conflict(const Access& a, const Access& b) const {
        return a.array == b.array && (a.array % 2 == 1 || share(1, a.item, b.item)) && a.offset < b.offset + b.size &&
               b.offset < a.offset + a.size && (a.is_write || b.is_write) &&
               (a.scope == plain || b.scope == plain || !share(std::min(a.scope, b.scope), a.item, b.item));
    }

    static bool is_before(const Access& a, const Access& b) {
        const auto& known = b.clock[a.array % 2];
        return known.contains(a.agent) && known.at(a.agent) > a.statement;
    }

    void take(unsigned item, const std::vector<Head>& heads, unsigned scope, unsigned flags) {
        for (const Head& head : heads)
            if (share(std::min(scope, head.scope), item, head.item))
                join(m_items[item].clock, head.clock, flags & head.flags);
    }

    /// Returns false if the item has to wait for another.
    bool step(unsigned id) {
        Item& item = m_items[id];
        const Statement& statement = m_script.statements[item.next];
        item.clock[0][id] = item.clock[1][id] = item.next + 1;
        if (statement.kind >= Kind::Barrier) return meet(id, statement);
        if (statement.kind == Kind::Fence) {
            if (has(statement, acquire)) take(id, item.read_from, statement.scope, statement.flags);
            if (has(statement, release)) item.fences.push_back({id, statement.scope, statement.flags, item.clock});
        } else if (((statement.items >> id) & 1U) != 0 && !access(id, statement)) {
            return false;
        }
        ++item.next;
        return true;
    }

    bool access(unsigned id, const Statement& statement) {
        Item& item = m_items[id];
        const bool is_signal = statement.array >= RaceKernel::arrays - 2;
        const bool is_write = statement.kind != Kind::Read && statement.kind != Kind::AtomicLoad;
        const unsigned number = m_script.number_of(item.next, id);
        const unsigned flags = statement.order == sequential ? 3 : 1U << (statement.array % 2);
        std::vector<Head> heads;
        if (is_signal && statement.kind != Kind::AtomicStore && m_seen[number] != 0) {
            if (!m_sequences.contains(m_seen[number])) return false;
            heads = m_sequences[m_seen[number]];
            item.read_from.insert(item.read_from.end(), heads.begin(), heads.end());
            if (has(statement, acquire)) take(id, heads, statement.scope, flags);
        }
        m_accesses.push_back({statement.array, statement.offset(id), statement.size, item.next, id, id,
                              statement.kind <= Kind::Write ? plain : statement.scope, is_write, item.clock});
        if (!is_signal || !is_write) return true;
        heads.insert(heads.end(), item.fences.begin(), item.fences.end());
        if (has(statement, release)) heads.push_back({id, statement.scope, flags, item.clock});
        m_sequences[number] = heads;
        return true;
    }

    bool meet(unsigned id, const Statement& statement) {
        const unsigned index = m_items[id].next;
        const unsigned group = id / m_script.group_size;
        std::vector<Item*> members;
        Clock all;
        for (unsigned other = 0; other < m_items.size(); ++other) {
            if (!share(statement.kind == Kind::SubGroupBarrier ? 0 : 1, id, other)) continue;
            if (m_items[other].next != index) return false;
            members.push_back(&m_items[other]);
            join(all, m_items[other].clock, statement.flags);
        }
        if (statement.kind == Kind::Barrier) join(m_last_barrier[group], all, statement.flags);
        const auto agent_of = [&](unsigned copy) { return 100 + m_script.number_of(copy, group); };
        if (statement.kind == Kind::Wait)
            all[0][agent_of(statement.source)] = all[1][agent_of(statement.source)] = statement.source + 1;
        if (statement.kind == Kind::Wait) join(m_last_barrier[group], all, 3);
        if (statement.kind == Kind::Copy) {
            Clock clock = members.size() == 1 ? members[0]->clock : m_last_barrier[group];
            clock[0][agent_of(index)] = clock[1][agent_of(index)] = index + 1;
            for (const unsigned array : {statement.source, statement.array})
                m_accesses.push_back({array, 0, 8, index, group * m_script.group_size, agent_of(index), plain,
                                      array == statement.array, clock});
        }
        for (Item* member : members) {
            join(member->clock, all, 3);
            ++member->next;
        }
        return true;
    }

    const RaceKernel& m_script;
    const std::vector<std::uint32_t>& m_seen;
    std::vector<Item> m_items;
    std::vector<Clock> m_last_barrier; ///< What all items of a group know.
    std::map<unsigned, std::vector<Head>> m_sequences; ///< By the number that was written: the releases behind it.
    std::vector<Access> m_accesses;
};

} // namespace

std::set<RacingPair> races_by_vector_clocks(const RaceKernel& generated, const std::vector<std::uint32_t>& seen) {
    return Oracle(generated, seen).run();
}

} // namespace ki::test
