#include "ki-emu/watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace ki::cli {
namespace {

constexpr auto tick = std::chrono::milliseconds(50);
constexpr double quiet_seconds = 1;

std::atomic<bool> interrupted = false;

} // namespace

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
}

bool was_interrupted() { return interrupted; }

Watch::Watch(double timeout) : m_timeout(timeout), m_thread(&Watch::watch, this, m_finished.get_future()) {}

Watch::~Watch() {
    m_finished.set_value();
    m_thread.join();
}

void Watch::begin_launch(std::uint64_t groups, std::uint64_t index, std::uint64_t count) {
    m_groups = groups;
    m_launch = index;
    m_launches = count;
}

std::string Watch::reason() const {
    return interrupted ? "interrupted" : fmt::format("timed out after {} s", m_timeout);
}

void Watch::watch(std::future<void> finished) {
    const auto start = std::chrono::steady_clock::now();
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    bool has_drawn = false;
    while (finished.wait_for(tick) != std::future_status::ready) {
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (interrupted || (m_timeout > 0 && seconds >= m_timeout)) m_control.stop = true;
        if (is_terminal && seconds >= quiet_seconds && m_groups > 0) {
            draw(seconds);
            has_drawn = true;
        }
    }
    if (has_drawn) std::fputs("\r\x1b[K", stderr);
}

void Watch::draw(double seconds) const {
    constexpr std::size_t width = 24;
    const std::uint64_t done = m_control.groups_done;
    const double share = (static_cast<double>(m_launch) + (static_cast<double>(done) / static_cast<double>(m_groups))) /
                         static_cast<double>(m_launches);
    const std::string bar(std::min(width, static_cast<std::size_t>(share * width)), '#');
    std::fputs(fmt::format("\r[{:.<{}}] {:3.0f}%  {} of {} groups  {:.0f} s\x1b[K", bar, width, 100 * share, done,
                           m_groups.load(), seconds)
                   .c_str(),
               stderr);
}

} // namespace ki::cli
