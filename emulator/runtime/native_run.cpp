#include "runtime/native_run.hpp"

#include "exec/native/worker.hpp"
#include "runtime/device.hpp"

namespace ki::runtime {

std::unique_ptr<memory::UndoLog> save_buffers(std::span<const memory::Binding> bindings,
                                              const std::vector<bool>& is_saved, const native::Plan* plan) {
    if (std::ranges::count(is_saved, true) == 0) return nullptr;
    auto undo = std::make_unique<memory::UndoLog>(bindings, is_saved);
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (is_saved[id] && undo->follows(id) &&
            (plan == nullptr || (plan->objects[id].duties & native::saves_for_undo) == 0))
            undo->save(id, bindings[id].data, bindings[id].size);
    return undo;
}

std::optional<Outcome> run_natively(const native::Program& program, const native::Situation& situation,
                                    const native::Plan& plan, const native::Code& code, unsigned threads,
                                    Control& control) {
    const engine::Launch& launch = situation.launch;
    const std::unique_ptr<memory::UndoLog> undo = save_buffers(launch.bindings, plan.is_restored, &plan);
    std::optional<check::BufferDefinedness> definedness;
    if (program.prepared.sources) definedness.emplace(launch.kernel, launch.bindings);
    native::SharedRun run{program, situation, plan, definedness ? &*definedness : nullptr, undo.get()};

    const std::uint64_t groups = ir::volume(situation.range.groups());
    const std::uint64_t named_groups = ir::volume(launch.range.groups());
    threads = static_cast<unsigned>(std::clamp<std::uint64_t>(groups, 1, threads));
    const std::uint64_t per_turn = std::clamp<std::uint64_t>(groups / (8 * std::uint64_t{threads}), 1, 4096);
    std::atomic<std::uint64_t> next = 0;
    std::atomic<std::uint64_t> done = 0;
    std::mutex mutex;
    Outcome outcome{.shadow_size = run.touched_cells.size(), .is_native = true};
    control.groups_done = 0;
    run_on_threads(threads, [&](unsigned) {
        if (next >= groups) return;
        const auto worker = std::make_unique<native::Worker>(run, code);
        for (std::uint64_t first = 0;
             !control.stop && !run.has_bailed_out && (first = next.fetch_add(per_turn)) < groups;) {
            const std::uint64_t so_far = done += worker->run(first, std::min(first + per_turn, groups));
            control.groups_done.store(static_cast<std::uint64_t>(__uint128_t{so_far} * named_groups / groups),
                                      std::memory_order_relaxed);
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
    if (definedness) definedness->write_back();
    outcome.is_complete = done == groups;
    if (outcome.is_complete) control.groups_done = named_groups;
    if (outcome.is_complete && situation.precedent) outcome.findings = situation.precedent->findings;
    return outcome;
}

} // namespace ki::runtime
