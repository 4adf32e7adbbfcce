// The commands that move the elements of tensors, by their coordinates.
#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/api/functions.hpp"
#include "hosts/opencl/core/transfers.hpp"
#include "tensors/compute.hpp"

namespace ki::opencl {
namespace {

using tensors::Sizes;

/// One side of a transfer.
struct Box {
    Window window;
    tensors::Tensor tensor;

    tensors::Operand operand() const {
        return window.memory ? window.memory->operand(tensor, window.offset) : tensors::Operand{tensor, window.start()};
    }

    TransferSide side() const {
        return {window.memory.get(), bytes_of(tensor, window.bytes({1, 1, 1}).runs()[0].begin)};
    }
};

Ref<Memory> tensor_in(const Command& command, cl_mem handle) {
    Ref<Memory> memory = command.use<Memory>(handle);
    require(memory->tensor.has_value(), CL_INVALID_MEM_OBJECT, "{} is no tensor", memory->name());
    return memory;
}

Sizes sizes_in(const size_t* given, std::size_t rank, const char* what) {
    require(given != nullptr, CL_INVALID_VALUE, "the {} is null", what);
    return {given, given + rank};
}

Box box_in(const Ref<Memory>& memory, const size_t* given_origin, const Sizes& region) {
    const tensors::Tensor& whole = memory->tensor->tensor;
    const Sizes origin = sizes_in(given_origin, whole.rank(), "origin");
    for (std::size_t axis = 0; axis < whole.rank(); ++axis)
        require(region[axis] > 0 && origin[axis] < whole.shape[axis] &&
                    region[axis] <= whole.shape[axis] - origin[axis],
                CL_INVALID_VALUE, "the region {} at {} is empty or does not lie within {}", tensors::text_of(region),
                tensors::text_of(origin), whole.text());
    return {{.memory = memory, .offset = whole.offset_of(origin)}, {whole.type, region, whole.strides}};
}

/// The memory is a row-major array, in which dimension i + 1 has the extent `pitches[i]`.
Box box_beside(const Box& other, Window window, const size_t* given_origin, const size_t* pitches) {
    const Sizes& region = other.tensor.shape;
    const Sizes origin = sizes_in(given_origin, region.size(), "origin");
    Sizes strides(region.size(), 1);
    long double stride = 1;
    long double end = 1;
    for (std::size_t axis = region.size(); axis-- > 0;) {
        end += stride * (static_cast<long double>(origin[axis]) + static_cast<long double>(region[axis] - 1));
        require(std::max(end, stride) * tensors::size_of(other.tensor.type) <= PTRDIFF_MAX, CL_INVALID_VALUE,
                "the origin or a pitch is too large");
        strides[axis] = static_cast<std::uint64_t>(stride);
        const std::uint64_t pitch =
            axis == 0 || pitches == nullptr || pitches[axis - 1] == 0 ? region[axis] : pitches[axis - 1];
        require(pitch >= region[axis], CL_INVALID_VALUE, "the pitch {} is less than the region's {} in dimension {}",
                pitch, region[axis], axis);
        stride *= static_cast<long double>(pitch);
    }
    const tensors::Tensor tensor{other.tensor.type, region, strides};
    window.offset = tensor.offset_of(origin);
    return {window.memory ? buffer_window(window.memory, window.offset, tensor.span()) : window, tensor};
}

void transfer(const Command& command, cl_command_type type, const Box& target, const Box& source, cl_bool is_blocking) {
    const Ref<Memory>& from = source.window.memory;
    const Ref<Memory>& to = target.window.memory;
    if (!to) from->check_host_access(true, false);
    if (!from) to->check_host_access(false, true);
    require(!tensors::overlap(target.operand(), source.operand()), CL_MEM_COPY_OVERLAP,
            "the source and the target overlap");
    const auto move = [=] {
        if (from && (!to || to->allocation->is_open) && !from->allocation->suspicions.empty())
            tensors::for_each_index(source.tensor.shape, [&](const Sizes& index) {
                show_to_host({.memory = from, .offset = source.window.offset + source.tensor.offset_of(index)},
                             {tensors::size_of(source.tensor.type), 1, 1});
            });
        tensors::copy(target.operand(), source.operand());
    };
    command.submit(type, [=] { opencl::transfer(target.side(), source.side(), is_blocking != CL_FALSE, move); },
                   is_blocking, {.outlasts_call = is_blocking == CL_FALSE});
}

/// Returns the tensor's side, and then the other.
std::pair<Box, Box> sides_of(const Command& command, cl_mem handle, const size_t* tensor_origin,
                             const size_t* memory_origin, const size_t* region, const size_t* pitches, cl_mem buffer,
                             const void* pointer) {
    const Ref<Memory> memory = tensor_in(command, handle);
    const Sizes& shape = memory->tensor->tensor.shape;
    require((buffer == nullptr) != (pointer == nullptr), CL_INVALID_VALUE, "give either a buffer or a host pointer");
    const Box own = box_in(memory, tensor_origin, region == nullptr ? shape : sizes_in(region, shape.size(), "region"));
    return {own, box_beside(own, buffer != nullptr ? Window{command.buffer(buffer)} : host_window(pointer),
                            memory_origin, pitches)};
}

cl_int copy_tensor(cl_command_queue queue, cl_mem source, cl_mem target, const cl_tensor_shape_exp* source_origin,
                   const cl_tensor_shape_exp* target_origin, const cl_tensor_shape_exp* given_region,
                   cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const auto body = [&] {
        const Command command(queue, wait_count, waits, event);
        const Ref<Memory> from = tensor_in(command, source);
        const Ref<Memory> to = tensor_in(command, target);
        const tensors::Tensor& first = from->tensor->tensor;
        const tensors::Tensor& second = to->tensor->tensor;
        require(first.rank() == second.rank() && first.type == second.type, CL_INVALID_VALUE,
                "{} and {} differ in rank or type", first.text(), second.text());
        const Sizes region = sizes_in(given_region, first.rank(), "region");
        transfer(command, CL_COMMAND_COPY_TENSOR_EXP, box_in(to, target_origin, region),
                 box_in(from, source_origin, region), CL_FALSE);
    };
    return guard(body, "clEnqueueCopyTensorEXP");
}

} // namespace

cl_int import_from_tensor(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking, const size_t* tensor_origin,
                          const size_t* memory_origin, const size_t* region, const size_t* pitches, cl_mem buffer,
                          void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const auto body = [&] {
        const Command command(queue, wait_count, waits, event);
        const auto [own, other] =
            sides_of(command, tensor, tensor_origin, memory_origin, region, pitches, buffer, pointer);
        transfer(command, CL_COMMAND_IMPORT_FROM_TENSOR_EXP, other, own, is_blocking);
    };
    return guard(body, "clEnqueueImportFromTensorEXP");
}

cl_int export_to_tensor(cl_command_queue queue, cl_mem tensor, cl_bool is_blocking, const size_t* tensor_origin,
                        const size_t* memory_origin, const size_t* region, const size_t* pitches, cl_mem buffer,
                        const void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const auto body = [&] {
        const Command command(queue, wait_count, waits, event);
        const auto [own, other] =
            sides_of(command, tensor, tensor_origin, memory_origin, region, pitches, buffer, pointer);
        transfer(command, CL_COMMAND_EXPORT_TO_TENSOR_EXP, own, other, is_blocking);
    };
    return guard(body, "clEnqueueExportToTensorEXP");
}

Functions tensor_functions() {
    return {
        {"clEnqueueImportFromTensorEXP", reinterpret_cast<void*>(clEnqueueImportFromTensorEXP_fn{import_from_tensor})},
        {"clEnqueueExportToTensorEXP", reinterpret_cast<void*>(clEnqueueExportToTensorEXP_fn{export_to_tensor})},
        {"clEnqueueCopyTensorEXP", reinterpret_cast<void*>(clEnqueueCopyTensorEXP_fn{copy_tensor})}};
}

} // namespace ki::opencl
