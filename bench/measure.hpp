// Times one workload on one device. This runs in a process of its own, so that no driver's threads disturb another's.
#pragma once

#include <filesystem>
#include <string>

namespace ki::bench {

struct Measurement {
    double seconds = 0;
    std::string version;
    std::string results; ///< The global buffers after one launch, end to end.

    std::string serialize() const;
    static Measurement parse(const std::string& bytes);
};

/// The file beside a workload that may have a kernel of its name for the device c++ or cuda. Empty for other devices.
std::filesystem::path twins_of(const std::string& path, const std::string& device);

/// `device` is simd, fiber, spirv, c++ or cuda for a twin, loop for a plain saxpy, or opencl. Gives the median time
/// from launch to finish, each launch from the same inputs, over about `budget` seconds. The first launch does not
/// count: a driver may compile during it. For opencl-cold, it gives the time from loading the driver to the end of that
/// launch.
Measurement measure(const std::string& path, const std::string& options, const std::string& device, unsigned threads,
                    const std::string& isa, double budget);

} // namespace ki::bench
