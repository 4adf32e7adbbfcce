// Register types and opcodes, and the facts about each that the opcode table states.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace ki::ir {

/// Narrower integers, and the bits of a half, are kept zero-extended in an I32. A pointer is an I64.
enum class Type : std::uint8_t { Bool, I32, I64, F32, F64 };
inline constexpr std::size_t type_count = 5;
inline constexpr std::array<std::string_view, type_count> type_names{"bool", "i32", "i64", "f32", "f64"};

constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool is_wide(Type type) { return type == Type::I64 || type == Type::F64; }
constexpr unsigned size_of(Type type) { return is_wide(type) ? 8 : 4; }

enum class Op : std::uint8_t {
#define KI_PURE(name, ...) name,
#define KI_EFFECT(name, ...) name,
#include "ir/opcodes.def"
};

inline constexpr std::size_t max_arity = 3;

/// What the passes have to know of an opcode. The defaults are those of a pure one.
struct Effects {
    /// Which part of an engine runs it. What goes to engine::Observer needs no code in the engines.
    enum class Execution : std::uint8_t { Pure, Query, Access, ShadowAccess, Barrier, Bound, Print, Observer };
    /// What the checker of undefined values does with the operands.
    enum class Operands : std::uint8_t {
        Propagated,
        Defined, ///< Each must be defined, and the results then are.
        Any, ///< They may be undefined, and there are no results to follow.
        Accessed,
        Exchanged,
        Printed,
        Noted
    };
    /// What becomes of it if no result is used.
    enum class IfUnused : std::uint8_t { Removed, Kept };
    /// Whether it can order accesses of different items, so that no load may move past it.
    enum class Memory : std::uint8_t { Unordered, Ordered };
    /// Whether it can tell how the items are cut into groups, which rules out strips.
    enum class Group : std::uint8_t { Blind, MaySee };
    enum class Profile : std::uint8_t { Counted, Free };

    Execution execution = Execution::Pure;
    Operands operands = Operands::Propagated;
    IfUnused if_unused = IfUnused::Removed;
    Memory memory = Memory::Unordered;
    Group group = Group::Blind;
    Profile profile = Profile::Counted;
};

namespace table {

/// A Type, or T for the instruction's own.
enum Role : std::uint8_t { Bool, I32, I64, F32, F64, T };

enum TypeSet : std::uint8_t {
    none = 0,
    only_i32 = 1U << I32,
    only_i64 = 1U << I64,
    only_f32 = 1U << F32,
    only_f64 = 1U << F64,
    integers = only_i32 | only_i64,
    floats = only_f32 | only_f64,
    numbers = integers | floats,
    logical = integers | (1U << Bool),
};

struct Row {
    std::string_view spelling;
    TypeSet types = none;
    Role result = T;
    std::size_t arity = 0;
    std::array<Role, max_arity> operands{};
    Effects effects;
};

inline constexpr std::array rows{
#define KI_PURE(name, spelling, types, result, ...)                                                                    \
    Row{spelling, types, result, std::initializer_list<Role>{__VA_ARGS__}.size(), {__VA_ARGS__}},
#define KI_EFFECT(name, text, execution, operands, if_unused, memory, group, profile)                                  \
    Row{.spelling = (text),                                                                                            \
        .effects = {Effects::Execution::execution, Effects::Operands::operands, Effects::IfUnused::if_unused,          \
                    Effects::Memory::memory, Effects::Group::group, Effects::Profile::profile}},
#include "ir/opcodes.def"
};

constexpr const Row& row(Op op) { return rows[static_cast<std::size_t>(op)]; }
constexpr Type resolve(Role role, Type own) { return role == T ? own : static_cast<Type>(role); }

} // namespace table

inline constexpr std::size_t op_count = table::rows.size();

constexpr std::string_view name(Type type) { return type_names[static_cast<std::size_t>(type)]; }
constexpr std::string_view name(Op op) { return table::row(op).spelling; }
constexpr bool is_pure(Op op) { return table::row(op).types != table::none; }
constexpr const Effects& effects(Op op) { return table::row(op).effects; }
constexpr bool is_access(Op op) { return effects(op).execution == Effects::Execution::Access; }
constexpr bool is_shadow_access(Op op) { return effects(op).execution == Effects::Execution::ShadowAccess; }
constexpr bool is_test(Op op) { return op >= Op::TestAdd && op <= Op::TestLess; }
constexpr bool orders_memory(Op op) { return effects(op).memory == Effects::Memory::Ordered; }

/// How many opcodes have a property. A pass that handles each of them by name asserts this number.
template <class Property> constexpr std::size_t count_opcodes(Property has) {
    std::size_t count = 0;
    for (std::size_t op = 0; op < op_count; ++op) count += has(static_cast<Op>(op)) ? 1 : 0;
    return count;
}

constexpr std::size_t arity(Op op) { return table::row(op).arity; }
constexpr Type result_type(Op op, Type own) { return table::resolve(table::row(op).result, own); }
constexpr Type operand_type(Op op, Type own, std::size_t index) {
    return table::resolve(table::row(op).operands[index], own);
}

/// Whether `op` is a pure operation that exists for `type`.
constexpr bool accepts(Op op, Type type) { return ((table::row(op).types >> static_cast<unsigned>(type)) & 1U) != 0; }

/// An entry for each pure operation at each of its types.
template <class Entry> struct PureTable {
    Entry entries[op_count * type_count]{};

    /// Fills the table with `make.operator()<op, type>()`.
    template <class Make> static constexpr PureTable build(Make make) {
        PureTable result;
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            (void)std::initializer_list<bool>{result.fill<index>(make)...};
        }(std::make_index_sequence<op_count * type_count>{});
        return result;
    }

    constexpr const Entry& at(Op op, Type type) const {
        return entries[(static_cast<std::size_t>(op) * type_count) + static_cast<std::size_t>(type)];
    }

private:
    template <std::size_t index, class Make> constexpr bool fill(Make& make) {
        constexpr auto op = static_cast<Op>(index / type_count);
        constexpr auto type = static_cast<Type>(index % type_count);
        if constexpr (accepts(op, type)) entries[index] = make.template operator()<op, type>();
        return true;
    }
};

} // namespace ki::ir
