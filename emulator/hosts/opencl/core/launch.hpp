// A kernel with the arguments that it had when it was enqueued.
#pragma once

#include "hosts/opencl/core/kernel.hpp"

namespace ki::opencl {

KernelObject::ArgumentValue argument_for(const Ref<Memory>& memory, std::int64_t offset = 0);

struct Launch {
    /// Throws if an argument is missing or released.
    Launch(const KernelObject& kernel, const ir::Range& launched_range);
    /// Of a block that `parent` has enqueued, and whose memory it may use.
    Launch(const Launch& parent, const ir::Kernel& block, std::vector<KernelObject::ArgumentValue> given,
           const ir::Range& launched_range);

    /// Of a kernel that may reach all allocations. `given` has its members and variables too.
    Launch(Ref<Context> own_context, Ref<Executable> built, std::vector<KernelObject::ArgumentValue> given,
           const ir::Range& launched_range);

    /// Runs it as the running command, without what it enqueues, and reports what it finds.
    session::Verdict run();

    /// Returns the memory that an address of this launch leads to, if any.
    Window resolve(std::uint64_t address) const;
    bool shares_atomics_with_host() const;

    Ref<Context> context;
    Ref<Executable> executable;
    Ref<const session::HostStack> program_creation;
    ir::Range range;
    /// After the declared ones come the members, the variables, and then what it reaches through pointers in memory.
    std::vector<KernelObject::ArgumentValue> arguments;
    std::vector<Ref<Memory>> memories; ///< By argument; null where there is none.
    const ir::Kernel& code; ///< With a parameter for each argument.
    /// It sees the records before they are put into words, and may throw. May be empty.
    std::function<void(const findings::Finding&)> inspect;
    bool is_cooperative = false; ///< As in session::Launch.

private:
    /// At most one of `kernel` and `parent` is given.
    const ir::Kernel& complete_arguments(const ir::Kernel& own, const KernelObject* kernel, const Launch* parent);
    /// Returns the allocations that it has added, which keeps them alive.
    std::vector<Ref<Memory>> add_reached(const ir::Kernel& own, const KernelObject* kernel, const Launch* parent);
    /// Says of each access to no object whether its allocation is freed or was not announced, or it is the host's
    /// memory.
    void explain_strays(std::span<findings::Finding> findings) const;
};

} // namespace ki::opencl
