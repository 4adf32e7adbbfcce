// The options of a run. Each is one row of a table, which serves the command line, `// run:` comments and the help.
#pragma once

#include "ir/compilation.hpp"
#include "report/suppressions.hpp"
#include "runtime/device.hpp"
#include "runtime/kernel.hpp"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace ki::cli {

struct Assignment {
    std::string name;
    std::string value;
};

/// NAME=SPEC. A relative path in it starts from `folder`.
Assignment parse_spec(std::string_view text, const std::filesystem::path& folder);

inline constexpr std::array<std::string_view, 3> padding_names{"masked", "exit", "run"};

enum class Format : std::uint8_t { Text, Json, Sarif };
inline constexpr std::array<std::string_view, 3> format_names{"text", "json", "sarif"};
Format parse_format(std::string_view text);

struct Options {

    ir::CompileRequest request;
    bool use_cache = true;
    std::string kernel;

    runtime::Shape shape;

    std::vector<Assignment> arguments;
    std::vector<Assignment> traits;
    std::vector<Assignment> types;
    std::vector<std::string> printed;
    std::vector<Assignment> saved;
    std::vector<Assignment> expected;
    double rtol = 0;
    double atol = 0;

    runtime::Settings settings;
    std::optional<std::uint64_t> data_seed;
    std::uint64_t schedules = 1;
    bool has_sub_group_size = false;
    std::vector<std::uint32_t> more_sub_group_sizes;
    std::vector<report::Suppression> suppressions;
    std::uint64_t max_findings = UINT64_MAX;
    double timeout = 0; ///< Zero for none.
    std::uint64_t repeat = 1;
    Format format = Format::Text;
    std::filesystem::path report; ///< The page to write, if any.

    std::vector<std::string> linked;
    std::vector<Assignment> headers; ///< A file, and the path that it stands for.
    std::string comments; ///< The text of the first file, if it is text.

    std::string sim_path; ///< The launch file that named the source, if one did.

    std::uint64_t seed_of_data() const { return data_seed.value_or(settings.seed); }
};

struct OptionRow {
    /// Which commands take the option; each takes those of the scopes before its own too.
    enum class Scope : std::uint8_t { Compile, Execute, Run };

    const char* name;
    const char* value_name; ///< Null for a flag.
    Scope scope;
    const char* help;
    /// Relative paths in the value start from `folder`.
    void (*apply)(Options& options, const std::string& value, const std::filesystem::path& folder);
};

std::span<const OptionRow> option_table();

/// An option as the user gave it.
struct Given {
    const OptionRow* row = nullptr;
    std::string value;
};

/// Parses options of `ki-emu run` from one line of text. Defined in command_line.cpp.
std::vector<Given> parse_options(const std::string& line);

void apply_options(Options& options, const std::vector<Given>& given_options, const std::filesystem::path& folder);

/// Reads a kernel file, and applies its `// run:` comments and then `given`. A capture or a .sim file has its own.
Options load_options(const std::string& path, const std::vector<Given>& given);

/// The launch that the options ask for, with what the kernel requires where they are silent.
ir::Range range_for(const Options& options, const ir::Kernel& kernel);

/// The texts of a source's `// KEY:` comments, or in assembly `; KEY:`.
std::vector<std::string> annotations(std::string_view source, std::string_view key);

} // namespace ki::cli
