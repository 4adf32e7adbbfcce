// Memory that a kernel knows by its address, which is also the host's: shared virtual memory, Intel's unified shared
// memory, and buffers with a device address.
#pragma once

#include "hosts/opencl/core/memory.hpp"

#include <deque>
#include <set>

namespace ki::opencl {

/// A context's.
class SharedMemory {
public:
    SharedMemory() = default;
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory(); // NOLINT(bugprone-exception-escape)

    /// It lives until it is freed or its context ends, and while a command uses it.
    Ref<Memory> allocate(Sharing sharing, cl_svm_mem_flags flags, std::uint64_t size);
    /// Reports and throws unless `pointer` starts an allocation. Unless the call `has_waited` for all commands, it may
    /// race with them.
    void free(const void* pointer, bool has_waited = false);
    /// A buffer counts as freed once it is destroyed.
    void add_buffer(const Ref<Memory>& buffer);

    struct Found {
        Ref<Memory> memory; ///< Null if it has been freed.
        std::uint64_t size = 0; ///< Zero if there is no allocation.
        std::int64_t offset = 0;

        bool is_inside() const { return size != 0 && offset >= 0 && static_cast<std::uint64_t>(offset) <= size; }
    };
    /// The allocation that an address is in, or else has strayed from.
    Found find(std::uintptr_t address) const;
    /// The allocation that a pointer leads into or just past, as a window from there on. Any other is the host's own.
    /// Reports and throws `code` if it has been freed.
    Window window_at(const void* pointer, cl_int code = CL_INVALID_VALUE) const;
    std::vector<Ref<Memory>> all() const;

private:
    struct Entry {
        Ref<Memory> owned;
        std::weak_ptr<Memory> memory;
        Ref<Pages> pages;
        std::uint64_t size = 0;
    };

    void add(const Ref<Memory>& memory, bool is_owned);
    void retire(std::uintptr_t address);
    static void guard(const Memory& memory);

    /// A buffer may be destroyed while it is held.
    mutable std::recursive_mutex m_mutex;
    std::map<std::uintptr_t, Entry> m_entries;
    std::set<std::uintptr_t> m_live;
    /// Freed allocations keep their addresses, so that a use is recognised.
    std::deque<std::uintptr_t> m_freed;
    std::uint64_t m_freed_extent = 0;
};

} // namespace ki::opencl
