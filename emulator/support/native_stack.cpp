#include "support/native_stack.hpp"

#include "support/error.hpp"
#include "support/install.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <cxxabi.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <charconv>
#include <map>
#include <mutex>

namespace ki::support {
namespace {

constexpr std::size_t max_frames = 64;

/// By module and offset. It is never destroyed, since a host may be reported on while it exits.
struct Known {
    std::mutex mutex;
    std::map<std::string, std::map<std::uintptr_t, std::vector<Frame>>> frames;
};

/// `position` is "FILE:LINE", perhaps with a remark, and has question marks for what is unknown.
Frame parse_frame(std::string_view function, std::string_view position, const std::string& module) {
    position = position.substr(0, position.find(" (discriminator"));
    const std::size_t colon = position.rfind(':');
    Frame frame{module, 0, std::string(function == "??" ? "" : function)};
    std::from_chars(position.data() + colon + 1, position.data() + position.size(), frame.line);
    if (frame.line != 0) frame.file = std::filesystem::path(position.substr(0, colon)).lexically_normal();
    return frame;
}

void look_up(const std::string& module, const std::vector<std::uintptr_t>& offsets,
             std::map<std::uintptr_t, std::vector<Frame>>& frames) {
    Process process{.command = {"addr2line", "-afi", "-e", module}};
    for (const std::uintptr_t offset : offsets) process.command.push_back(fmt::format("{:#x}", offset));
    std::string output;
    try {
        output = run(process).output;
    } catch (const Unsupported&) { // NOLINT(bugprone-empty-catch): the modules are still named.
    }
    const std::vector<std::string_view> lines = lines_of(output);
    std::size_t line = 0;
    for (const std::uintptr_t offset : offsets) {
        std::vector<Frame>& own = frames[offset] = {};
        for (++line; line + 1 < lines.size() && !lines[line].starts_with("0x"); line += 2)
            own.push_back(parse_frame(lines[line], lines[line + 1], module));
        if (own.empty()) own.push_back({module});
    }
}

} // namespace

NativeStack capture_native_stack() {
    std::array<void*, max_frames> addresses; // NOLINT(cppcoreguidelines-pro-type-member-init)
    NativeStack stack(addresses.begin(), addresses.begin() + backtrace(addresses.data(), max_frames));
    return stack;
}

// Unlike dladdr, this does not wait for a library that another thread is loading.
Module module_at(const void* address) {
    struct Search {
        std::uintptr_t address;
        Module found;
    } search{reinterpret_cast<std::uintptr_t>(address), {}};
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* data) {
            auto& [wanted, found] = *static_cast<Search*>(data);
            for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (segment.p_type != PT_LOAD || wanted - info->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
                    continue;
                found = {*info->dlpi_name == '\0' ? own_executable().string() : info->dlpi_name, info->dlpi_addr};
                return 1;
            }
            return 0;
        },
        &search);
    return search.found;
}

std::vector<Frame> frames_at(std::span<void* const> addresses) {
    static auto* const known = new Known;
    const std::scoped_lock lock(known->mutex);
    std::vector<std::pair<std::string, std::uintptr_t>> places;
    std::map<std::string, std::vector<std::uintptr_t>> missing;
    for (void* const address : addresses) {
        const Module module = module_at(address);
        if (module.path.empty()) continue;
        // A return address is one past its call.
        const auto& [path, offset] =
            places.emplace_back(module.path, reinterpret_cast<std::uintptr_t>(address) - module.base - 1);
        if (!known->frames[path].contains(offset)) missing[path].push_back(offset);
    }
    for (const auto& [path, offsets] : missing) look_up(path, offsets, known->frames[path]);
    std::vector<Frame> frames;
    for (const auto& [path, offset] : places)
        std::ranges::copy(known->frames[path][offset], std::back_inserter(frames));
    return frames;
}

std::string demangled(const std::string& name) {
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    return text ? text.get() : name;
}

} // namespace ki::support
