// Runs generated kernels on the emulator and on a back end, and reduces those on which they differ.
#pragma once

#include "fuzz/program.hpp"
#include "protocol/client.hpp"

#include <filesystem>

namespace ki::conformance {

struct Campaign {
    Connection reference;
    Connection backend;
    std::uint64_t first_seed = 0;
    std::uint64_t count = 100;
    double seconds = 0; ///< Zero for no limit.
    double seconds_to_reduce = 120;
    unsigned jobs = 1;
    std::filesystem::path folder; ///< For the reduced kernels.
};

struct Fault {
    std::uint64_t seed = 0;
    std::string kind; ///< mismatch, crash, hang or error.
    std::string message;
    std::string file;
    std::size_t lines_before = 0;
    std::size_t lines = 0;
    std::uint64_t same_as = 0; ///< The first seed that was reduced to this kernel.
    Program program; ///< Reduced.
    Reproducer reproducer;
};

struct Tally {
    Device device;
    std::uint64_t kernels = 0;
    std::vector<Fault> faults;
    bool is_interrupted = false;
};

/// `on_kernel` is told the tally after each kernel, with its fault if it has one.
Tally run_campaign(const Campaign& campaign, const std::function<void(const Tally&, const Fault*)>& on_kernel);

} // namespace ki::conformance
