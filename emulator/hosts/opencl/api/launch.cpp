#include "hosts/opencl/api/command.hpp"
#include "hosts/opencl/core/built_in_launch.hpp"
#include "hosts/opencl/core/device_queue.hpp"
#include "runtime/device.hpp"

#include <fmt/ranges.h>

using namespace ki;
using namespace ki::opencl;

namespace {

void check_group_size(const KernelObject& kernel, const ir::Range& range) {
    const std::uint64_t limit = options().max_group_size;
    const auto size = std::span(range.group_size).first(range.dimensions);
    const auto& required = kernel.code.required_group_size;
    require(std::ranges::min(size) > 0, CL_INVALID_WORK_GROUP_SIZE, "a group of {} is empty", size);
    require(std::ranges::max(size) <= limit, CL_INVALID_WORK_ITEM_SIZE, "a group of {} is longer than the limit of {}",
            size, limit);
    require(ir::volume(range.group_size) <= limit, CL_INVALID_WORK_GROUP_SIZE,
            "a group of {} has more work-items than the limit of {}", size, limit);
    require(required[0] == 0 || std::ranges::equal(required, range.group_size), CL_INVALID_WORK_GROUP_SIZE,
            "kernel {} requires the group size {}, not {}", kernel.code.name, required, size);
    for (unsigned d = 0; d < 3 && kernel.executable->needs_uniform_groups; ++d)
        require(range.global_size[d] % range.group_size[d] == 0, CL_INVALID_WORK_GROUP_SIZE,
                "the global size {} is no multiple of the group size {}, which needs -cl-std=CL3.0 and no "
                "-cl-uniform-work-group-size",
                range.global_size[d], range.group_size[d]);
}

void launch(const Command& command, cl_command_type type, cl_kernel handle, cl_uint dimensions, const size_t* offset,
            const size_t* global_size, const size_t* group_size) {
    const Ref<KernelObject> kernel = command.use<KernelObject>(handle);
    // The draft launches a built-in with no dimensions, and PoCL with a range that means nothing.
    if (kernel->built_in() != nullptr && dimensions <= 3) {
        require(dimensions > 0 || offset == nullptr, CL_INVALID_GLOBAL_OFFSET,
                "a launch with no dimensions has no offset");
        require(dimensions > 0 || global_size == nullptr, CL_INVALID_GLOBAL_WORK_SIZE,
                "a launch with no dimensions has no global size");
        require(dimensions > 0 || group_size == nullptr, CL_INVALID_WORK_GROUP_SIZE,
                "a launch with no dimensions has no group size");
        command.submit(type, BuiltInLaunch(*kernel), CL_FALSE, {kernel->code.name});
        return;
    }
    if (!kernel->code.refusal.empty()) {
        const std::string message = fmt::format("cannot run kernel {}: {}", kernel->code.name, kernel->code.refusal);
        process_log().add_failure(message);
        throw Error(CL_INVALID_OPERATION, message);
    }
    require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not {}",
            dimensions);
    ir::Range range{.dimensions = dimensions, .sub_group_size = kernel->sub_group_size()};
    double items = 1;
    for (unsigned d = 0; d < dimensions; ++d) {
        range.global_size[d] = global_size == nullptr ? 0 : global_size[d];
        range.offset[d] = offset == nullptr ? 0 : offset[d];
        if (group_size != nullptr) range.group_size[d] = group_size[d];
        require(range.offset[d] <= SIZE_MAX - range.global_size[d], CL_INVALID_GLOBAL_OFFSET,
                "the offset {} makes a global id overflow", range.offset[d]);
        items *= static_cast<double>(range.global_size[d]);
    }
    require(items <= runtime::max_items, CL_INVALID_GLOBAL_WORK_SIZE, "a launch has at most {} work-items",
            runtime::max_items);
    if (const auto& required = kernel->code.required_group_size; group_size == nullptr && required[0] != 0)
        std::ranges::copy(required, range.group_size.begin());
    else if (group_size == nullptr)
        range.group_size = runtime::dividing_group_size(range.global_size, options().max_group_size);

    Launch launch(*kernel, range);
    if (items == 0) {
        command.submit(type);
        return;
    }
    check_group_size(*kernel, range);
    for (const auto& [space, limit] :
         {std::pair(ir::Space::Local, options().local_memory), {ir::Space::Private, runtime::max_private_size}}) {
        const std::uint64_t size = kernel->memory_in(space);
        require(size <= limit, CL_OUT_OF_RESOURCES, "kernel {} needs {} bytes of {} memory, and the limit is {}",
                kernel->code.name, size, name(space), limit);
    }
    const CommandTraits traits{.kernel = kernel->code.name, .is_concurrent = launch.shares_atomics_with_host()};
    command.submit(type, [launch = std::move(launch)]() mutable { run_with_children(launch); }, CL_FALSE, traits);
}

} // namespace

KI_API cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                     const size_t* global_size, const size_t* group_size, cl_uint wait_count,
                                     const cl_event* waits, cl_event* event) {
    return guard([&] {
        launch({queue, wait_count, waits, event}, CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset, global_size,
               group_size);
    });
}

KI_API cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                            cl_event* event) {
    const size_t one = 1;
    return guard([&] { launch({queue, wait_count, waits, event}, CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one); });
}
