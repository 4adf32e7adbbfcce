// The calls that led a native work-item to where it is.
#pragma once

#include <string>
#include <vector>

namespace ki::cpp {

using CallPath = std::vector<void*>;

CallPath capture_call_path();

/// The user's functions in a path, innermost first: "publish (k.cpp:7) <- reduce (k.cpp:14)". Names come from
/// addr2line, and positions need debug information.
std::string describe(const CallPath& path);

} // namespace ki::cpp
