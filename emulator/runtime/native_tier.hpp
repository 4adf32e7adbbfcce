// Chooses between native code and the interpreter for each launch of a kernel.
//
// A kernel starts in the interpreter. Once that has taken about as long as generating code would, ki-compile does so in
// the background. A long launch starts again when the code is there, if most of it is still to do.
#pragma once

#include "runtime/native_variants.hpp"
#include "runtime/prepared_kernel.hpp"

namespace ki::runtime {

class NativeTier {
public:
    /// The arguments must outlive it.
    NativeTier(const check::Prepared& prepared, const Settings& settings, native::Target target);

    /// Whether a launch of this size has been too short to gain. The caller then interprets it, and notes its time.
    bool is_brief(const ir::Range& range) const { return ir::volume(range.global_size) <= m_brief_items; }
    /// Returns whether the launch was long enough to count.
    bool note_time(const ir::Range& range, double seconds);

    /// Runs a launch in the interpreter, and leaves it as it was.
    using Interpreter = std::function<Outcome(const GiveWay&)>;
    /// `threads` is zero for as many as pay.
    Outcome launch(const engine::Launch& launch, unsigned threads, Control& control, const Interpreter& interpret);

private:
    /// A launch, as far as it is prepared for native code.
    struct Attempt {
        native::Situation situation;
        std::shared_ptr<NativeVariants> variants;
        native::Precedents::Key key;
        std::optional<native::Plan> plan;
        NativeVariants::Choice choice;
    };

    /// These need the lock.
    void prepare(Attempt& attempt);
    bool find_code(Attempt& attempt, double running_seconds);

    std::optional<Outcome> run(Attempt& attempt, unsigned threads, Control& control);
    Outcome interpret_until_ready(Attempt& attempt, unsigned threads, Control& control, const Interpreter& interpret);
    void learn(Attempt& attempt, const Outcome& outcome, double seconds);

    const check::Prepared& m_prepared;
    const Settings& m_settings;
    const native::Target m_target;
    const bool m_is_eager;
    double m_warm_up = 0; ///< The seconds in the interpreter before the kernel is even lowered.

    std::atomic<std::uint64_t> m_brief_items = 0;
    std::mutex m_mutex;
    double m_interpreted_seconds = 0;
    double m_interpreted_per_item = 1; ///< In the latest launch, like the next.
    double m_native_per_item = 1;
    std::vector<bool> m_holds_undefined;
    std::vector<std::shared_ptr<NativeVariants>> m_programs;
    /// After each bail-out in a row, twice as many launches go straight to the interpreter.
    unsigned m_bail_outs = 0;
    std::uint64_t m_launches_to_skip = 0;
};

} // namespace ki::runtime
