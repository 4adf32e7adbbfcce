// The few changes that are made to Clang's output, in the order in which they run. None of them adds, drops, merges or
// moves a barrier or an access to shared memory: the verdict is about the source, not about an optimiser's output.
#pragma once

#include "compiler/clang/source_index.hpp"
#include "compiler/versions/llvm.hpp"
#include "ir/rules.hpp"

#include <llvm/IR/Instructions.h>

#include <llvm/IR/Function.h>
#include <llvm/IR/IRBuilder.h>

namespace ki::compiler {

/// SPIR's numbers for address spaces. Private memory has zero.
inline constexpr unsigned global_space = 1;
inline constexpr unsigned constant_space = 2;
inline constexpr unsigned local_space = 3;
inline constexpr unsigned generic_space = 4;
/// On a global variable that has no debug information: the position of the call that made it.
inline constexpr const char* declared_marker = "ki.declared";

/// A function whose name starts so is the built-in with the rest of the name.
inline constexpr const char* intrinsic_prefix = "ki_builtin_";
/// The plain name of the function that an instruction calls, if that has no body; otherwise empty.
std::string builtin_called(const llvm::Instruction& instruction);

/// The function `name` for arguments of these types. A dot and a number tell it from others of that name.
llvm::FunctionCallee overload(llvm::Module& module, const std::string& name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments);
/// On a call of such a built-in: its integers are signed.
inline constexpr const char* signed_marker = "ki.signed";
/// Calls the built-in of a name in that way.
llvm::CallInst* call_builtin(llvm::IRBuilderBase& builder, const llvm::Twine& name,
                             llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result, bool is_signed = false);

/// An attribute of a function without a body: why a kernel that calls it is refused.
inline constexpr const char* refusal_marker = "ki-refusal";

/// Makes calls of OpenCL's built-ins out of the functions and variables whose names start with `spirv_prefix`.
void rewrite_spirv_calls(llvm::Module& module);
inline constexpr const char* spirv_prefix = "__spirv_";

/// Clang writes `v.x = 1` by loading and storing all of `v`. Makes that a store of the named components alone.
void narrow_component_stores(llvm::Function& function, const SourceIndex& index);

/// Has the engines report a fault wherever `holds` is false. Each of the other values may be null.
void require(llvm::IRBuilderBase& builder, ir::Rule rule, llvm::Value* holds, llvm::Value* value = nullptr,
             llvm::Value* limit = nullptr, llvm::Value* pointer = nullptr);

/// Marks the signed arithmetic that must not overflow, before the flags that say so are dropped.
void mark_signed_arithmetic(llvm::Function& function, const SourceIndex& index);
/// Marks the shifts, for a language that does not mask their counts.
void mark_shifts(llvm::Function& function);
inline constexpr const char* undefined_marker = "ki.undefined";
/// Whether an instruction carries that mark, and must not be folded, as that may hide an undefined result.
bool may_fold_undefined(const llvm::Instruction& instruction);
/// Takes the mark from the operations that cannot go wrong, once variables are in registers.
void unmark_safe_arithmetic(llvm::Function& function);
/// Clang gives an access through a cast of a variable's address the alignment of that variable, where the language asks
/// for that of the type.
void restore_alignments(llvm::Function& function, const SourceIndex& index);
/// Clang is told to convert floats by intrinsics, which it does not fold away. Makes plain conversions of them again.
void restore_conversions(llvm::Function& function);

/// Marks where the variables begin and end whose addresses may outlive their function.
void mark_lifetimes(llvm::Function& function);
/// Replaces those marks by a test at each access, once the other variables are in registers.
void check_lifetimes(llvm::Function& function);

/// Turns an atomic whose memory order or scope is no constant into a branch over its values.
void split_memory_orders(llvm::Function& function);

/// Marks the subscripts of arrays through which the source reads or writes, as in `tile[y][x]` or `table.keys[i]`.
void mark_subscripts(llvm::Function& function);
inline constexpr const char* subscript_marker = "ki.subscript";
/// The length of the array that a marked subscript indexes; zero for any other value.
std::uint64_t subscript_limit(const llvm::Value& element);

/// A copy of a kernel with every call inlined. Throws Unsupported for recursion, and past the limit of size.
llvm::Function& flatten(llvm::Function& kernel);
/// The inlining alone, for calls through pointers that have become direct. Returns whether there were any.
bool inline_calls(llvm::Function& function);
/// The instructions that it would then have.
std::uint64_t inlined_size(const llvm::Function& function);
void merge_straight_runs(llvm::Function& function);

/// Makes each image or pipe a pointer to its memory and each sampler an integer, and inlines the image built-ins from
/// builtins/images.cl, which must be linked to a module that uses_images().
void expand_images(llvm::Function& function);
bool uses_images(const llvm::Module& module);

/// Turns each async copy into a meeting of the group, after which each item copies its share at once, by accesses that
/// carry `async_marker`. Each wait for events is followed by a built-in call per event.
void expand_async_copies(llvm::Function& function);
inline constexpr const char* async_marker = "ki.async";
/// For a copy whose name does not tell the type of its elements.
void mark_element(llvm::CallInst& copy, llvm::Type* element);
inline constexpr const char* element_marker = "ki.element";

/// Passes C11's expected value by value, so that its variable can live in a register, and stores it only on failure.
void expand_compare_exchanges(llvm::Function& function);

/// Before each built-in that may synchronise, puts a call of `barrier_marker` with the number and the iteration of
/// every loop around it. That call and those loops' headers carry `loops_marker`.
///
/// Built-ins of the active items are marked apart, after normalize_branches(): the loops that it makes out of
/// irreducible flow are no part of a barrier's identity, but do decide which items run in lock step.
enum class Marked : std::uint8_t { OfAllItems, OfActiveItems };
void mark_barriers(llvm::Function& function, Marked which);
inline constexpr const char* barrier_marker = "ki.barrier";
inline constexpr const char* loops_marker = "ki.loops";

/// Places each branch at its condition, gives each return statement its own exit, turns switches into branches that
/// carry `case_marker`, and makes the control flow reducible.
void normalize_branches(llvm::Function& function, const SourceIndex& index);
inline constexpr const char* case_marker = "ki.case";
/// Whether the kernel ends there, with nothing more to do.
bool leads_to_end(const llvm::BasicBlock* block);

/// Moves into registers each private variable whose accesses are all provably within it. A struct argument is read from
/// the argument itself, which is constant.
void promote_variables(llvm::Function& function);
/// The part of that for variables that are only loaded and stored whole. Returns whether there were any.
bool promote_scalars(llvm::Function& function);

/// What a promoted variable holds before its first store is loaded from a global whose name starts with
/// `unwritten_marker`. Metadata of that name leads to the variable of the source, if there is one.
struct Birth {
    llvm::Value* unwritten = nullptr;
    llvm::Instruction* again_before = nullptr; ///< Its declaration, if that may be in a loop.
};
Birth birth_of(llvm::AllocaInst& variable);
inline constexpr const char* unwritten_marker = "ki.unwritten";
/// For the variables that stay in memory: puts a built-in call at each such declaration.
void mark_declarations(llvm::Function& function);

/// Whether a record is about all of its variable, and the variable lies at the record's address.
bool is_whole(const DebugRecord& record);

/// For a debugger: puts a call of `note_marker` with its address at each declaration in the user's code. Metadata of
/// that name leads to the variable.
void note_variables(llvm::Function& function, const SourceIndex& index);
/// For a variable that is about to be promoted. If notes have its address, gives them that of a mirror instead, and
/// follows each write by a note with an address there and a value.
void mirror_writes(llvm::AllocaInst& variable);
bool is_note(const llvm::Value& value);
inline constexpr const char* note_marker = "ki.note";

/// Gives the function and the kernel a further parameter for each pointer in a struct that is passed by value.
llvm::Function& add_members(llvm::Function& function, ir::Kernel& kernel);
/// Does that, and then adds one for each program-scope variable that the function can reach, and one for CUDA's dynamic
/// shared memory.
llvm::Function& add_members_and_variables(llvm::Function& function, ir::Kernel& kernel);
/// Replaces a function by one with these parameters, of which the first are its own.
llvm::Function& with_parameters(llvm::Function& function, llvm::ArrayRef<llvm::Type*> types);

/// Writes a constant's bytes from `offset` on, and leaves out the zeros at its end. `address_at` gives a pointer's
/// bits.
void write_constant(const llvm::Constant& value, std::uint64_t offset, const llvm::DataLayout& layout,
                    std::string& bytes,
                    llvm::function_ref<std::uint64_t(const llvm::Constant& pointer, std::uint64_t offset)> address_at);

/// Returns the bits of a pointer to a function. They are the same in every kernel, and lie in no object.
std::uint64_t address_of(const llvm::Function& function);

/// That of a parameter which points into the address space with this number.
ir::Space space_numbered(unsigned number);
/// Sets the layout, the type's name and the declaration. Integers keep the sign that the layout had. If `type` is null,
/// the layout stays.
void set_type(ir::Parameter& parameter, llvm::Type* type, const llvm::DataLayout& data);
/// Sets the type that the function takes a pointer to point to. An opaque one has no fields, since its padding is not
/// known.
void guess_pointee(ir::Parameter& parameter, const llvm::Value& pointer, const llvm::DataLayout& data,
                   bool may_stay_opaque);

/// Turns memcpy, memmove and memset into loads and stores.
void expand_block_operations(llvm::Function& function);

} // namespace ki::compiler
