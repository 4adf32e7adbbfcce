// Following and stopping a launch from other threads.
#pragma once

#include "runtime/prepared_kernel.hpp"

#include <future>
#include <thread>

namespace ki::session {

/// Writes a line to the standard error.
void print_notice(const std::string& text);

struct Progress : runtime::Control {
    std::atomic<bool> is_interrupted = false; ///< It is the user who has set `stop`, and not the time-out.
    std::atomic<std::uint64_t> groups = 0;
    /// After a group has run for so many seconds, `tell` is given one sentence on where it is.
    double patience = 5;
    std::function<void(const std::string&)> tell = print_notice;
    std::atomic<bool> has_told = false;
    /// Under --repeat, the running launch is number `launch` of `launches`.
    std::atomic<std::uint64_t> launch = 0;
    std::atomic<std::uint64_t> launches = 1;

    /// Returns "timed out after 2 s" or "interrupted".
    std::string stop_reason(double timeout) const;
};

/// Sets `control.stop` if it still exists after so many seconds. Zero seconds are no limit, and cost no thread.
class Deadline {
public:
    Deadline(runtime::Control& control, double seconds);
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;
    ~Deadline();

private:
    std::optional<std::promise<void>> m_finished;
    std::thread m_thread;
};

} // namespace ki::session
