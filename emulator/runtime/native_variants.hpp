// The machine code of one lowered kernel: which variant a launch gets, and when another is worth generating.
#pragma once

#include "exec/native/plan.hpp"
#include "runtime/code_job.hpp"

#include <list>

namespace ki::runtime {

class NativeVariants {
public:
    NativeVariants(const check::Prepared& prepared, native::Geometry geometry, native::Target target, bool uses_cache);

    const native::Program& program() const { return m_program; }
    native::Precedents& precedents() { return m_precedents; }

    /// Counts the time of a launch that other code could have made faster.
    void add_cost(double seconds) { m_cost += seconds; }

    struct Choice {
        std::shared_ptr<const native::Code> code; ///< Null if none serves.
        bool is_best = false;
    };
    /// Starts generating the best variant once the cost so far would pay for that. `running_seconds` are those of a
    /// launch that is not over. With `must_wait`, it generates that variant at once.
    Choice choose(native::Variant wanted, std::span<const std::uint64_t> inputs, double running_seconds, bool must_wait,
                  const std::atomic<bool>& stop);

private:
    struct Entry {
        native::Variant variant;
        CodeJob job;
    };

    void specialise(native::Variant& variant, std::span<const std::uint64_t> inputs);
    Choice best_for(const native::Variant& wanted, std::span<const std::uint64_t> inputs) const;

    native::Program m_program;
    Compiler m_compiler;
    native::Precedents m_precedents;
    std::list<Entry> m_entries;
    /// The steering inputs that all launches so far have agreed on.
    std::optional<std::vector<std::pair<std::uint32_t, std::uint64_t>>> m_constants;
    double m_price = 0; ///< A guess at the seconds that generating takes.
    double m_cost = 0;
};

} // namespace ki::runtime
