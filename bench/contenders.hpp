// What is timed: our engines, and the OpenCL drivers on the machine.
#pragma once

#include <string>
#include <vector>

namespace ki::bench {

struct Contender {
    std::string name;
    std::string device; ///< As measure() takes it.
    unsigned threads = 0;
    std::vector<std::string> environment;
};

/// The SIMD engine is first. Each of `drivers` is NAME=PATH, of an .icd file or a driver's library.
std::vector<Contender> find_contenders(const std::vector<std::string>& drivers, unsigned threads,
                                       const std::string& isa);

} // namespace ki::bench
