#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/core/maps.hpp"
#include "hosts/opencl/core/transfers.hpp"

namespace ki::opencl {

Command::Command(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event)
    : m_queue(get<Queue>(queue)), m_event(event) {
    require(!m_queue->size, CL_INVALID_COMMAND_QUEUE, "the queue is on the device");
    require((wait_count == 0) == (waits == nullptr), CL_INVALID_EVENT_WAIT_LIST,
            "the list of events does not fit its count of {}", wait_count);
    for (cl_event handle : std::span(waits, wait_count))
        require(m_waits.emplace_back(get<Event>(handle, CL_INVALID_EVENT_WAIT_LIST))->context == m_queue->context,
                CL_INVALID_CONTEXT, "an event belongs to another context than the queue");
}

Ref<Memory> Command::buffer(cl_mem handle) const {
    Ref<Memory> memory = use<Memory>(handle);
    require(memory->is_buffer(), CL_INVALID_MEM_OBJECT, "{} is given for a buffer", memory->name());
    memory->check_layout_known();
    return memory;
}

Ref<Memory> Command::image(cl_mem handle) const {
    Ref<Memory> memory = use<Memory>(handle);
    require(memory->image.has_value(), CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
    return memory;
}

void Command::submit(cl_command_type type, std::function<void()> action, cl_bool is_blocking,
                     const CommandTraits& traits) const {
    Context& context = *m_queue->context;
    session::Command command{.call = current_call, .kernel = traits.kernel, .queue = m_queue->number};
    if (action) command.stack.capture_python();
    // Otherwise a report can only be about this command, and is made while the call is on the stack.
    if (action && (m_queue->record || traits.outlasts_call || context.has_parallel_commands ||
                   ++context.commands <= always_traced_commands))
        command.stack.capture_native();
    if (m_queue->record) {
        m_queue->record(std::move(command), type, std::move(action));
        return;
    }
    const Ref<Event> event = make_member<Event>(m_queue->context);
    event->queue = m_queue;
    event->type = type;
    event->is_concurrent = traits.is_concurrent;
    *event->command = std::move(command);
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
    submit(type, [=] { opencl::transfer(target, source, region, is_blocking != CL_FALSE); }, is_blocking,
           {.outlasts_call = is_blocking == CL_FALSE && !(target.memory && source.memory)});
}

void Command::fill(cl_command_type type, const Window& target, std::vector<std::byte> pattern,
                   const ir::Index& region) const {
    const auto action = [=, pattern = std::move(pattern)] {
        opencl::transfer({target.memory.get(), target.bytes(region)}, {}, false,
                         [&] { opencl::fill(target, pattern, region); });
    };
    submit(type, action, CL_FALSE, {.outlasts_call = !target.memory});
}

void* Command::map(cl_command_type type, const Window& window, const ir::Index& region, cl_map_flags flags,
                   cl_bool is_blocking) const {
    require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
            CL_INVALID_VALUE, "the flags {:#x} of the map do not go together", flags);
    window.memory->check_host_access((flags & CL_MAP_READ) != 0, flags != CL_MAP_READ && flags != 0);
    std::function<void()> action = enqueue_map(window, region, flags, is_blocking != CL_FALSE);
    try {
        submit(type, std::move(action), is_blocking, {.outlasts_call = is_blocking == CL_FALSE});
    } catch (const Error&) {
        forget_map(*window.memory, window.host_start());
        throw;
    }
    return window.host_start();
}

void Command::unmap(cl_command_type type, const Ref<Memory>& memory, const void* pointer) const {
    submit(type, enqueue_unmap(memory, pointer));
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
