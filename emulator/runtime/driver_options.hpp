// The options of the OpenCL driver. Each is one row of a table, which serves its environment, `ki-emu exec` and the
// help.
#pragma once

#include "report/suppressions.hpp"
#include "runtime/kernel.hpp"

#include <filesystem>

namespace ki::runtime {

enum class DeviceType : std::uint8_t { Gpu, Cpu, Accelerator };

struct DriverOptions {
    Settings settings;
    bool use_cache = true;
    bool fuses = true;
    double timeout = 0; ///< Of a launch; zero for none.
    std::vector<report::Suppression> suppressions;
    std::uint64_t max_findings = UINT64_MAX;

    DeviceType device_type = DeviceType::Gpu;
    std::uint32_t sub_group_size = 32;
    std::uint64_t max_group_size = ir::max_group_size;
    std::uint64_t local_memory = std::uint64_t{64} << 10U;
    std::uint64_t global_memory = std::uint64_t{4} << 30U;

    bool explains_errors = false;
    std::filesystem::path log;
    std::filesystem::path json;
    std::filesystem::path report;
    std::filesystem::path capture;
    /// Set by `ki-emu exec`: each process leaves its report::Summary in this folder.
    std::filesystem::path results;
};

inline constexpr const char* results_variable = "KI_EMU_RESULTS";
inline constexpr const char* summary_extension = ".summary";

struct DriverOptionRow {
    /// A list has a value per line of its variable.
    enum Form : std::uint8_t { Value, Path, List, PathList };

    const char* name;
    const char* value_name; ///< Null for a flag, whose variable is 1 or 0.
    const char* help;
    void (*apply)(DriverOptions& options, std::string_view value);
    Form form = Value;

    /// KI_EMU_MAX_FINDINGS for --max-findings.
    std::string variable() const;
    bool is_list() const { return form == List || form == PathList; }
    bool is_path() const { return form == Path || form == PathList; }
};

/// Checks the value of --report, and makes it absolute.
std::filesystem::path page_path(const std::filesystem::path& path);

std::span<const DriverOptionRow> driver_option_table();

/// Throws BadInput, naming the variable.
DriverOptions driver_options_from_environment();

} // namespace ki::runtime
