#include "hosts/debug/channel.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <istream>
#include <ostream>

namespace ki::debug {
namespace {

constexpr std::uint64_t max_message_size = std::uint64_t{16} << 20U;
constexpr int max_nesting = 64;
constexpr std::chrono::milliseconds patience(50);

std::optional<Json> read_request(std::istream& input) {
    constexpr std::string_view length_field = "Content-Length:";
    std::uint64_t size = 0;
    for (std::string line; std::getline(input, line) && !(support::trim(line).empty() && size != 0);) {
        if (line.starts_with(length_field))
            size = with_context("Content-Length: ", [&] {
                return support::parse_between(support::trim(line.substr(length_field.size())), 1, max_message_size);
            });
        else if (!support::trim(line).empty() && line.find(':') == std::string::npos)
            throw BadInput("with --dap, the input must be in the Debug Adapter Protocol");
    }
    std::string text(size, '\0');
    if (!input.read(text.data(), static_cast<std::streamsize>(size))) return std::nullopt;
    Json request = Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= max_nesting; }, false);
    if (!request.is_object() || !request["command"].is_string() || !request["seq"].is_number_integer())
        throw BadInput("a message is no request of the Debug Adapter Protocol");
    if (request["arguments"].is_null()) request["arguments"] = Json::object();
    return request;
}

} // namespace

Json response_to(const Json& request) {
    return {{"type", "response"}, {"request_seq", request["seq"]}, {"command", request["command"]}, {"success", true}};
}

Channel::Channel(std::istream& input, std::ostream& output)
    : m_output(output), m_reader([this, &input] { read(input); }) {}

void Channel::read(std::istream& input) {
    for (bool is_last = false; !is_last;) {
        std::optional<Json> request;
        std::exception_ptr error;
        try {
            request = read_request(input);
        } catch (...) {
            error = std::current_exception();
        }
        is_last = !request || (*request)["command"] == "disconnect";
        const bool is_urgent = is_last || (*request)["command"] == "pause";
        const bool asks_for_threads = request && (*request)["command"] == "threads";
        std::unique_lock lock(m_mutex);
        if (request) m_requests.push_back(std::move(*request));
        m_error = error;
        m_has_ended = is_last;
        m_changed.notify_all();
        // A script may send all its requests at once, so the earlier ones get a while to finish.
        const auto is_caught_up = [&] { return m_is_idle && m_requests.empty(); };
        for (auto wait = is_last ? 100 * patience : patience;
             is_urgent && !m_changed.wait_for(lock, wait, is_caught_up); wait = patience)
            if (m_interrupt) m_interrupt();
        // An editor offers to pause only once it knows of a thread, so a kernel that runs on must show one.
        if (asks_for_threads && !m_changed.wait_for(lock, 40 * patience, is_caught_up) && m_interrupt &&
            m_requests.size() == 1) {
            Json response = response_to(m_requests.front());
            response["body"]["threads"] = Json::array({{{"id", 1}, {"name", "the kernel"}}});
            m_requests.clear();
            send(std::move(response));
        }
    }
}

std::optional<Json> Channel::receive() {
    std::unique_lock lock(m_mutex);
    m_is_idle = true;
    m_changed.notify_all();
    m_changed.wait(lock, [&] { return !m_requests.empty() || m_has_ended; });
    if (m_requests.empty() && m_error) std::rethrow_exception(m_error);
    if (m_requests.empty()) return std::nullopt;
    Json request = std::move(m_requests.front());
    m_requests.pop_front();
    m_is_idle = request["command"] == "disconnect" || request["command"] == "pause";
    m_changed.notify_all();
    return request;
}

std::optional<Json> Channel::take_pause() {
    const std::scoped_lock lock(m_mutex);
    const auto pause =
        std::ranges::find_if(m_requests, [](const Json& request) { return request["command"] == "pause"; });
    if (pause == m_requests.end()) return std::nullopt;
    Json request = std::move(*pause);
    m_requests.erase(pause);
    return request;
}

void Channel::send(Json message) {
    const std::scoped_lock lock(m_output_mutex);
    message["seq"] = ++m_sent;
    const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
    m_output << "Content-Length: " << text.size() << "\r\n\r\n" << text << std::flush;
}

void Channel::set_interrupt(std::function<void()> interrupt) {
    const std::scoped_lock lock(m_mutex);
    m_interrupt = std::move(interrupt);
}

} // namespace ki::debug
