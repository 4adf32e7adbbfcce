#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/api/memory.hpp"

using namespace ki;
using namespace ki::opencl;

namespace {

/// In the order of ir::image_shapes.
constexpr std::array<cl_mem_object_type, ir::image_shapes.size()> image_types{
    CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};

std::uint8_t shape_of(cl_mem_object_type type, cl_int code) {
    const auto* found = std::ranges::find(image_types, type);
    require(found != image_types.end(), code, "{:#x} is no type of image", type);
    return static_cast<std::uint8_t>(found - image_types.begin());
}

ir::ImageFormat format_of(const cl_image_format* given) {
    require(given != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
    const auto [order, type] = *given;
    require(order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{:#x} and {:#x} are no channel order and type", order, type);
    const ir::ImageFormat format{std::ranges::find(ir::channel_orders, order, &ir::ChannelOrder::number),
                                 std::ranges::find(ir::channel_types, type, &ir::ChannelType::number)};
    require(format.order != ir::channel_orders.end() && format.type != ir::channel_types.end(),
            CL_IMAGE_FORMAT_NOT_SUPPORTED, "ki-emu does not support packed, padded, depth or sRGB formats");
    require(format.is_valid(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the order {} cannot have the type {}",
            format.order->name, format.type->name);
    return format;
}

ir::Index size_of(const cl_image_desc& description, const ir::ImageShape& shape) {
    ir::Index size{description.image_width, description.image_height, description.image_depth};
    if (shape.is_array) size.at(shape.dimensions) = description.image_array_size;
    std::size_t limit = shape.dimensions == 3 ? max_3d_image_size : max_image_size;
    if (description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) limit = max_image_buffer_size;
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (axis >= shape.axes()) size[axis] = 1;
        if (axis == shape.dimensions) limit = max_image_layers;
        require(size[axis] > 0 && size[axis] <= limit, CL_INVALID_IMAGE_SIZE,
                "the size along axis {} must be from 1 to {}, not {}", axis, limit, size[axis]);
    }
    return size;
}

/// How the texels lie in the host's memory.
ir::ImageLayout with_pitches(ir::ImageLayout layout, const cl_image_desc& description, const ir::ImageShape& shape,
                             bool has_pointer) {
    const std::size_t slice_pitch = shape.is_array || shape.dimensions == 3 ? description.image_slice_pitch : 0;
    require(has_pointer || (description.image_row_pitch | slice_pitch) == 0, CL_INVALID_IMAGE_DESCRIPTOR,
            "there are pitches and no host pointer");
    const std::uint64_t row = description.image_row_pitch == 0 ? layout.steps[1] : description.image_row_pitch;
    require(row >= layout.steps[1] && row % layout.steps[0] == 0 && row <= max_allocation(),
            CL_INVALID_IMAGE_DESCRIPTOR, "the row pitch {} does not fit rows of {} bytes", row, layout.steps[1]);
    const std::uint64_t rows = shape.dimensions == 1 ? row : row * layout.size[1];
    const std::uint64_t slice = slice_pitch == 0 ? rows : slice_pitch;
    require(slice >= rows && slice % row == 0 && slice_pitch <= max_allocation(), CL_INVALID_IMAGE_DESCRIPTOR,
            "the slice pitch {} is no multiple of the row pitch that holds all rows", slice);
    layout.steps = {layout.steps[0], shape.dimensions == 1 ? slice : row,
                    shape.dimensions == 1 ? slice * layout.size[1] : slice};
    return layout;
}

cl_mem make_image(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                  const cl_image_format* format, const cl_image_desc* description, void* pointer) {
    const Ref<Memory> image = make_memory(get<Context>(context), properties, flags);
    const ir::ImageFormat own_format = format_of(format);
    require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the description is null");
    image->type = description->image_type;
    image->image_shape = shape_of(image->type, CL_INVALID_IMAGE_DESCRIPTOR);
    require((description->num_mip_levels | description->num_samples) == 0, CL_INVALID_IMAGE_DESCRIPTOR,
            "ki-emu does not support mipmaps or multi-sample images");
    const bool is_of_buffer = image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    require(is_of_buffer || description->buffer == nullptr,
            image->type == CL_MEM_OBJECT_IMAGE2D ? CL_INVALID_OPERATION : CL_INVALID_IMAGE_DESCRIPTOR,
            "only CL_MEM_OBJECT_IMAGE1D_BUFFER is made from another memory object");
    if (!is_of_buffer) Memory::check_host_pointer(flags, pointer);

    const ir::ImageShape& shape = ir::image_shapes.at(image->image_shape);
    const auto packed = ir::ImageLayout::packed(own_format, size_of(*description, shape));
    const ir::ImageLayout given = with_pitches(packed, *description, shape, pointer != nullptr || is_of_buffer);
    const ir::ImageLayout& layout = image->image.emplace((flags & CL_MEM_USE_HOST_PTR) != 0 ? given : packed);
    image->size = layout.steps[2] * layout.size[2];
    require(image->size <= max_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "an image has at most {} bytes, not {}; see KI_EMU_GLOBAL_MEMORY", max_allocation(), image->size);
    if (is_of_buffer) {
        const Ref<Memory> buffer = get<Memory>(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
        require(buffer->is_buffer() && buffer->context == image->context && image->size <= buffer->size,
                CL_INVALID_IMAGE_DESCRIPTOR, "{} is no buffer of the context with {} bytes or more", buffer->name(),
                image->size);
        image->share(buffer, 0);
        Memory::check_host_pointer(flags, pointer);
    } else {
        if (flags == 0) image->flags = CL_MEM_READ_WRITE;
        image->allocate(pointer);
    }
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0)
        copy({image, nullptr, 0, packed.steps[1], packed.steps[2]},
             {nullptr, static_cast<std::byte*>(pointer), 0, given.steps[1], given.steps[2]},
             {packed.steps[1], packed.size[1], packed.size[2]});
    return image->publish(image->name());
}

void describe(const Memory& image, cl_image_info name, const Info& info) {
    require(image.image.has_value(), CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
    const auto& [format, size, steps] = *image.image;
    const ir::ImageShape& shape = ir::image_shapes.at(image.image_shape);
    switch (name) {
    case CL_IMAGE_FORMAT: return info.put<cl_image_format>({format.order->number, format.type->number});
    case CL_IMAGE_ELEMENT_SIZE: return info.put<size_t>(steps[0]);
    case CL_IMAGE_ROW_PITCH: return info.put<size_t>(steps[1]);
    case CL_IMAGE_SLICE_PITCH: return info.put<size_t>(image.slice_pitch());
    case CL_IMAGE_WIDTH: return info.put<size_t>(size[0]);
    case CL_IMAGE_HEIGHT: return info.put<size_t>(shape.dimensions > 1 ? size[1] : 0);
    case CL_IMAGE_DEPTH: return info.put<size_t>(shape.dimensions > 2 ? size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return info.put<size_t>(shape.is_array ? size.at(shape.dimensions) : 0);
    case CL_IMAGE_BUFFER: return info.handle(image.parent ? image.parent->handle() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return info.put<cl_uint>(0);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                          const cl_image_format* format, const cl_image_desc* description,
                                          void* pointer, cl_int* error) {
    return create(error, [&] { return make_image(context, properties, flags, format, description, pointer); });
}

KI_API cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                            const cl_image_desc* description, void* pointer, cl_int* error) {
    return create(error, [&] { return make_image(context, nullptr, flags, format, description, pointer); });
}

KI_API cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                              size_t height, size_t row_pitch, void* pointer, cl_int* error) {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
    return create(error, [&] { return make_image(context, nullptr, flags, format, &description, pointer); });
}

KI_API cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* pointer,
                              cl_int* error) {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return create(error, [&] { return make_image(context, nullptr, flags, format, &description, pointer); });
}

KI_API cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                         cl_uint capacity, cl_image_format* formats, cl_uint* count) {
    return guard([&] {
        get<Context>(context);
        Memory::check_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
        shape_of(type, CL_INVALID_VALUE);
        std::vector<cl_image_format> all;
        for (const ir::ChannelOrder& order : ir::channel_orders)
            for (const ir::ChannelType& channel : ir::channel_types)
                if (ir::ImageFormat{&order, &channel}.is_valid()) all.push_back({order.number, channel.number});
        hand_out(all, capacity, formats, count);
    });
}

KI_API cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<Memory>(image), name, {capacity, value, size}); });
}
