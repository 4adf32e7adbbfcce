// Spreads work that was cut up without regard to the threads, so that results do not depend on them.
#pragma once

#include "runtime/device.hpp"

#include <atomic>

namespace ki::tensors {

/// Zero threads stand for all.
inline void for_each_share(std::uint64_t count, unsigned threads, const std::function<void(std::uint64_t)>& work) {
    std::atomic<std::uint64_t> next = 0;
    runtime::run_on_threads(
        static_cast<unsigned>(std::min<std::uint64_t>(count, threads == 0 ? runtime::default_threads() : threads)),
        [&](unsigned) {
            for (std::uint64_t share = 0; (share = next++) < count;) work(share);
        });
}

} // namespace ki::tensors
