// The C++ API's native route: kernels are built by $CXX, and run on fibers.
#include "backends/backends.hpp"
#include "backends/host_buffers.hpp"
#include "preludes.hpp"
#include "runtime/device.hpp"
#include "support/install.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <ki/ki.hpp>
#include <unistd.h>

namespace ki::conformance {
namespace {

constexpr const char* entry_source =
    "\nextern \"C\" KI_API void ki_entry(void *const *arguments) { ki_call(k, arguments); }\n";

/// A number as path components that lead nowhere.
std::string spelled_as_dots(std::uint64_t number) {
    return number == 0 ? "" : spelled_as_dots(number / 2) + (number % 2 == 0 ? ".//" : "./");
}

class Native final : public BackendOnHost {
public:
    Device device() override {
        return {fmt::format("ki-emu {}, native route, built by {}", KI_EMU_VERSION, m_compiler), native_prelude,
                all_features(), Sizes(3, backend::max_work_group_size()), runtime::max_local_size};
    }

    std::uint64_t compile(const std::string& source) override {
        m_entry = nullptr;
        // In memory, nothing is left behind when this process is killed.
        const support::File library = support::memory_file();
        // A library can outlast dlclose(), and is then found again by its name, so no name is used twice.
        const std::string path =
            fmt::format("/proc/{}/fd/{}{}", getpid(), spelled_as_dots(m_libraries++), fileno(library.get()));
        const std::filesystem::path headers = support::installed_headers();
        const support::ProcessResult built =
            support::run({.command = {m_compiler, "-std=c++20", "-O1", "-w", "-pipe", "-fPIC", "-fvisibility=hidden",
                                      "-shared", "-I", headers, "-o", path, "-x", "c++", "-"},
                          .input = source + entry_source});
        if (built.exit_status != 0) throw Refusal(built.errors);
        m_library.reset(dlopen(path.c_str(), RTLD_NOW));
        if (!m_library) throw Refusal(dlerror());
        m_entry = reinterpret_cast<Entry>(dlsym(m_library.get(), "ki_entry"));
        return backend::max_work_group_size();
    }

    std::string launch(const Launch& launch) override {
        if (m_entry == nullptr) throw Refusal("there is no kernel");
        const std::size_t count = launch.arguments.size();
        std::vector<local<std::byte>> locals;
        for (const Argument& argument : launch.arguments) locals.push_back({argument.number});
        const auto work_item = [&] {
            std::vector<void*> pointers(count);
            std::vector<void*> arguments(count);
            for (std::size_t i = 0; i < count; ++i) {
                const Argument& argument = launch.arguments[i];
                if (argument.kind == Argument::Kind::Buffer) pointers[i] = memory_of(argument.number).data();
                if (argument.kind == Argument::Kind::Local) pointers[i] = detail::on_device(locals[i]).data();
                arguments[i] = argument.kind == Argument::Kind::Value
                                   ? static_cast<void*>(const_cast<char*>(argument.bytes.data()))
                                   : static_cast<void*>(&pointers[i]);
            }
            m_entry(arguments.data());
        };
        const auto kernel = backend().native(work_item);
        const result outcome =
            launch.unit == Launch::Unit::Groups
                ? kernel.check(grid{launch.extent, launch.group_size})
                : kernel.check(ndrange{launch.extent, launch.group_size,
                                       launch.unit == Launch::Unit::Problem ? padding::run : padding::masked});
        if (!outcome.is_clean()) throw Refusal(outcome.report());
        return outcome.output;
    }

private:
    using Entry = void (*)(void* const*);

    std::string m_compiler = std::getenv("CXX") == nullptr ? "c++" : std::getenv("CXX");
    std::unique_ptr<void, int (*)(void*)> m_library{nullptr, dlclose};
    Entry m_entry = nullptr;
    std::uint64_t m_libraries = 0;
};

} // namespace

std::unique_ptr<Backend> make_native_backend() { return std::make_unique<Native>(); }

} // namespace ki::conformance
