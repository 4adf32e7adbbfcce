// Spreads numbered jobs over threads, each of which has child processes of its own.
#pragma once

#include "protocol/client.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>

namespace ki::conformance {

using NextJob = std::function<std::optional<std::uint64_t>()>;

/// Returns false if the work was interrupted. Any other exception ends it too, and is thrown from here.
inline bool share_jobs(unsigned threads, std::uint64_t count, const std::function<void(const NextJob&)>& work) {
    std::atomic<std::uint64_t> taken = 0;
    std::atomic<bool> is_over = false;
    const NextJob next = [&] {
        const std::uint64_t job = taken++;
        return job < count && !is_over ? std::optional(job) : std::nullopt;
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::clamp<std::uint64_t>(count, 1, threads))
        workers.push_back(std::async(std::launch::async, [&] {
            try {
                work(next);
            } catch (...) {
                is_over = true;
                throw;
            }
        }));
    try {
        for (std::future<void>& worker : workers) worker.get();
    } catch (const Interrupted&) {
        return false;
    }
    return true;
}

} // namespace ki::conformance
