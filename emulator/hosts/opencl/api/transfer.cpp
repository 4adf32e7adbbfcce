// The commands that move the contents of buffers.
#include "hosts/opencl/api/command.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

ir::Index line_of(size_t size) { return {size, 1, 1}; }

ir::Index box_of(const size_t* region) {
    require(region != nullptr && region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE,
            "the region is null or empty");
    return {region[0], region[1], region[2]};
}

/// Moves a window to a box at `origin`. A pitch of zero stands for the tightest.
Window at_box(Window window, const size_t* origin, const ir::Index& region, size_t row_pitch, size_t slice_pitch) {
    using Wide = long double;
    require(origin != nullptr, CL_INVALID_VALUE, "the origin is null");
    window.row_step = row_pitch == 0 ? region[0] : row_pitch;
    require(window.row_step >= region[0], CL_INVALID_VALUE, "the row pitch {} is less than the region's width of {}",
            row_pitch, region[0]);
    const Wide rows = static_cast<Wide>(window.row_step) * region[1];
    const Wide slice = slice_pitch == 0 ? rows : slice_pitch;
    require(slice >= rows && slice_pitch % window.row_step == 0, CL_INVALID_VALUE,
            "the slice pitch {} is no multiple of the row pitch that holds {} rows", slice_pitch, region[1]);
    const auto last = [&](unsigned axis) { return static_cast<Wide>(origin[axis]) + region.at(axis) - 1; };
    const Wide end = last(0) + 1 + (last(1) * window.row_step) + (last(2) * slice);
    require(end <= (window.memory ? window.memory->size : PTRDIFF_MAX), CL_INVALID_VALUE,
            "the region ends at byte {}, past the end of its memory", end);
    window.slice_step = slice_pitch == 0 ? window.row_step * region[1] : slice_pitch;
    window.offset = origin[0] + (origin[1] * window.row_step) + (origin[2] * window.slice_step);
    return window;
}

} // namespace

KI_API cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset,
                                  size_t size, void* pointer, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window source = buffer_window(command.buffer(buffer), offset, size);
        command.transfer(CL_COMMAND_READ_BUFFER, host_window(pointer), source, line_of(size), is_blocking);
    });
}

KI_API cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset,
                                   size_t size, const void* pointer, cl_uint wait_count, const cl_event* waits,
                                   cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window target = buffer_window(command.buffer(buffer), offset, size);
        command.transfer(CL_COMMAND_WRITE_BUFFER, target, host_window(pointer), line_of(size), is_blocking);
    });
}

KI_API cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                                  size_t target_offset, size_t size, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        command.transfer(CL_COMMAND_COPY_BUFFER, buffer_window(command.buffer(target), target_offset, size),
                         buffer_window(command.buffer(source), source_offset, size), line_of(size));
    });
}

KI_API cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                                      const size_t* host_origin, const size_t* region, size_t row_pitch,
                                      size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* pointer,
                                      cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window source{command.buffer(buffer)};
        const ir::Index box = box_of(region);
        command.transfer(CL_COMMAND_READ_BUFFER_RECT,
                         at_box(host_window(pointer), host_origin, box, host_row_pitch, host_slice_pitch),
                         at_box(source, origin, box, row_pitch, slice_pitch), box, is_blocking);
    });
}

KI_API cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                                       const size_t* host_origin, const size_t* region, size_t row_pitch,
                                       size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                       const void* pointer, cl_uint wait_count, const cl_event* waits,
                                       cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window target{command.buffer(buffer)};
        const ir::Index box = box_of(region);
        command.transfer(CL_COMMAND_WRITE_BUFFER_RECT, at_box(target, origin, box, row_pitch, slice_pitch),
                         at_box(host_window(pointer), host_origin, box, host_row_pitch, host_slice_pitch), box,
                         is_blocking);
    });
}

KI_API cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                                      const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                                      size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                                      cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        Window from{command.buffer(source)};
        Window to{command.buffer(target)};
        const ir::Index box = box_of(region);
        from = at_box(from, source_origin, box, source_row_pitch, source_slice_pitch);
        to = at_box(to, target_origin, box, target_row_pitch, target_slice_pitch);
        require(source != target || (from.row_step == to.row_step && from.slice_step == to.slice_step),
                CL_INVALID_VALUE, "a copy within one buffer has different pitches");
        command.transfer(CL_COMMAND_COPY_BUFFER_RECT, to, from, box);
    });
}

KI_API cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                                  size_t offset, size_t size, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Window target = buffer_window(command.buffer(buffer), offset, size);
        command.fill(CL_COMMAND_FILL_BUFFER, target, pattern_for(pattern, pattern_size, offset, size), line_of(size));
    });
}

KI_API void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, cl_map_flags flags,
                                size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event,
                                cl_int* error) {
    return create(error, [&] {
        const Command command(queue, wait_count, waits, event);
        const Window window = buffer_window(command.buffer(buffer), offset, size);
        require(size > 0, CL_INVALID_VALUE, "the region is empty");
        return command.map(CL_COMMAND_MAP_BUFFER, window, line_of(size), flags, is_blocking);
    });
}

KI_API cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
                                      const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        command.unmap(CL_COMMAND_UNMAP_MEM_OBJECT, command.use<Memory>(handle), pointer);
    });
}

KI_API cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* memories,
                                         cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                                         cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        require(count > 0 && memories != nullptr, CL_INVALID_VALUE, "there is no memory object");
        for (cl_mem memory : std::span(memories, count)) command.use<Memory>(memory);
        command.migrate(CL_COMMAND_MIGRATE_MEM_OBJECTS, flags);
    });
}
