// NVIDIA GPUs. NVRTC and the driver are loaded at run time, so that building needs neither. Without a GPU, kernels are
// compiled and not launched.
#include "backends/backends.hpp"
#include "preludes.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

namespace ki::conformance {
namespace {

namespace fs = std::filesystem;

// Values of CUdevice_attribute and CUfunction_attribute.
constexpr int max_block_dim_x = 2;
constexpr int max_shared_memory_per_block = 8;
constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;
constexpr int max_threads_of_function = 0;

/// What every supported GPU has.
constexpr int least_architecture = 75;
constexpr std::uint64_t least_local_memory = 48 << 10U;

/// Calls functions that return zero for success. The arguments must have exactly the parameters' sizes.
class Library {
public:
    explicit Library(const std::vector<std::string>& paths) {
        for (const std::string& path : paths)
            if (m_handle == nullptr) m_handle = dlopen(path.c_str(), RTLD_NOW);
    }

    bool is_loaded() const { return m_handle != nullptr; }

    void* symbol(const char* name) const {
        void* address = dlsym(m_handle, name);
        if (address == nullptr) throw Refusal(std::string(name) + " is missing from the CUDA libraries");
        return address;
    }

    template <class... Arguments> int attempt(const char* name, Arguments... arguments) const {
        return reinterpret_cast<int (*)(Arguments...)>(symbol(name))(arguments...);
    }

    template <class... Arguments> void operator()(const char* name, Arguments... arguments) const {
        if (const int status = attempt(name, arguments...); status != 0)
            throw Refusal(fmt::format("{} failed with {}", name, status));
    }

private:
    void* m_handle = nullptr;
};

std::vector<std::string> nvrtc_paths() {
    const char* home = std::getenv("CUDA_PATH");
    const fs::path toolkit = home == nullptr ? "/usr/local/cuda" : home;
    return {toolkit / "lib64/libnvrtc.so", "libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"};
}

class Cuda final : public Backend {
public:
    Cuda() {
        if (!m_nvrtc.is_loaded()) throw Refusal("NVRTC is not found; set CUDA_PATH to the CUDA toolkit");
        m_has_gpu = m_driver.is_loaded() && m_driver.attempt("cuInit", 0U) == 0 &&
                    m_driver.attempt("cuDeviceGet", &m_device, 0) == 0;
        if (!m_has_gpu) return;
        void* context = nullptr;
        m_driver("cuDevicePrimaryCtxRetain", &context, m_device);
        m_driver("cuCtxSetCurrent", context);
        m_architecture = (10 * attribute(compute_capability_major)) + attribute(compute_capability_minor);
    }

    Device device() override {
        std::array<int, 2> version{};
        m_nvrtc("nvrtcVersion", &version[0], &version[1]);
        Device device{fmt::format("NVRTC {} for sm_{}", fmt::join(version, "."), m_architecture),
                      cuda_prelude,
                      all_features(),
                      {1024, 1024, 64},
                      least_local_memory};
        device.dialect = &cuda_dialect;
        if (!m_has_gpu) {
            device.cannot_launch = "there is no NVIDIA GPU and driver";
            return device;
        }
        std::array<char, 256> name{};
        m_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), m_device);
        device.description = fmt::format("{}, {}", name.data(), device.description);
        device.features.erase("masked_padding");
        for (int d = 0; d < 3; ++d) device.max_group_dims[d] = attribute(max_block_dim_x + d);
        device.local_memory = attribute(max_shared_memory_per_block);
        return device;
    }

    std::uint64_t compile(const std::string& source) override {
        const std::string image = build(source);
        if (!m_has_gpu) return 1024;
        m_function = nullptr;
        if (m_module != nullptr) m_driver("cuModuleUnload", std::exchange(m_module, nullptr));
        m_driver("cuModuleLoadData", &m_module, image.data());
        m_driver("cuModuleGetFunction", &m_function, m_module, "k");
        int size = 0;
        m_driver("cuFuncGetAttribute", &size, max_threads_of_function, m_function);
        return size;
    }

    void write(std::uint64_t number, const std::string& bytes) override {
        Buffer& buffer = m_buffers[number];
        if (buffer.address != 0) m_driver("cuMemFree_v2", std::exchange(buffer.address, 0));
        buffer.size = bytes.size();
        m_driver("cuMemAlloc_v2", &buffer.address, buffer.size);
        m_driver("cuMemcpyHtoD_v2", buffer.address, bytes.data(), buffer.size);
    }

    std::string read(std::uint64_t number) override {
        const Buffer& buffer = m_buffers.at(number);
        std::string bytes(buffer.size, '\0');
        m_driver("cuMemcpyDtoH_v2", bytes.data(), buffer.address, buffer.size);
        return bytes;
    }

    std::string launch(const Launch& launch) override {
        if (launch.extent.size() > 3) throw Refusal("a launch has at most 3 dimensions");
        const Sizes groups = launch.groups();
        if (std::ranges::count(groups, 0) != 0) return "";
        auto [words, shared] = launch.local_offsets();
        std::vector<const void*> parameters;
        for (const Argument& argument : launch.arguments) {
            std::uint64_t& word = words[parameters.size()];
            if (argument.kind == Argument::Kind::Buffer) word = m_buffers.at(argument.number).address;
            parameters.push_back(
                argument.kind == Argument::Kind::Value ? static_cast<const void*>(argument.bytes.data()) : &word);
        }
        const auto along = [](const Sizes& sizes, std::size_t d) {
            return static_cast<unsigned>(d < sizes.size() ? sizes[d] : 1);
        };
        const Sizes& size = launch.group_size;
        m_driver("cuLaunchKernel", m_function, along(groups, 0), along(groups, 1), along(groups, 2), along(size, 0),
                 along(size, 1), along(size, 2), static_cast<unsigned>(shared), nullptr, parameters.data(), nullptr);
        // A kernel's fault spoils the context for good, so the next case needs a new process.
        if (const int status = m_driver.attempt("cuCtxSynchronize"); status != 0) {
            fmt::print(stderr, "cuCtxSynchronize failed with {}\n", status);
            std::_Exit(1);
        }
        return "";
    }

private:
    struct Buffer {
        std::uint64_t address = 0;
        std::size_t size = 0;
    };

    int attribute(int which) const {
        int value = 0;
        m_driver("cuDeviceGetAttribute", &value, which, m_device);
        return value;
    }

    std::string build(const std::string& source) const {
        Dl_info library{};
        dladdr(m_nvrtc.symbol("nvrtcVersion"), &library);
        const std::string headers =
            "-I" + (fs::canonical(library.dli_fname).parent_path().parent_path() / "include").string();
        const std::string architecture = fmt::format("--gpu-architecture=sm_{}", m_architecture);
        std::vector options{architecture.c_str(), headers.c_str(), "-w"};
        // The header for halves takes longer to compile than any kernel.
        if (source.find("f16", std::string_view(cuda_prelude).size()) != std::string::npos)
            options.push_back("-DKI_USES_HALF");

        void* program = nullptr;
        m_nvrtc("nvrtcCreateProgram", &program, source.c_str(), "case.cu", 0, nullptr, nullptr);
        const bool has_compiled =
            m_nvrtc.attempt("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data()) == 0;
        std::size_t size = 0;
        m_nvrtc(has_compiled ? "nvrtcGetCUBINSize" : "nvrtcGetProgramLogSize", program, &size);
        std::string bytes(size, '\0');
        m_nvrtc(has_compiled ? "nvrtcGetCUBIN" : "nvrtcGetProgramLog", program, bytes.data());
        m_nvrtc("nvrtcDestroyProgram", &program);
        if (!has_compiled) throw Refusal(bytes);
        return bytes;
    }

    Library m_nvrtc{nvrtc_paths()};
    Library m_driver{{"libcuda.so.1"}};
    bool m_has_gpu = false;
    int m_device = 0;
    int m_architecture = least_architecture;
    void* m_module = nullptr;
    void* m_function = nullptr;
    std::map<std::uint64_t, Buffer> m_buffers;
};

} // namespace

std::unique_ptr<Backend> make_cuda_backend() { return std::make_unique<Cuda>(); }

} // namespace ki::conformance
