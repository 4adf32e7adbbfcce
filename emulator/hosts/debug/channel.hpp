// Carries the messages of the Debug Adapter Protocol. A thread reads ahead, so that a client can pause a running
// kernel.
#pragma once

#include <nlohmann/json.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace ki::debug {

using Json = nlohmann::json;

/// Says that it has succeeded.
Json response_to(const Json& request);

class Channel {
public:
    Channel(std::istream& input, std::ostream& output);

    /// The next request, or nothing at the end of the input. Throws BadInput for what is none.
    std::optional<Json> receive();
    /// Takes the first waiting request to pause out of its turn.
    std::optional<Json> take_pause();
    void send(Json message);
    /// It is called again and again, from another thread, while a request to pause or to disconnect waits its turn.
    void set_interrupt(std::function<void()> interrupt);

private:
    void read(std::istream& input);

    std::mutex m_output_mutex;
    std::ostream& m_output;
    std::uint64_t m_sent = 0;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Json> m_requests;
    std::function<void()> m_interrupt;
    bool m_is_idle = false;
    bool m_has_ended = false;
    std::exception_ptr m_error;
    std::jthread m_reader;
};

} // namespace ki::debug
