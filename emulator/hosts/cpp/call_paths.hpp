// The calls that led a native work-item to where it is.
#pragma once

#include "support/native_stack.hpp"

namespace ki::cpp {

using CallPath = support::NativeStack;

/// The user's functions in a path, innermost first: "publish (k.cpp:7) <- reduce (k.cpp:14)".
std::string describe(const CallPath& path);

} // namespace ki::cpp
