#include "hosts/opencl/core/shared.hpp"

#include "exec/memory/address_space.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {
namespace {

/// An eighth of a process's addresses. A small allocation has 3 MiB of them.
constexpr std::uint64_t max_freed_extent = std::uint64_t{16} << 40U;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

[[noreturn]] void reject_freed(const char* what, const char* help, cl_int code) {
    const std::string message = fmt::format("{} is given a pointer that {}", current_call, what);
    report_fault({findings::Kind::UseAfterRelease, {current_call, what}, message, help});
    throw Error(code, message);
}

} // namespace

void SharedMemory::guard(const Memory& memory) {
    const Allocation& allocation = *memory.allocation;
    if (!allocation.pages || allocation.is_open || !command_order().is_on()) return;
    const bool can_be_mapped = allocation.sharing != Sharing::Device;
    allocation.pages->guard([=, name = memory.name(), creation = memory.creation](std::int64_t offset,
                                                                                  const session::HostStack& stack) {
        report_fault({findings::Kind::CommandRace,
                      {"unmapped"},
                      fmt::format("the host touches byte {} of {}, which {}", offset, name,
                                  can_be_mapped ? "it has not mapped" : "is the device's alone"),
                      can_be_mapped ? "use it between the end of a map and the unmap, or allocate it as fine-grained"
                                    : vocabulary().copy,
                      "",
                      creation.get(),
                      &stack});
    });
}

void SharedMemory::add(const Ref<Memory>& memory, bool is_owned) {
    guard(*memory);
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
    memory->creation = std::make_shared<session::HostStack>(session::HostStack::capture());
    add(memory, true);
    return memory;
}

void SharedMemory::add_buffer(const Ref<Memory>& buffer) {
    add(buffer, false);
    buffer->on_destruction([this, address = address_of(buffer->data())] { retire(address); });
}

void SharedMemory::free(const void* pointer, bool has_waited) {
    if (pointer == nullptr) return;
    std::unique_lock lock(m_mutex);
    const auto found = m_entries.find(address_of(pointer));
    const Ref<Memory> memory = found == m_entries.end() ? nullptr : found->second.owned;
    if (memory) retire(found->first);
    lock.unlock();
    if (!memory) reject_freed("has been freed, or starts no allocation", "free each allocation once", CL_INVALID_VALUE);
    if (has_waited) command_order().wait_for(memory->allocation->uses);
    if (!command_order().is_on()) return;
    std::optional<Running> by_host;
    if (Running::current == nullptr) {
        const auto command = std::make_shared<session::Command>(
            session::Command{.call = current_call, .stack = session::HostStack::capture()});
        command_order().follow_host(command->clock);
        by_host.emplace(command, nullptr);
    }
    memory->note_use(ir::writing_access, memory->all_bytes());
}

SharedMemory::~SharedMemory() {
    if (!options().reports_leaks) return;
    for (const auto& [address, entry] : m_entries)
        if (entry.owned)
            report_fault(
                {.kind = findings::Kind::LeakedObject,
                 .names = {"shared allocation"},
                 .message = fmt::format("the program releases a context without freeing {}", entry.owned->name()),
                 .help = "free each allocation once",
                 .stack = entry.owned->creation.get()});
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
