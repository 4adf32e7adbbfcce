#include "runtime/native_run.hpp"

#include "exec/native/worker.hpp"
#include "runtime/device.hpp"

namespace ki::runtime {
namespace {

/// The groups that a thread starts with, before it helps the others. It then finds their data in its cache from the
/// launch before.
struct alignas(64) Share {
    std::atomic<std::uint64_t> next = 0;
    std::uint64_t end = 0;
};

/// What a launch touches, where a precedent is to learn that or already knows it.
class Footprints {
public:
    Footprints(const engine::Launch& launch, const native::Plan& plan)
        : m_launch(launch), m_plan(plan), m_wanted(launch.footprints) {
        m_wanted.resize(launch.bindings.size());
        for (ir::ObjectId id = 0; id < m_wanted.size(); ++id)
            if (plan.objects[id].learns_footprint) m_recordings.try_emplace(id, launch.bindings[id]);
    }

    std::vector<check::Footprint*> to_note() {
        std::vector<check::Footprint*> footprints = m_wanted;
        for (auto& [id, recording] : m_recordings) footprints[id] = &recording.footprint;
        return footprints;
    }

    void finish(native::Precedent& learnt) const {
        for (const auto& [id, recording] : m_recordings) {
            learnt.footprints[id] = std::make_shared<native::KnownFootprint>(recording.footprint, recording.undefined);
            if (m_wanted[id] != nullptr) learnt.footprints[id]->copy_to(*m_wanted[id]);
        }
        for (ir::ObjectId id = 0; id < m_wanted.size(); ++id) {
            const native::KnownFootprint* const known = m_plan.objects[id].footprint;
            if (known == nullptr) continue;
            if (m_wanted[id] != nullptr) known->copy_to(*m_wanted[id]);
            if (memory::UndefinedBytes* const undefined = m_launch.bindings[id].undefined)
                known->mark_defined(*undefined);
        }
    }

private:
    struct Recording {
        explicit Recording(const memory::Binding& binding)
            : footprint(binding.size, (1U << ir::access_kinds) - 1),
              undefined(binding.undefined != nullptr ? *binding.undefined : memory::UndefinedBytes()) {}

        check::Footprint footprint;
        memory::UndefinedBytes undefined; ///< At the start.
    };

    const engine::Launch& m_launch;
    const native::Plan& m_plan;
    std::vector<check::Footprint*> m_wanted; ///< By the host.
    std::map<ir::ObjectId, Recording> m_recordings;
};

} // namespace

std::unique_ptr<memory::UndoLog> save_buffers(std::span<const memory::Binding> bindings,
                                              const std::vector<bool>& is_saved, const native::Plan* plan) {
    if (std::ranges::count(is_saved, true) == 0) return nullptr;
    auto undo = std::make_unique<memory::UndoLog>(bindings, is_saved);
    for (ir::ObjectId id = 0; id < bindings.size(); ++id) {
        const native::Plan::Object own = plan != nullptr ? plan->objects[id] : native::Plan::Object();
        if (!is_saved[id] || !undo->follows(id) || (own.duties & native::saves_for_undo) != 0) continue;
        if (own.footprint == nullptr) {
            undo->save(id, bindings[id].data, bindings[id].size);
            continue;
        }
        for (const unsigned kind : {ir::writing_access, ir::writing_access | ir::atomic_access})
            for (const support::ByteSet::Run& run : own.footprint->touched(kind).runs())
                undo->save(id, bindings[id].data + run.begin, run.size());
    }
    return undo;
}

std::optional<Outcome> run_natively(const native::Program& program, const native::Situation& situation,
                                    const native::Plan& plan, const native::Code& code, unsigned threads,
                                    Control& control, native::Precedent& learnt) {
    const engine::Launch& launch = situation.launch;
    const std::unique_ptr<memory::UndoLog> undo = save_buffers(launch.bindings, plan.is_restored, &plan);
    std::optional<check::BufferDefinedness> definedness;
    if (program.prepared.sources) definedness.emplace(launch.kernel, launch.bindings);
    Footprints footprints(launch, plan);
    native::SharedRun run{program,    situation,           plan, definedness ? &*definedness : nullptr,
                          undo.get(), footprints.to_note()};

    const std::uint64_t groups = ir::volume(situation.range.groups());
    const std::uint64_t named_groups = ir::volume(launch.range.groups());
    threads = static_cast<unsigned>(std::clamp<std::uint64_t>(groups, 1, threads));
    const std::uint64_t per_turn = std::clamp<std::uint64_t>(groups / (8 * std::uint64_t{threads}), 1, 4096);
    std::vector<Share> shares(threads);
    for (unsigned i = 0; i < threads; ++i) {
        shares[i].next = groups * i / threads;
        shares[i].end = groups * (i + 1) / threads;
    }
    std::atomic<std::uint64_t> done = 0;
    std::mutex mutex;
    Outcome outcome{.shadow_size = run.touched_cells.size(), .is_native = true};
    control.groups_done = 0;
    run_on_threads(threads, [&](unsigned thread) {
        if (done == groups) return;
        const auto worker = std::make_unique<native::Worker>(run, code);
        for (unsigned i = 0; i < threads; ++i) {
            Share& share = shares[(thread + i) % threads];
            for (std::uint64_t first = 0;
                 !control.stop && !run.has_bailed_out && (first = share.next.fetch_add(per_turn)) < share.end;) {
                const std::uint64_t so_far = done += worker->run(first, std::min(first + per_turn, share.end));
                control.groups_done.store(static_cast<std::uint64_t>(__uint128_t{so_far} * named_groups / groups),
                                          std::memory_order_relaxed);
            }
        }
        const std::optional<findings::Interruption>& own = worker->log().interruption();
        const std::scoped_lock lock(mutex);
        if (own && (!outcome.interruption || own->group < outcome.interruption->group)) outcome.interruption = own;
    });

    if (run.has_bailed_out) {
        if (plan.is_sure) throw std::logic_error("native code has failed a test that was proved");
        if (undo) undo->undo();
        return std::nullopt;
    }
    footprints.finish(learnt);
    if (definedness) definedness->write_back();
    outcome.is_complete = done == groups;
    if (outcome.is_complete) control.groups_done = named_groups;
    if (outcome.is_complete && situation.precedent) outcome.findings = situation.precedent->findings;
    return outcome;
}

} // namespace ki::runtime
