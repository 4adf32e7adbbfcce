#include "exec/check/races/weak_memory.hpp"

namespace ki::check {
namespace {

// Past each of these, older values are forgotten. That only leaves a load less choice.
constexpr std::size_t max_values = 16;
constexpr std::size_t max_witnesses = 64;
constexpr std::size_t max_atomics = std::size_t{1} << 16U;

} // namespace

bool has_weak_loads(const ir::Kernel& kernel) {
    return std::ranges::any_of(kernel.blocks, [&](const ir::Block& block) {
        return std::ranges::any_of(block.instructions, [&](const ir::Instruction& instruction) {
            return instruction.op == ir::Op::Atomic && is_weak_load(kernel.accesses[instruction.detail]);
        });
    });
}

void WeakMemory::forget() {
    const std::scoped_lock lock(m_mutex);
    if (!m_atomics.empty()) m_atomics = {};
}

void WeakMemory::Atomic::find_values(WeakMemory& memory, std::uintptr_t address, std::uint64_t latest) {
    if (std::exchange(memory.m_collections, m_order.collections()) != m_order.collections() ||
        memory.m_atomics.size() > max_atomics)
        memory.m_atomics.clear();
    m_values = &memory.m_atomics[address];
    // A plain write hides all before it, unless it races.
    if (m_values->empty() || m_values->back().bits != latest) *m_values = {{latest}};
}

std::uint64_t WeakMemory::Atomic::load(std::uint64_t random, std::optional<HappensBefore::Atomic>& ordered) {
    const auto is_seen = [&](Record access) { return m_order.happens_before(access, m_now, m_relation); };
    std::size_t oldest = m_values->size() - 1;
    while (oldest > 0 && std::ranges::none_of((*m_values)[oldest].witnesses, is_seen)) --oldest;
    const std::size_t age = random % (m_values->size() - oldest);
    witness(m_values->size() - 1 - age);
    Value& value = (*m_values)[m_values->size() - 1 - age];
    if (ordered && age > 0) ordered->read_from(value.releases);
    return value.bits;
}

void WeakMemory::Atomic::note(std::optional<std::uint64_t> written,
                              const std::optional<HappensBefore::Atomic>& ordered) {
    if (written) {
        if (ordered) m_values->back().releases = ordered->releases();
        if (m_values->size() == max_values) m_values->erase(m_values->begin());
        m_values->push_back({*written});
    }
    witness(m_values->size() - 1);
}

void WeakMemory::Atomic::witness(std::size_t index) {
    std::vector<Record>& witnesses = (*m_values)[index].witnesses;
    const auto is_own = [&](Record access) { return m_order.is_same_item(access, m_now); };
    if (index == 0 || std::ranges::any_of(witnesses, is_own)) return;
    m_order.note_accesses({&m_item, 1}, m_relation);
    witnesses.push_back(m_now);
    if (witnesses.size() > max_witnesses)
        m_values->erase(m_values->begin(), m_values->begin() + static_cast<std::ptrdiff_t>(index));
}

} // namespace ki::check
