#include "contenders.hpp"

#include "backends/backends.hpp"
#include "exec/simd/isa.hpp"
#include "ki-emu/exec.hpp"
#include "support/install.hpp"

#include <filesystem>
#include <map>

namespace ki::bench {
namespace {

namespace fs = std::filesystem;

Contender driver(const std::string& name, const fs::path& path, unsigned threads) {
    Contender result{
        .name = name, .device = "opencl", .threads = threads, .environment = conformance::environment_for_driver(path)};
    for (const char* variable :
         {"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "OCLGRIND_NUM_THREADS", "DPCPP_CPU_NUM_CUS"})
        result.environment.push_back(variable + ("=" + std::to_string(threads)));
    return result;
}

Contender own_driver(const std::string& name, const fs::path& path, unsigned threads, const std::string& isa,
                     const std::string& checks) {
    Contender result = driver(name, path, threads);
    result.environment.insert(result.environment.end(), {"KI_EMU_CHECK=" + checks, "KI_EMU_ISA=" + isa});
    // A number that is given holds for brief launches too, which is not how users run it.
    if (threads != runtime::default_threads())
        result.environment.push_back("KI_EMU_THREADS=" + std::to_string(threads));
    return result;
}

} // namespace

std::vector<Contender> own_contenders(unsigned threads, const std::string& isa) {
    const fs::path path = support::installed_opencl_driver();
    std::vector<Contender> contenders{own_driver("basic", path, threads, isa, "basic"),
                                      own_driver("all-checks", path, threads, isa, "all")};
    if (simd::choose_isa(isa).name == "avx512")
        contenders.push_back(own_driver("avx2", path, threads, "avx2", "basic"));
    if (threads > 1) contenders.push_back(own_driver("1-thread", path, 1, isa, "basic"));
    for (const std::string device : {"no-driver", "simd", "c++", "cuda", "spirv", "fiber"})
        contenders.push_back({.name = device,
                              .device = device,
                              .threads = threads,
                              .isa = isa,
                              .is_exact = device != "c++" && device != "cuda"});
    return contenders;
}

std::vector<Contender> two_builds(const std::string& other, unsigned threads, const std::string& isa) {
    const fs::path path = support::installed_opencl_driver();
    std::vector<Contender> contenders;
    for (const std::string checks : {"basic", "all"}) {
        const std::size_t baseline = contenders.size();
        contenders.push_back(own_driver(checks, path, threads, isa, checks));
        contenders.push_back(
            own_driver("other build", other / fs::path("lib") / path.filename(), threads, isa, checks));
        contenders[baseline].baseline = contenders.back().baseline = baseline;
    }
    return contenders;
}

std::vector<Contender> find_peers(const std::vector<std::string>& drivers, unsigned threads) {
    std::map<std::string, fs::path> paths;
    std::error_code none_installed;
    for (const fs::directory_entry& entry : fs::directory_iterator("/etc/OpenCL/vendors", none_installed))
        if (entry.path().extension() == ".icd") paths[entry.path().stem()] = entry.path();
    if (fs::exists(conformance::oclgrind_driver)) paths["oclgrind"] = conformance::oclgrind_driver;
    for (const std::string& given : drivers) {
        const session::Assignment assignment = session::parse_spec(given, {});
        paths[assignment.name] = assignment.value;
    }

    std::vector<Contender> contenders;
    for (const auto& [name, path] : paths) {
        contenders.push_back(driver(name, path, threads));
        if (name != "oclgrind") continue;
        std::vector<std::string>& environment =
            contenders.emplace_back(driver("oclgrind-checks", path, threads)).environment;
        environment.insert(environment.end(), {"OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1"});
    }
    for (Contender& contender : contenders) {
        contender.is_exact = false;
        contender.is_peer = true;
    }
    return contenders;
}

} // namespace ki::bench
