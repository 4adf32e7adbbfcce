// A finding in words, ready for any renderer.
#pragma once

#include "findings/kind.hpp"
#include "support/frame.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ki::findings {

struct Label {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0; ///< In bytes, as is the length.
    std::uint32_t length = 1;
    std::string source_line;
    std::string text;
};

/// Such as {"help", "guard the access"}. The text may have several lines.
struct Note {
    std::string topic;
    std::string text;
};

struct Diagnostic {
    Kind kind = Kind::OutOfBounds;
    std::string message;
    std::uint64_t count = 1;
    std::vector<Label> labels; ///< The first is the place of the fault.
    std::vector<Note> notes;
    std::string variant; ///< A sub-kind, if it has one.
    std::string object; ///< The buffer or array that it is about, if there is one.
    std::string cause; ///< Equal for two findings if they have one cause; see findings/cause.hpp.
    std::string picture; ///< For the page only: JSON from report/picture.hpp.
    std::vector<support::Frame> host_stack; ///< Of the host's call that caused it, innermost first.
    std::vector<support::Frame> creation_stack; ///< Of the call that created the buffer that it is about.

    /// Whether it leaves results as they are on most devices. Such findings come last.
    bool is_minor() const { return variant == same_value_variant || kind == Kind::LeakedObject; }
};

} // namespace ki::findings
