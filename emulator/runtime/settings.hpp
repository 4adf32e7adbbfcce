// How kernels are run and checked. The rows of session/options/table.cpp set these.
#pragma once

#include "exec/check/selection.hpp"

#include <array>
#include <cstdint>
#include <string>

namespace ki::runtime {

enum class EngineKind : std::uint8_t { Simd, Fiber };
inline constexpr std::array<std::string_view, 2> engine_names{"simd", "fiber"};
constexpr std::string_view name(EngineKind engine) { return engine_names[static_cast<std::size_t>(engine)]; }

struct Settings {
    EngineKind engine = EngineKind::Simd;
    std::string isa; ///< See simd::choose_isa().
    unsigned threads = 0; ///< Zero for as many as pay: all, or one for a brief launch.
    check::Selection checks;
    std::uint64_t seed = 0; ///< Of the order of groups and items.
    bool keeps_history = false; ///< Findings get their findings::Spread.
    bool is_profiled = false;
    bool elides_race_checks = true; ///< See exec/simd/trace/phase.hpp.

    /// Whether the items of a group run together wherever they can, so that a profile can tell the idle ones.
    bool is_lock_step() const { return engine == EngineKind::Simd && seed == 0; }
};

} // namespace ki::runtime
