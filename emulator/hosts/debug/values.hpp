// The typed values that one work-item sees: their parts, and their text.
#pragma once

#include "hosts/debug/numbers.hpp"
#include "hosts/debug/stepper.hpp"
#include "support/error.hpp"

#include <deque>

namespace ki::debug {

using Type = ir::SourceType;

/// Those of a kernel, and those that expressions make of them.
class Types {
public:
    explicit Types(const ir::DebugInfo& debug) : m_types(debug.types.begin(), debug.types.end()) {}

    const Type& operator[](std::uint32_t id) const { return m_types[id]; }
    std::uint32_t of(ir::Scalar scalar);
    std::uint32_t pointer_to(std::uint32_t element) { return make(Type::Kind::Pointer, 8, element, 0); }
    /// An Array or a Vector.
    std::uint32_t row_of(Type::Kind kind, std::uint32_t element, std::uint64_t count) {
        return make(kind, (kind == Type::Kind::Vector && count == 3 ? 4 : count) * m_types[element].size, element,
                    count);
    }
    /// "float4", "int *", "pair[2]"
    std::string name(std::uint32_t id) const;

private:
    std::uint32_t make(Type::Kind kind, std::uint64_t size, std::uint32_t element, std::uint64_t count);

    std::deque<Type> m_types;
    std::map<std::tuple<Type::Kind, std::uint64_t, std::uint32_t, std::uint64_t>, std::uint32_t> m_made;
};

/// One that has an address is read only when it is needed.
struct Value {
    std::uint32_t type = 0;
    std::optional<std::uint64_t> address;
    Contents contents;
};

/// A calculation needs something that was never written.
class Unset : public BadInput {
public:
    Unset() : BadInput("it depends on a value that is unset") {}
};
inline constexpr std::string_view unset_text = "<unset>";

/// Its functions throw BadInput.
class Values {
public:
    Values(const Stepper& stepper, Types& types, std::uint32_t item)
        : m_stepper(stepper), m_types(types), m_item(item) {}

    const Stepper& stepper() const { return m_stepper; }
    Types& types() const { return m_types; }
    std::uint32_t item() const { return m_item; }
    const Type& type_of(const Value& value) const { return m_types[value.type]; }

    /// A reference gives what it refers to.
    Value at(std::uint32_t type, std::uint64_t address) const;
    Value of(std::uint32_t type, std::uint64_t bits) const;
    Value of(Number number) const { return of(m_types.of(number.type), number.bits); }
    Contents contents(const Value& value) const;
    /// Returns the number that a scalar or a pointer holds.
    Number number(const Value& value) const;

    /// Returns an element of an array or a vector, or one behind a pointer.
    Value element(const Value& row, std::int64_t index) const;
    Value member(const Value& record, const Type::Member& member) const;

    /// With a base of 16 or 2, a number shows its bits. Long arrays are cut off.
    std::string text(const Value& value, unsigned base = 10) const;
    /// The name that an OpenCL C programmer has for a component.
    static std::string component_name(const Type& vector, std::uint64_t index);

private:
    Value part(const Value& whole, std::uint32_t type, std::uint64_t offset) const;
    std::string text_within(const Value& value, unsigned base, std::size_t& budget) const;
    std::string row_text(const Value& row, unsigned base, std::size_t& budget) const;
    std::string pointer_text(const Type& pointer, std::uint64_t address) const;

    const Stepper& m_stepper;
    Types& m_types;
    std::uint32_t m_item;
};

} // namespace ki::debug
