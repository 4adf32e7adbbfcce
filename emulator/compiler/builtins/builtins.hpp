// OpenCL's built-in functions, expanded into bytecode. Each is one row in the table of its family, and serves every
// type and vector width.
#pragma once

#include "compiler/lower/pointer.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace ki::compiler {

struct CallOperand {
    Numbers values; ///< Empty for a pointer.
    Pointer pointer;
    bool is_signed = true; ///< Also of what a pointer points to.
};

/// The loops around a call, outermost first: the number of each, and its iteration.
using LoopNest = std::vector<std::pair<std::uint32_t, ir::ValueId>>;

struct Call {
    Builder& builder;
    std::string name;
    std::string shown_name; ///< What the user called.
    std::vector<CallOperand> arguments;
    NumberType result_type; ///< Of one component. An integer's sign is not known.
    unsigned result_width = 0; ///< Zero for void.
    LoopNest loops; ///< Only if the built-in may synchronise.

    const Numbers& operator[](std::size_t index) const { return arguments.at(index).values; }
    const Pointer& pointer(std::size_t index) const { return arguments.at(index).pointer; }
};

/// Returns nothing if there is no built-in of that name.
std::optional<Numbers> expand_builtin(const Call& call);

bool may_synchronize(std::string_view name);
/// Of those: whether it needs only the items that execute it.
bool concerns_active_items(const std::string& name);

// ---- For the families

using Builtin = std::function<Numbers(const Call&)>;
using BuiltinTable = std::unordered_map<std::string, Builtin>;

/// One component of each argument that is no pointer; a scalar stands for all components.
struct Operands {
    Number x;
    Number y;
    Number z;
};

Operands operands_at(const Call& call, unsigned component);

/// Applies a function to each component. A truth value becomes 1 in a scalar and -1 in a vector.
Builtin each(std::function<Number(Operands)> function);
/// The same, but halves are computed as floats and rounded once.
Builtin each_widened(std::function<Number(Operands)> function);
Number widened(Number value);

Number ask(const Call& call, ir::Query query, unsigned dimension = 0);
Number local_linear_id(const Call& call);
/// The launch's, and that of the item's own sub-group, which may be the shorter last one.
Number sub_group_size(const Call& call);
Number own_sub_group_size(const Call& call);

Number abs(Number value);
Number copysign(Number magnitude, Number sign);
Number fma(Number a, Number b, Number c);
Number is_nan(Number value);
Number is_inf(Number value);
/// Whether the top bit is set, in a float too.
Number sign_bit(Number value);
Number next_after(Number from, Number toward);
Number is_normal(Number value);
Number multiply_high(Number x, Number y);
Number clamp(Number value, Number low, Number high);
/// Makes a result undefined unless `low` is below `high`, or if they `may_be_equal` not above it.
Number if_ordered(Number result, Number low, Number high, bool may_be_equal);
Number lies_in(const Pointer& pointer, ir::Space space);
/// `uniform` are the arguments on which the items must agree. Returns the result of a collective.
Number meet(const Call& call, ir::Barrier barrier, const Numbers& uniform, Number value = {}, Number source = {});
bool is_cuda_builtin(const std::string& name);

void require_known_flags(Number flags);

/// What a constant memory_scope argument names.
ir::MemoryScope memory_scope_in(Number scope);
void fence(Number flags, ir::MemoryOrder order, ir::MemoryScope scope);

enum class Rounding : std::uint8_t { Nearest, Zero, Up, Down };
inline constexpr std::array rounding_suffixes{"", "_rte", "_rtz", "_rtp", "_rtn"};
inline constexpr std::array width_suffixes{"", "2", "3", "4", "8", "16"};

/// What a suffix such as _rtz in the name asks for.
Rounding rounding_in(std::string_view name, Rounding otherwise);
Number round_to_float(Number value, NumberType to, Rounding rounding);
/// Corrects a result that was rounded to the nearest float, given on which side of the exact one that lies.
Number redirect(Number nearest, Number is_too_high, Number is_too_low, Rounding rounding);

void add_work_item_builtins(BuiltinTable& table);
void add_math_builtins(BuiltinTable& table);
void add_integer_builtins(BuiltinTable& table);
void add_geometric_builtins(BuiltinTable& table);
void add_relational_builtins(BuiltinTable& table);
void add_conversion_builtins(BuiltinTable& table);
void add_memory_builtins(BuiltinTable& table);
void add_compiler_builtins(BuiltinTable& table);
void add_atomic_builtins(BuiltinTable& table);
void add_collective_builtins(BuiltinTable& table);
void add_cuda_builtins(BuiltinTable& table);
void add_rounding_builtins(BuiltinTable& table);

} // namespace ki::compiler
