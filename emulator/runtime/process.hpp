// Runs a program to its end.
#pragma once

#include <atomic>
#include <string>
#include <vector>

namespace ki::runtime {

struct Process {
    std::vector<std::string> command; ///< The program is looked up in PATH.
    std::string input;
    std::vector<std::string> environment; ///< NAME=VALUE, on top of our own.
    const std::atomic<bool>* stop = nullptr; ///< The program is killed when this is set.
};

struct ProcessResult {
    int exit_status = -1;
    int signal = 0; ///< That ended it, if one did.
    std::string output;
    std::string errors;
};

/// Throws Unsupported if the program cannot be started.
ProcessResult run(const Process& process);

} // namespace ki::runtime
