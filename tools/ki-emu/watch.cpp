#include "ki-emu/watch.hpp"
#include "support/clock.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace ki::cli {
namespace {

constexpr auto tick = std::chrono::milliseconds(50);
constexpr double quiet_seconds = 1;

std::atomic<bool> interrupted = false;

void draw(const session::Progress& progress, double seconds) {
    constexpr std::size_t width = 24;
    const std::uint64_t done = progress.groups_done;
    const double share =
        (static_cast<double>(progress.launch) + (static_cast<double>(done) / static_cast<double>(progress.groups))) /
        static_cast<double>(progress.launches);
    const std::string bar(std::min(width, static_cast<std::size_t>(share * width)), '#');
    std::fputs(fmt::format("\r[{:.<{}}] {:3.0f}%  {} of {} groups  {:.0f} s\x1b[K", bar, width, 100 * share, done,
                           progress.groups.load(), seconds)
                   .c_str(),
               stderr);
}

void watch(session::Progress& progress, const std::future<void>& finished) {
    const support::Clock::time_point start = support::Clock::now();
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    bool has_drawn = false;
    while (finished.wait_for(tick) != std::future_status::ready) {
        if (interrupted) progress.stop = progress.is_interrupted = true;
        if (const double seconds = support::seconds_since(start);
            is_terminal && seconds >= quiet_seconds && progress.groups > 0) {
            draw(progress, seconds);
            has_drawn = true;
        }
    }
    if (has_drawn) std::fputs("\r\x1b[K", stderr);
}

} // namespace

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
}

bool was_interrupted() { return interrupted; }

session::Result run_watched(const session::Options& options) {
    session::Progress progress;
    std::promise<void> done;
    const std::jthread watcher(watch, std::ref(progress), done.get_future());
    session::Result result = session::run(options, progress);
    done.set_value();
    // A terminal's Ctrl-C reaches the compiler too, which may end before the watcher looks.
    if (interrupted && !progress.is_interrupted && !result.error.empty() && progress.groups == 0)
        result = {.status = session::interrupted, .error = "interrupted while compiling"};
    return result;
}

} // namespace ki::cli
