#include "session/origin/host_stack.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/python_stack.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace ki::session {
namespace {

using support::Frame;

constexpr std::size_t max_shown_frames = 4;

bool is_named(const support::Module& module, std::string_view prefix) {
    return std::filesystem::path(module.path).filename().string().starts_with(prefix);
}

bool is_plumbing(const support::Module& module) {
    return std::ranges::any_of(
        std::array{"libki-opencl.", "libki-pocl.", "libki-cudart.", "libOpenCL.", "libc.so", "libasan.", "ld-linux"},
        [&](const char* prefix) { return is_named(module, prefix); });
}

bool is_users(const Frame& frame) {
    const std::string_view file = frame.file;
    return frame.line != 0 && !file.starts_with('<') && !file.starts_with("/usr/include/") &&
           !file.starts_with("/usr/lib/") && file.find("/lib/python3") == file.npos &&
           file.find("/include/ki/") == file.npos && file.find("/include/cccl/") == file.npos &&
           file.find("/include/thrust/") == file.npos && file.find("/include/cub/") == file.npos &&
           !file.ends_with("/cuda_runtime.h");
}

/// A loop may make the same mistake many times, so each line is read once.
std::string source_line(const Frame& frame) {
    static std::mutex mutex;
    static auto* const known = new std::map<std::pair<std::string, std::uint32_t>, std::string>;
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = known->try_emplace({frame.file, frame.line});
    std::error_code error;
    if (!is_new || !std::filesystem::is_regular_file(frame.file, error)) return entry->second;
    try {
        const std::string text = support::read_text(frame.file);
        if (const auto lines = support::lines_of(text); frame.line <= lines.size())
            entry->second = lines[frame.line - 1];
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): the report then shows only the place.
    }
    return entry->second;
}

} // namespace

HostStack HostStack::capture() {
    HostStack stack;
    stack.capture_python();
    stack.capture_native();
    return stack;
}

HostStack HostStack::capture_at_fault() {
    HostStack stack = capture();
    // The frame after the C library's return from the handler has the address of the access, not one past a call.
    const auto handler = std::ranges::find_if(
        stack.m_native, [](void* address) { return is_named(support::module_at(address), "libc.so"); });
    if (stack.m_native.end() - handler > 1) handler[1] = static_cast<char*>(handler[1]) + 1;
    return stack;
}

void HostStack::capture_python() { m_python = support::capture_python_stack(); }

void HostStack::capture_native() {
    if (m_native.empty()) m_native = support::capture_native_stack();
}

std::vector<Frame> HostStack::frames() const {
    const support::Module interpreter = support::module_at(support::python_interpreter());
    support::NativeStack addresses;
    for (void* const address : m_native) {
        const support::Module module = support::module_at(address);
        if (!m_python.empty() && module == interpreter) break;
        if (!is_plumbing(module)) addresses.push_back(address);
    }
    std::vector<Frame> frames;
    for (Frame& frame : support::frames_at(addresses)) {
        if (frame.function == "_start" || (frame.line == 0 && !m_python.empty())) continue;
        // Clang makes a function for each kernel, which launches it.
        if (frame.function.find("__device_stub__") != std::string::npos) continue;
        frame.function = support::demangled(frame.function);
        frames.push_back(std::move(frame));
    }
    frames.insert(frames.end(), m_python.begin(), m_python.end());
    return frames;
}

std::optional<findings::Label> label_for(std::span<const Frame> frames, std::string text) {
    auto frame = std::ranges::find_if(frames, is_users);
    if (frame == frames.end())
        frame =
            std::ranges::find_if(frames, [](const Frame& any) { return any.line != 0 && !any.file.starts_with('<'); });
    if (frame == frames.end()) return std::nullopt;
    findings::Label label{.file = frame->file,
                          .line = frame->line,
                          .column = 1,
                          .source_line = source_line(*frame),
                          .text = std::move(text)};
    if (const std::string_view code = support::trim(label.source_line); !code.empty()) {
        label.column += static_cast<std::uint32_t>(code.data() - label.source_line.data());
        label.length = static_cast<std::uint32_t>(code.size());
    }
    return label;
}

void add_stack_note(findings::Diagnostic& finding, const char* topic, std::span<const Frame> frames) {
    // Of a library's frames, the outermost tells which of its functions the user has called.
    const auto user = std::ranges::find_if(frames, is_users);
    if (user != frames.end() && user != frames.begin()) frames = {user - 1, frames.end()};
    std::string text;
    for (const Frame& frame : frames.first(std::min(frames.size(), max_shown_frames))) {
        text += (text.empty() ? "" : "\n") + frame.file;
        if (frame.line != 0) text += fmt::format(":{}", frame.line);
        if (!frame.function.empty()) text += ", in " + frame.function.substr(0, frame.function.find('(', 1));
    }
    if (!text.empty()) finding.notes.push_back({topic, std::move(text)});
}

void add_stacks(findings::Diagnostic& finding, const HostStack& call, const HostStack* creation) {
    finding.host_stack = call.frames();
    add_stack_note(finding, "host", finding.host_stack);
    if (creation == nullptr) return;
    finding.creation_stack = creation->frames();
    add_stack_note(finding, "created", finding.creation_stack);
}

} // namespace ki::session
