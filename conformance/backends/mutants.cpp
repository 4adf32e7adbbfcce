#include "backends/mutants.hpp"

#include "backends/defects.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

using ir::Barrier;
using ir::BlockId;
using ir::Space;
using Code = ir::Kernel;
using Unit = Launch::Unit;

class MutantBackend final : public Emulator {
public:
    explicit MutantBackend(const Mutant& mutant)
        : Emulator({.engine = mutant.engine, .is_checking = false}), m_mutant(mutant) {}

    Device device() override {
        Device device = Emulator::device();
        device.description = "the mutant " + m_mutant.name;
        for (const std::string_view line : support::lines_of(m_mutant.macros))
            if (!line.empty())
                device.prelude +=
                    fmt::format("#undef {}\n#define {}\n", line.substr(0, line.find_first_of("( ")), line);
        if (m_mutant.change_device) m_mutant.change_device(device);
        return device;
    }

    void write(std::uint64_t buffer, const std::string& bytes) override {
        if (m_mutant.forgets_launches) m_written[buffer] = bytes;
        Emulator::write(buffer, bytes);
    }

    std::string launch(const Launch& given) override {
        for (const auto& [buffer, bytes] : m_written) Emulator::write(buffer, bytes);
        Launch changed = given;
        if (m_mutant.change_launch) m_mutant.change_launch(changed);
        return Emulator::launch(changed);
    }

    JobResult run_tensors(const TensorJob& given) override {
        TensorJob changed = given;
        if (m_mutant.change_job) m_mutant.change_job(changed);
        return Emulator::run_tensors(changed);
    }

private:
    void adjust(Code& kernel) override {
        if (m_mutant.change_code) m_mutant.change_code(kernel);
    }

    const Mutant& m_mutant;
    std::map<std::uint64_t, std::string> m_written;
};

Mutant of_launches(const char* name, const char* clause, void (*change)(Launch&)) {
    return {.name = name, .clause = clause, .change_launch = change};
}
Mutant of_code(const char* name, const char* clause, std::function<void(Code&)> change) {
    return {.name = name, .clause = clause, .change_code = std::move(change)};
}
Mutant in_lock_step(const char* name, const char* clause, const char* macros) {
    return {.name = name, .clause = clause, .macros = macros, .engine = runtime::EngineKind::Simd};
}

/// Many small groups run in pairs, as the two layers of one group, but share that group's local memory.
Mutant packing_groups() {
    Mutant mutant = of_launches("packed-groups-share-local-memory", "local/per-group", [](Launch& l) {
        if (l.unit != Unit::Groups || l.extent.size() != 1 || l.extent[0] < 256 || l.extent[0] % 2 != 0 ||
            l.group_size[0] > 4)
            return;
        l.extent = {l.extent[0] / 2, 1, 1};
        l.group_size = {l.group_size[0], 1, 2};
    });
    mutant.macros = R"(
IS_PACKED() (get_num_groups(0) >= 128 && get_local_size(2) == 2)
LOCAL_ID(d) (IS_PACKED() && (d) == 2 ? 0 : (uint)get_local_id(d))
LOCAL_SIZE(d) (IS_PACKED() && (d) == 2 ? 1 : (uint)get_local_size(d))
GROUP_ID(d) (uint)(IS_PACKED() && (d) == 0 ? 2 * get_group_id(0) + get_local_id(2) : get_group_id(d))
NUM_GROUPS(d) ((IS_PACKED() && (d) == 0 ? 2 : 1) * (uint)get_num_groups(d))
GLOBAL_ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
GLOBAL_SIZE(d) (NUM_GROUPS(d) * LOCAL_SIZE(d)))";
    return mutant;
}

void add_launch_mutants(std::vector<Mutant>& mutants) {
    mutants.insert(mutants.end(),
                   {
                       of_launches("third-dimension-ignored", "launch/items",
                                   [](Launch& l) { l.extent.back() = l.extent.size() == 3 ? 1 : l.extent.back(); }),
                       of_launches("values-cut-to-32-bits", "launch/arguments",
                                   [](Launch& l) {
                                       for (Argument& argument : l.arguments)
                                           if (argument.bytes.size() == 8) argument.bytes.replace(4, 4, 4, '\0');
                                   }),
                       {.name = "launches-see-stale-buffers", .clause = "launch/order", .forgets_launches = true},
                       packing_groups(),
                       of_launches("empty-launch-runs-a-group", "launch/empty",
                                   [](Launch& l) { std::ranges::replace(l.extent, 0, 1); }),
                       of_launches("large-group-clamped", "launch/errors",
                                   [](Launch& l) {
                                       l.group_size[0] = std::min<std::uint64_t>(l.group_size[0], ir::max_group_size);
                                   }),
                       of_launches("fourth-dimension-dropped", "launch/errors",
                                   [](Launch& l) {
                                       l.extent.resize(std::min<std::size_t>(l.extent.size(), 3));
                                       l.group_size.resize(l.extent.size());
                                   }),
                       of_launches("group-cut-to-512", "limits/group",
                                   [](Launch& l) { l.group_size[0] = std::min<std::uint64_t>(l.group_size[0], 512); }),
                       {.name = "local-memory-overstated",
                        .clause = "limits/local",
                        .change_device = [](Device& device) { device.local_memory *= 2; }},
                       of_launches("group-count-in-16-bits", "limits/groups", [](Launch& l) { l.extent[0] %= 65536; }),
                       of_launches("dimensions-reversed", "index/sizes",
                                   [](Launch& l) {
                                       std::ranges::reverse(l.extent);
                                       std::ranges::reverse(l.group_size);
                                   }),
                       of_launches("local-size-in-bytes-not-elements", "local/sized",
                                   [](Launch& l) {
                                       for (Argument& argument : l.arguments)
                                           if (argument.kind == Argument::Kind::Local)
                                               argument.number = l.group_size[0];
                                   }),
                       of_launches("ndrange-rounded-down", "padding/rounded",
                                   [](Launch& l) {
                                       for (std::size_t d = 0; l.unit != Unit::Groups && d < l.extent.size(); ++d)
                                           l.extent[d] -= l.extent[d] % l.group_size[d];
                                   }),
                       of_launches("padding-never-runs", "padding/guarded",
                                   [](Launch& l) { l.unit = l.unit == Unit::Problem ? Unit::MaskedProblem : l.unit; }),
                       of_launches("padding-unmasked", "padding/masked",
                                   [](Launch& l) { l.unit = l.unit == Unit::MaskedProblem ? Unit::Problem : l.unit; }),
                   });
}

void add_code_mutants(std::vector<Mutant>& mutants) {
    mutants.insert(
        mutants.end(),
        {
            of_code("local-array-per-item", "local/static", moving_arrays(Space::Local, Space::Private)),
            of_code("equal-local-arrays-aliased", "local/distinct", alias_equal_local_arrays),
            of_code(
                "barrier-only-for-local-memory", "barrier/global",
                dropping_barriers([](const Code& code, const Barrier&, BlockId) { return !has_local_arrays(code); })),
            of_code("barrier-lost-in-branches", "flow/branches",
                    dropping_barriers([](const Code&, const Barrier& barrier, BlockId block) {
                        return block > 0 && barrier.loops.empty();
                    })),
            of_code("barrier-lost-in-inner-loops", "flow/loops",
                    dropping_barriers(
                        [](const Code&, const Barrier& barrier, BlockId) { return barrier.loops.size() > 1; })),
            of_code("first-item-decides-loops", "flow/ragged", follow_first_item),
            of_code("idle-local-array-reused-in-loops", "local/lifetime", reuse_local_arrays_in_loops),
            of_code("barrier-lost-beside-a-return", "flow/jumps",
                    dropping_barriers([](const Code& code, const Barrier& barrier, BlockId) {
                        return has_early_return(code) && !barrier.loops.empty();
                    })),
            of_code("first-item-decides-switches-between-barriers", "flow/rejoin",
                    following_first_item_in_switches(true)),
            of_code("first-item-decides-switches-without-barriers", "flow/plain",
                    following_first_item_in_switches(false)),
            of_code("barrier-lost-in-functions", "flow/calls",
                    dropping_barriers([](const Code& code, const Barrier& barrier, BlockId) {
                        return code.sites[barrier.site].caller != ir::none;
                    })),
            of_code("private-value-lost", "private/values", share_values_at_barriers),
            of_code("private-array-shared", "private/memory", moving_arrays(Space::Private, Space::Local)),
            of_code("atomic-min-unsigned", "atomic/global", replacing_atomic(ir::AtomicOp::MinS, ir::AtomicOp::MinU)),
            of_code("halves-truncated", "float/half", round_halves_toward_zero),
        });
}

void add_prelude_mutants(std::vector<Mutant>& mutants) {
    mutants.insert(
        mutants.end(),
        {
            {"global-ids-swapped", "index/ids", "GLOBAL_ID(d) ((uint)get_global_id((d) < 2 ? 1 - (d) : 2))"},
            {"global-ids-from-one", "index/ids", "GLOBAL_ID(d) ((uint)get_global_id(d) + 1)"},
            {"global-size-as-if-square", "index/sizes", "GLOBAL_SIZE(d) (LOCAL_SIZE(d) * LOCAL_SIZE(d))"},
            {"unused-size-zero", "index/unused",
             "GLOBAL_SIZE(d) ((d) < get_work_dim() ? (uint)get_global_size(d) : 0)"},
            {"barrier-does-nothing", "barrier/local", "BARRIER() (void)0"},
            {"barrier-left-to-lock-step", "barrier/local",
             "BARRIER() do { if (NUM_SUB_GROUPS() > 1) barrier(CLK_LOCAL_MEM_FENCE); } while (0)"},
            in_lock_step("atomic-add-not-atomic", "atomic/global", "ATOMIC_ADD(p, v) ((*(p) += (v)) - (v))"),
            in_lock_step("atomic-max-not-atomic", "atomic/local", "ATOMIC_MAX(p, v) (*(p) = max(*(p), v))"),
            {"atomic-returns-new-value", "atomic/old", "ATOMIC_ADD(p, v) (atom_add(p, v) + (v))"},
            {"compare-exchange-of-low-word", "atomic/compare",
             "ATOMIC_CAS(p, e, v) atom_cmpxchg(p, (uint)*(p) == (uint)(e) ? *(p) : (e), v)"},
            {"partial-sub-group-seems-full", "sub-group/queries", "SUB_GROUP_SIZE() MAX_SUB_GROUP_SIZE()"},
            {"lane-from-x-alone", "sub-group/queries", "SUB_GROUP_LANE() (LOCAL_ID(0) % MAX_SUB_GROUP_SIZE())"},
            {"sub-group-barrier-does-nothing", "sub-group/barrier", "SUB_GROUP_BARRIER() (void)0"},
            {"vote-counts-missing-lanes", "sub-group/votes",
             "SUB_GROUP_ALL(t) (sub_group_all(t) && SUB_GROUP_SIZE() == MAX_SUB_GROUP_SIZE())"},
            {"ballot-from-bit-one", "sub-group/votes", "SUB_GROUP_BALLOT(t) (as_ulong(sub_group_ballot(t).xy) << 1)"},
            {"scan-leaves-out-own-value", "sub-group/reduce", "SUB_GROUP_SCAN(v) sub_group_scan_exclusive_add(v)"},
            {"sub-group-sum-needs-the-group", "sub-group/independent",
             "SUB_GROUP_SUM(v) (BARRIER(), sub_group_reduce_add(v))"},
            {"shuffle-off-by-one", "shuffle/lane", "SHUFFLE(v, lane) sub_group_shuffle(v, (lane) + 1)"},
            {"shuffle-of-32-bits", "shuffle/lane",
             "SHUFFLE(v, lane) (sizeof(v) == 8 ? (T)sub_group_shuffle((float)(v), lane) : sub_group_shuffle(v, lane))"},
            {"shuffle-up-goes-down", "shuffle/relative", "SHUFFLE_UP(v, offset) sub_group_shuffle_down(v, offset)"},
            {"shuffle-xor-adds", "shuffle/xor", "SHUFFLE_XOR(v, mask) sub_group_shuffle_down(v, mask)"},
            {"group-sum-of-one-sub-group", "reduce/group", "GROUP_SUM(v) sub_group_reduce_add(v)"},
            {"only-first-group-prints", "print/lines", "PRINT GROUP_ID(0) > 0 ? 0 : printf"},
            {"fma-rounds-twice", "float/single", "fma(a, b, c) ({ const T product = (a) * (b); product + (c); })"},
            {"double-sqrt-in-float", "float/double", "sqrt(x) sqrt((float)(x))"},
            {"fence-dropped", "litmus/message-passing",
             "FENCE(order, scope) if (order == SEQ_CST) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope)"},
            {"release-dropped", "litmus/message-passing", "RELEASE memory_order_relaxed"},
            {"second-store-dropped", "litmus/coherence",
             "ORDERED_STORE(p, v, order, scope) if (v == 1 || ORDERED_ADD(p, 0u, RELAXED, scope) == 0) "
             "atomic_store_explicit(p, v, order, scope)"},
            {"update-as-load-and-store", "litmus/atomicity",
             "ORDERED_ADD(p, v, order, scope) ({ const uint old = ORDERED_LOAD(p, RELAXED, scope); ORDERED_STORE(p, "
             "old + v, RELAXED, scope); old; })"},
            {"barrier-without-fences", "litmus/barrier", "BARRIER() barrier(0)"},
            {"seq-cst-as-relaxed", "litmus/total-order", "SEQ_CST memory_order_relaxed"},
        });
}

} // namespace

const std::vector<Mutant>& all_mutants() {
    static const std::vector<Mutant> mutants = [] {
        std::vector<Mutant> list;
        for (const auto add : {add_launch_mutants, add_code_mutants, add_prelude_mutants, add_tensor_mutants})
            add(list);
        return list;
    }();
    return mutants;
}

const Mutant& mutant_named(const std::string& name) {
    std::string names;
    for (const Mutant& mutant : all_mutants()) {
        if (mutant.name == name) return mutant;
        names += fmt::format("\n  {:<46}breaks {}", mutant.name, mutant.clause);
    }
    throw BadInput(fmt::format("there is no mutant '{}', only{}", name, names));
}

std::unique_ptr<Backend> make_mutant_backend(const Mutant& mutant) { return std::make_unique<MutantBackend>(mutant); }

} // namespace ki::conformance
