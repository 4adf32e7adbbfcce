// What both commands share.
#include "ki-conform/commands.hpp"

#include "backends/backends.hpp"
#include "ki-emu/watch.hpp"
#include "support/install.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace ki::conformance {

Connection CommonOptions::connect(const std::string& backend) const {
    Connection connection = connection_to(backend, support::own_executable());
    connection.timeout = timeout;
    connection.should_stop = cli::was_interrupted;
    return connection;
}

void Progress::show(const std::string& text) {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const auto now = std::chrono::steady_clock::now();
    if (now - m_last < std::chrono::milliseconds(is_terminal ? 100 : 10'000)) return;
    m_last = now;
    m_is_drawn = is_terminal;
    fmt::print(stderr, fmt::runtime(is_terminal ? "\r{:.79}\x1b[K" : "{}\n"), text);
}

void Progress::clear() {
    if (std::exchange(m_is_drawn, false)) std::fputs("\r\x1b[K", stderr);
}

} // namespace ki::conformance
