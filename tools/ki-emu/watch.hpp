// Watches over a run from another thread: the time-out, Ctrl-C and the progress bar.
#pragma once

#include "runtime/kernel.hpp"

#include <chrono>
#include <future>

namespace ki::cli {

/// From now on the first Ctrl-C stops runs in good order. A second one ends the process.
void catch_interrupts();
bool was_interrupted();

class Watch {
public:
    /// A time-out of zero is none.
    explicit Watch(double timeout);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    runtime::Control& control() { return m_control; }
    /// The next launch has this many groups, and is number `index` of `count`.
    void begin_launch(std::uint64_t groups, std::uint64_t index, std::uint64_t count);
    /// "timed out after 2 s" or "interrupted".
    std::string reason() const;

private:
    void watch(std::future<void> finished);
    void draw(double seconds) const;

    runtime::Control m_control;
    double m_timeout;
    std::atomic<std::uint64_t> m_groups = 0;
    std::atomic<std::uint64_t> m_launch = 0;
    std::atomic<std::uint64_t> m_launches = 1;
    std::promise<void> m_finished;
    std::thread m_thread;
};

} // namespace ki::cli
