// What is timed: our driver and engines, and the OpenCL drivers on the machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ki::bench {

struct Contender {
    std::string name;
    std::string device; ///< As measure() takes it.
    unsigned threads = 0;
    std::string isa = "auto";
    std::vector<std::string> environment;
    std::size_t baseline = 0; ///< The column that it is compared with.
    bool is_exact = true; ///< Others may contract and approximate differently.
    bool is_peer = false;
};

/// The first is the driver with basic checks.
std::vector<Contender> own_contenders(unsigned threads, const std::string& isa);

/// The drivers that are installed, and `drivers`: each is NAME=PATH, of an .icd file or a library.
std::vector<Contender> find_peers(const std::vector<std::string>& drivers, unsigned threads);

/// This build's driver and that of another build folder, with basic checks and with all.
std::vector<Contender> two_builds(const std::string& other, unsigned threads, const std::string& isa);

} // namespace ki::bench
