// What C++ needs before the passes that all languages share.
#pragma once

#include "ir/program.hpp"

#include <llvm/IR/Function.h>

namespace ki::compiler {

/// A kernel has no exceptions: a throw, a failed assertion and any other call that does not return become unreachable.
void remove_exceptions(llvm::Function& function);

/// Takes the flattened entry function of ki/detail/entry.hpp, and gives a function with one pointer per parameter.
llvm::Function& bind_arguments(llvm::Function& entry, const ir::Kernel& kernel);

/// Turns a load through a choice of pointers, as std::min returns one, into a choice of loads. Returns whether it did.
bool split_loads_of_choices(llvm::Function& function);

/// Once their arguments are constants: gives each ki::localmemory an array, and turns a view's steps into subscripts.
void resolve_memory_builtins(llvm::Function& function);

} // namespace ki::compiler
