// Saves a launch as a folder that `ki-emu run` replays. runtime/launch_file.hpp has the format.
#pragma once

#include "opencl/core/kernel.hpp"
#include "report/diagnostic.hpp"

#include <filesystem>

namespace ki::opencl {

class Capture {
public:
    /// Copies the arguments, before the launch changes them.
    Capture(const Launch& launch, std::span<const runtime::Argument> arguments);

    /// Has the replay look at a buffer, as the host does.
    void print(std::size_t parameter);
    /// Writes the folder once. Returns the command that replays it, or why there is none.
    report::Note save();

private:
    using Options = std::vector<std::pair<std::string, std::string>>;

    void add_argument(const Launch& launch, std::size_t index, std::span<const runtime::Argument> arguments);
    std::string add_file(const std::string& name, std::string bytes);
    void add_unit(const ir::CompileRequest& request, Options options);
    std::filesystem::path write_folder() const;

    Ref<Executable> m_executable;
    std::string m_kernel;
    std::vector<std::size_t> m_owners; ///< By argument: the one that holds its memory.
    Options m_options;
    std::vector<std::pair<std::string, std::string>> m_files;
    std::optional<report::Note> m_note;
};

/// A by-value argument as its scalars, cut short if there are many.
std::string value_text(const ir::Parameter& parameter, std::string_view bytes);

} // namespace ki::opencl
