#include "hosts/opencl/core/kernel.hpp"

#include "hosts/opencl/api/info.hpp"

#include <CL/cl_ext.h>

#include <numeric>

using namespace ki;
using namespace ki::opencl;

namespace {

void describe(const KernelObject& kernel, cl_kernel_info name, const Info& info) {
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return info.text(kernel.code.symbol);
    case CL_KERNEL_NUM_ARGS: return info.put<cl_uint>(kernel.code.declared_parameters().size());
    case CL_KERNEL_REFERENCE_COUNT: return info.put<cl_uint>(kernel.references());
    case CL_KERNEL_CONTEXT: return info.handle(kernel.context->handle());
    case CL_KERNEL_PROGRAM: return info.handle(kernel.program->handle());
    case CL_KERNEL_ATTRIBUTES: return info.text(kernel.program->source ? kernel.code.attributes : "");
    default: Info::unknown(name);
    }
}

void describe(const ir::Parameter& parameter, cl_kernel_arg_info name, const Info& info) {
    constexpr std::array spaces{CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL};
    constexpr std::array<std::string_view, 3> accesses{"read_only", "write_only", "read_write"};
    const auto flag = [&](const char* word, cl_kernel_arg_type_qualifier bit) {
        return parameter.qualifiers.find(word) != std::string::npos ? bit : 0;
    };
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return info.put<cl_kernel_arg_address_qualifier>(spaces.at(static_cast<std::size_t>(parameter.space)));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        // CL_KERNEL_ARG_ACCESS_NONE follows these three.
        return info.put<cl_kernel_arg_access_qualifier>(
            CL_KERNEL_ARG_ACCESS_READ_ONLY + (std::ranges::find(accesses, parameter.access) - accesses.begin()));
    case CL_KERNEL_ARG_TYPE_NAME: return info.text(parameter.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return info.put<cl_kernel_arg_type_qualifier>(
            flag("const", CL_KERNEL_ARG_TYPE_CONST) | flag("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
            flag("volatile", CL_KERNEL_ARG_TYPE_VOLATILE) |
            (parameter.kind == ir::Parameter::Kind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0));
    case CL_KERNEL_ARG_NAME: return info.text(parameter.name);
    default: Info::unknown(name);
    }
}

std::size_t largest_group(const KernelObject& kernel) {
    const auto [x, y, z] = kernel.code.required_group_size;
    return x == 0 ? options().max_group_size : std::min(options().max_group_size, std::uint64_t{x} * y * z);
}

void describe_groups(const KernelObject& kernel, cl_kernel_work_group_info name, const Info& info) {
    const auto& required = kernel.code.required_group_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return info.put<size_t>(largest_group(kernel));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return info.list<size_t>({required.begin(), required.end()});
    case CL_KERNEL_LOCAL_MEM_SIZE: return info.put<cl_ulong>(kernel.memory_in(ir::Space::Local));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return info.put<cl_ulong>(kernel.memory_in(ir::Space::Private));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info.put<size_t>(std::min<size_t>(kernel.sub_group_size(), options().max_group_size));
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        require(kernel.built_in() != nullptr, CL_INVALID_VALUE, "only a built-in kernel has a largest global size");
        // Its range means nothing.
        return info.list(std::vector<size_t>(3, SIZE_MAX));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return info.put<cl_ulong>(0);
    default: Info::unknown(name);
    }
}

void describe_sub_groups(const KernelObject& kernel, cl_kernel_sub_group_info name, std::span<const size_t> input,
                         std::size_t room, const Info& info) {
    const size_t lanes = kernel.sub_group_size();
    const auto sub_groups_in = [&](size_t items) { return (items + lanes - 1) / lanes; };
    const auto product = [&](std::size_t most) {
        require(!input.empty() && input.size() <= most, CL_INVALID_VALUE, "the query needs from 1 to {} sizes", most);
        return std::accumulate(input.begin(), input.end(), size_t{1}, std::multiplies());
    };
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: product(3); return info.put<size_t>(lanes);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return info.put<size_t>(sub_groups_in(product(3)));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const size_t count = product(1);
        std::vector<size_t> size(std::clamp<std::size_t>(room / sizeof(size_t), 1, 3),
                                 count > 0 && count <= largest_group(kernel) / lanes ? 1 : 0);
        size[0] *= count * lanes;
        return info.list(size);
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return info.put<size_t>(std::min(sub_groups_in(largest_group(kernel)), max_sub_groups()));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return info.put<size_t>(kernel.code.required_sub_group_size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return info.put<size_t>(0);
    default: Info::unknown(name);
    }
}

} // namespace

KI_API cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* error) {
    return create(error, [&] {
        const Ref<Program> program = get<Program>(handle);
        const Ref<Executable> executable = program->executable();
        require(name != nullptr, CL_INVALID_VALUE, "the name is null");
        std::string others;
        for (const ir::Kernel& code : executable->compilation.program.kernels) {
            if (code.symbol == name) return std::make_shared<KernelObject>(program, executable, code)->publish();
            others += (others.empty() ? ", only " : ", ") + code.symbol;
        }
        throw Error(CL_INVALID_KERNEL_NAME, fmt::format("the program has no kernel named '{}'{}", name, others));
    });
}

KI_API cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
    return guard([&] {
        const Ref<Program> program = get<Program>(handle);
        const Ref<Executable> executable = program->executable();
        const std::vector<ir::Kernel>& all = executable->compilation.program.kernels;
        require(kernels == nullptr || capacity >= all.size(), CL_INVALID_VALUE,
                "the program has {} kernels, and there is room for {}", all.size(), capacity);
        for (std::size_t i = 0; kernels != nullptr && i < all.size(); ++i)
            kernels[i] = std::make_shared<KernelObject>(program, executable, all[i])->publish();
        if (count != nullptr) *count = static_cast<cl_uint>(all.size());
    });
}

KI_API cl_kernel clCloneKernel(cl_kernel handle, cl_int* error) {
    return create(error, [&] {
        const Ref<KernelObject> source = get<KernelObject>(handle);
        const auto clone = std::make_shared<KernelObject>(source->program, source->executable, source->code);
        clone->copy_settings(*source);
        return clone->publish();
    });
}

KI_API cl_int clRetainKernel(cl_kernel kernel) {
    return guard([&] { get<KernelObject>(kernel)->retain(); });
}

KI_API cl_int clReleaseKernel(cl_kernel kernel) {
    return guard([&] { get<KernelObject>(kernel)->release(); });
}

KI_API cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    return guard([&] { get<KernelObject>(kernel)->set_argument(index, size, value); });
}

KI_API cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] { describe(*get<KernelObject>(kernel), name, {capacity, value, size}); });
}

KI_API cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                                 size_t* size) {
    return guard([&] {
        const Ref<KernelObject> kernel = get<KernelObject>(handle);
        const ir::Parameter& parameter = kernel->parameter(index);
        require(!ir::is_module(kernel->executable->compilation.request.language), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                "the program comes from SPIR-V");
        describe(parameter, name, {capacity, value, size});
    });
}

KI_API cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                       size_t capacity, void* value, size_t* size) {
    return guard([&] {
        const Ref<KernelObject> kernel = get<KernelObject>(handle);
        if (device != nullptr) check_device(device);
        describe_groups(*kernel, name, {capacity, value, size});
    });
}

KI_API cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                                      size_t input_size, const void* input, size_t capacity, void* value,
                                      size_t* size) {
    return guard([&] {
        const Ref<KernelObject> kernel = get<KernelObject>(handle);
        if (device != nullptr) check_device(device);
        const std::size_t count =
            input == nullptr || input_size % sizeof(size_t) != 0 ? 0 : input_size / sizeof(size_t);
        describe_sub_groups(*kernel, name, {static_cast<const size_t*>(input), count}, capacity,
                            {capacity, value, size});
    });
}
