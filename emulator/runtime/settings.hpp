// How kernels are run and checked. The rows of session/options/table.cpp set these.
#pragma once

#include "exec/check/selection.hpp"

#include <array>
#include <cstdint>
#include <string>

namespace ki::runtime {

/// Native and Auto leave to the SIMD engine what native code cannot do. Auto also starts there.
enum class EngineKind : std::uint8_t { Simd, Fiber, Native, Auto };
inline constexpr std::array<std::string_view, 4> engine_names{"simd", "fiber", "native", "auto"};
constexpr std::string_view name(EngineKind engine) { return engine_names[static_cast<std::size_t>(engine)]; }

struct Settings {
    EngineKind engine = EngineKind::Auto;
    std::string isa; ///< See simd::choose_isa().
    unsigned threads = 0; ///< Zero for as many as pay: all, or one for a brief launch.
    check::Selection checks;
    std::uint64_t seed = 0; ///< Of the order of groups and items.
    bool keeps_history = false; ///< Findings get their findings::Spread.
    bool is_profiled = false;
    bool elides_race_checks = true; ///< See exec/simd/trace/phase.hpp.
    bool uses_cache = true; ///< For bytecode and native code.

    /// Whether the interpreter runs the items of a group together wherever it can, so that a profile can tell the idle
    /// ones.
    bool is_lock_step() const { return engine != EngineKind::Fiber && seed == 0; }
};

} // namespace ki::runtime
