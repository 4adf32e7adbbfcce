#include "measure.hpp"

#include "saxpy.hpp"
#include "session/files/load.hpp"
#include "session/launcher.hpp"
#include "session/options/parser.hpp"
#include "spirv/producer.hpp"
#include "support/clock.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <map>

namespace ki::bench {
namespace {

class Emulator final : public HostDevice {
public:
    Emulator(const Workload& workload, const runtime::Settings& settings)
        : HostDevice(workload), m_options{.settings = settings},
          m_launcher(workload.compilation, workload.kernel, m_options) {}

    std::string version() const override { return KI_EMU_VERSION; }

    void launch() override {
        if (!m_launcher.launch({m_workload.range, m_workload.arguments.views}).reports.empty())
            throw std::runtime_error("the workload has findings");
    }

private:
    session::Options m_options;
    session::Launcher m_launcher;
};

void turn_into_spirv(session::Options& options) {
    const ir::Compilation source = session::compile(options);
    session::describe_by_position(options, runtime::choose_kernel(source, options.kernel));
    options.request = {
        .path = "workload.spv", .source = conformance::produce_spirv(options.request), .language = ir::Language::Spirv};
}

using support::Clock;
using support::seconds_since;

std::unique_ptr<Device> make_device(const std::string& name, const Workload& workload, unsigned threads,
                                    const std::string& isa) {
    if (name.starts_with("opencl")) return make_opencl_device(workload);
    if (name == "loop") return make_plain_saxpy(workload, threads);
    const auto engine = name == "fiber"  ? runtime::EngineKind::Fiber
                        : name == "simd" ? runtime::EngineKind::Simd
                                         : runtime::EngineKind::Auto;
    return std::make_unique<Emulator>(
        workload, runtime::Settings{engine, isa, threads == runtime::default_threads() ? 0 : threads, {false, false}});
}

Measurement measure_cold(const Workload& workload) {
    const support::TemporaryFolder caches;
    for (const char* variable : {"KI_EMU_CACHE_DIR", "POCL_CACHE_DIR"})
        setenv(variable, caches.path().c_str(), 1); // NOLINT(concurrency-mt-unsafe): there is one thread so far.
    const Clock::time_point start = Clock::now();
    const std::unique_ptr<Device> device = make_opencl_device(workload);
    device->launch();
    Measurement result{seconds_since(start), device->version()};
    for (const std::size_t argument : workload.buffers()) result.results += device->read(argument);
    return result;
}

} // namespace

std::filesystem::path twins_of(const std::string& path, const std::string& device) {
    if (device != "c++" && device != "cuda") return {};
    return std::filesystem::path(path).replace_filename(device == "cuda" ? "twins.cu" : "twins.cpp");
}

std::string Measurement::serialize() const { return fmt::format("{}\n{}\n{}", seconds, version, results); }

Measurement Measurement::parse(const std::string& bytes) {
    const std::size_t first = bytes.find('\n');
    const std::size_t second = bytes.find('\n', first + 1);
    return {std::stod(bytes.substr(0, first)), bytes.substr(first + 1, second - first - 1), bytes.substr(second + 1)};
}

Measurement measure(const std::string& path, const std::string& given, const std::string& device_name, unsigned threads,
                    const std::string& isa, double budget) {
    session::Options options = session::load_options(path, session::parse_options(given));
    if (const std::filesystem::path twins = twins_of(path, device_name); !twins.empty()) {
        options.request = runtime::read_request(twins);
        options.kernel = std::filesystem::path(path).stem();
    }
    if (device_name == "spirv") turn_into_spirv(options);
    const Workload workload(options);
    if (device_name == "opencl-cold") return measure_cold(workload);
    const std::unique_ptr<Device> device = make_device(device_name, workload, threads, isa);

    std::map<std::size_t, std::string> inputs;
    for (const std::size_t argument : workload.buffers()) inputs[argument] = device->read(argument);
    const Clock::time_point first_launch = Clock::now();
    device->launch();
    Measurement result{.version = device->version()};
    for (const std::size_t argument : workload.buffers()) {
        const std::string after = device->read(argument);
        result.results += after;
        if (after == inputs[argument]) inputs.erase(argument);
    }

    std::vector<double> times;
    const auto launch_again = [&] {
        for (const auto& [argument, bytes] : inputs) device->write(argument, bytes);
        const Clock::time_point launched = Clock::now();
        device->launch();
        return seconds_since(launched);
    };
    // A peer has compiled by now, while ki-emu generates native code once a kernel is hot.
    constexpr double warm_up_rounds = 5;
    while (seconds_since(first_launch) < warm_up_rounds * budget) launch_again();
    for (const Clock::time_point start = Clock::now(); times.empty() || seconds_since(start) < budget;)
        times.push_back(launch_again());
    result.seconds = support::median(times);
    return result;
}

} // namespace ki::bench
