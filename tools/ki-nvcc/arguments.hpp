// nvcc's command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ki::nvcc {

using Words = std::vector<std::string>;

struct Arguments {
    enum class Goal : std::uint8_t { Program, Objects, DeviceLink, Archive, Preprocess, Version, Help };

    Goal goal = Goal::Program;
    Words inputs; ///< With the options of the linker, whose order matters.
    std::string output;
    std::string language; ///< Of all sources; empty if their extensions tell it.
    std::string host_compiler;
    std::optional<unsigned> architecture; ///< The lowest that is named.

    Words include_paths;
    Words for_all; ///< For each run of a compiler.
    Words for_host; ///< For the host's side, and the linker.
    Words for_device;
    Words for_dependencies;

    bool has_standard = false;
    bool is_relocatable = false;
    bool has_per_thread_streams = false;
    bool links_runtime = true;
    bool is_verbose = false;
    bool is_dry = false;
    bool runs = false;
};

/// Throws BadInput for an option that nvcc lacks, and Unsupported for one that ki-nvcc refuses.
Arguments parse(Words words);

} // namespace ki::nvcc
