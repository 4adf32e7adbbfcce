// Launches a compiled kernel.
#pragma once

#include "check/selection.hpp"
#include "ir/program.hpp"
#include "ir/range.hpp"
#include "report/diagnostic.hpp"
#include "report/finding.hpp"
#include "report/work.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace ki::check {
struct Prepared;
}

namespace ki::engine {
class Engine;
struct Launch;
} // namespace ki::engine

namespace ki::runtime {

class StripPlan;

enum class EngineKind : std::uint8_t { Simd, Fiber };
inline constexpr std::array<std::string_view, 2> engine_names{"simd", "fiber"};
constexpr std::string_view name(EngineKind engine) { return engine_names[static_cast<std::size_t>(engine)]; }

/// What becomes of a kernel that claims to equal a built-in; see dbk/launcher.hpp.
enum class Claims : std::uint8_t { Verify, Replace, Ignore };
inline constexpr std::array<std::string_view, 3> claims_names{"verify", "replace", "ignore"};

struct Settings {
    EngineKind engine = EngineKind::Simd;
    std::string isa; ///< See simd::choose_isa().
    unsigned threads = 0; ///< Zero for all.
    check::Selection checks;
    std::uint64_t seed = 0; ///< Of the order of groups and items.
    bool is_traced = false; ///< Findings get their report::Spread.
    bool is_profiled = false;
    Claims claims = Claims::Verify;

    /// Whether the items of a group run together wherever they can, so that a profile can tell the idle ones.
    bool is_lock_step() const { return engine == EngineKind::Simd && seed == 0; }
};

/// A value's bytes, a buffer, or the size of a local buffer. A buffer with null data is a null pointer; any other is
/// aligned to 8 bytes at least. A member with null data keeps the value that its struct has, and leads to no object.
struct Argument {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::vector<std::uint64_t> extents; ///< For an image or a view; a view of rank 1 needs none.
    bool is_read_only = false;
    /// The buffer's memory::UndefinedBytes, which a launch keeps up. Without them, it starts defined.
    std::vector<std::uint64_t>* undefined = nullptr;
    ir::Promise promise = ir::Promise::None;
    std::uint64_t start = 0; ///< Where in the buffer the parameter points.
    bool is_shared = false; ///< The kernel sees it at the host's address.
    bool is_boundless = false; ///< As in memory::Binding.
};

/// Lets other threads, and signal handlers, follow and stop a launch.
struct Control {
    alignas(64) std::atomic<bool> stop = false;
    alignas(64) std::atomic<std::uint64_t> groups_done = 0;
};

struct Outcome {
    std::vector<report::Finding> findings;
    std::string output;
    bool is_complete = true;
    std::optional<report::Interruption> interruption; ///< Only if items were stopped in a loop.
    std::size_t shadow_size = 0; ///< The bytes that the race checker took for the buffers.
    std::vector<report::Work> work; ///< If profiled: by site, and last that of no site.
    std::vector<report::Diagnostic> about_claim; ///< Findings about the built-in that the kernel claims to equal.
    bool is_replaced = false; ///< By that built-in.
};

/// Spreads the groups of a launch over threads. The first exception stops the launch, and is thrown from here.
Outcome run_groups(const engine::Engine& engine, engine::Launch& launch, unsigned threads, Control& control);

class Kernel {
public:
    /// Findings point into this. Throws Unsupported if the kernel cannot run.
    Kernel(const ir::Kernel& code, Settings settings);
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;
    ~Kernel();

    /// Throws as a launch would if the sizes or arguments do not fit the kernel.
    void validate(const ir::Range& range, std::span<const Argument> arguments) const;

    /// Runs the groups in place of run_groups().
    using Driver = std::function<Outcome(const engine::Engine&, engine::Launch&)>;
    Outcome launch(const ir::Range& range, std::span<const Argument> arguments, Control& control,
                   const Driver& driver = {}) const;

private:
    Settings m_settings;
    std::unique_ptr<const check::Prepared> m_prepared;
    std::unique_ptr<engine::Engine> m_engine;
    std::unique_ptr<const StripPlan> m_strips; ///< Null on the fiber engine.
};

} // namespace ki::runtime
