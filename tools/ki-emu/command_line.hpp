// Takes the command line apart.
#pragma once

#include "session/built_in_run.hpp"
#include "session/options/table.hpp"

namespace ki::cli {

struct Command {
    /// Help stands for --help and --version.
    enum class Kind : std::uint8_t { Run, Exec, Test, Debug, Disasm, BuiltIn, Info, Help };
    Kind kind = Kind::Help;
    std::vector<std::string> paths;
    std::vector<session::Given> given;
    std::vector<std::string> program; ///< Of Exec, with its arguments.
    session::BuiltInRequest built_in;
    bool is_verbose = false;
    bool is_for_editor = false; ///< Of Debug.
    std::string help;
};

/// The commands that ki-conform carries out.
inline constexpr const char* conform_help = "Test a back end against the rules of KernelIntrinsics";
inline constexpr const char* fuzz_help =
    "Compare a back end with the emulator on generated kernels, and reduce what differs";

/// Throws BadInput.
Command parse_command(std::vector<std::string> words);

/// Whether the words ask for JSON, even if they are otherwise wrong.
session::Format asked_format(const std::vector<std::string>& words);
inline bool asks_for_json(const std::vector<std::string>& words) {
    return asked_format(words) == session::Format::Json;
}

} // namespace ki::cli
