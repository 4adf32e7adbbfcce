// The program-scope variables that follow a kernel's own parameters.
#pragma once

#include "runtime/prepared_kernel.hpp"

namespace ki::session {

/// Writes a variable's first value to zeroed memory. `address_of` gives the memory of any variable by its symbol.
void initialize(const ir::ProgramVariable& variable, std::byte* memory,
                const std::function<std::byte*(const std::string&)>& address_of);

/// For a host whose kernel has its variables to itself: gives each that has no memory some, with its first value.
/// Throws Unsupported if the kernel enqueues others, which only the driver can run.
void add_variables(const ir::Kernel& kernel, std::span<runtime::Argument> arguments,
                   const std::function<std::byte*(std::size_t parameter)>& allocate);

} // namespace ki::session
