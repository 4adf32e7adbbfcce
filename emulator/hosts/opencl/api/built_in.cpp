// Programs of defined built-in kernels.
#include "hosts/opencl/api/boundary.hpp"
#include "hosts/opencl/api/functions.hpp"
#include "hosts/opencl/core/program.hpp"

#include <algorithm>

namespace ki::opencl {
namespace {

cl_program create_program(cl_context context, cl_uint device_count, const cl_device_id* devices, cl_uint count,
                          const cl_dbk_id_exp* ids, const char** names, const void** attributes, cl_int* support,
                          cl_int* error) {
    const auto body = [&] {
        const Ref<Program> program = make_member<Program>(get<Context>(context));
        require(device_count > 0, CL_INVALID_VALUE, "there is no device");
        check_devices(device_count, devices);
        require(count > 0 && ids != nullptr && names != nullptr && attributes != nullptr, CL_INVALID_VALUE,
                "there is no kernel, or a list is null");
        const auto tell_devices = [&](cl_int code) {
            if (support != nullptr) std::fill_n(support, device_count, code);
        };
        ir::Compilation compilation{.status = ir::Compilation::Status::Compiled};
        std::vector<ir::Kernel>& kernels = compilation.program.kernels;
        std::vector<BuiltIn> built_ins;
        for (cl_uint i = 0; i < count; ++i) {
            require(names[i] != nullptr, CL_INVALID_VALUE, "the name of kernel {} is null", i);
            require(std::ranges::count(kernels, names[i], &ir::Kernel::name) == 0, CL_INVALID_VALUE,
                    "two kernels are named '{}'", names[i]);
            try {
                kernels.push_back(built_ins.emplace_back(ids[i], attributes[i]).signature(names[i]));
            } catch (const Error& failure) {
                tell_devices(failure.code);
                // A bound that the only device cannot meet leaves no device that supports the kernel.
                throw Error(failure.code == CL_DBK_UNMET_MAX_RELATIVE_ERROR_EXP ? CL_DBK_UNSUPPORTED_EXP : failure.code,
                            fmt::format("in kernel {}: {}", names[i], failure.what()));
            }
        }
        tell_devices(CL_SUCCESS);
        program->of_built_ins = std::make_shared<Executable>(std::move(compilation), false, std::move(built_ins));
        return program->publish();
    };
    return create(error, body, "clCreateProgramWithDefinedBuiltInKernelsEXP");
}

} // namespace

Functions built_in_functions() {
    void* const address = reinterpret_cast<void*>(clCreateProgramWithDefinedBuiltInKernelsEXP_fn{create_program});
    return {{"clCreateProgramWithDefinedBuiltInKernelsEXP", address},
            {"clCreateProgramWithDefinedBuiltInKernels", address}};
}

} // namespace ki::opencl
