// The table of options. One row gives the flag, the driver's environment variable, the field of the C++ API, the entry
// in a capture or a replay command, the help, and the row of docs/options.md.
#pragma once

#include "session/options/options.hpp"

#include <span>

namespace ki::session {

using Values = std::vector<std::string>;

struct OptionRow {
    /// Who takes the option: the commands of ki-emu, and a driver from its environment.
    enum User : std::uint8_t { Disasm = 1, Test = 2, Run = 4, Debug = 8, Exec = 16, Driver = 32 };
    /// How `ki-emu exec` hands it to the driver. A list has a value per line, and a path is made absolute.
    enum Form : std::uint8_t { Value = 0, List = 1, Path = 2 };

    struct Field {
        const char* names = nullptr; ///< In ki::backend_options.
        Values (*get)(const backend_options& options) = nullptr;
    };

    std::string_view name;
    const char* value_name; ///< Null for a flag, whose value is 1 or 0.
    unsigned users;
    std::string help;
    /// Relative paths in the value start from `folder`.
    void (*set)(Options& options, const std::string& value, const std::filesystem::path& folder);
    /// Returns the values that repeat a launch: none for the default. It is null if the option changes no launch.
    Values (*get)(const Options& options) = nullptr;
    Field field;
    unsigned form = Value;

    bool is_for(unsigned user) const { return (users & user) != 0; }
    /// Returns KI_EMU_MAX_FINDINGS for --max-findings.
    std::string variable() const;
};

std::span<const OptionRow> option_table();

/// An option as the user gave it.
struct Given {
    const OptionRow* row = nullptr;
    std::string value;
};

// All of these throw BadInput, naming the option as the user knows it.

void apply_options(Options& options, const std::vector<Given>& given_options, const std::filesystem::path& folder);
Options options_from_environment();
Options options_from_fields(const backend_options& fields);

inline constexpr const char* results_variable = "KI_EMU_RESULTS";

/// Returns the options that give a launch again, in the table's order.
std::vector<Given> options_to_repeat(Options options, const ir::Range& range);

} // namespace ki::session
