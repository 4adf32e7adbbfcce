#include "hosts/opencl/api/command.hpp"

namespace ki::opencl {

Command::Command(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event)
    : m_queue(get<Queue>(queue)), m_event(event) {
    require((wait_count == 0) == (waits == nullptr), CL_INVALID_EVENT_WAIT_LIST,
            "the list of events does not fit its count of {}", wait_count);
    for (cl_event handle : std::span(waits, wait_count))
        require(m_waits.emplace_back(get<Event>(handle, CL_INVALID_EVENT_WAIT_LIST))->context == m_queue->context,
                CL_INVALID_CONTEXT, "an event belongs to another context than the queue");
}

Ref<Memory> Command::buffer(cl_mem handle) const {
    Ref<Memory> memory = use<Memory>(handle);
    require(!memory->image, CL_INVALID_MEM_OBJECT, "an image is given for a buffer");
    memory->check_layout_known();
    return memory;
}

Ref<Memory> Command::image(cl_mem handle) const {
    Ref<Memory> memory = use<Memory>(handle);
    require(memory->image.has_value(), CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
    return memory;
}

void Command::submit(cl_command_type type, std::function<void()> action, cl_bool is_blocking) const {
    if (m_queue->recording != nullptr) {
        if (action) m_queue->recording->push_back(std::move(action));
        return;
    }
    const Ref<Event> event = make_member<Event>(m_queue->context);
    event->queue = m_queue;
    event->type = type;
    event->submit(m_waits, std::move(action));
    if (is_blocking != CL_FALSE)
        require(event->wait() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "a command that this one waits for has failed");
    if (m_event != nullptr) *m_event = event->publish();
}

void Command::transfer(cl_command_type type, const Window& target, const Window& source, const ir::Index& region,
                       cl_bool is_blocking) const {
    if (source.memory && !target.memory) source.memory->check_host_access(true, false);
    if (target.memory && !source.memory) target.memory->check_host_access(false, true);
    if (source.memory && target.memory)
        require(!overlap(target, source, region), CL_MEM_COPY_OVERLAP,
                "the source at byte {} and the target at byte {} overlap, with {} slices of {} rows of {} bytes, and "
                "pitches of {} and {}",
                source.offset, target.offset, region[2], region[1], region[0], source.row_step, source.slice_step);
    submit(
        type,
        [=, call = current_call] {
            // This is how OpenCL lets a host synchronise the memory of CL_MEM_USE_HOST_PTR.
            const bool is_in_place = target.start() == source.start();
            if (source.memory && !is_in_place) source.memory->check_unmapped(false, call);
            if (target.memory && !is_in_place) target.memory->check_unmapped(true, call);
            if (source.memory && (!target.memory || target.memory->allocation->is_open)) show_to_host(source, region);
            copy(target, source, region);
        },
        is_blocking);
}

void Command::fill(cl_command_type type, const Window& target, std::vector<std::byte> pattern,
                   const ir::Index& region) const {
    submit(type, [=, pattern = std::move(pattern), call = current_call] {
        if (target.memory) target.memory->check_unmapped(true, call);
        opencl::fill(target, pattern, region);
    });
}

void* Command::map(cl_command_type type, const Window& window, const ir::Index& region, cl_map_flags flags,
                   cl_bool is_blocking) const {
    require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
            CL_INVALID_VALUE, "the flags {:#x} of the map do not go together", flags);
    const bool writes = flags != CL_MAP_READ;
    Memory& memory = *window.memory;
    memory.check_host_access((flags & CL_MAP_READ) != 0, writes && flags != 0);
    submit(
        type,
        [=, &memory] {
            if (!memory.is_fine_grained())
                memory.allocation->mappings.push_back(
                    {window.start(), memory.serial, memory.name(), memory.offset, memory.offset + memory.size, writes});
            if (flags == CL_MAP_READ) show_to_host(window, region);
            // What the host then writes cannot be seen.
            if (writes) define(window, region);
        },
        is_blocking);
    if (!memory.is_fine_grained()) memory.add_map(window.start());
    return window.start();
}

void Command::unmap(cl_command_type type, const Ref<Memory>& memory, const void* pointer) const {
    memory->remove_map(pointer);
    submit(type, [=] {
        std::vector<Allocation::Mapping>& mappings = memory->allocation->mappings;
        const auto own = std::ranges::find_if(mappings, [&](const Allocation::Mapping& mapping) {
            return mapping.pointer == pointer && mapping.serial == memory->serial;
        });
        if (own != mappings.end()) mappings.erase(own);
    });
}

void Command::migrate(cl_command_type type, cl_mem_migration_flags flags) const {
    require((flags & ~cl_mem_migration_flags{CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}) ==
                0,
            CL_INVALID_VALUE, "the flags {:#x} have unknown bits", flags);
    submit(type);
}

std::vector<std::byte> pattern_for(const void* pattern, std::size_t pattern_size, std::uint64_t offset,
                                   std::uint64_t size) {
    require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16),
            CL_INVALID_VALUE, "a pattern has 1, 2, 4, ... or 128 bytes");
    require((offset | size) % pattern_size == 0, CL_INVALID_VALUE,
            "the offset and the size must be multiples of the pattern's {} bytes", pattern_size);
    const auto* bytes = static_cast<const std::byte*>(pattern);
    return {bytes, bytes + pattern_size};
}

Window buffer_window(Ref<Memory> buffer, std::uint64_t offset, std::uint64_t size) {
    if (offset > buffer->size || size > buffer->size - offset)
        throw Error(CL_INVALID_VALUE,
                    fmt::format("{} bytes at offset {} do not lie within {}", size, offset, buffer->name()));
    return {.memory = std::move(buffer), .offset = offset};
}

Window host_window(const void* pointer) {
    require(pointer != nullptr, CL_INVALID_VALUE, "the host's pointer is null");
    return {.host = static_cast<std::byte*>(const_cast<void*>(pointer))};
}

} // namespace ki::opencl
