// Inline PTX, turned into LLVM IR. Each instruction is a row in the table of its family.
#pragma once

#include "compiler/cuda/ptx_syntax.hpp"

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <optional>

namespace ki::compiler::ptx {

/// Makes a call compute some PTX, in which $0 and on are its results, and then its arguments. If ki-emu lacks any of
/// that, only the kernels that reach the call are refused.
void replace(llvm::CallInst& call, llvm::StringRef text);

// ---- For the families

struct Type {
    enum class Kind : std::uint8_t { Bits, Unsigned, Signed, Float, Bfloat };

    Kind kind = Kind::Bits;
    unsigned bits = 32; ///< A predicate has one.
    unsigned packed = 1; ///< So many lie side by side.

    bool is_signed() const { return kind == Kind::Signed; }
    bool is_float() const { return kind >= Kind::Float; }
    Type as_bits() const { return {Kind::Bits, bits * packed}; }
    Type scalar() const { return {kind, bits}; }
};

inline constexpr Type predicate{Type::Kind::Bits, 1};
inline constexpr Type word{Type::Kind::Unsigned, 32};

std::optional<Type> type_named(llvm::StringRef name);

class Registers;

/// One instruction while it is translated. A modifier that its row does not take has it refused.
class Instruction {
public:
    Instruction(llvm::IRBuilder<>& own_builder, Registers& registers, const Statement& statement);

    llvm::StringRef name() const { return m_statement.parts[0]; }
    bool take(llvm::StringRef modifier);
    /// Returns the first of these that it has, or nothing.
    llvm::StringRef take(std::initializer_list<llvm::StringRef> modifiers);
    /// Takes those that start so.
    void ignore(llvm::StringRef prefix);
    /// Throws unless all modifiers are taken.
    void finish() const;

    Type type(std::size_t index = 0) const;
    /// A bfloat16 is held as a float, and a packed type as an integer.
    llvm::Type* llvm_type(Type type) const;

    std::size_t count() const { return m_statement.operands.size(); }
    const Operand& operand(std::size_t index) const;
    /// `part` is the place in a vector or pair.
    llvm::Value* read(std::size_t index, Type as, std::size_t part = 0);
    llvm::Value* read(std::size_t index) { return read(index, type()); }
    llvm::Value* address(std::size_t index);
    /// To the first operand, if it has that part. A narrow integer is widened by its sign.
    void write(llvm::Value* value, std::size_t part = 0, bool is_signed = false);
    llvm::BasicBlock* label(std::size_t index);

    /// Between the bits of a scalar and its value. A bfloat16 is rounded to the nearest.
    llvm::Value* from_bits(llvm::Value* bits, Type type);
    llvm::Value* to_bits(llvm::Value* value, Type type);

    /// Calls one of compiler/builtins. Without a type, the result has that of the first argument.
    llvm::Value* call(const llvm::Twine& builtin, llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr,
                      bool is_signed = false);

    llvm::IRBuilder<>& builder;
    llvm::Value* guard = nullptr; ///< If set, writes have an effect only where it holds.

private:
    Registers& m_registers;
    const Statement& m_statement;
    std::vector<llvm::StringRef> m_modifiers;
    std::vector<Type> m_types;
};

struct Row {
    std::function<void(Instruction&)> translate;
    bool is_pure = true; ///< Under a predicate it needs no branch.
};
using Table = std::map<std::string, Row>;

void add_integer_instructions(Table& table);
/// These also take the integer forms of their opcodes from the table.
void add_float_instructions(Table& table);
void add_video_instructions(Table& table);
void add_memory_instructions(Table& table);
void add_warp_instructions(Table& table);

/// Returns the value of a register such as %tid.x, or null if there is none of that name.
llvm::Value* special_register(Instruction& in, llvm::StringRef name);

/// Compares by the modifier that says how, such as "lt".
llvm::Value* compare(Instruction& in, llvm::StringRef how, llvm::Value* a, llvm::Value* b, Type type);
llvm::StringRef take_comparison(Instruction& in);

/// Applies a function to each scalar that the operands pack, and returns the results packed.
llvm::Value* for_each_packed(Instruction& in, Type type, llvm::ArrayRef<llvm::Value*> operands,
                             llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> function);

} // namespace ki::compiler::ptx
