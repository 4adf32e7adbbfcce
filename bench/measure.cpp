#include "measure.hpp"

#include "device.hpp"
#include "runtime/spirv_producer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <map>

namespace ki::bench {
namespace {

class Emulator final : public Device {
public:
    Emulator(const Workload& workload, const runtime::Settings& settings)
        : m_workload(workload), m_kernel(workload.kernel, settings) {}

    std::string version() const override { return KI_EMU_VERSION; }

    void launch() override {
        if (!m_kernel.launch(m_workload.range, m_workload.arguments.views, m_control).findings.empty())
            throw std::runtime_error("the workload has findings");
    }

    std::string read(std::size_t argument) override {
        const runtime::Argument& view = m_workload.arguments.views[argument];
        return {reinterpret_cast<const char*>(view.data), view.size};
    }

    void write(std::size_t argument, const std::string& bytes) override {
        std::memcpy(m_workload.arguments.views[argument].data, bytes.data(), bytes.size());
    }

private:
    const Workload& m_workload;
    runtime::Kernel m_kernel;
    runtime::Control m_control;
};

void turn_into_spirv(cli::Options& options) {
    const ir::Compilation source = cli::compile(options);
    cli::describe_by_position(options, runtime::choose_kernel(source, options.kernel));
    options.request = {
        .path = "workload.spv", .source = runtime::produce_spirv(options.request), .language = ir::Language::Spirv};
}

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

} // namespace

std::filesystem::path twins_of(const std::string& path) {
    return std::filesystem::path(path).replace_filename("twins.cpp");
}

std::string Measurement::serialize() const { return fmt::format("{}\n{}\n{}", seconds, version, results); }

Measurement Measurement::parse(const std::string& bytes) {
    const std::size_t first = bytes.find('\n');
    const std::size_t second = bytes.find('\n', first + 1);
    return {std::stod(bytes.substr(0, first)), bytes.substr(first + 1, second - first - 1), bytes.substr(second + 1)};
}

Measurement measure(const std::string& path, const std::string& device_name, unsigned threads, const std::string& isa,
                    double budget) {
    cli::Options options = cli::load_options(path, {});
    if (device_name == "c++") {
        options.request = runtime::read_request(twins_of(path));
        options.kernel = std::filesystem::path(path).stem();
    }
    if (device_name == "spirv") turn_into_spirv(options);
    const Workload workload(options);
    const bool has_all_checks = device_name == "simd-all-checks";
    const auto engine = device_name == "fiber" ? runtime::EngineKind::Fiber : runtime::EngineKind::Simd;
    const std::unique_ptr<Device> device =
        device_name == "opencl"
            ? make_opencl_device(workload)
            : std::make_unique<Emulator>(workload,
                                         runtime::Settings{engine, isa, threads, {has_all_checks, has_all_checks}});

    std::map<std::size_t, std::string> inputs;
    for (const std::size_t argument : workload.buffers()) inputs[argument] = device->read(argument);
    device->launch();
    Measurement result{.version = device->version()};
    for (const std::size_t argument : workload.buffers()) {
        const std::string after = device->read(argument);
        result.results += after;
        if (after == inputs[argument]) inputs.erase(argument);
    }

    std::vector<double> times;
    for (const Clock::time_point start = Clock::now(); times.empty() || seconds_since(start) < budget;) {
        for (const auto& [argument, bytes] : inputs) device->write(argument, bytes);
        const Clock::time_point launched = Clock::now();
        device->launch();
        times.push_back(seconds_since(launched));
    }
    result.seconds = cli::median(times);
    return result;
}

} // namespace ki::bench
