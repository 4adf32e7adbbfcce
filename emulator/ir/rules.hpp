// What the language leaves undefined, as far as the compiler marks it in the bytecode.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace ki::ir {

enum class Rule : std::uint8_t {
#define KI_RULE(name, kind) name,
#include "ir/rules.def"
};

inline constexpr std::size_t rule_count =
    std::initializer_list<Rule>{
#define KI_RULE(name, kind) Rule::name,
#include "ir/rules.def"
    }
        .size();

/// The detail of a Bound instruction is its rule and its object, which may be ir::none.
constexpr std::uint32_t bound_detail(Rule rule, std::uint32_t object) {
    return ((object + 1) << 8U) | static_cast<std::uint32_t>(rule);
}
constexpr Rule rule_of(std::uint32_t detail) { return static_cast<Rule>(detail & 0xffU); }
constexpr std::uint32_t object_of(std::uint32_t detail) { return (detail >> 8U) - 1; }

/// The detail of a pure instruction: what its operands must meet for the source to define its result. The engines
/// compute it all the same, and the checker of undefined values follows a result that is not defined.
struct Precondition {
    enum class Kind : std::uint8_t {
        None,
        NoSignedWrap, ///< Of Add, Sub and Mul.
        Factors24, ///< Of Mul: each factor fits 24 bits.
        ShiftCount, ///< Of a shift: the count is below the width.
        Fits, ///< Of a conversion from a float: it fits an integer of `bits`.
        OrderedBounds ///< Of a Select between equal values: its condition, which compares a built-in's bounds.
    };
    Kind kind = Kind::None;
    bool is_signed = false;
    std::uint8_t bits = 0;

    constexpr std::uint32_t detail() const {
        return static_cast<std::uint32_t>(kind) | (is_signed ? 1U << 8U : 0U) | (std::uint32_t{bits} << 16U);
    }
    static constexpr Precondition of(std::uint32_t detail) {
        return {static_cast<Kind>(detail & 0xffU), ((detail >> 8U) & 1U) != 0,
                static_cast<std::uint8_t>(detail >> 16U)};
    }
};

} // namespace ki::ir
