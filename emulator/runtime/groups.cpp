// Hands the groups of a launch to its workers.
#include "exec/engine/engine.hpp"
#include "exec/engine/resident_groups.hpp"
#include "runtime/device.hpp"
#include "runtime/prepared_kernel.hpp"

#include <spdlog/spdlog.h>

#include <list>
#include <thread>

namespace ki::runtime {
namespace {

std::uint64_t groups_to_run(const engine::Launch& launch) {
    const std::uint64_t all = ir::volume(launch.range.groups());
    return launch.schedule.serial_groups == 0 ? all : std::min(all, launch.schedule.serial_groups);
}

class Dispatcher {
public:
    Dispatcher(const engine::Engine& engine, engine::Launch& launch, unsigned wanted, Control& control,
               const GiveWay& give_way)
        : m_engine(engine), m_launch(launch), m_control(control), m_give_way(give_way), m_groups(groups_to_run(launch)),
          m_threads(static_cast<unsigned>(
              std::clamp<std::uint64_t>(m_groups, 1, std::min(wanted, engine.max_workers(launch))))) {
        ir::Range named = launch.range;
        named.group_size = launch.named_group_size.value_or(named.group_size);
        m_named_groups = ir::volume(named.groups());
        // A group that waits must not hold up the groups that were handed out with it.
        if (launch.schedule.may_groups_wait)
            launch.resident_groups =
                &m_resident_groups.emplace([this](unsigned workers) { return add_worker(workers); });
        else m_groups_per_turn = std::clamp<std::uint64_t>(m_groups / (32 * std::uint64_t{m_threads}), 1, 1024);
    }

    Outcome run() {
        spdlog::debug("running {} groups on {} threads", m_groups, m_threads);
        m_control.groups_done = 0;
        run_on_threads(m_threads, [this](unsigned) {
            if (m_resident_groups) m_resident_groups->enter();
            work(false);
        });
        while (std::optional<std::thread> thread = take_extra_thread()) thread->join();
        if (m_error) std::rethrow_exception(m_error);
        if (m_has_given_way) return {.has_given_way = true};

        const std::uint64_t unstarted =
            is_deadlocked() && !m_control.stop ? ir::volume(m_launch.range.groups()) - m_done : 0;
        Outcome outcome{m_log.findings(), m_log.output(), m_done + unstarted >= m_groups && !m_log.interruption(),
                        m_log.interruption()};
        for (findings::Finding& finding : outcome.findings)
            if (auto* deadlock = std::get_if<findings::Deadlock>(&finding.detail);
                deadlock != nullptr && deadlock->involves_other_groups)
                deadlock->unstarted_groups = unstarted;
        return outcome;
    }

private:
    bool is_deadlocked() const { return m_resident_groups && m_resident_groups->are_deadlocked(); }

    /// Strips count as their share of the groups that were asked for.
    void count(std::uint64_t finished) {
        const std::uint64_t before = m_done.fetch_add(finished);
        const auto share = [&](std::uint64_t done) {
            return static_cast<std::uint64_t>(__uint128_t{done} * m_named_groups / m_groups);
        };
        m_control.groups_done += share(before + finished) - share(before);
    }

    /// Groups are handed out in the order of the schedule, so one that waits for an earlier one is never what holds it
    /// up.
    void work(bool is_extra) {
        try {
            std::unique_ptr<engine::Worker> worker;
            for (std::uint64_t first = 0; !m_control.stop && !m_is_cut_short && !is_deadlocked() &&
                                          (first = m_next.fetch_add(m_groups_per_turn)) < m_groups;) {
                if (!worker) worker = m_engine.make_worker(m_launch);
                count(worker->run(first, std::min(first + m_groups_per_turn, m_groups)));
                if (worker->log().interruption()) m_is_cut_short = true;
                if (m_give_way && 2 * m_next < m_groups && worker->log().causes() == 0 && m_give_way())
                    m_is_cut_short = m_has_given_way = true;
                if (is_extra && !m_resident_groups->is_anyone_stalled()) break;
                if (m_resident_groups) m_resident_groups->note_group_done();
            }
            const std::scoped_lock lock(m_mutex);
            if (worker) m_log.merge(worker->take_log());
        } catch (...) {
            fail();
        }
        if (m_resident_groups) m_resident_groups->leave();
    }

    void fail() {
        m_control.stop = true;
        const std::scoped_lock lock(m_mutex);
        if (!m_error) m_error = std::current_exception();
    }

    bool add_worker(unsigned workers) {
        if (m_control.stop || m_is_cut_short || m_next >= m_groups || m_launch.schedule.serial_groups != 0 ||
            workers >= std::min(max_resident_groups, m_engine.max_workers(m_launch)))
            return false;
        try {
            const std::scoped_lock lock(m_mutex);
            m_extra_threads.emplace_back([this] { work(true); });
            return true;
        } catch (const std::system_error&) {
            fail();
            return false;
        }
    }

    std::optional<std::thread> take_extra_thread() {
        const std::scoped_lock lock(m_mutex);
        if (m_extra_threads.empty()) return std::nullopt;
        std::thread thread = std::move(m_extra_threads.front());
        m_extra_threads.pop_front();
        return thread;
    }

    const engine::Engine& m_engine;
    const engine::Launch& m_launch;
    Control& m_control;
    const GiveWay& m_give_way;
    std::uint64_t m_groups;
    std::uint64_t m_named_groups = 0;
    unsigned m_threads;
    std::uint64_t m_groups_per_turn = 1;
    std::atomic<std::uint64_t> m_next = 0;
    std::atomic<std::uint64_t> m_done = 0;
    std::atomic<bool> m_is_cut_short = false;
    std::atomic<bool> m_has_given_way = false;
    std::optional<engine::ResidentGroups> m_resident_groups;

    std::mutex m_mutex;
    findings::Log m_log;
    std::exception_ptr m_error;
    std::list<std::thread> m_extra_threads;
};

} // namespace

Outcome run_groups(const engine::Engine& engine, engine::Launch& launch, unsigned threads, Control& control,
                   const GiveWay& give_way) {
    return Dispatcher(engine, launch, threads == 0 ? default_threads() : threads, control, give_way).run();
}

} // namespace ki::runtime
