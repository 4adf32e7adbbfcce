// Launches, and what a program may ask about a kernel.
#include "hosts/opencl/core/launch.hpp"
#include "hosts/cuda/device.hpp"
#include "hosts/cuda/memory.hpp"
#include "hosts/cuda/modules.hpp"
#include "hosts/cuda/streams.hpp"
#include "hosts/opencl/core/shared.hpp"
#include "support/error.hpp"

#include <fmt/ranges.h>

#include <cstring>

namespace ki::cuda {
namespace {

using Argument = opencl::KernelObject::ArgumentValue;

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t shared = 0;
    cudaStream_t stream = nullptr;
    bool is_cooperative = false;
};

thread_local std::vector<Configuration> pushed;

std::size_t memory_in(const ir::Kernel& code, ir::Space space) {
    std::size_t total = 0;
    for (const ir::Object& object : code.objects)
        total += object.space == space && object.parameter == ir::none ? object.size : 0;
    return total;
}

std::size_t max_dynamic_shared(const Function& function) {
    const std::size_t limit = properties().sharedMemPerBlock;
    return function.max_dynamic_shared.value_or(limit - std::min(limit, memory_in(function.code(), ir::Space::Local)));
}

std::size_t resident_blocks(const Function& function, std::size_t threads, std::size_t dynamic_shared) {
    const cudaDeviceProp device = properties();
    if (threads > function.code().group_size_limit || dynamic_shared > max_dynamic_shared(function)) return 0;
    const std::size_t warps = std::max<std::size_t>((threads + ir::warp_size - 1) / ir::warp_size, 1);
    return std::min<std::size_t>(
        {static_cast<std::size_t>(device.maxBlocksPerMultiProcessor),
         device.maxThreadsPerMultiProcessor / ir::warp_size / warps,
         device.sharedMemPerMultiprocessor /
             std::max<std::size_t>(memory_in(function.code(), ir::Space::Local) + dynamic_shared, 1)});
}

ir::Range range_for(const Function& function, const Configuration& given) {
    const cudaDeviceProp device = properties();
    const ir::Index grid{given.grid.x, given.grid.y, given.grid.z};
    ir::Range range{.group_size = {given.block.x, given.block.y, given.block.z}, .sub_group_size = ir::warp_size};
    for (unsigned d = 0; d < 3; ++d) {
        require(grid[d] > 0 && std::cmp_less_equal(grid[d], device.maxGridSize[d]), cudaErrorInvalidConfiguration,
                "the grid {} is empty or beyond {}", grid, device.maxGridSize);
        require(range.group_size[d] > 0 && std::cmp_less_equal(range.group_size[d], device.maxThreadsDim[d]),
                cudaErrorInvalidConfiguration, "the block {} is empty or beyond {}", range.group_size,
                device.maxThreadsDim);
        range.global_size[d] = grid[d] * range.group_size[d];
        if (range.global_size[d] > 1) range.dimensions = d + 1;
    }
    const std::uint64_t threads = ir::volume(range.group_size);
    require(std::cmp_less_equal(threads, device.maxThreadsPerBlock), cudaErrorInvalidConfiguration,
            "a block has at most {} threads, not {}", device.maxThreadsPerBlock, threads);
    require(threads <= function.code().group_size_limit, cudaErrorInvalidValue,
            "its launch bounds allow {} threads, not {}", function.code().group_size_limit, threads);
    require(memory_in(function.code(), ir::Space::Local) <= device.sharedMemPerBlock, cudaErrorLaunchOutOfResources,
            "it has more than {} bytes of static shared memory", device.sharedMemPerBlock);
    require(given.shared <= max_dynamic_shared(function), cudaErrorInvalidValue,
            "it may have {} bytes of dynamic shared memory, not {}", max_dynamic_shared(function), given.shared);
    const std::uint64_t resident = resident_blocks(function, threads, given.shared) * ir::multiprocessors;
    require(!given.is_cooperative || ir::volume(grid) <= resident, cudaErrorCooperativeLaunchTooLarge,
            "only {} of its blocks fit the device at once", resident);
    return range;
}

/// An address that is in no allocation keeps its value, and leads to no bytes.
Argument pointer_argument(const void* value) {
    std::uintptr_t address = 0;
    std::memcpy(&address, value, sizeof address);
    if (const auto found = context()->shared->find(address); found.memory)
        return opencl::argument_for(found.memory, found.offset);
    if (address == 0) return {.is_set = true};
    const std::uintptr_t base = std::max<std::uintptr_t>(address / ir::max_alignment, 1) * ir::max_alignment;
    return {.is_set = true, .start = address - base, .host = base, .host_size = 0};
}

std::vector<Argument> arguments_for(const Function& function, void** given, const Configuration& configuration) {
    const std::vector<Ref<Memory>> variables = variables_of(function);
    std::vector<Argument> arguments;
    for (const ir::Parameter& parameter : function.code().parameters) {
        const Ref<Memory>& variable = variables[arguments.size()];
        require(parameter.variable || given != nullptr, cudaErrorInvalidValue, "the arguments are null");
        if (variable && parameter.variable->symbol == ir::grid_symbol) {
            // Each launch has a barrier of its own.
            const opencl::DeviceAccess access(variable.get(), true);
            *reinterpret_cast<ir::GridState*>(variable->data()) = {.is_cooperative =
                                                                       configuration.is_cooperative ? 1U : 0U};
            variable->allocation->uses = {};
        }
        if (variable) arguments.push_back(opencl::argument_for(variable));
        else if (parameter.variable) arguments.push_back({.is_set = true, .local_size = configuration.shared});
        else if (parameter.member)
            arguments.push_back(
                pointer_argument(arguments[parameter.member->holder].bytes.data() + parameter.member->offset));
        else if (parameter.is_pointer()) arguments.push_back(pointer_argument(given[arguments.size()]));
        else
            arguments.push_back(
                {.is_set = true,
                 .bytes = std::string(static_cast<const char*>(given[arguments.size()]), parameter.layout.size)});
    }
    return arguments;
}

/// A launch runs before its call returns, so the host could never end such a wait.
void refuse_wait_for_host(const opencl::Launch& launch, const findings::Finding& finding) {
    const auto* const deadlock = std::get_if<findings::Deadlock>(&finding.detail);
    if (deadlock == nullptr) return;
    for (const auto& wait : deadlock->waits)
        if (const std::uint32_t parameter =
                wait.object == ir::none ? ir::none : launch.code.objects[wait.object].parameter;
            parameter != ir::none && launch.memories[parameter] &&
            launch.memories[parameter]->allocation->sharing == Sharing::Host)
            throw Unsupported(fmt::format(
                "kernel {} waits for pinned memory to change, and ki-emu does not run the host beside a kernel",
                launch.code.name));
}

/// As on a device, it is later calls that fail.
void run(opencl::Launch& launch) {
    launch.inspect = std::bind_front(refuse_wait_for_host, std::cref(launch));
    for (const Ref<Memory>& memory : launch.memories) {
        if (!memory || memory->allocation->sharing != Sharing::Host) continue;
        opencl::command_order().settle({reinterpret_cast<std::uintptr_t>(memory->data()), memory->size});
    }
    try {
        for (const session::Report& report : launch.run().reports) {
            const auto* const fault =
                report.record ? std::get_if<findings::ItemFault>(&report.record->detail) : nullptr;
            if (fault != nullptr && fault->rule == ir::Rule::Assertion) set_sticky_error(cudaErrorAssert);
            else if (fault != nullptr && fault->rule == ir::Rule::Reachable) set_sticky_error(cudaErrorLaunchFailure);
        }
    } catch (const Error&) {
        set_sticky_error(cudaErrorLaunchFailure);
    }
    for (const Ref<Memory>& memory : launch.memories) guard_until_awaited(memory);
}

void launch(const void* kernel, void** arguments, const Configuration& configuration) {
    const Function& function = function_at(kernel);
    ir::Range range;
    try {
        range = range_for(function, configuration);
    } catch (const Error& error) {
        // Few programs ask whether a launch has failed.
        static auto* const told = new std::set<std::pair<const void*, int>>;
        if (told->emplace(kernel, error.code).second)
            opencl::process_log().say(fmt::format("kernel {} is not launched: {}", function.code().name, error.what()));
        throw;
    }
    opencl::Launch prepared(context(), function.executable, arguments_for(function, arguments, configuration), range);
    prepared.is_cooperative = configuration.is_cooperative;
    run_in(configuration.stream, function.code().name, [&] { run(prepared); });
}

} // namespace
} // namespace ki::cuda

using namespace ki;
using namespace ki::cuda;

// NOLINTBEGIN(bugprone-reserved-identifier): Clang calls these for <<<...>>>.

KI_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    pushed.push_back({grid, block, shared, stream});
    return 0;
}

KI_API cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream) {
    const Configuration last = pushed.empty() ? Configuration{0, 0} : pushed.back();
    if (!pushed.empty()) pushed.pop_back();
    std::tie(*grid, *block, *shared, *stream) = std::tie(last.grid, last.block, last.shared, last.stream);
    return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier)

KI_API cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                                    cudaStream_t stream) {
    return on_device([&] { launch(kernel, arguments, {grid, block, shared, stream}); });
}

KI_API cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                               size_t shared, cudaStream_t stream) {
    return on_device([&] { launch(kernel, arguments, {grid, block, shared, stream, true}); });
}

/// The other attributes are hints.
KI_API cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* given, const void* kernel, void** arguments) {
    return on_device([&] {
        require(given != nullptr, cudaErrorInvalidValue, "the configuration is null");
        Configuration configuration{given->gridDim, given->blockDim, given->dynamicSmemBytes, given->stream};
        for (const cudaLaunchAttribute& attribute : std::span(given->attrs, given->numAttrs)) {
            if (attribute.id == cudaLaunchAttributeClusterDimension)
                throw Unsupported("ki-emu does not support clusters");
            configuration.is_cooperative |=
                attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
        }
        launch(kernel, arguments, configuration);
    });
}

KI_API cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return guard([&] {
        const Function& function = function_at(kernel);
        output(attributes) = {.sharedSizeBytes = memory_in(function.code(), ir::Space::Local),
                              .localSizeBytes = memory_in(function.code(), ir::Space::Private),
                              .maxThreadsPerBlock = std::min(static_cast<int>(function.code().group_size_limit),
                                                             properties().maxThreadsPerBlock),
                              .numRegs = 32,
                              .ptxVersion = static_cast<int>(architecture_of(function)),
                              .binaryVersion = static_cast<int>(architecture_of(function)),
                              .maxDynamicSharedSizeBytes = static_cast<int>(max_dynamic_shared(function)),
                              .preferredShmemCarveout = -1};
    });
}

KI_API cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return guard([&] {
        Function& function = function_at(kernel);
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
        const std::size_t limit = properties().sharedMemPerBlockOptin;
        require(value >= 0 && value + memory_in(function.code(), ir::Space::Local) <= limit, cudaErrorInvalidValue,
                "a block has at most {} bytes of shared memory", limit);
        function.max_dynamic_shared = value;
    });
}

KI_API cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
    return guard([&] { function_at(kernel); });
}

KI_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block_size,
                                                                 size_t shared) {
    return guard([&] {
        require(block_size > 0, cudaErrorInvalidValue, "the block is empty");
        output(blocks) = static_cast<int>(resident_blocks(function_at(kernel), block_size, shared));
    });
}

KI_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                          int block_size, size_t shared,
                                                                          unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared);
}
