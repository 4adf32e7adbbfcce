// A kernel as the engines run it: with what the checkers add to its code and know about it.
#pragma once

#include "exec/check/aliases.hpp"
#include "exec/check/deadlock/waits.hpp"
#include "exec/check/footprint.hpp"
#include "exec/check/profile.hpp"
#include "exec/check/races/plan.hpp"
#include "exec/check/races/weak_memory.hpp"
#include "exec/check/selection.hpp"
#include "exec/check/uninit/instrument.hpp"

namespace ki::check {

struct Prepared {
    Prepared(ir::Kernel original, Selection selection, bool is_profiled, bool may_buffers_overlap)
        : code(std::move(original)), stretches(is_profiled ? add_counts(code) : std::vector<Stretch>()),
          sources(selection.uninit ? std::optional(instrument(code)) : std::nullopt), waits(code, may_buffers_overlap) {
        if (selection.races) races.emplace(code);
        if (selection != Selection{false, false}) mark_buffer_accesses(code);
        may_alias = mark_alias_accesses(code);
        has_weak_loads = races && check::has_weak_loads(code);
    }
    Prepared(const Prepared&) = delete;
    Prepared& operator=(const Prepared&) = delete;
    ~Prepared() = default;

    /// It has the sites, objects and variables of the original.
    ir::Kernel code;
    std::vector<Stretch> stretches; ///< Empty without a profile.
    std::optional<Sources> sources;
    Waits waits;
    std::optional<RacePlan> races;
    bool may_alias = false;
    bool has_weak_loads = false;
};

} // namespace ki::check
