#include "hosts/opencl/core/program.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "ir/device_objects.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/variables.hpp"
#include "support/text.hpp"

#include <cstring>

namespace ki::opencl {
namespace {

namespace fs = std::filesystem;

ir::Compilation run_compiler(const ir::CompileRequest& request) {
    try {
        return runtime::Compiler::installed(options().settings.uses_cache).attempt(request);
    } catch (const std::runtime_error& error) {
        return {.diagnostics = error.what() + std::string("\n")};
    }
}

void embed_includes(ir::CompileRequest& request, const std::vector<ir::Dependency>& dependencies) {
    for (const ir::Dependency& file : dependencies) {
        if (file.state != ir::Dependency::State::Read || file.path == request.path) continue;
        // The source counts as a file of the current folder.
        if (fs::path(file.path).is_relative() &&
            std::ranges::count(request.include_paths, fs::current_path().string()) == 0)
            request.include_paths.insert(request.include_paths.begin(), fs::current_path());
        request.headers.push_back({fs::absolute(file.path).lexically_normal(), file.contents});
    }
}

/// Returns what is wrong with the kernel itself, and not only beyond ki-emu; empty if nothing is.
std::string obstacle_in(const ir::Kernel& kernel) {
    if (kernel.refusal.find("is declared but never defined") != std::string::npos)
        return fmt::format("in kernel {}: {}", kernel.name, kernel.refusal);
    try {
        if (!kernel.equal_to.empty() && options().claims != claims::ignore) const tensors::Claim claim(kernel);
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return {};
}

Build finish(ir::Compilation compilation, Binary binary) {
    Build build{.status = CL_BUILD_ERROR, .log = compilation.diagnostics};
    bool has_failed = compilation.status != ir::Compilation::Status::Compiled;
    const bool is_executable = binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    for (const ir::Kernel& kernel : compilation.program.kernels) {
        const std::string obstacle = is_executable ? obstacle_in(kernel) : "";
        if (is_executable && obstacle.empty() && !kernel.refusal.empty())
            build.log += fmt::format("warning: ki-emu cannot run kernel {}: {}\n", kernel.name, kernel.refusal);
        if (obstacle.empty()) continue;
        build.log += fmt::format("error: {}\n", obstacle);
        has_failed = true;
    }
    if (has_failed) return build;
    build.status = CL_BUILD_SUCCESS;
    compilation.request = joined(binary.units);
    if (is_executable)
        build.executable = std::make_shared<Executable>(std::move(compilation),
                                                        std::ranges::any_of(binary.units, &Unit::needs_uniform_groups));
    build.binary = std::move(binary);
    return build;
}

} // namespace

Executable::Executable(ir::Compilation compiled, bool needs_uniform, std::vector<BuiltIn> defined)
    : compilation(std::move(compiled)), needs_uniform_groups(needs_uniform), built_ins(std::move(defined)) {
    for (const std::vector<ir::Kernel>* kernels : {&compilation.program.kernels, &compilation.program.blocks})
        for (const ir::Kernel& kernel : *kernels)
            for (const ir::Parameter& parameter : kernel.parameters)
                if (parameter.variable) m_declared_variables.emplace(parameter.variable->symbol, &*parameter.variable);
}

Ref<Memory> Executable::variable(const std::string& symbol) {
    const std::scoped_lock lock(m_mutex);
    if (!m_variables.empty()) return m_variables.at(symbol);
    for (const auto& [name, declared] : m_declared_variables) {
        const Ref<Memory>& memory = m_variables[name] = std::make_shared<Memory>();
        memory->size = declared->size;
        memory->variable = name;
        memory->allocate(nullptr, Sharing::BufferAddress);
        memory->allocation->undefined.define(0, memory->size);
    }
    for (const auto& [name, declared] : m_declared_variables)
        session::initialize(*declared, m_variables[name]->data(),
                            [this](const std::string& other) { return m_variables.at(other)->data(); });
    return m_variables.at(symbol);
}

std::uint64_t Executable::size_of_variables() const {
    std::uint64_t total = 0;
    for (const auto& [name, declared] : m_declared_variables)
        if (name != ir::DeviceState::symbol) total += declared->size;
    return total;
}

const std::vector<unsigned>& Executable::access_kinds(const ir::Kernel& kernel) {
    const auto [entry, is_new] = m_access_kinds.try_emplace(&kernel);
    if (is_new) entry->second = ir::access_kinds_by_parameter(kernel);
    return entry->second;
}

const ir::Kernel& Executable::widened(const ir::Kernel* kernel, std::size_t count, bool is_host) {
    if (count == kernel->parameters.size()) return *kernel;
    const std::scoped_lock lock(m_mutex);
    ir::Kernel& copy = m_widened.try_emplace({kernel, count}, *kernel).first->second;
    for (auto index = static_cast<std::uint32_t>(copy.parameters.size()); index < count; ++index) {
        const std::string name = fmt::format("indirect {}", index + 1 - kernel->parameters.size());
        copy.parameters.push_back({.name = name, .space = ir::Space::Global});
        copy.objects.push_back({.name = name, .space = ir::Space::Global, .parameter = index, .is_host = is_host});
    }
    return copy;
}

const session::Launcher& Executable::launcher(const ir::Kernel& kernel) {
    return m_launchers.try_emplace(&kernel, compilation, kernel, options()).first->second;
}

ir::CompileRequest joined(std::vector<Unit> units) {
    for (std::size_t i = 0; units.size() > 1 && i < units.size(); ++i)
        units[i].request.path =
            fmt::format("program-{}{}", i + 1, fs::path(units[i].request.path).extension().string());
    ir::CompileRequest request = std::move(units.at(0).request);
    for (Unit& unit : std::span(units).subspan(1)) request.linked.push_back(std::move(unit.request));
    return request;
}

ir::Compilation read_module(std::string bytes) {
    ir::Compilation compilation =
        run_compiler({.path = "program.spv", .source = std::move(bytes), .language = ir::Language::Spirv});
    if (compilation.status == ir::Compilation::Status::Compiled) return compilation;
    // There is no program to ask for a log.
    process_log().say(fmt::format("{} fails: {}", current_call, support::trim(compilation.diagnostics)));
    throw Error(CL_INVALID_VALUE, "the module is refused");
}

Build compile(Unit unit, cl_program_binary_type type, const std::optional<ir::Compilation>& earlier) {
    ir::Compilation compilation = earlier && earlier->request == unit.request ? *earlier : run_compiler(unit.request);
    if (!ir::is_module(unit.request.language)) embed_includes(unit.request, compilation.dependencies);
    return finish(std::move(compilation), {type, {std::move(unit)}});
}

Build link(std::vector<Unit> units, cl_program_binary_type type) {
    ir::Compilation compilation = run_compiler(joined(units));
    return finish(std::move(compilation), {type, std::move(units)});
}

void Program::specialize(std::uint32_t id, std::span<const std::byte> value) {
    const auto constant = std::ranges::find(module->specializable, id, &ir::Compilation::Specializable::id);
    require(constant != module->specializable.end(), CL_INVALID_SPEC_ID,
            "the module has no specialisation constant with the id {}", id);
    require(value.data() != nullptr && value.size() == constant->size, CL_INVALID_VALUE,
            "specialisation constant {} needs a value of {} bytes", id, constant->size);
    std::uint64_t bits = 0;
    std::memcpy(&bits, value.data(), value.size());
    const std::scoped_lock lock(m_mutex);
    m_constants[id] = bits;
}

Unit Program::unit(std::string_view options, cl_int code) const {
    if (!module) return make_unit(source.value_or(""), options, code);
    Unit made = make_module_unit(module->request, options, code);
    const std::scoped_lock lock(m_mutex);
    for (const auto& [id, bits] : m_constants)
        made.request.specializations.push_back({id, fmt::format("{}{}", ir::Specialization::raw_mark, bits)});
    return made;
}

Ref<Executable> Program::executable() const {
    Ref<Executable> result = build()->executable;
    require(result != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    return result;
}

} // namespace ki::opencl
