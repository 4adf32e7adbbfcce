#include "hosts/cpp/call_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace ki::cpp {
namespace {

/// By the mangled name, which starts with the namespace whatever the return type, or by the file for inlined code.
bool is_library_code(const support::Frame& frame) {
    for (const char* prefix : {"_ZN2ki", "_ZNK2ki", "_ZZN2ki", "_ZZNK2ki", "_ZSt", "_ZNSt", "_ZNKSt", "__interceptor"})
        if (frame.function.starts_with(prefix) && frame.line == 0) return true;
    return frame.function.empty() || frame.file.find("/include/ki/") != std::string::npos ||
           frame.file.find("/include/c++/") != std::string::npos ||
           frame.function.find("backtrace") != std::string::npos;
}

} // namespace

std::string describe(const CallPath& path) {
    const support::Module own = support::module_at(reinterpret_cast<void*>(&describe));
    std::string text;
    for (auto address = path.begin(); address != path.end();) {
        const auto end = std::find_if(address, path.end(), [&](void* any) { return support::module_at(any) == own; });
        for (const support::Frame& frame : support::frames_at({address, end})) {
            if (is_library_code(frame)) continue;
            text += " <- " + support::demangled(frame.function);
            if (frame.line != 0)
                text += fmt::format(" ({}:{})", std::filesystem::path(frame.file).filename().string(), frame.line);
        }
        // Our own frames come again once the user's have ended.
        if (!text.empty() || end == path.end()) break;
        address = end + 1;
    }
    return text.empty() ? "unknown; is addr2line installed?" : text.substr(4);
}

} // namespace ki::cpp
