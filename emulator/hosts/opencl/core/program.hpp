// Programs, and how they are built.
#pragma once

#include "hosts/opencl/core/binary.hpp"
#include "hosts/opencl/core/built_in.hpp"
#include "hosts/opencl/core/memory.hpp"
#include "session/launcher.hpp"

#include <atomic>

namespace ki::opencl {

class Executable {
public:
    Executable(ir::Compilation compiled, bool needs_uniform, std::vector<BuiltIn> defined = {});

    /// The kernel with `count` parameters: after its own come those for indirect pointers, or one for all of the
    /// host's memory.
    const ir::Kernel& widened(const ir::Kernel* kernel, std::size_t count, bool is_host);
    /// The kernel as an engine runs it. For commands alone, which hold the device's lock.
    const session::Launcher& launcher(const ir::Kernel& kernel);

    /// Returns the memory of a program-scope variable, which has its first value until a kernel changes it.
    Ref<Memory> variable(const std::string& symbol);
    std::uint64_t size_of_variables() const;

    /// Returns ir::access_kinds_by_parameter(), which it keeps.
    const std::vector<unsigned>& access_kinds(const ir::Kernel& kernel);

    const ir::Compilation compilation;
    const bool needs_uniform_groups;
    const std::vector<BuiltIn> built_ins; ///< One for each kernel, or none.

private:
    std::mutex m_mutex;
    std::map<std::pair<const ir::Kernel*, std::size_t>, ir::Kernel> m_widened;
    std::map<const ir::Kernel*, session::Launcher> m_launchers;
    std::map<const ir::Kernel*, std::vector<unsigned>> m_access_kinds;
    std::map<std::string, const ir::ProgramVariable*> m_declared_variables;
    std::map<std::string, Ref<Memory>> m_variables;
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
/// `earlier` serves if it has the same request.
Build compile(Unit unit, cl_program_binary_type type, const std::optional<ir::Compilation>& earlier);
Build link(std::vector<Unit> units, cl_program_binary_type type);

/// Of SPIR-V. Says why and throws if it is refused.
ir::Compilation read_module(std::string bytes);

/// Where a program finds the headers of clCompileProgram.
inline constexpr const char* header_folder = "/<headers>";

struct Program : Member<Kind::Program, cl_program> {
    std::optional<std::string> source;
    std::optional<ir::Compilation> module; ///< With its constants at their defaults.
    std::optional<Binary> loaded;
    Ref<Executable> of_built_ins; ///< What building it gives, if it was created from those.
    std::atomic<unsigned> kernels = 0;

    Ref<const Build> build() const {
        const std::scoped_lock lock(m_mutex);
        return m_build;
    }
    void set_build(Build build) {
        const std::scoped_lock lock(m_mutex);
        m_build = std::make_shared<Build>(std::move(build));
    }
    void specialize(std::uint32_t id, std::span<const std::byte> value);
    /// Its source or module with these options, or else an Error with `code`.
    Unit unit(std::string_view options, cl_int code) const;
    /// Throws if there is none.
    Ref<Executable> executable() const;

private:
    mutable std::mutex m_mutex;
    Ref<const Build> m_build = std::make_shared<Build>();
    std::map<std::uint32_t, std::uint64_t> m_constants;
};

/// The request that compiles all units together.
ir::CompileRequest joined(std::vector<Unit> units);

} // namespace ki::opencl
