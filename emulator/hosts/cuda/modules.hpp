// The device code of a program, which its objects register as they are loaded. A kernel is compiled on its first use.
#pragma once

#include "hosts/cuda/boundary.hpp"
#include "hosts/opencl/core/program.hpp"
#include "ir/cuda.hpp"

namespace ki::cuda {

struct Module;

struct Function {
    const ir::Kernel& code() const { return executable->compilation.program.kernels.at(0); }

    Module* module = nullptr;
    std::string symbol;
    Ref<opencl::Executable> executable;
    std::optional<std::size_t> max_dynamic_shared; ///< If the program has set it.
};

/// By its address in the host. Throws if there is none, or ki-emu cannot run it.
Function& function_at(const void* address);

unsigned architecture_of(const Function& function);
unsigned newest_loaded_architecture();

/// Returns the memory of each parameter that is a variable, and null for the others.
std::vector<Ref<Memory>> variables_of(const Function& function);

/// By the address of its stand-in in the host.
Ref<Memory> variable_at(const void* symbol);

/// They then start again with their first values.
void forget_variables();

} // namespace ki::cuda
