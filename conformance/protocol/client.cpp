#include "protocol/client.hpp"

#include "protocol/messages.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

namespace ki::conformance {
namespace {

constexpr std::size_t max_reply_size = std::size_t{256} << 20U;
constexpr std::size_t max_quoted = 1500;
/// A back end in Julia compiles its compiler first.
constexpr double min_greeting_timeout = 180;

} // namespace

class Client::Child {
public:
    explicit Child(const support::Process& process) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw std::system_error(errno, std::generic_category(), "socketpair");
        m_socket.reset(fdopen(ends[0], "r+"));
        const support::File theirs(fdopen(ends[1], "r+"));
        m_id = support::spawn(process, {ends[1], ends[1], fileno(m_errors.get())}, true);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { end(); }

    std::string exchange(const std::string& request, double timeout, const std::function<bool()>& should_stop) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout);
        const int socket = fileno(m_socket.get());
        std::string_view unsent = request;
        std::string reply;
        while (!reply.ends_with('\n')) {
            if (should_stop && should_stop()) throw Interrupted{};
            if (std::chrono::steady_clock::now() > deadline)
                throw Breakdown(true, fmt::format("no answer in {} s", timeout));
            pollfd waited{socket, static_cast<short>(unsent.empty() ? POLLIN : POLLOUT), 0};
            if (poll(&waited, 1, 50) <= 0) continue;
            std::array<char, 65536> chunk{};
            const ssize_t count = unsent.empty()
                                      ? recv(socket, chunk.data(), chunk.size(), 0)
                                      : send(socket, unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
            if (count <= 0) throw Breakdown(false, last_words());
            if (unsent.empty()) reply.append(chunk.data(), static_cast<std::size_t>(count));
            else unsent.remove_prefix(static_cast<std::size_t>(count));
            if (reply.size() > max_reply_size) throw Breakdown(false, "a reply is larger than the limit of 256 MiB");
        }
        return reply;
    }

private:
    /// Also ends what it has started, such as a compiler.
    int end() {
        int status = 0;
        if (m_id == 0) return status;
        kill(-m_id, SIGKILL);
        waitpid(std::exchange(m_id, 0), &status, 0);
        return status;
    }

    std::string last_words() {
        // It closes its files just before it has a status.
        siginfo_t info{};
        for (int tries = 0;
             tries < 200 && waitid(P_PID, static_cast<id_t>(m_id), &info, WEXITED | WNOWAIT | WNOHANG) == 0 &&
             info.si_pid == 0;
             ++tries)
            poll(nullptr, 0, 5);
        const int status = end();
        std::string errors = support::contents_of(m_errors);
        errors.erase(errors.find_last_not_of('\n') + 1);
        errors.erase(0, errors.size() - std::min(errors.size(), max_quoted));
        return (WIFSIGNALED(status) ? fmt::format("it ended with the signal '{}'", strsignal(WTERMSIG(status)))
                                    : fmt::format("it ended with status {}", WEXITSTATUS(status))) +
               (errors.empty() ? "" : "\n" + errors);
    }

    support::File m_errors = support::memory_file();
    support::File m_socket;
    pid_t m_id = 0;
};

Client::Client(Connection connection) : m_connection(std::move(connection)) { start(); }

Client::~Client() = default;

void Client::start() {
    m_child = std::make_unique<Child>(m_connection.process);
    m_source.clear();
    const double timeout = std::exchange(m_connection.timeout, std::max(m_connection.timeout, min_greeting_timeout));
    try {
        ask({{"op", "hello"}, {"version", protocol_version}}, [&](const Json& reply) { m_device = device_in(reply); });
    } catch (const std::runtime_error& error) {
        throw Unsupported(fmt::format("the back end '{}' does not start: {}", m_connection.backend, error.what()));
    }
    m_connection.timeout = timeout;
}

void Client::ask(const Json& request, const std::function<void(const Json&)>& take) {
    if (!m_child) start();
    const std::string during = " during '" + request["op"].get<std::string>() + "'";
    std::string line;
    try {
        line = m_child->exchange(dumped(request) + "\n", m_connection.timeout, m_connection.should_stop);
        const Json reply = Json::parse(line);
        if (reply.contains("error")) throw Refusal(reply["error"].get<std::string>());
        take(reply);
    } catch (const Refusal&) {
        throw;
    } catch (const Breakdown& breakdown) {
        m_child.reset();
        throw Breakdown(breakdown.is_hang,
                        (breakdown.is_hang ? "a hang" : "a crash") + during + ": " + breakdown.what());
    } catch (const std::exception& error) {
        m_child.reset();
        throw Breakdown(false, fmt::format("a malformed reply{}: {}\n{:.200}", during, error.what(),
                                           line.substr(0, line.find('\n'))));
    }
}

std::uint64_t Client::compile(const std::string& source) {
    if (m_child && source == m_source) return m_max_group_size;
    m_source.clear();
    ask({{"op", "compile"}, {"source", source}},
        [&](const Json& reply) { m_max_group_size = reply.at("max_group_size"); });
    m_source = source;
    return m_max_group_size;
}

void Client::write(std::uint64_t buffer, const std::string& bytes) {
    ask({{"op", "write"}, {"buffer", buffer}, {"data", to_hex(bytes)}}, [](const Json&) {});
}

std::string Client::read(std::uint64_t buffer) {
    std::string bytes;
    ask({{"op", "read"}, {"buffer", buffer}}, [&](const Json& reply) { bytes = from_hex(reply.at("data")); });
    return bytes;
}

std::string Client::launch(const Launch& launch) {
    std::string output;
    ask(message_for(launch), [&](const Json& reply) { output = reply.value("output", ""); });
    return output;
}

JobResult Client::run_tensors(const TensorJob& job) {
    JobResult result;
    ask(message_for(job), [&](const Json& reply) { result = job_result_in(reply); });
    return result;
}

} // namespace ki::conformance
