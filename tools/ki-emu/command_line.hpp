// Takes the command line apart.
#pragma once

#include "ki-emu/built_in.hpp"
#include "ki-emu/exec.hpp"

namespace ki::cli {

struct Command {
    /// Help stands for --help and --version.
    enum class Kind : std::uint8_t { Run, Exec, Test, Debug, Disasm, BuiltIn, Info, Help };
    Kind kind = Kind::Help;
    std::vector<std::string> paths;
    std::vector<Given> given;
    Execution execution;
    BuiltInRequest built_in;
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
Format asked_format(const std::vector<std::string>& words);
inline bool asks_for_json(const std::vector<std::string>& words) { return asked_format(words) == Format::Json; }

} // namespace ki::cli
