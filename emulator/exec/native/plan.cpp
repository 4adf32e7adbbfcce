#include "exec/native/plan.hpp"

#include "exec/memory/overlaps.hpp"
#include "exec/native/ownership.hpp"

namespace ki::native {
namespace {

using ir::ObjectId;
using ir::Op;

/// Up to so many bytes for each item, copying a whole buffer costs less than following the writes.
constexpr std::uint64_t max_copied_per_item = 128;

/// Each local object by itself, and the buffers in the sets that overlap.
std::vector<memory::Overlap> shared_memory(const ir::Kernel& kernel, std::span<const memory::Binding> bindings) {
    std::vector<ObjectId> buffers;
    for (ObjectId id = 0; id < bindings.size(); ++id)
        if (bindings[id].data != nullptr) buffers.push_back(id);
    std::vector<memory::Overlap> sets = memory::find_overlaps(bindings, std::move(buffers));
    for (ObjectId id = 0; id < bindings.size(); ++id)
        if (kernel.objects[id].space == ir::Space::Local) sets.push_back({{id}, bindings[id].size});
    return sets;
}

/// What the accesses that may reach some memory have in common.
struct Uses {
    std::uint8_t depends = 0;
    bool reads = false;
    bool writes = false;
    bool needs_defined = false;
    std::uint64_t alignments = 64; ///< The lowest bit gives the largest cell that no access divides.

    void add(const Uses& other) {
        depends |= other.depends;
        reads |= other.reads;
        writes |= other.writes;
        needs_defined |= other.needs_defined;
        alignments |= other.alignments;
    }
};

class Planner {
public:
    Planner(const Program& program, const Situation& situation)
        : m_program(program), m_kernel(program.prepared.code), m_situation(situation), m_launch(situation.launch),
          m_bindings(m_launch.bindings), m_precedent(situation.precedent.get()), m_uses(m_bindings.size() + 1) {
        m_plan.objects.resize(m_bindings.size());
        m_plan.is_restored.resize(m_bindings.size());
        if (program.prepared.races) m_races = program.prepared.races->for_launch(m_bindings, false);
        if (program.prepared.may_alias) m_aliases.emplace(m_kernel, m_bindings);
        for (std::uint32_t i = 0; i < m_kernel.accesses.size(); ++i)
            if (program.accesses[i] != nullptr) uses_of(m_kernel.accesses[i].object).add(uses_by(i));
    }

    std::optional<Plan> run() {
        for (ObjectId id = 0; id < m_bindings.size(); ++id) {
            const bool is_used = uses_of(id).reads || uses_of(id).writes || m_program.has_unknown_objects;
            if (is_used && (m_bindings[id].size > ir::native::max_object_size ||
                            reinterpret_cast<std::uintptr_t>(m_bindings[id].data) % 4 != 0))
                return std::nullopt;
            // A pointer in a struct that is bound to no buffer may point into any.
            if (is_used && m_bindings[id].data == nullptr && m_bindings[id].address != 0 && is_buffer(id))
                return std::nullopt;
        }
        const std::vector<memory::Overlap> sets = shared_memory(m_kernel, m_bindings);
        for (const memory::Overlap& set : sets)
            if (!plan_checks(set)) return std::nullopt;
        if (m_precedent != nullptr && !std::ranges::all_of(m_precedent->findings, [&](const findings::Finding& any) {
                const ObjectId object = findings::object_of(any);
                return object != ir::none && ((uses_of(object).depends | m_uses.back().depends) & on_data) == 0;
            }))
            return std::nullopt;

        const auto checks = [](const Plan::Object& any) { return (any.duties & (checks_races | bails_out)) != 0; };
        m_plan.is_sure = m_precedent != nullptr && m_precedent->has_run_natively &&
                         (m_program.dependence.of_all & on_data) == 0 && !m_reads_undefined &&
                         std::ranges::none_of(m_plan.objects, checks);
        for (const memory::Overlap& set : sets) plan_undo(set);
        plan_accesses();
        for (std::size_t i = 0; m_precedent != nullptr && i < m_precedent->findings.size(); ++i)
            if (!clip_accesses(m_precedent->findings[i])) return std::nullopt;
        return std::move(m_plan);
    }

private:
    bool is_buffer(ObjectId object) const {
        return m_kernel.objects[object].space == ir::Space::Global ||
               m_kernel.objects[object].space == ir::Space::Constant;
    }

    /// Lets the accesses pass that a finding has shown to be out of bounds. Returns false if they cannot.
    bool clip_accesses(const findings::Finding& finding) {
        const auto* const bad = std::get_if<findings::BadAccess>(&finding.detail);
        if (bad == nullptr || bad->fault != findings::BadAccess::Fault::OutOfBounds) return true;
        bool is_found = false;
        for (const ir::Block& block : m_kernel.blocks) {
            for (const ir::Instruction& instruction : block.instructions) {
                if (instruction.op != bad->op || instruction.site != bad->site ||
                    m_kernel.accesses[instruction.detail].object != bad->object)
                    continue;
                m_plan.variant.watches[instruction.detail] |= ir::native::is_clipped;
                is_found = true;
            }
        }
        return is_found && is_buffer(bad->object);
    }

    Uses& uses_of(ObjectId object) { return m_uses[std::min<std::size_t>(object, m_bindings.size())]; }

    Uses uses_by(std::uint32_t index) const {
        const ir::Instruction& instruction = *m_program.accesses[index];
        const ir::Access& access = m_kernel.accesses[index];
        const bool is_whole = std::ranges::count(instruction.results, ir::none) == 0;
        return {m_program.dependence.of_access[index], instruction.op != Op::Store, ir::writes(instruction.op, access),
                instruction.op != Op::Store && m_program.lowered.has_shadow[index],
                std::uint64_t{access.alignment} | (is_whole ? access.size() : access.component_size)};
    }

    Uses uses_of(const memory::Overlap& set) {
        Uses all = m_uses.back();
        for (const ObjectId id : set.objects) all.add(uses_of(id));
        return all;
    }

    std::uint64_t distance(const memory::Overlap& set, ObjectId object) const {
        return static_cast<std::uint64_t>(m_bindings[object].data - m_bindings[set.objects[0]].data);
    }

    bool belongs_to_items(const memory::Overlap& set) {
        std::vector<Ownership::Use> uses;
        for (std::uint32_t i = 0; i < m_kernel.accesses.size(); ++i)
            if (const ObjectId object = m_kernel.accesses[i].object;
                m_program.accesses[i] != nullptr && std::ranges::count(set.objects, object) != 0)
                uses.push_back({i, distance(set, object) + m_bindings[object].start});
        if (!m_ownership) m_ownership.emplace(m_program, m_situation.range, m_situation.inputs);
        return !m_program.has_unknown_objects && m_ownership->keeps_items_apart(uses);
    }

    /// Returns whether the races that the precedent has, if any, can be told from others.
    bool allow_known_races(const memory::Overlap& set, Plan::Object& plan, bool is_fixed) const {
        for (std::size_t i = 0; m_precedent != nullptr && i < m_precedent->findings.size(); ++i) {
            const auto* const race = std::get_if<findings::Race>(&m_precedent->findings[i].detail);
            if (race == nullptr || std::ranges::count(set.objects, race->object) == 0) continue;
            if (!is_fixed) return false;
            (race->is_same_value ? plan.takes_equal_writes : plan.is_ordered_by_any_barrier) = true;
        }
        return true;
    }

    /// A pooled buffer is often larger than its contents. The search costs no more than the launch does.
    std::uint64_t defined_size(const memory::Overlap& set) const {
        const memory::UndefinedBytes* const bits = m_bindings[set.objects[0]].undefined;
        if (bits == nullptr || !is_one_buffer(set)) return 0;
        const std::span words(bits->data(),
                              std::min(bits->size(), 4096 + (16 * ir::volume(m_situation.range.global_size))));
        const auto found = std::ranges::find_if(words, [](std::uint64_t word) { return word != 0; });
        return (64 * (found - words.begin())) + (found == words.end() ? 0 : std::countr_zero(*found));
    }

    bool is_one_buffer(const memory::Overlap& set) const {
        return std::ranges::all_of(set.objects,
                                   [&](ObjectId id) { return m_bindings[id].is_same_as(m_bindings[set.objects[0]]); });
    }

    bool is_saved_by_page(const memory::Overlap& set) {
        const Uses uses = uses_of(set);
        return uses.reads && uses.writes && set.size / max_copied_per_item > ir::volume(m_situation.range.global_size);
    }

    /// Returns whether the precedent has all that watching the fixed accesses to some buffers would find.
    bool knows_footprints(const memory::Overlap& set, Plan::Object& plan) const {
        const memory::Binding& first = m_bindings[set.objects[0]];
        if (!is_one_buffer(set)) return false;
        for (const ObjectId id : set.objects) {
            const auto known = m_precedent->footprints.find(id);
            const bool is_new = known == m_precedent->footprints.end();
            if (!is_new && !known->second) return false;
            plan.learns_footprint =
                is_new || (first.undefined != nullptr && !known->second->reads_only_defined(*first.undefined));
            if (plan.learns_footprint) return false;
        }
        return true;
    }

    bool plan_checks(const memory::Overlap& set) {
        Uses uses = uses_of(set);
        const ObjectId first = set.objects[0];
        const unsigned depends = uses.depends | m_program.dependence.of_barriers;
        const bool is_proved = m_precedent != nullptr && (depends & on_data) == 0;
        Plan::Object plan{.is_local = m_kernel.objects[first].space == ir::Space::Local};
        if (!allow_known_races(set, plan, is_proved)) return false;
        plan.is_same_in_all_groups =
            plan.is_local && depends == 0 && !m_program.geometry.has_absent_items() && !plan.takes_equal_writes;

        const auto any = [&](auto test) { return std::ranges::any_of(set.objects, test); };
        const bool has_known_races =
            plan.takes_equal_writes || (plan.is_ordered_by_any_barrier && !m_precedent->has_run_natively);
        if (m_races && any([&](ObjectId id) { return m_races->objects[id]; }) &&
            (has_known_races || !(is_proved || (!plan.is_local && belongs_to_items(set)))))
            plan.duties |= checks_races;
        const bool has_undefined = any([&](ObjectId id) { return m_situation.has_undefined[id]; });
        if (plan.is_local ? uses.needs_defined && !is_proved : m_program.prepared.sources && has_undefined)
            plan.duties |= checks_definedness;
        if (!m_launch.footprints.empty() && any([&](ObjectId id) { return m_launch.footprints[id] != nullptr; }))
            plan.duties |= notes_footprint;
        constexpr unsigned by_footprint = checks_definedness | notes_footprint;
        const bool may_follow_writes = (m_program.dependence.of_all & on_data) != 0 && is_saved_by_page(set);
        const bool is_known = is_proved && !plan.is_local && (uses.reads || uses.writes) &&
                              ((plan.duties & by_footprint) != 0 || may_follow_writes) && knows_footprints(set, plan);
        if (is_known) plan.duties &= ~by_footprint;
        if (plan.learns_footprint) plan.duties |= notes_footprint;
        if ((plan.duties & checks_definedness) != 0) plan.defined_size = defined_size(set);
        m_reads_undefined |= has_undefined && uses.needs_defined && !is_known;
        if (m_aliases && any([&](ObjectId id) { return m_aliases->watches(id); }) &&
            (m_precedent == nullptr || (uses.depends & on_data) != 0))
            plan.duties |= bails_out;

        for (const ObjectId id : set.objects) uses.alignments |= distance(set, id);
        // An equal write is compared component by component.
        plan.cell_shift = plan.takes_equal_writes ? 0 : std::countr_zero(uses.alignments);
        std::uint64_t& cells = plan.is_local ? m_plan.local_cells : m_plan.global_cells;
        for (const ObjectId id : set.objects) {
            m_plan.objects[id] = plan;
            m_plan.objects[id].first_cell = cells + (distance(set, id) >> plan.cell_shift);
            if (is_known) m_plan.objects[id].footprint = m_precedent->footprints.at(id).get();
        }
        if ((plan.duties & checks_races) != 0 || (plan.is_local && plan.duties != 0))
            cells += (set.size >> plan.cell_shift) + 1;
        return true;
    }

    void plan_undo(const memory::Overlap& set) {
        const Uses uses = uses_of(set);
        if (m_plan.is_sure || m_bindings[set.objects[0]].data == nullptr || !uses.reads || !uses.writes) return;
        for (const ObjectId id : set.objects) {
            if (m_kernel.objects[id].space != ir::Space::Global) continue;
            m_plan.is_restored[id] = true;
            if (is_saved_by_page(set) && m_plan.objects[id].footprint == nullptr)
                m_plan.objects[id].duties |= saves_for_undo;
        }
    }

    bool is_a_finding(std::uint32_t index) const {
        const ir::Access& access = m_kernel.accesses[index];
        if (access.object == ir::none) return false;
        // The precedent has each that is made, and its finding.
        if (m_precedent != nullptr && (m_program.dependence.of_access[index] & on_data) == 0) return false;
        return !memory::region_for(m_kernel, access.object, m_bindings[access.object])
                    .allows(m_program.accesses[index]->op, access);
    }

    void plan_accesses() {
        Plan::Object of_any;
        for (const Plan::Object& object : m_plan.objects) {
            of_any.duties |= object.duties & ~bails_out;
            of_any.takes_equal_writes |= object.takes_equal_writes;
        }
        m_plan.duties.resize(m_program.accesses.size());
        m_plan.variant = {m_precedent != nullptr, m_plan.duties};
        for (std::uint32_t i = 0; i < m_kernel.accesses.size(); ++i) {
            if (m_program.accesses[i] == nullptr) continue;
            const ir::Access& access = m_kernel.accesses[i];
            const Plan::Object& object = access.object == ir::none ? of_any : m_plan.objects[access.object];
            const bool writes = ir::writes(m_program.accesses[i]->op, access);
            const unsigned possible = (m_races && m_races->accesses[i] ? checks_races : 0) |
                                      (m_program.lowered.has_shadow[i] ? checks_definedness : 0) |
                                      (writes ? saves_for_undo : 0) | notes_footprint | bails_out;
            m_plan.duties[i] = (object.duties & possible) | (is_a_finding(i) ? bails_out : 0);
            if (m_plan.duties[i] != 0)
                m_plan.variant.watches[i] =
                    ir::native::is_watched | (writes && object.takes_equal_writes ? ir::native::shows_values : 0);
        }
    }

    const Program& m_program;
    const ir::Kernel& m_kernel;
    const Situation& m_situation;
    const engine::Launch& m_launch;
    std::span<const memory::Binding> m_bindings;
    const Precedent* m_precedent;
    std::vector<Uses> m_uses; ///< By object, and last through pointers whose object is not known.
    std::optional<check::RacePlan::ForLaunch> m_races;
    std::optional<check::Aliases> m_aliases;
    std::optional<Ownership> m_ownership;
    bool m_reads_undefined = false;
    Plan m_plan;
};

} // namespace

std::vector<bool> updated_buffers(const ir::Kernel& kernel, std::span<const memory::Binding> bindings) {
    const std::vector<unsigned> kinds = ir::access_kinds_by_parameter(kernel);
    std::vector<bool> is_updated(bindings.size());
    for (const memory::Overlap& set : shared_memory(kernel, bindings)) {
        unsigned all = kinds.back();
        for (const ObjectId id : set.objects)
            if (kernel.objects[id].parameter != ir::none) all |= kinds[kernel.objects[id].parameter];
        // Plain reads alone, or plain writes alone, can be made again.
        for (const ObjectId id : set.objects)
            is_updated[id] = kernel.objects[id].space == ir::Space::Global && bindings[id].data != nullptr &&
                             all > 1U << ir::writing_access;
    }
    return is_updated;
}

std::optional<Plan> make_plan(const Program& program, const Situation& situation) {
    return Planner(program, situation).run();
}

} // namespace ki::native
