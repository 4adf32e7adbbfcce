#include "support/process.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <future>
#include <utility>

namespace ki::support {
namespace {

std::vector<char*> pointers(std::vector<std::string>& strings) {
    std::vector<char*> result;
    result.reserve(strings.size() + 1);
    for (std::string& text : strings) result.push_back(text.data());
    result.push_back(nullptr);
    return result;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
    std::vector<std::string> result = settings;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('=') + 1);
        if (std::none_of(settings.begin(), settings.end(),
                         [&](const std::string& own) { return own.starts_with(name); }))
            result.emplace_back(text);
    }
    return result;
}

} // namespace

File memory_file() {
    File file(fdopen(memfd_create("ki-emu", MFD_CLOEXEC), "w+b"));
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot create a file in memory");
    return file;
}

std::string contents_of(const File& file) {
    std::fseek(file.get(), 0, SEEK_SET);
    return read_rest(file.get(), "a program's output", std::string::npos);
}

std::string shell_word(const std::string& word) {
    const auto is_plain = [](unsigned char character) {
        return std::isalnum(character) != 0 ||
               std::string_view("_-+=/.,:@%").find(static_cast<char>(character)) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    return quoted + "'";
}

int spawn(const Process& process, const std::array<int, 3>& streams, bool has_own_group) {
    std::vector<std::string> command = process.command;
    std::vector<std::string> environment = environment_with(process.environment);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = 0; descriptor < 3; ++descriptor)
        posix_spawn_file_actions_adddup2(&actions, streams.at(descriptor), descriptor);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (has_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, &attributes, pointers(command).data(),
                                   pointers(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Unsupported("cannot start '" + command[0] + "': " + std::generic_category().message(error));
    return child;
}

RunningProcess::RunningProcess(const Process& process) : m_streams{memory_file(), memory_file(), memory_file()} {
    std::fwrite(process.input.data(), 1, process.input.size(), m_streams[0].get());
    std::fseek(m_streams[0].get(), 0, SEEK_SET);
    m_child = spawn(process, {fileno(m_streams[0].get()), fileno(m_streams[1].get()), fileno(m_streams[2].get())});
}

RunningProcess::~RunningProcess() {
    if (m_child == 0) return;
    if (!has_ended()) kill(m_child, SIGKILL);
    waitpid(m_child, nullptr, 0);
}

/// It also has if the host has reaped it, or if this is a fork of the process that started it.
bool RunningProcess::has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(m_child), &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid != 0;
}

ProcessResult RunningProcess::wait(const std::atomic<bool>* stop) {
    const pid_t child = std::exchange(m_child, 0);
    // The child is reaped only at the end, so its id cannot have gone to another process when we kill it.
    const std::future<void> ended = std::async(std::launch::async, [child] {
        siginfo_t info{};
        while (waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {}
    });
    while (ended.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        if (stop != nullptr && *stop) kill(child, SIGKILL);
    // In a host that ignores SIGCHLD there is no status, and the output alone tells.
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
            contents_of(m_streams[1]), contents_of(m_streams[2])};
}

ProcessResult run(const Process& process) { return RunningProcess(process).wait(process.stop); }

} // namespace ki::support
