// Times one workload on one device. This runs in a process of its own, so that no driver's threads disturb another's.
#pragma once

#include <string>

namespace ki::bench {

struct Measurement {
    double seconds = 0;
    std::string version;
    std::string results; ///< The global buffers after one launch, end to end.

    std::string serialize() const;
    static Measurement parse(const std::string& bytes);
};

/// `device` is simd, fiber or opencl. Gives the median time from launch to finish, each launch from the same inputs,
/// over about `budget` seconds. The first launch does not count: a driver may compile during it.
Measurement measure(const std::string& path, const std::string& device, unsigned threads, const std::string& isa,
                    double budget);

} // namespace ki::bench
