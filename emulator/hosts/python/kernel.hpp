// A compiled kernel, as the Python package launches it.
#pragma once

#include "report/summary.hpp"
#include "session/launcher.hpp"

#include <variant>

namespace ki::python {

/// Flags of `ki-emu run`, and their values.
using Flags = std::vector<std::pair<std::string, std::string>>;

/// Memory of Python's, in C order.
struct Array {
    std::span<std::byte> bytes;
    std::string dtype; ///< Without its byte order, such as "f4".
    std::vector<std::uint64_t> shape;
    bool is_read_only = false;
};

/// The text is a SPEC of --arg.
using Argument = std::variant<std::string, Array>;

struct Outcome {
    report::Summary summary;
    std::string output;
};

class Kernel {
public:
    /// Without a source, the file is read, with the options in its comments.
    Kernel(const std::string& path, const std::optional<std::string>& source, const Flags& flags, bool keeps_pictures);

    const ir::Kernel& code() const { return m_code; }
    const std::string& warnings() const { return m_compilation.diagnostics; }

    /// `sizes` are those of the launch, and replace those that the kernel was made with.
    Outcome launch(const std::vector<Argument>& given, const Flags& sizes, session::Progress& progress) const;

private:
    session::Options m_options;
    ir::Compilation m_compilation;
    const ir::Kernel& m_code;
    session::Launcher m_launcher;
};

} // namespace ki::python
