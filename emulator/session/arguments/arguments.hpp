// Builds a kernel's arguments from NAME=SPEC.
#pragma once

#include "ir/program.hpp"
#include "runtime/prepared_kernel.hpp"
#include "session/arguments/buffer.hpp"
#include "session/options/options.hpp"

namespace ki::session {

/// By name or position. Errors of these functions end with the kernel's signature.
std::size_t find_parameter(const ir::Kernel& kernel, const std::string& name);

/// The same, for a global or constant buffer. `option` is for the message.
std::size_t find_buffer(const ir::Kernel& kernel, const std::string& name, std::string_view option);

/// Those of a view, which has its fastest dimension first, from a shape of NumPy's, which has it last.
std::vector<std::uint64_t> extents_for(const ir::Parameter& parameter, std::vector<std::uint64_t> extents,
                                       std::uint64_t elements);

/// Carries out a --type.
void retype(ir::Kernel& kernel, const Assignment& type);
/// Turns the names of parameters into positions, for a module that is made from the same source and has no names.
void describe_by_position(Options& options, const ir::Kernel& source);

/// The contents that a SPEC stands for.
Buffer make_contents(const ir::Kernel& kernel, std::size_t parameter, const Assignment& assignment,
                     std::string_view option, std::uint64_t seed);

struct Arguments {
    /// The last assignment to each parameter counts.
    Arguments(const ir::Kernel& kernel, const std::vector<Assignment>& assignments, std::uint64_t seed);

    /// Takes the options' --arg and --buffer.
    Arguments(const ir::Kernel& kernel, const Options& options);

    /// Applies a --buffer.
    void add_trait(const ir::Kernel& kernel, const Assignment& trait);

    std::vector<Assignment> chosen;
    std::vector<Buffer> buffers; ///< Empty for local memory, a null pointer and an alias.
    std::vector<runtime::Argument> views;
};

} // namespace ki::session
