// The types of the suite's language, and buffers of them on the host.
#pragma once

#include "ir/signature.hpp"

namespace ki::conformance {

/// Exact for every type.
using Real = long double;
using Type = ir::Scalar;
using Types = std::vector<Type>;

inline constexpr Type i8{Type::Kind::Signed, 1};
inline constexpr Type u8{Type::Kind::Unsigned, 1};
inline constexpr Type i16{Type::Kind::Signed, 2};
inline constexpr Type u16{Type::Kind::Unsigned, 2};
inline constexpr Type i32{Type::Kind::Signed, 4};
inline constexpr Type u32{Type::Kind::Unsigned, 4};
inline constexpr Type i64{Type::Kind::Signed, 8};
inline constexpr Type u64{Type::Kind::Unsigned, 8};
inline constexpr Type f16{Type::Kind::Float, 2};
inline constexpr Type f32{Type::Kind::Float, 4};
inline constexpr Type f64{Type::Kind::Float, 8};

inline Types all_types() { return {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64}; }

/// "f32"
std::string name_of(Type type);

/// A number as a type holds it: an integer wraps, and a float rounds to nearest.
Real narrowed(Type type, Real number);
/// The gap between the floats of a type around a number.
Real ulp_at(Type type, Real number);

class Array {
public:
    Array() = default;
    Array(Type type, std::size_t size, Real fill = 0);

    Type type() const { return m_type; }
    std::size_t size() const { return bytes.size() / m_type.size; }
    Real operator[](std::size_t index) const;
    void set(std::size_t index, Real number);

    std::string bytes;

private:
    Type m_type;
};

/// What a result should be.
struct Value {
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Value(Number exact, double bound = 0) : number(static_cast<Real>(exact)), ulps(bound) {}

    bool is_met_by(Type type, Real actual) const;

    Real number;
    double ulps; ///< Zero for the number as the type holds it.
};
using Values = std::vector<Value>;

} // namespace ki::conformance
