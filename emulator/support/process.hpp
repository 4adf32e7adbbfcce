// Runs other programs.
#pragma once

#include "support/files.hpp"

#include <array>
#include <atomic>
#include <string>
#include <vector>

namespace ki::support {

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

/// A program whose streams are files in memory. It is killed if it is still running when this ends.
class RunningProcess {
public:
    /// Throws Unsupported if the program cannot be started.
    explicit RunningProcess(const Process& process);
    RunningProcess(const RunningProcess&) = delete;
    RunningProcess& operator=(const RunningProcess&) = delete;
    ~RunningProcess();

    bool has_ended() const;
    /// May be called once. The program is killed when `stop` is set.
    ProcessResult wait(const std::atomic<bool>* stop);

private:
    std::array<File, 3> m_streams;
    int m_child = 0;
};

ProcessResult run(const Process& process);
/// Only starts it, on three standard streams, and returns its id.
int spawn(const Process& process, const std::array<int, 3>& streams, bool has_own_group = false);

/// Unlike a pipe, it cannot fill up and block either side.
File memory_file();
std::string contents_of(const File& file);

/// Quoted, if a shell needs that.
std::string shell_word(const std::string& word);

} // namespace ki::support
