// How hard the cases of the memory model try, and what they saw.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ki::conformance {

struct Stress {
    std::uint32_t rounds = 8;
    std::uint32_t sets = 8;
    std::uint32_t stride = 1;
    std::uint32_t noise = 0;
    std::uint32_t align = 16;
    std::uint32_t patience = 1U << 20U;
};

struct StressOption {
    const char* name;
    std::uint32_t Stress::* member;
    std::uint32_t least;
    std::uint32_t most;
    const char* help;
};

inline constexpr std::array<StressOption, 6> stress_options{{
    {"--rounds", &Stress::rounds, 1, 1'000'000, "Launches of each litmus test"},
    {"--sets", &Stress::sets, 1, 1024, "Sets of 32 copies of a litmus test in each launch"},
    {"--stride", &Stress::stride, 1, 64, "Words from one location of a litmus test to the next"},
    {"--noise", &Stress::noise, 0, 1'000'000, "At most so many atomics on other memory before an item's part"},
    {"--align", &Stress::align, 0, 1'000'000, "How often an item looks for its partners before its part"},
    {"--patience", &Stress::patience, 1, 1U << 30U,
     "How often an item looks before it gives up, in a test of progress"},
}};

/// One way in which a case ended, and how often.
struct Outcome {
    /// Some interleaving of the items gives a Sequential outcome, and only the memory model a Weak one.
    enum class Kind : std::uint8_t { Sequential, Weak, Forbidden, Progress, Stall };

    std::string text;
    Kind kind = Kind::Sequential;
    std::uint64_t count = 0;
};
inline constexpr std::array<std::string_view, 5> outcome_kind_names{"sequential", "weak", "forbidden", "progress",
                                                                    "stall"};

} // namespace ki::conformance
