#include "suite/litmus/model.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>

namespace ki::conformance::litmus {
namespace {

constexpr std::size_t max_events = 16;
/// In place of the write that a load reads.
constexpr std::size_t initial = max_events;

class Relation {
public:
    void add(std::size_t from, std::size_t to) { m_rows.at(from).set(to); }
    bool has(std::size_t from, std::size_t to) const { return m_rows.at(from).test(to); }

    Relation operator|(Relation other) const {
        for (std::size_t from = 0; from < max_events; ++from) other.m_rows[from] |= m_rows[from];
        return other;
    }

    Relation then(const Relation& other) const {
        Relation result;
        for (std::size_t from = 0; from < max_events; ++from)
            for (std::size_t via = 0; via < max_events && m_rows[from].any(); ++via)
                if (has(from, via)) result.m_rows[from] |= other.m_rows[via];
        return result;
    }

    Relation closure() const {
        Relation result = *this;
        for (std::size_t via = 0; via < max_events; ++via)
            for (auto& row : result.m_rows)
                if (row.test(via)) row |= result.m_rows[via];
        return result;
    }

    bool is_irreflexive() const {
        for (std::size_t event = 0; event < max_events; ++event)
            if (has(event, event)) return false;
        return true;
    }

private:
    std::array<std::bitset<max_events>, max_events> m_rows;
};

bool acquires(const Step& step) { return step.order == Order::Acquire || step.order >= Order::AcqRel; }
bool releases(const Step& step) { return step.order >= Order::Release; }
bool is_fence(const Step& step) { return step.kind == Step::Kind::Fence; }

/// Goes through every order of the writes, and every choice of a write for each load.
class Enumerator {
public:
    explicit Enumerator(const Test& test) {
        std::vector<std::size_t> barriers;
        for (const std::vector<Step>& item : test) {
            const std::size_t first = m_events.size();
            for (const Step& step : item) {
                const std::size_t event = m_events.size();
                for (std::size_t earlier = first; earlier < event; ++earlier) m_program.add(earlier, event);
                if (step.writes()) m_writes.at(step.location).push_back(event);
                if (step.kind == Step::Kind::Barrier) barriers.push_back(event);
                m_events.push_back(step);
            }
        }
        Relation meeting;
        for (const std::size_t from : barriers)
            for (const std::size_t to : barriers) meeting.add(from, to);
        m_lined_up = m_program | m_program.then(meeting).then(m_program);
        m_sources.resize(m_events.size(), initial);
    }

    Allowed run() {
        do choose_source(0);
        while (std::ranges::any_of(m_writes, [](auto& writes) { return std::ranges::next_permutation(writes).found; }));
        return m_allowed;
    }

private:
    template <class Predicate> Relation those(Predicate holds) const {
        Relation identity;
        for (std::size_t event = 0; event < m_events.size(); ++event)
            if (holds(m_events[event])) identity.add(event, event);
        return identity;
    }

    void choose_source(std::size_t event) {
        if (event == m_events.size()) return judge();
        const Step& step = m_events[event];
        m_sources[event] = initial;
        for (const std::size_t write : m_writes[step.location]) {
            // An update reads the write just before it.
            if (!step.reads() || write == event) break;
            if (!step.writes()) choose_source(event + 1);
            m_sources[event] = write;
        }
        choose_source(event + 1);
    }

    std::uint32_t written_by(std::size_t write) const {
        return write == initial ? 0 : m_events[write].value + written_by(m_sources[write]);
    }

    Result result() const {
        Result values;
        for (std::size_t event = 0; event < m_events.size(); ++event) {
            const bool is_skipped = m_events[event].kind == Step::Kind::GuardedLoad && values.back() == 0;
            if (m_events[event].reads()) values.push_back(is_skipped ? 1 : written_by(m_sources[event]));
        }
        for (const auto& writes : m_writes) values.push_back(writes.empty() ? 0 : written_by(writes.back()));
        return values;
    }

    void judge() {
        Relation reads_from;
        Relation overwrites;
        for (std::size_t event = 0; event < m_events.size(); ++event) {
            const Step& step = m_events[event];
            if (!step.reads() && !step.writes()) continue;
            if (m_sources[event] != initial) reads_from.add(m_sources[event], event);
            const std::size_t place = step.writes() ? event : m_sources[event];
            bool is_later = place == initial;
            for (const std::size_t write : m_writes[step.location]) {
                if (is_later) overwrites.add(event, write);
                is_later |= write == place;
            }
        }
        const Relation communication = (reads_from | overwrites).closure();
        const Relation fences = those(is_fence);
        const Relation into_updates = reads_from.then(those([](const Step& step) { return step.writes(); }));
        const Relation synchronizes = those(releases)
                                          .then(those(std::not_fn(is_fence)) | fences.then(m_program))
                                          .then(reads_from | into_updates.closure().then(reads_from))
                                          .then(those(std::not_fn(is_fence)) | m_program.then(fences))
                                          .then(those(acquires));
        const Relation before = (m_lined_up | synchronizes).closure();
        if (!(before | before.then(communication)).is_irreflexive()) return;

        const Relation ordered = those([](const Step& step) { return step.order == Order::SeqCst; });
        const Relation ordered_fences = ordered.then(fences);
        const Relation total =
            ordered.then(before).then(ordered) |
            (ordered | ordered_fences.then(before)).then(communication).then(ordered | before.then(ordered_fences));
        if (!total.closure().is_irreflexive()) return;

        m_allowed.all.insert(result());
        if ((m_lined_up | communication).closure().is_irreflexive()) m_allowed.sequential.insert(result());
    }

    std::vector<Step> m_events;
    Relation m_program;
    Relation m_lined_up; ///< By program order and the barrier.
    std::array<std::vector<std::size_t>, locations> m_writes; ///< In the order that is being tried.
    std::vector<std::size_t> m_sources;
    Allowed m_allowed;
};

} // namespace

Allowed allowed_results(const Test& test) { return Enumerator(test).run(); }

} // namespace ki::conformance::litmus
