#include "backends/backends.hpp"

#include "backends/mutants.hpp"
#include "suite/values.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <regex>

namespace ki::conformance {
namespace {

namespace fs = std::filesystem;

bool is_for_driver(const std::string& name) { return name.starts_with("opencl:") || name.starts_with("spirv:"); }
std::string after_prefix(const std::string& name) { return name.substr(name.find(':') + 1); }

std::optional<EmulatorSettings> emulator_named(const std::string& name) {
    if (name == "emu:cuda") return EmulatorSettings{.is_cuda = true};
    std::smatch parts;
    if (!std::regex_match(name, parts, std::regex("emu(:simd|:fiber)?(:(1|2|4|8|16|32|64))?"))) return std::nullopt;
    return EmulatorSettings{parts[1] == ":fiber" ? runtime::EngineKind::Fiber : runtime::EngineKind::Simd,
                            parts[3].matched ? static_cast<std::uint32_t>(std::stoul(parts[3]))
                                             : ir::default_sub_group_size};
}

/// The driver's file, if an OpenCL back end is named by one.
std::optional<fs::path> driver_named(const std::string& name) {
    const std::string rest = after_prefix(name);
    if (rest == "oclgrind" && fs::exists(oclgrind_driver)) return oclgrind_driver;
    return std::regex_search(rest, std::regex(R"(/|\.icd$|\.so(\.\d+)*$)")) ? std::optional<fs::path>(rest)
                                                                            : std::nullopt;
}

} // namespace

std::set<std::string> all_features() {
    std::set<std::string> features{"f16",
                                   "f64",
                                   "atomics64",
                                   "launch_sized_local",
                                   "print",
                                   "masked_padding",
                                   "sub_groups",
                                   "independent_sub_groups",
                                   "ballot",
                                   "group_reduce",
                                   "ordered_atomics",
                                   "device_scope",
                                   "seq_cst"};
    for (const Type type : all_types()) features.insert("shuffle_" + name_of(type));
    return features;
}

std::vector<std::string> environment_for_driver(const fs::path& driver) {
    if (driver.has_parent_path()) support::open_for_reading(driver);
    std::vector<std::string> environment{"OCL_ICD_VENDORS=" +
                                         (fs::exists(driver) ? fs::absolute(driver) : driver).string()};
    if (!fs::exists(driver)) return environment;
    // A driver may bring newer builds of libraries that we link too, such as oneTBB, in its folder or the one above.
    std::string library =
        driver.extension() == ".icd" ? support::read_file(driver, 4096) : fs::absolute(driver).string();
    library.erase(library.find_last_not_of(" \r\n") + 1);
    const fs::path folder = fs::path(library).parent_path();
    const char* inherited = std::getenv("LD_LIBRARY_PATH");
    if (folder.is_absolute())
        environment.push_back(fmt::format("LD_LIBRARY_PATH={}:{}{}{}", folder.string(), folder.parent_path().string(),
                                          inherited == nullptr ? "" : ":", inherited == nullptr ? "" : inherited));
    return environment;
}

Connection connection_to(const std::string& name, const fs::path& server) {
    Connection connection{name, {.command = {server.string(), "serve", name}}};
    if (name.starts_with("exec:") && name.size() > 5) {
        connection.process.command = {"sh", "-c", name.substr(5)};
    } else if (is_for_driver(name)) {
        if (const auto driver = driver_named(name)) connection.process.environment = environment_for_driver(*driver);
    } else if (name.starts_with("mutant:")) {
        mutant_named(name.substr(7));
    } else if (name != "native" && name != "cuda" && !emulator_named(name)) {
        throw BadInput(
            fmt::format("'{}' is no back end; use emu, emu:fiber, emu:cuda, native, opencl:NAME, opencl:DRIVER.so, "
                        "spirv:NAME, spirv:DRIVER.so, cuda, exec:COMMAND or mutant:NAME",
                        name));
    }
    return connection;
}

std::unique_ptr<Backend> make_backend(const std::string& name) {
    if (name == "native") return make_native_backend();
    if (name == "cuda") return make_cuda_backend();
    if (is_for_driver(name))
        return make_opencl_backend(driver_named(name) ? "" : after_prefix(name), name.starts_with("spirv:"));
    if (name.starts_with("mutant:")) return make_mutant_backend(mutant_named(name.substr(7)));
    if (const auto settings = emulator_named(name)) return std::make_unique<Emulator>(*settings);
    throw BadInput("'" + name + "' is no back end");
}

} // namespace ki::conformance
