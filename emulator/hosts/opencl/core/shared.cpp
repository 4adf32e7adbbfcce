#include "hosts/opencl/core/shared.hpp"

#include "exec/memory/address_space.hpp"
#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {
namespace {

/// An eighth of a process's addresses. A small allocation has 3 MiB of them.
constexpr std::uint64_t max_freed_extent = std::uint64_t{16} << 40U;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

[[noreturn]] void reject_freed(const char* what, const char* help, cl_int code) {
    const std::string message = fmt::format("{} is given a pointer that {}", current_call, what);
    report_host_fault(findings::Kind::UseAfterRelease, {current_call, what}, message, help);
    throw Error(code, message);
}

} // namespace

void SharedMemory::add(const Ref<Memory>& memory, bool is_owned) {
    const std::scoped_lock lock(m_mutex);
    for (; m_freed_extent > max_freed_extent; m_freed.pop_front())
        m_freed_extent -= m_entries.extract(m_freed.front()).mapped().pages->extent();
    m_live.insert(address_of(memory->data()));
    m_entries.try_emplace(address_of(memory->data()),
                          Entry{is_owned ? memory : nullptr, memory, memory->allocation->pages, memory->size});
}

void SharedMemory::retire(std::uintptr_t address) {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_entries.find(address);
    if (found == m_entries.end()) return;
    m_live.erase(address);
    Entry& entry = found->second;
    if (!entry.pages) {
        m_entries.erase(found);
        return;
    }
    entry = {.pages = entry.pages, .size = entry.size};
    m_freed.push_back(address);
    m_freed_extent += entry.pages->extent();
}

Ref<Memory> SharedMemory::allocate(Sharing sharing, cl_svm_mem_flags flags, std::uint64_t size) {
    // It has no context, which owns it.
    auto memory = std::make_shared<Memory>();
    memory->flags = flags;
    memory->size = size;
    memory->allocate(nullptr, sharing);
    add(memory, true);
    return memory;
}

void SharedMemory::add_buffer(const Ref<Memory>& buffer) {
    add(buffer, false);
    buffer->on_destruction([this, address = address_of(buffer->data())] { retire(address); });
}

void SharedMemory::free(const void* pointer) {
    if (pointer == nullptr) return;
    std::unique_lock lock(m_mutex);
    if (const auto found = m_entries.find(address_of(pointer)); found != m_entries.end() && found->second.owned) {
        retire(found->first);
        return;
    }
    lock.unlock();
    reject_freed("has been freed, or starts no allocation", "free each allocation once", CL_INVALID_VALUE);
}

SharedMemory::Found SharedMemory::find(std::uintptr_t address) const {
    const std::scoped_lock lock(m_mutex);
    const auto after = m_entries.upper_bound(address);
    for (const auto entry : {after == m_entries.begin() ? m_entries.end() : std::prev(after), after}) {
        if (entry == m_entries.end()) continue;
        const auto& [start, contents] = *entry;
        const std::uint64_t margin = contents.pages ? memory::max_stray - 1 : 0;
        if (address - start + margin <= contents.size + (2 * margin))
            return {contents.memory.lock(), contents.size, static_cast<std::int64_t>(address - start)};
    }
    return {};
}

Window SharedMemory::window_at(const void* pointer, cl_int code) const {
    const Found found = find(address_of(pointer));
    if (!found.is_inside()) return {.host = static_cast<std::byte*>(const_cast<void*>(pointer))};
    if (!found.memory) reject_freed("has been freed", "free an allocation only after its last use", code);
    return {.memory = found.memory, .offset = static_cast<std::uint64_t>(found.offset)};
}

std::vector<Ref<Memory>> SharedMemory::all() const {
    const std::scoped_lock lock(m_mutex);
    std::vector<Ref<Memory>> live;
    for (const std::uintptr_t address : m_live)
        if (Ref<Memory> memory = m_entries.at(address).memory.lock()) live.push_back(std::move(memory));
    return live;
}

} // namespace ki::opencl
