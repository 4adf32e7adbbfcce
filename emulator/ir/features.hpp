// The optional parts of OpenCL C that ki-emu has: what the compiler enables and the driver lists.
#pragma once

#include <array>
#include <string_view>

namespace ki::ir {

struct Feature {
    std::string_view name;
    /// Clang has no switch for it, and goes by its macro from this version of OpenCL C on.
    unsigned macro_from = 0;

    bool is_extension() const { return name.starts_with("cl_"); }
};

/// SPIR-V is read from 1.0 up to this minor version.
inline constexpr unsigned newest_spirv = 6;

inline constexpr std::array features{
    Feature{"cl_ext_float_atomics", 200},
    Feature{"cl_intel_required_subgroup_size", 100},
    Feature{"cl_intel_subgroup_local_block_io", 100},
    Feature{"cl_intel_subgroups"},
    Feature{"cl_intel_subgroups_char", 100},
    Feature{"cl_intel_subgroups_long", 100},
    Feature{"cl_intel_subgroups_short"},
    Feature{"cl_khr_3d_image_writes"},
    Feature{"cl_khr_byte_addressable_store"},
    Feature{"cl_khr_expect_assume", 100},
    Feature{"cl_khr_fp16"},
    Feature{"cl_khr_fp64"},
    Feature{"cl_khr_global_int32_base_atomics"},
    Feature{"cl_khr_global_int32_extended_atomics"},
    Feature{"cl_khr_int64_base_atomics"},
    Feature{"cl_khr_int64_extended_atomics"},
    Feature{"cl_khr_local_int32_base_atomics"},
    Feature{"cl_khr_local_int32_extended_atomics"},
    Feature{"cl_khr_subgroups"},
    Feature{"cl_khr_subgroup_ballot", 100},
    Feature{"cl_khr_subgroup_clustered_reduce", 100},
    Feature{"cl_khr_subgroup_extended_types", 100},
    Feature{"cl_khr_subgroup_non_uniform_arithmetic", 100},
    Feature{"cl_khr_subgroup_non_uniform_vote", 100},
    Feature{"cl_khr_subgroup_rotate", 100},
    Feature{"cl_khr_subgroup_shuffle", 100},
    Feature{"cl_khr_subgroup_shuffle_relative", 100},
    Feature{"__opencl_c_3d_image_writes"},
    Feature{"__opencl_c_atomic_order_acq_rel"},
    Feature{"__opencl_c_atomic_order_seq_cst"},
    Feature{"__opencl_c_atomic_scope_all_devices", 200},
    Feature{"__opencl_c_atomic_scope_device", 200},
    Feature{"__opencl_c_device_enqueue"},
    Feature{"__opencl_c_ext_fp32_global_atomic_add", 200},
    Feature{"__opencl_c_ext_fp32_global_atomic_min_max", 200},
    Feature{"__opencl_c_ext_fp32_local_atomic_add", 200},
    Feature{"__opencl_c_ext_fp32_local_atomic_min_max", 200},
    Feature{"__opencl_c_ext_fp64_global_atomic_add", 200},
    Feature{"__opencl_c_ext_fp64_global_atomic_min_max", 200},
    Feature{"__opencl_c_ext_fp64_local_atomic_add", 200},
    Feature{"__opencl_c_ext_fp64_local_atomic_min_max", 200},
    Feature{"__opencl_c_fp64"},
    Feature{"__opencl_c_generic_address_space"},
    Feature{"__opencl_c_images"},
    Feature{"__opencl_c_int64", 300},
    Feature{"__opencl_c_pipes"},
    Feature{"__opencl_c_program_scope_global_variables"},
    Feature{"__opencl_c_read_write_images"},
    Feature{"__opencl_c_subgroups"},
    Feature{"__opencl_c_work_group_collective_functions", 200},
};

} // namespace ki::ir
