#include "runtime/device.hpp"
#include "exec/memory/bytes.hpp"
#include "findings/log.hpp"
#include "hosts/opencl/api/info.hpp"
#include "hosts/opencl/core/built_in.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "ir/device_objects.hpp"
#include "ir/features.hpp"

#include <CL/cl_ext.h>
#include <fmt/ranges.h>

using namespace ki;
using namespace ki::opencl;

namespace {

constexpr cl_device_fp_config ieee_floats =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr cl_device_atomic_capabilities atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                  CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                  CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

} // namespace

std::vector<cl_name_version> ki::opencl::extensions() {
    std::vector list{named("cl_ext_buffer_device_address", CL_MAKE_VERSION(1, 0, 2)),
                     named("cl_exp_defined_builtin_kernels", CL_EXP_DEFINED_BUILTIN_KERNELS_EXTENSION_VERSION),
                     named("cl_exp_tensor", CL_EXP_TENSOR_EXTENSION_VERSION),
                     named("cl_khr_command_buffer", command_buffer_version)};
    // These need nothing of OpenCL C.
    for (const char* name : {"cl_intel_unified_shared_memory", "cl_khr_icd", "cl_khr_il_program",
                             "cl_khr_spirv_linkonce_odr", "cl_khr_spirv_no_integer_wrap_decoration"})
        list.push_back(named(name, CL_MAKE_VERSION(1, 0, 0)));
    for (const ir::Feature& feature : ir::features)
        if (feature.is_extension()) list.push_back(named(feature.name, CL_MAKE_VERSION(1, 0, 0)));
    return list;
}

namespace {

std::vector<cl_name_version> language_features() {
    std::vector<cl_name_version> list;
    for (const ir::Feature& feature : ir::features)
        if (!feature.is_extension()) list.push_back(named(feature.name, opencl_version));
    return list;
}

std::vector<cl_name_version> language_versions() {
    std::vector<cl_name_version> list;
    for (const cl_version version : {CL_MAKE_VERSION(1U, 0U, 0U), CL_MAKE_VERSION(1U, 1U, 0U),
                                     CL_MAKE_VERSION(1U, 2U, 0U), CL_MAKE_VERSION(2U, 0U, 0U), opencl_version})
        list.push_back(named("OpenCL C", version));
    return list;
}

std::vector<cl_name_version> built_in_versions() {
    std::vector<cl_name_version> list;
    for (const std::string& name : built_in_names()) list.push_back(named(name, CL_MAKE_VERSION(1, 0, 0)));
    return list;
}

void describe_modules(cl_device_info name, const Info& info) {
    std::vector<cl_name_version> list;
    std::string text;
    for (unsigned minor = 0; minor <= ir::newest_spirv; ++minor) {
        list.push_back(named("SPIR-V", CL_MAKE_VERSION(1U, minor, 0U)));
        text += fmt::format("{}SPIR-V_1.{}", minor == 0 ? "" : " ", minor);
    }
    if (name == CL_DEVICE_IL_VERSION) info.text(text);
    else info.list(list);
}

void describe_absent(cl_device_info name, const Info& info) {
    switch (name) {
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return info.truth(false);
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:

    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return info.put<cl_uint>(0);

    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    case half_fp_atomic_capabilities:
    case command_buffer_required_queue_properties:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return info.put<cl_bitfield>(0);
    case CL_DEVICE_PARTITION_PROPERTIES: return info.put<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_TYPE: return info.list<char>({});
    case CL_DEVICE_PARENT_DEVICE: return info.handle(nullptr);
    default: Info::unknown(name);
    }
}

void describe_limit(cl_device_info name, const Info& info) {
    const session::Options& chosen = options();
    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return info.put<cl_uint>(chosen.settings.threads != 0 ? chosen.settings.threads : runtime::default_threads());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return info.put<cl_uint>(1000);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return info.put<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return info.list(std::vector<size_t>(3, chosen.max_group_size));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return info.put<size_t>(chosen.max_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info.put<size_t>(std::min<size_t>(chosen.sub_group_size(), chosen.max_group_size));
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: return info.put<cl_uint>(max_sub_groups());
    case CL_DEVICE_GLOBAL_MEM_SIZE: return info.put<cl_ulong>(chosen.global_memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return info.put<cl_ulong>(max_allocation());
    case CL_DEVICE_LOCAL_MEM_SIZE: return info.put<cl_ulong>(chosen.local_memory);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return info.put<cl_ulong>(64U << 10U);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return info.put<cl_uint>(8);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return info.put<size_t>(4096);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return info.put<cl_ulong>(1U << 20U);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return info.put<cl_uint>(64);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return info.put<cl_uint>(8 * memory::Bytes::alignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return info.put<cl_uint>(memory::Bytes::alignment);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return info.put<size_t>(findings::max_output_size);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return info.put<cl_uint>(128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return info.put<cl_uint>(64);
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_SAMPLERS: return info.put<cl_uint>(16);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return info.put<cl_uint>(max_packet_size);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return info.put<cl_uint>(max_device_queue_size);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return info.put<cl_uint>(std::tuple_size_v<decltype(ir::DeviceState::times)>);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return info.put<size_t>(max_variable_size);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return info.put<size_t>(max_image_size);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return info.put<size_t>(max_3d_image_size);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return info.put<size_t>(max_image_layers);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return info.put<size_t>(max_image_buffer_size);
    case CL_DEVICE_MAX_TENSOR_ARGS_EXP: return info.put<size_t>(tensors::BuiltInRow{}.operands.size());
    case CL_DEVICE_MAX_TENSOR_RANK_EXP: return info.put<size_t>(tensors::max_rank);
    case CL_DEVICE_MAX_TENSOR_ELEMENTS_EXP:
    case CL_DEVICE_MAX_TENSOR_STRIDE_EXP: return info.put<size_t>(max_allocation());
    default: describe_absent(name, info);
    }
}

void describe_device(cl_device_info name, const Info& info) {
    switch (name) {
    case CL_DEVICE_TYPE: return info.put<cl_device_type>(device_type());
    case CL_DEVICE_PLATFORM: return info.handle(the_platform());
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR: return info.text("ki-emu");
    case CL_DRIVER_VERSION: return info.text(KI_EMU_VERSION);
    case CL_DEVICE_PROFILE: return info.text("FULL_PROFILE");
    case CL_DEVICE_VERSION: return info.text("OpenCL 3.0 ki-emu");
    case CL_DEVICE_NUMERIC_VERSION: return info.put<cl_version>(opencl_version);
    case CL_DEVICE_OPENCL_C_VERSION: return info.text("OpenCL C 1.2 ki-emu");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return info.list(language_versions());
    case CL_DEVICE_OPENCL_C_FEATURES: return info.list(language_features());
    case CL_DEVICE_EXTENSIONS: return info.text(names_in(extensions()));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return info.list(extensions());
    // The date of no version: this driver has not been submitted to Khronos.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return info.text("v0000-01-01-00");
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return info.truth(true);
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return info.put<cl_uint>(1);
    case CL_DEVICE_ADDRESS_BITS: return info.put<cl_uint>(64);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: return info.put<cl_device_fp_config>(ieee_floats);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return info.put<cl_device_fp_config>(ieee_floats | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return info.put<cl_device_atomic_capabilities>(atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return info.put<cl_device_atomic_capabilities>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return info.put<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_SVM_CAPABILITIES:
        return info.put<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                                    CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        return info.put<cl_bitfield>(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                                     CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL);
    case single_fp_atomic_capabilities:
    case double_fp_atomic_capabilities: return info.put<cl_bitfield>(all_fp_atomics);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return info.list(sub_group_sizes());
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION: return describe_modules(name, info);
    case CL_DEVICE_LOCAL_MEM_TYPE: return info.put<cl_device_local_mem_type>(CL_LOCAL);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return info.put<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_BUILT_IN_KERNELS: return info.text(fmt::to_string(fmt::join(built_in_names(), ";")));
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return info.list(built_in_versions());
    case command_buffer_capabilities: return info.put<cl_bitfield>(command_buffer_can_print);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return info.put<cl_bitfield>(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case command_buffer_supported_queue_properties:
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return info.put<cl_command_queue_properties>(queue_properties);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return info.put<size_t>(1);
    default: describe_limit(name, info);
    }
}

} // namespace

KI_API cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                             cl_uint* count) {
    return guard([&] {
        if (platform != nullptr) check_platform(platform);
        require(devices != nullptr || count != nullptr, CL_INVALID_VALUE, "nothing is asked for");
        hand_out({}, capacity, devices, count);
        check_device_type(type);
        hand_out({the_device()}, capacity, devices, count);
    });
}

KI_API cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
    return guard([&] {
        check_device(device);
        describe_device(name, {capacity, value, size});
    });
}

KI_API cl_int clRetainDevice(cl_device_id device) {
    return guard([&] { check_device(device); });
}

KI_API cl_int clReleaseDevice(cl_device_id device) {
    return guard([&] { check_device(device); });
}

KI_API cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
    return guard([&] {
        check_device(device);
        require(device_time != nullptr && host_time != nullptr, CL_INVALID_VALUE, "there is no room for a time");
        *device_time = *host_time = now();
    });
}

KI_API cl_int clGetHostTimer(cl_device_id device, cl_ulong* time) {
    return clGetDeviceAndHostTimer(device, time, time);
}
