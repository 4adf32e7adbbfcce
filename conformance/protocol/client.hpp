// A back end in a child process, which is started again after it has crashed or hung.
#pragma once

#include "protocol/backend.hpp"
#include "support/process.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>

namespace ki::conformance {

/// The child has ended, has not answered in time, or has answered nonsense.
class Breakdown : public std::runtime_error {
public:
    Breakdown(bool hangs, const std::string& message) : std::runtime_error(message), is_hang(hangs) {}
    bool is_hang;
};

/// Thrown once the run is asked to stop.
struct Interrupted {};

struct Connection {
    std::string backend; ///< As the user has named it.
    support::Process process;
    double timeout = 30; ///< Seconds for each request.
    std::function<bool()> should_stop;
};

class Client final : public Backend {
public:
    /// Throws Unsupported if the back end does not greet properly.
    explicit Client(Connection connection);
    ~Client() override;

    void set_timeout(double seconds) { m_connection.timeout = seconds; }

    Device device() override { return m_device; }
    /// Does nothing if the child already has this kernel.
    std::uint64_t compile(const std::string& source) override;
    void write(std::uint64_t buffer, const std::string& bytes) override;
    std::string read(std::uint64_t buffer) override;
    std::string launch(const Launch& launch) override;
    JobResult run_tensors(const TensorJob& job) override;

private:
    class Child;

    /// `take` reads the reply.
    void ask(const nlohmann::ordered_json& request, const std::function<void(const nlohmann::ordered_json&)>& take);
    void start();

    Connection m_connection;
    std::unique_ptr<Child> m_child;
    Device m_device;
    std::string m_source;
    std::uint64_t m_max_group_size = 0;
};

} // namespace ki::conformance
