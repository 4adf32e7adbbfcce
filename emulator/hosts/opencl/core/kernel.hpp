// Kernels with their arguments.
#pragma once

#include "hosts/opencl/core/memory.hpp"
#include "hosts/opencl/core/program.hpp"

#include <set>

namespace ki::opencl {

/// Above these lie no process's addresses.
inline constexpr std::uintptr_t end_of_host = std::uintptr_t{1} << 56U;
constexpr bool is_host_address(std::uintptr_t address) { return address >= ir::null_page && address < end_of_host; }

struct KernelObject : Member<Kind::Kernel, cl_kernel> {
    struct ArgumentValue {
        bool is_set = false;
        std::string bytes; ///< Of a value or a sampler.
        std::uint64_t local_size = 0;
        std::weak_ptr<Memory> memory; ///< OpenCL forbids a kernel to keep it alive.
        std::string memory_name; ///< Empty for a null pointer.
        std::uint64_t start = 0; ///< Of a shared pointer, in its allocation.
        std::uintptr_t host = 0; ///< An address that is in no allocation, if the context allows those.
        std::optional<std::uint64_t> host_size; ///< Of the memory there, if it is known.
    };

    /// What it may reach through pointers in memory and in struct arguments, besides its arguments' allocations.
    struct Announced {
        std::map<cl_kernel_exec_info, std::vector<std::uintptr_t>> lists;
        std::set<Sharing> kinds; ///< All allocations of these.
    };

    KernelObject(Ref<Program> owner, Ref<Executable> built, const ir::Kernel& own_code);
    ~KernelObject() override { --program->kernels; }

    /// Returns null unless this is a built-in kernel.
    const BuiltIn* built_in() const;
    const ir::Parameter& parameter(cl_uint index) const;
    void set_argument(cl_uint index, std::size_t size, const void* value);
    void set_argument(cl_uint index, ArgumentValue argument);
    void announce(const std::function<void(Announced&)>& change);
    Announced announced() const;
    /// Returns the values of the declared parameters.
    std::vector<ArgumentValue> arguments() const;
    void copy_settings(const KernelObject& source);
    std::uint32_t sub_group_size() const;
    /// The bytes of local or private memory that it needs with the arguments so far.
    std::uint64_t memory_in(ir::Space space) const;

    const Ref<Program> program;
    const Ref<Executable> executable;
    const ir::Kernel& code;

private:
    mutable std::mutex m_mutex;
    std::vector<ArgumentValue> m_arguments;
    Announced m_announced;
};

} // namespace ki::opencl
