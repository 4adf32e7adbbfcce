// The one path by which commands are enqueued.
#pragma once

#include "hosts/opencl/api/boundary.hpp"
#include "hosts/opencl/core/event.hpp"
#include "hosts/opencl/core/memory.hpp"

namespace ki::opencl {

struct CommandTraits {
    std::string kernel;
    bool outlasts_call = false; ///< The host's memory stays in its hands until the host waits.
    bool is_concurrent = false; ///< As in Event.
};

class Command {
public:
    /// Checks the queue and the events to wait for.
    Command(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event);

    /// An object that the command uses, which must be of the queue's context.
    template <class T> Ref<T> use(typename T::Api handle) const {
        Ref<T> object = get<T>(handle);
        require(object->context == m_queue->context, CL_INVALID_CONTEXT,
                "an object belongs to another context than the queue");
        return object;
    }
    Ref<Memory> buffer(cl_mem handle) const;
    Ref<Memory> image(cl_mem handle) const;

    Context& context() const { return *m_queue->context; }

    void submit(cl_command_type type, std::function<void()> action = {}, cl_bool is_blocking = CL_FALSE,
                const CommandTraits& traits = {}) const;

    /// Checks the host's access and the overlap, and submits a copy.
    void transfer(cl_command_type type, const Window& target, const Window& source, const ir::Index& region,
                  cl_bool is_blocking = CL_FALSE) const;
    void fill(cl_command_type type, const Window& target, std::vector<std::byte> pattern,
              const ir::Index& region) const;
    void* map(cl_command_type type, const Window& window, const ir::Index& region, cl_map_flags flags,
              cl_bool is_blocking) const;

    void unmap(cl_command_type type, const Ref<Memory>& memory, const void* pointer) const;
    void migrate(cl_command_type type, cl_mem_migration_flags flags) const;

private:
    Ref<Queue> m_queue;
    std::vector<Ref<Event>> m_waits;
    cl_event* m_event;
};

/// These throw unless the region lies within the object.
Window buffer_window(Ref<Memory> buffer, std::uint64_t offset, std::uint64_t size);
Window host_window(const void* pointer);

/// A copy of a pattern that is to fill `size` bytes from `offset` on.
std::vector<std::byte> pattern_for(const void* pattern, std::size_t pattern_size, std::uint64_t offset,
                                   std::uint64_t size);

} // namespace ki::opencl
