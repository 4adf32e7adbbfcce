// Programs, and how they are built.
#pragma once

#include "opencl/core/binary.hpp"
#include "opencl/core/object.hpp"
#include "runtime/kernel.hpp"

#include <atomic>

namespace ki::opencl {

class Executable {
public:
    Executable(ir::Compilation compiled, bool needs_uniform);

    /// The kernel with `count` parameters: after its own come those for indirect pointers.
    const ir::Kernel& widened(const ir::Kernel* kernel, std::size_t count);
    /// The kernel as an engine runs it. For commands alone, which hold the device's lock.
    const runtime::Kernel& launcher(const ir::Kernel& kernel);

    const ir::Compilation compilation;
    const bool needs_uniform_groups;

private:
    std::mutex m_mutex;
    std::map<std::pair<const ir::Kernel*, std::size_t>, ir::Kernel> m_widened;
    std::map<const ir::Kernel*, runtime::Kernel> m_launchers;
};

/// What the last attempt to build, compile or link left.
struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    Binary binary;
    Ref<Executable> executable;
};

/// Faults of the source are in the result. Its binary has a copy of each included file.
Build compile(Unit unit, cl_program_binary_type type);
Build link(std::vector<Unit> units, cl_program_binary_type type);

/// Where a program finds the headers of clCompileProgram.
inline constexpr const char* header_folder = "/<headers>";

struct Program : Member<Kind::Program, cl_program> {
    std::optional<std::string> source;
    std::optional<Binary> loaded;
    std::atomic<unsigned> kernels = 0;

    Ref<const Build> build() const {
        const std::scoped_lock lock(m_mutex);
        return m_build;
    }
    void set_build(Build build) {
        const std::scoped_lock lock(m_mutex);
        m_build = std::make_shared<Build>(std::move(build));
    }
    /// Throws if there is none.
    Ref<Executable> executable() const;

private:
    mutable std::mutex m_mutex;
    Ref<const Build> m_build = std::make_shared<Build>();
};

/// The request that compiles all units together.
ir::CompileRequest joined(std::vector<Unit> units);

} // namespace ki::opencl
