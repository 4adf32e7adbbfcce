#include "hosts/cpp/call_paths.hpp"

#include "ir/program.hpp"
#include "support/error.hpp"
#include "support/install.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>

namespace ki::cpp {
namespace {

constexpr std::size_t max_frames = 64;

const link_map* module_of(void* address) {
    Dl_info info{};
    void* module = nullptr;
    return dladdr1(address, &info, &module, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(module) : nullptr;
}

/// By the mangled name, which starts with the namespace whatever the return type, or by the file for inlined code.
bool is_library_code(std::string_view function, std::string_view position) {
    for (const char* prefix : {"_ZN2ki", "_ZNK2ki", "_ZZN2ki", "_ZZNK2ki", "_ZSt", "_ZNSt", "_ZNKSt", "__interceptor"})
        if (function.starts_with(prefix) && position.starts_with("??")) return true;
    return position.find("/include/ki/") != std::string_view::npos ||
           position.find("/include/c++/") != std::string_view::npos ||
           function.find("backtrace") != std::string_view::npos;
}

std::string look_up(const link_map& module, const std::vector<std::string>& offsets) {
    const std::string path = *module.l_name == '\0' ? support::own_executable().string() : module.l_name;
    const auto lines = [&](const char* flags) {
        support::Process process{.command = {"addr2line", flags, "-e", path}};
        process.command.insert(process.command.end(), offsets.begin(), offsets.end());
        return support::run(process).output;
    };
    const std::string mangled = lines("-fi");
    const std::string readable = lines("-Cfis");
    const std::vector<std::string_view> raw = support::lines_of(mangled);
    const std::vector<std::string_view> shown = support::lines_of(readable);
    std::string text;
    for (std::size_t i = 0; i + 1 < std::min(raw.size(), shown.size()); i += 2) {
        const bool has_position = raw[i + 1].find('?') == std::string_view::npos;
        if (is_library_code(raw[i], has_position ? raw[i + 1] : "??")) continue;
        text += fmt::format(" <- {}", shown[i]);
        if (has_position) text += fmt::format(" ({})", shown[i + 1].substr(0, shown[i + 1].find(" (discriminator")));
    }
    return text;
}

} // namespace

CallPath capture_call_path() {
    CallPath path(max_frames);
    path.resize(static_cast<std::size_t>(backtrace(path.data(), max_frames)));
    return path;
}

std::string describe(const CallPath& path) {
    const link_map* const own = module_of(reinterpret_cast<void*>(&capture_call_path));
    std::string text;
    for (auto frame = path.begin(); frame != path.end();) {
        const link_map* module = module_of(*frame);
        std::vector<std::string> offsets;
        // A return address is one past its call.
        for (; frame != path.end() && module_of(*frame) == module; ++frame)
            if (module != nullptr)
                offsets.push_back(fmt::format("{:#x}", reinterpret_cast<std::uintptr_t>(*frame) - module->l_addr - 1));
        // Our own frames come again once the user's have ended.
        if (module == own && !text.empty()) break;
        if (module == nullptr || module == own) continue;
        try {
            text += look_up(*module, offsets);
        } catch (const Unsupported&) {
            return "unknown, since addr2line is not installed";
        }
    }
    return text.empty() ? "unknown" : text.substr(4);
}

} // namespace ki::cpp
