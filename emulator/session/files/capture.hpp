// Saves a host's launch as a folder that `ki-emu run` replays. session/files/capture_format.hpp has the format.
#pragma once

#include "findings/diagnostic.hpp"
#include "runtime/prepared_kernel.hpp"
#include "session/options/options.hpp"

namespace ki::session {

class Capture {
public:
    /// Copies the arguments, before the launch changes them.
    Capture(std::shared_ptr<const ir::Compilation> compilation, const ir::Kernel& code, const ir::Range& range,
            std::span<const runtime::Argument> arguments, Options options);

    /// Has the replay look at a buffer, as the host does.
    void print(std::size_t parameter);
    /// Writes the folder once. Returns the command that replays it, or why there is none.
    findings::Note save();

private:
    void add_argument(const ir::Kernel& code, std::size_t index, std::span<const runtime::Argument> arguments);
    std::string add_file(const std::string& name, std::string bytes);
    void add_unit(const ir::CompileRequest& request, Options options, const ir::Range* range);
    std::filesystem::path write_folder() const;

    std::shared_ptr<const ir::Compilation> m_compilation;
    std::string m_kernel;
    ir::Range m_range;
    std::vector<std::size_t> m_owners; ///< By argument: the one that holds its memory.
    Options m_options;
    std::vector<std::pair<std::string, std::string>> m_files;
    std::optional<findings::Note> m_note;
};

} // namespace ki::session
