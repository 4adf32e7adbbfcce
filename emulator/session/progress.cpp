#include "session/progress.hpp"

#include <fmt/format.h>

namespace ki::session {

void print_notice(const std::string& text) { std::fputs(fmt::format("ki-emu: {}\n", text).c_str(), stderr); }

std::string Progress::stop_reason(double timeout) const {
    return is_interrupted ? "interrupted" : fmt::format("timed out after {} s", timeout);
}

Deadline::Deadline(runtime::Control& control, double seconds) {
    // The clock overflows with a longer wait.
    constexpr double longest = 1e9;
    if (seconds == 0) return;
    m_thread = std::thread([&control, limit = std::chrono::duration<double>(std::min(seconds, longest)),
                            finished = m_finished.emplace().get_future()] {
        if (finished.wait_for(limit) != std::future_status::ready) control.stop = true;
    });
}

Deadline::~Deadline() {
    if (!m_finished) return;
    m_finished.reset();
    m_thread.join();
}

} // namespace ki::session
