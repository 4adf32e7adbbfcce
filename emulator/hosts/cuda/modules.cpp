#include "hosts/cuda/modules.hpp"

#include "hosts/cuda/memory.hpp"
#include "hosts/cuda/streams.hpp"
#include "hosts/opencl/core/device.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/variables.hpp"
#include "support/error.hpp"

#include <list>

namespace ki::cuda {

using Variables = std::map<std::string, Ref<Memory>>;

struct Module {
    ir::DeviceImage image;
    Variables variables; ///< Unused if it is relocatable.
};

namespace {

/// What Clang passes for an object's device code.
struct Wrapper {
    int magic;
    int version;
    const char* image;
};

struct Symbol {
    Module* module = nullptr;
    std::string name;
    Ref<Memory> memory; ///< Null until it is used.
};

struct Registry {
    std::list<Module> modules;
    std::map<const void*, Function> functions;
    std::map<const void*, Symbol> symbols;
    Variables linked_variables;
    std::map<const void*, const void*> managed_ranges;
};

Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

Variables& variables_in(Module& module) {
    return module.image.is_relocatable ? registry().linked_variables : module.variables;
}

ir::CompileRequest request_for(const Module& module) {
    return {.path = std::filesystem::path(module.image.path).filename().replace_extension(".kicu"),
            .source = std::string(module.image.bitcode),
            .language = ir::Language::CudaModule};
}

Ref<opencl::Executable> compile(const Module& module, const std::string& kernel) {
    ir::CompileRequest request = request_for(module);
    request.kernel = kernel;
    for (const Module& other : registry().modules)
        if (module.image.is_relocatable && other.image.is_relocatable && &other != &module)
            request.linked.push_back(request_for(other));
    ir::Compilation compilation = runtime::Compiler::installed(opencl::options().settings.uses_cache).compile(request);
    if (const ir::Kernel& code = compilation.program.kernels.at(0); !code.refusal.empty())
        throw Unsupported(fmt::format("cannot run kernel {}: {}", code.name, code.refusal));
    // Only a capture needs the bitcode again, and a library's has megabytes.
    if (opencl::options().capture.empty()) compilation.request = {.path = request.path, .language = request.language};
    return std::make_shared<opencl::Executable>(std::move(compilation), true);
}

/// A managed variable is `in_host`, and is the kernel's first.
std::vector<Ref<Memory>> instantiate(Module& module, const ir::Kernel& code, void* in_host = nullptr) {
    Variables& known = variables_in(module);
    std::vector<Ref<Memory>> memories;
    std::vector<const ir::ProgramVariable*> added;
    for (const ir::Parameter& parameter : code.parameters) {
        if (!parameter.variable || parameter.variable->symbol == ir::dynamic_shared_symbol) {
            memories.emplace_back();
            continue;
        }
        Ref<Memory>& memory = known[parameter.variable->symbol];
        if (!memory) {
            memory = in_host != nullptr && memories.empty()
                         ? adopt(in_host, parameter.variable->size, Sharing::Migrating)
                         : allocate(Sharing::Device, parameter.variable->size);
            memory->variable = parameter.name;
            memory->creation = std::make_shared<session::HostStack>();
            memory->allocation->undefined.define(0, memory->size);
            added.push_back(&*parameter.variable);
        }
        memories.push_back(memory);
    }
    for (const ir::ProgramVariable* variable : added) {
        const Memory& memory = *known.at(variable->symbol);
        const opencl::DeviceAccess access(&memory, true);
        session::initialize(*variable, memory.data(),
                            [&](const std::string& other) { return known.at(other)->data(); });
    }
    return memories;
}

bool is_managed(const void* address) {
    const auto after = registry().managed_ranges.upper_bound(address);
    return after != registry().managed_ranges.begin() && address < std::prev(after)->second;
}

Module* add_module(const Wrapper& wrapper) {
    Module* added = nullptr;
    guard(
        [&] {
            added = &registry().modules.emplace_back(ir::DeviceImage::at(wrapper.image));
            if (added->image.has_per_thread_streams) use_per_thread_streams();
        },
        "loading the program");
    return added;
}

} // namespace

Function& function_at(const void* address) {
    const auto found = registry().functions.find(address);
    require(found != registry().functions.end(), cudaErrorInvalidDeviceFunction, "{} is no kernel", address);
    Function& function = found->second;
    if (!function.executable) function.executable = compile(*function.module, function.symbol);
    return function;
}

unsigned architecture_of(const Function& function) { return function.module->image.architecture; }

unsigned newest_loaded_architecture() {
    unsigned newest = ir::oldest_architecture;
    for (const Module& module : registry().modules) newest = std::max(newest, module.image.architecture);
    return newest;
}

std::vector<Ref<Memory>> variables_of(const Function& function) {
    return instantiate(*function.module, function.code());
}

Ref<Memory> variable_at(const void* address) {
    const auto found = registry().symbols.find(address);
    require(found != registry().symbols.end(), cudaErrorInvalidSymbol, "{} is no variable of the device", address);
    Symbol& symbol = found->second;
    if (!symbol.memory)
        symbol.memory =
            instantiate(*symbol.module,
                        compile(*symbol.module, ir::variable_request + symbol.name)->compilation.program.kernels.at(0),
                        is_managed(address) ? const_cast<void*>(address) : nullptr)
                .at(0);
    return symbol.memory;
}

void forget_variables() {
    for (Module& module : registry().modules)
        std::erase_if(variables_in(module),
                      [](const auto& entry) { return !entry.second || entry.second->allocation->pages; });
    for (auto& [address, symbol] : registry().symbols)
        if (!is_managed(address)) symbol.memory = nullptr;
}

} // namespace ki::cuda

using namespace ki::cuda;

// NOLINTBEGIN(bugprone-reserved-identifier): Clang calls these.

KI_API Module* __cudaRegisterFatBinary(const Wrapper* wrapper) { return add_module(*wrapper); }
KI_API void __cudaRegisterFatBinaryEnd(Module* /*module*/) {}

/// Destructors may still launch kernels after this.
KI_API void __cudaUnregisterFatBinary(Module* /*module*/) {}

/// For relocatable code. ki-nvcc takes the object's own suffix off this name.
KI_API void __cudaRegisterLinkedBinary(void (*register_all)(Module*), const Wrapper* wrapper) {
    register_all(add_module(*wrapper));
}

KI_API int __cudaRegisterFunction(Module* module, const void* address, const char* symbol) {
    return guard([&] {
        if (module != nullptr) registry().functions[address] = {module, symbol};
    });
}

KI_API void __cudaRegisterVar(Module* module, const void* address, const char* symbol) {
    guard([&] {
        if (module == nullptr) return;
        registry().symbols[address] = {module, symbol};
        if (is_managed(address)) variable_at(address);
    });
}

// NOLINTEND(bugprone-reserved-identifier)

KI_API void kiRegisterManaged(const char* begin, const char* end) {
    guard([&] { registry().managed_ranges[begin] = end; });
}

KI_API cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return on_device([&] { output(pointer) = variable_at(symbol)->data(); });
}
KI_API cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    return on_device([&] { output(size) = variable_at(symbol)->size; });
}
