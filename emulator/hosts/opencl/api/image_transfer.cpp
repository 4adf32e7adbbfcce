// The commands that move the contents of images.
#include "exec/ops/scalars.hpp"
#include "hosts/opencl/api/command.hpp"

#include <cmath>
#include <cstring>

using namespace ki;
using namespace ki::opencl;

namespace {

struct Box {
    Window window;
    ir::Index region; ///< In bytes along the first axis.
};

Box box_in(const Ref<Memory>& image, const size_t* origin, const size_t* region) {
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE, "the origin or the region is null");
    const auto& [format, size, steps] = *image->image;
    Box box{{image, nullptr, 0, steps[1], steps[2]}, {region[0] * steps[0], region[1], region[2]}};
    for (unsigned axis = 0; axis < 3; ++axis) {
        require(region[axis] > 0 && origin[axis] < size[axis] && region[axis] <= size[axis] - origin[axis],
                CL_INVALID_VALUE, "along axis {}, {} texels from {} on do not lie within the image's {}", axis,
                region[axis], origin[axis], size[axis]);
        box.window.offset += origin[axis] * steps[axis];
    }
    return box;
}

/// The other side of a transfer of `box`. A pitch of zero stands for the tightest.
Window with_pitches(Window window, const Box& box, size_t row_pitch = 0, size_t slice_pitch = 0) {
    require(slice_pitch == 0 || box.window.memory->slice_pitch() != 0, CL_INVALID_VALUE,
            "an image without slices or layers takes no slice pitch");
    const bool has_layers_as_rows = box.window.memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    window.row_step = std::max(row_pitch, has_layers_as_rows ? slice_pitch : 0);
    if (window.row_step == 0) window.row_step = box.region[0];
    window.slice_step = slice_pitch == 0 || box.region[2] == 1 ? window.row_step * box.region[1] : slice_pitch;
    require(window.row_step >= box.region[0] && window.slice_step / box.region[1] >= window.row_step, CL_INVALID_VALUE,
            "the pitches are too small for the region");
    return window;
}

Window in_buffer(const Ref<Memory>& buffer, size_t offset, const Box& box) {
    require(box.window.memory->parent != buffer, CL_INVALID_MEM_OBJECT, "the image is made from the buffer");
    return with_pitches(buffer_window(buffer, offset, ir::volume(box.region)), box);
}

std::uint64_t channel_bits(const ir::ChannelType& type, std::uint32_t given) {
    const auto real = std::bit_cast<float>(given);
    if (type.stored.kind == ir::Scalar::Kind::Float)
        return type.stored.size == 4 ? given : ops::float_bits(type.stored, real);
    const bool is_signed = type.stored.kind == ir::Scalar::Kind::Signed;
    const double high = std::ldexp(1.0, (8 * type.stored.size) - (is_signed ? 1 : 0)) - 1;
    double value = is_signed ? static_cast<double>(static_cast<std::int32_t>(given)) : given;
    if (type.is_normalized) value = std::isnan(real) ? 0 : std::nearbyint(real * static_cast<float>(high));
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::clamp(value, is_signed ? -high - 1 : 0, high)));
}

std::vector<std::byte> texel_of(ir::ImageFormat format, const void* colour) {
    require(colour != nullptr, CL_INVALID_VALUE, "the colour is null");
    std::array<std::uint32_t, 4> components{};
    std::memcpy(components.data(), colour, sizeof components);
    std::vector<std::byte> texel(format.texel_size());
    const std::size_t size = format.type->stored.size;
    // Where components share a channel, the first counts.
    for (unsigned component = 4; component-- > 0;) {
        const std::uint64_t bits = channel_bits(*format.type, components.at(component));
        if (const unsigned channel = format.order->source_of(component); channel < format.order->channels)
            std::memcpy(&texel[channel * size], &bits, size);
    }
    return texel;
}

} // namespace

KI_API cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t* origin,
                                 const size_t* region, size_t row_pitch, size_t slice_pitch, void* pointer,
                                 cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        command.transfer(CL_COMMAND_READ_IMAGE, with_pitches(host_window(pointer), box, row_pitch, slice_pitch),
                         box.window, box.region, is_blocking);
    });
}

KI_API cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t* origin,
                                  const size_t* region, size_t row_pitch, size_t slice_pitch, const void* pointer,
                                  cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        command.transfer(CL_COMMAND_WRITE_IMAGE, box.window,
                         with_pitches(host_window(pointer), box, row_pitch, slice_pitch), box.region, is_blocking);
    });
}

KI_API cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                                 const size_t* target_origin, const size_t* region, cl_uint wait_count,
                                 const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Ref<Memory> from = command.image(source);
        const Ref<Memory> to = command.image(target);
        require(from->image->format == to->image->format, CL_IMAGE_FORMAT_MISMATCH,
                "the images have different formats");
        const Box box = box_in(from, source_origin, region);
        command.transfer(CL_COMMAND_COPY_IMAGE, box_in(to, target_origin, region).window, box.window, box.region);
    });
}

KI_API cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                         const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                         cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        command.transfer(CL_COMMAND_COPY_IMAGE_TO_BUFFER, in_buffer(command.buffer(buffer), offset, box), box.window,
                         box.region);
    });
}

KI_API cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                         const size_t* origin, const size_t* region, cl_uint wait_count,
                                         const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        command.transfer(CL_COMMAND_COPY_BUFFER_TO_IMAGE, box.window, in_buffer(command.buffer(buffer), offset, box),
                         box.region);
    });
}

KI_API cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                                 const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return guard([&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        command.fill(CL_COMMAND_FILL_IMAGE, box.window, texel_of(box.window.memory->image->format, colour), box.region);
    });
}

KI_API void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool is_blocking, cl_map_flags flags,
                               const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                               cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* error) {
    return create(error, [&] {
        const Command command(queue, wait_count, waits, event);
        const Box box = box_in(command.image(image), origin, region);
        const std::uint64_t slice = box.window.memory->slice_pitch();
        require(row_pitch != nullptr && (slice_pitch != nullptr || slice == 0), CL_INVALID_VALUE,
                "there is no room for a pitch");
        *row_pitch = box.window.row_step;
        if (slice_pitch != nullptr) *slice_pitch = slice;
        return command.map(CL_COMMAND_MAP_IMAGE, box.window, box.region, flags, is_blocking);
    });
}
