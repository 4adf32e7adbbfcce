// What CUDA needs beside the passes that all languages share, in the order in which it runs.
#pragma once

#include "ir/program.hpp"

#include <llvm/IR/IRBuilder.h>

#include <functional>

namespace ki::compiler {

/// Deletes all that these kernels cannot reach. A call through a pointer reaches every function whose address is taken.
void keep_reached(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

/// On such a function.
inline constexpr const char* pointee_marker = "ki-address-taken";

/// Turns threadIdx and its kin into reads of NVVM's registers.
void read_index_variables(llvm::Module& module);

/// Replaces inline PTX, NVVM's intrinsics and the functions of libdevice by plain instructions and built-ins.
void translate_nvvm(llvm::Module& module);

/// Gives the variables of a function of Thrust or CUB a first value. Those libraries compute on some that they have
/// never set, and drop the results.
void initialize_library_variables(llvm::Function& function);

/// Hides the calls that close a recursion from flatten().
void defer_recursion(llvm::Module& module);

/// Inlines those calls and the calls through pointers, a level at a time. A call that is left past the limit reports
/// a fault. `prepare` is called before variables are promoted.
void inline_deferred_calls(llvm::Function& kernel, const std::function<void()>& prepare);

/// Returns a variable of 64 bits that each thread has for itself, and that starts as zero.
llvm::Value* thread_variable(llvm::IRBuilderBase& builder, llvm::StringRef name);

/// Ends the thread, from any function.
void exit_thread(llvm::IRBuilderBase& builder);

/// Makes those two real, once all calls are inlined.
void resolve_thread_state(llvm::Function& kernel);

/// Turns `blockIdx.x * blockDim.x + threadIdx.x` into the global id. The engines may then merge small blocks.
void recognize_global_ids(llvm::Function& kernel);

/// The built-in for a barrier with a number, a count of threads, and whether all must come to this very one.
inline constexpr const char* named_barrier = "__barrier_sync";

/// Cooperative groups let threads meet at different barriers, which is slow to run. Marks those barriers to which all
/// threads of a block provably come together.
void align_barriers(llvm::Function& kernel);

/// Makes relaxed atomics of the volatile accesses to each object that is used for signalling: a loop polls it, or it
/// has atomics too. PTX gives all volatile accesses that strength, but on other data they only hide a missing barrier.
void strengthen_volatiles(llvm::Function& kernel);

/// Makes an atomic of the load that gives a compare-exchange the first value to expect. CUDA's guide and headers write
/// that as a plain one.
void strengthen_first_guesses(llvm::Function& kernel);

/// Makes each atomic update after a fence acquire, if its result is used. CUDA's guide has the last block read the
/// others' results, and reset the count, with no second fence.
void strengthen_tickets(llvm::Function& kernel);

/// Of a load or store. One that is wider than 64 bits is split, and its parts carry `wide_marker`.
void make_atomic(llvm::Instruction& access, llvm::AtomicOrdering order, llvm::SyncScope::ID scope);
inline constexpr const char* wide_marker = "ki.wide";

} // namespace ki::compiler
