#include "exec/native/precedents.hpp"

namespace ki::native {
namespace {

constexpr std::size_t max_keys = 4096;
constexpr std::size_t max_runs = std::size_t{1} << 20U;

/// Whether all engines compute the same in spite of it, and the accesses alone decide its record.
bool can_be_repeated(const findings::Finding& finding) {
    using Fault = findings::BadAccess::Fault;
    if (const auto* const access = std::get_if<findings::BadAccess>(&finding.detail))
        return (access->fault == Fault::OutOfBounds && access->op != ir::Op::Atomic) ||
               access->fault == Fault::Underaligned || access->fault == Fault::PromisedReadOnly ||
               access->fault == Fault::PromisedWriteOnly;
    if (const auto* const fault = std::get_if<findings::ItemFault>(&finding.detail))
        return fault->rule == ir::Rule::Restrict || fault->rule == ir::Rule::ImageAlias;
    const auto* const race = std::get_if<findings::Race>(&finding.detail);
    if (race == nullptr || race->spans_groups()) return false;
    return race->sides[1].is_write ? race->is_same_value && race->space == ir::Space::Local
                                   : race->weak_barrier != ir::none;
}

} // namespace

Precedents::Key Precedents::key_of(const Program& program, const engine::Launch& launch,
                                   std::span<const std::uint64_t> inputs) {
    const ir::Range& range = launch.range;
    Key key{range.problem.rank, static_cast<std::uint64_t>(range.problem.padding)};
    for (const ir::Index& sizes : {range.global_size, range.group_size, range.offset})
        key.insert(key.end(), sizes.begin(), sizes.end());
    key.insert(key.end(), range.problem.size.begin(), range.problem.size.begin() + range.problem.rank);
    for (const std::uint32_t input : program.dependence.proving_inputs) key.push_back(inputs[input]);
    for (const memory::Binding& binding : launch.bindings) {
        key.insert(key.end(), {binding.size, binding.start, program.has_unknown_objects ? binding.address : 0,
                               (2 * static_cast<std::uint64_t>(binding.promise)) + (binding.is_read_only ? 1 : 0)});
        for (const memory::Binding* other = launch.bindings.data(); binding.data != nullptr && other != &binding;
             ++other)
            if (binding.overlaps(*other))
                key.insert(key.end(), {~static_cast<std::uint64_t>(&binding - other),
                                       static_cast<std::uint64_t>(binding.data - other->data)});
    }
    return key;
}

std::shared_ptr<const Precedent> Precedents::find(const Key& key) const {
    const auto found = m_known.find(key);
    return found == m_known.end() ? nullptr : found->second;
}

void Precedents::add(Key key, Precedent precedent) {
    if (!std::ranges::all_of(precedent.findings, can_be_repeated)) return;
    if (m_known.size() == max_keys || m_runs > max_runs) *this = {};
    for (auto& [object, footprint] : precedent.footprints) {
        if (footprint && footprint->runs() > max_runs / 8) footprint = nullptr;
        if (footprint) m_runs += footprint->runs();
    }
    m_known[std::move(key)] = std::make_shared<const Precedent>(std::move(precedent));
}

} // namespace ki::native
