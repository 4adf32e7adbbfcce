// Kernels with their arguments, and their launches.
#pragma once

#include "opencl/core/memory.hpp"
#include "opencl/core/program.hpp"

namespace ki::opencl {

struct Kernel : Member<Kind::Kernel, cl_kernel> {
    struct Argument {
        bool is_set = false;
        std::string bytes; ///< Of a value or a sampler.
        std::uint64_t local_size = 0;
        std::weak_ptr<Memory> memory; ///< OpenCL forbids a kernel to keep it alive.
        std::string memory_name; ///< Empty for a null pointer.
        std::uint64_t start = 0; ///< Of a shared pointer, in its allocation.
    };

    Kernel(Ref<Program> owner, Ref<Executable> built, const ir::Kernel& own_code);
    ~Kernel() override { --program->kernels; }

    const ir::Parameter& parameter(cl_uint index) const;
    void set_argument(cl_uint index, std::size_t size, const void* value);
    void set_argument(cl_uint index, Argument argument);
    /// The shared allocations that it reaches through pointers in memory. They follow its own arguments.
    void set_indirect(std::vector<Argument> indirect);
    std::vector<Argument> arguments() const;
    void set_arguments(std::vector<Argument> arguments);
    /// The bytes of local or private memory that it needs with the arguments so far.
    std::uint64_t memory_in(ir::Space space) const;

    const Ref<Program> program;
    const Ref<Executable> executable;
    const ir::Kernel& code;

private:
    mutable std::mutex m_mutex;
    std::vector<Argument> m_arguments;
};

/// A kernel with the arguments that it had when it was enqueued.
struct Launch {
    /// Throws if an argument is missing or released.
    Launch(const Kernel& kernel, const ir::Range& launched_range);

    /// Runs it, and reports what it finds.
    void run();

    Ref<Executable> executable;
    ir::Range range;
    std::vector<Kernel::Argument> arguments;
    const ir::Kernel& code; ///< With a parameter for each argument.
    std::vector<Ref<Memory>> memories; ///< By argument; null where there is none.
};

} // namespace ki::opencl
