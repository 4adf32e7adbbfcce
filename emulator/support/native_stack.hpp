// The calls of compiled code that led here. Names come from addr2line, and lines need debug information.
#pragma once

#include "support/frame.hpp"

#include <span>
#include <vector>

namespace ki::support {

/// Return addresses, innermost first.
using NativeStack = std::vector<void*>;

NativeStack capture_native_stack();

struct Module {
    std::string path;
    std::uintptr_t base = 0;

    bool operator==(const Module&) const = default;
};

/// Returns the executable or library that has an address; its path is empty if none does.
Module module_at(const void* address);

/// Returns the calls at some return addresses, inlined ones included, with the functions' mangled names.
std::vector<Frame> frames_at(std::span<void* const> addresses);

std::string demangled(const std::string& name);

} // namespace ki::support
