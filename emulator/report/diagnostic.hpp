// A finding in words, ready for any renderer.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ki::report {

inline constexpr std::array<std::string_view, 21> finding_kinds{"barrier-divergence",
                                                                "collective-divergence",
                                                                "deadlock",
                                                                "out-of-bounds",
                                                                "misaligned-access",
                                                                "read-only-write",
                                                                "write-only-read",
                                                                "host-access-violation",
                                                                "mapped-buffer-use",
                                                                "use-after-release",
                                                                "use-after-free",
                                                                "unreachable-code",
                                                                "data-race",
                                                                "aliased-tensors",
                                                                "uninitialized-read",
                                                                "undefined-shuffle",
                                                                "division-by-zero",
                                                                "division-overflow",
                                                                "wrong-result",
                                                                "schedule-dependent-result",
                                                                "sub-group-dependent-result"};
inline constexpr std::string_view same_value_variant = "same-value";
inline constexpr std::string_view atomic_scope_variant = "atomic-scope";
inline constexpr std::string_view first_guess_variant = "first-guess";
inline constexpr std::array race_variants{same_value_variant, atomic_scope_variant, first_guess_variant};

struct Label {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0; ///< In bytes, as is the length.
    std::uint32_t length = 1;
    std::string source_line;
    std::string text;
};

/// Such as {"help", "guard the access"}. The text may have several lines.
struct Note {
    std::string topic;
    std::string text;
};

struct Diagnostic {
    std::string kind;
    std::string message;
    std::uint64_t count = 1;
    std::vector<Label> labels; ///< The first is the place of the fault.
    std::vector<Note> notes;
    std::string variant; ///< A sub-kind, if it has one.
    std::string object; ///< The buffer or array that it is about, if there is one.
    std::string picture; ///< For the page only: JSON from report/picture.hpp.
};

} // namespace ki::report
