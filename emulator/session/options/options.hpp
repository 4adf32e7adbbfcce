// All that a user can set, whichever host they use. session/options/table.hpp says how each is set.
#pragma once

#include "findings/suppressions.hpp"
#include "ir/compilation.hpp"
#include "runtime/device.hpp"
#include "runtime/settings.hpp"
#include "session/options/devices.hpp"

#include <ki/options.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ki::session {

struct Assignment {
    std::string name;
    std::string value;
};

/// Reads NAME=SPEC. A relative path in it starts from `folder`.
Assignment parse_spec(std::string_view text, const std::filesystem::path& folder);

enum class Format : std::uint8_t { Text, Json, Sarif };
Format parse_format(std::string_view text);

enum class DeviceType : std::uint8_t { Gpu, Cpu, Accelerator };

struct Options {
    // ---- What is compiled
    ir::CompileRequest request;
    std::string kernel;
    std::vector<std::string> linked;
    std::vector<Assignment> headers; ///< A file, and the path that it stands for.
    std::vector<Assignment> types;
    std::string module; ///< The file that --module names.
    std::string comments; ///< The text of the first file, if it is text.
    std::string sim_path; ///< The launch file that named the source, if one did.

    // ---- What is launched, unless a host program says that
    runtime::LaunchSizes sizes;
    std::vector<Assignment> arguments;
    std::vector<Assignment> traits;
    std::optional<std::uint64_t> data_seed;
    std::vector<std::string> printed;
    std::vector<Assignment> saved;
    std::vector<Assignment> expected;
    std::uint64_t shared_memory = 0; ///< CUDA's dynamic shared memory.
    std::uint64_t repeat = 1;

    // ---- How it is run and judged
    runtime::Settings settings;
    std::vector<std::uint32_t> sub_group_sizes; ///< Those after the first are tried too. Empty unless any is given.
    std::uint64_t schedules = 1;
    double rtol = 0;
    double atol = 0;
    ki::claims claims = claims::verify;
    bool fuses = true;
    bool reports_leaks = false;
    double timeout = 0; ///< Zero for none.
    std::vector<findings::Suppression> suppressions;

    // ---- Where the verdict goes
    std::uint64_t max_findings = UINT64_MAX;
    Format format = Format::Text;
    bool explains_errors = false;
    std::filesystem::path report;
    std::filesystem::path log;
    std::filesystem::path json;
    std::filesystem::path capture;
    /// Set by `ki-emu exec`: each process leaves its report::Summary in this folder.
    std::filesystem::path results;

    // ---- What a driver says of its device
    const DeviceProfile* device = nullptr;
    DeviceType device_type = DeviceType::Gpu;
    std::uint64_t max_group_size = ir::max_group_size;
    std::uint64_t local_memory = std::uint64_t{64} << 10U;
    std::uint64_t global_memory = std::uint64_t{4} << 30U;

    std::uint64_t seed_of_data() const { return data_seed.value_or(settings.seed); }
    /// Returns the size that launches have first. `required` is the kernel's own, or zero.
    std::uint32_t sub_group_size(std::uint32_t required = 0) const {
        if (!sub_group_sizes.empty()) return sub_group_sizes[0];
        if (required != 0) return required;
        return device != nullptr ? device->sub_group_size : ir::default_sub_group_size;
    }
    /// Whether each launch is repeated with other seeds or sub-group sizes.
    bool varies() const { return schedules > 1 || sub_group_sizes.size() > 1; }
};

/// Returns the launch that the options ask for, with what the kernel requires where they are silent.
ir::Range range_for(const Options& options, const ir::Kernel& kernel);

} // namespace ki::session
