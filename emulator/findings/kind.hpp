// The kinds of finding, from their table.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace ki::findings {

enum class Kind : std::uint8_t {
#define KI_KIND(id, ...) id,
#include "findings/kinds.def"
};

inline constexpr std::string_view same_value_variant = "same-value";
inline constexpr std::string_view atomic_scope_variant = "atomic-scope";
inline constexpr std::string_view first_guess_variant = "first-guess";

struct KindRow {
    std::string_view name;
    std::array<std::string_view, 3> variants{};
};

inline constexpr std::array kinds{
#define KI_KIND(id, name, ...) KindRow{name, {__VA_ARGS__}},
#include "findings/kinds.def"
};

/// The kinds that are faults of a kernel or its host.
inline constexpr std::span fault_kinds = std::span(kinds).first<static_cast<std::size_t>(Kind::Timeout)>();

constexpr std::string_view name(Kind kind) { return kinds.at(static_cast<std::size_t>(kind)).name; }

} // namespace ki::findings
