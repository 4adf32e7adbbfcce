// The groups that are running at one time, for kernels in which one may wait for another.
//
// A group that is stuck unless another changes global memory sleeps here. When all sleep, one that has not looked since
// the last change is woken, or a further group is started on a thread of its own. If neither can be, they are
// deadlocked.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace ki::engine {

class ResidentGroups {
public:
    /// `start_worker` returns whether there is room and work for one more. That one calls leave(), and not enter().
    explicit ResidentGroups(std::function<bool(unsigned workers)> start_worker)
        : m_start_worker(std::move(start_worker)) {}

    void enter();
    void leave();

    /// Memory may have changed with each epoch. A worker that has been running starts one before it looks for a
    /// deadlock.
    std::uint64_t epoch() const { return m_epoch; }
    std::uint64_t start_epoch() { return ++m_epoch; }
    void note_group_done();

    /// Puts to sleep a group that a probe, begun in `epoch`, has found stuck. Returns whether it is deadlocked; if not,
    /// it should look again.
    bool stall(std::uint64_t position, std::uint64_t epoch);

    bool is_anyone_stalled() const { return m_sleeping > 0; }
    bool are_deadlocked() const { return m_are_deadlocked; }

private:
    struct Sleeper {
        std::uint64_t position;
        std::uint64_t epoch;
        std::condition_variable alarm;
    };

    Sleeper& earliest() const;
    void wake(Sleeper& sleeper);
    void keep_going();

    std::function<bool(unsigned)> m_start_worker;
    std::mutex m_mutex;
    unsigned m_workers = 0;
    bool m_may_grow = true; ///< As far as is known.
    std::vector<Sleeper*> m_sleepers; ///< The longest asleep is first.
    std::atomic<std::size_t> m_sleeping = 0;
    std::atomic<std::uint64_t> m_epoch = 0;
    std::atomic<bool> m_are_deadlocked = false;
};

} // namespace ki::engine
