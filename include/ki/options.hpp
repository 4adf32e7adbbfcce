// The options of a back end. docs/options.md describes each under the name that it has on the command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ki {

enum class engine_kind : std::uint8_t { simd, fiber, native, automatic };

/// For a compiled kernel that claims to equal a built-in: run both and compare, run only the built-in, or only the
/// kernel.
enum class claims : std::uint8_t { verify, replace, ignore };

struct backend_options {
    unsigned sub_group_size = 32; ///< A power of two, up to 64.
    unsigned threads = 0; ///< Zero for all.
    engine_kind engine = engine_kind::automatic; ///< For bytecode.
    bool check_races = true;
    bool check_uninitialized = true; ///< For bytecode.
    std::uint64_t seed = 0; ///< Shuffles the order of groups and items, unless it is zero.
    /// Findings to accept, as for ki-emu's --suppress and --suppressions.
    std::vector<std::string> suppress = {};
    std::string suppressions_file = {};
    ki::claims claims = claims::verify;
    double timeout = 0; ///< Of a launch, in seconds; zero for none.

    // The rest are for bytecode.
    /// Each launch is repeated with further seeds and sizes, and must give the same buffers within the tolerances.
    std::uint64_t schedules = 1;
    std::vector<unsigned> more_sub_group_sizes = {};
    double rtol = 0;
    double atol = 0;
    std::string isa = {};
    bool profile = false;
    bool no_cache = false;
};

} // namespace ki
