// `ki-emu conform` and `ki-emu fuzz`.
#pragma once

#include "protocol/client.hpp"
#include "runtime/device.hpp"
#include "session/run.hpp"
#include "suite/stress.hpp"

#include <chrono>

namespace ki::conformance {

struct CommonOptions {
    std::vector<std::string> backends;
    unsigned jobs = runtime::default_threads();
    double timeout = 30;
    std::string format = "text";

    Connection connect(const std::string& backend) const;
};

struct ConformOptions : CommonOptions {
    std::vector<std::string> patterns;
    bool lists = false;
    std::string shard = "1/1";
    std::vector<std::string> expected_failures;
    std::vector<std::string> merged;
    std::string json_file;
    std::string junit_file;
    std::string html_file;
    std::string expectations_file;
    std::string reports_folder;
    Stress stress;
};

struct FuzzOptions : CommonOptions {
    std::uint64_t seed = 0;
    std::optional<std::uint64_t> count;
    double seconds = 0;
    double seconds_to_reduce = 120;
    std::string folder = "ki-fuzz";
};

session::ExitStatus conform(const ConformOptions& options);
session::ExitStatus fuzz(const FuzzOptions& options);

/// A line on standard error: rewritten in place on a terminal, and now and then elsewhere.
class Progress {
public:
    Progress() = default;
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    void show(const std::string& text);
    void clear();

private:
    std::chrono::steady_clock::time_point m_last = std::chrono::steady_clock::now();
    bool m_is_drawn = false;
};

} // namespace ki::conformance
