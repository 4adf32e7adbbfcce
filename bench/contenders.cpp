#include "contenders.hpp"

#include "backends/backends.hpp"
#include "ki-emu/exec.hpp"

#include <filesystem>
#include <map>

namespace ki::bench {
namespace {

namespace fs = std::filesystem;

Contender driver(const std::string& name, const fs::path& path, unsigned threads) {
    Contender result{name, "opencl", threads, conformance::environment_for_driver(path)};
    for (const char* variable : {"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "OCLGRIND_NUM_THREADS",
                                 "DPCPP_CPU_NUM_CUS", "KI_EMU_THREADS"})
        result.environment.push_back(variable + ("=" + std::to_string(threads)));
    return result;
}

} // namespace

std::vector<Contender> find_contenders(const std::vector<std::string>& drivers, unsigned threads,
                                       const std::string& isa) {
    std::map<std::string, fs::path> paths;
    std::error_code none_installed;
    for (const fs::directory_entry& entry : fs::directory_iterator("/etc/OpenCL/vendors", none_installed))
        if (entry.path().extension() == ".icd") paths[entry.path().stem()] = entry.path();
    if (fs::exists(conformance::oclgrind_driver)) paths["oclgrind"] = conformance::oclgrind_driver;
    for (const std::string& given : drivers) {
        const cli::Assignment assignment = cli::parse_spec(given, {});
        paths[assignment.name] = assignment.value;
    }

    std::vector<Contender> contenders{{"simd", "simd", threads, {}}};
    Contender& own = contenders.emplace_back(driver("driver", cli::driver_path(), threads));
    own.environment.insert(own.environment.end(), {"KI_EMU_CHECK=basic", "KI_EMU_ISA=" + isa});
    contenders.push_back({"all-checks", "simd-all-checks", threads, {}});
    if (threads > 1) contenders.push_back({"simd-1-thread", "simd", 1, {}});
    contenders.push_back({"c++", "c++", threads, {}});
    contenders.push_back({"spirv", "spirv", threads, {}});
    contenders.push_back({"fiber", "fiber", threads, {}});
    for (const auto& [name, path] : paths) {
        contenders.push_back(driver(name, path, threads));
        if (name != "oclgrind") continue;
        std::vector<std::string>& environment =
            contenders.emplace_back(driver("oclgrind-checks", path, threads)).environment;
        environment.insert(environment.end(), {"OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1"});
    }
    return contenders;
}

} // namespace ki::bench
