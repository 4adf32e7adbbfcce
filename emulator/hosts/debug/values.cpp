#include "hosts/debug/values.hpp"

#include "exec/ops/scalars.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace ki::debug {
namespace {

using Kind = Type::Kind;

constexpr std::size_t max_scalars_shown = 200;
constexpr std::uint64_t min_repeats = 10;
/// Equal elements are counted no further.
constexpr std::uint64_t max_elements_read = 1 << 16;

std::optional<ir::Scalar> scalar_of(const Type& type) {
    const auto size = static_cast<std::uint8_t>(type.size);
    switch (type.kind) {
    case Kind::Signed: return ir::Scalar{ir::Scalar::Kind::Signed, size};
    case Kind::Float: return ir::Scalar{ir::Scalar::Kind::Float, size};
    case Kind::Bool:
    case Kind::Unsigned:
    case Kind::Pointer:
    case Kind::Reference: return ir::Scalar{ir::Scalar::Kind::Unsigned, size};
    default: return std::nullopt;
    }
}

} // namespace

std::uint32_t Types::make(Kind kind, std::uint64_t size, std::uint32_t element, std::uint64_t count) {
    const auto [entry, is_new] = m_made.try_emplace({kind, size, element, count}, m_types.size());
    if (is_new) m_types.push_back({kind, "", size, element, count});
    return entry->second;
}

std::uint32_t Types::of(ir::Scalar scalar) {
    return make(std::array{Kind::Signed, Kind::Unsigned, Kind::Float}.at(static_cast<std::size_t>(scalar.kind)),
                scalar.size, 0, 0);
}

std::string Types::name(std::uint32_t id) const {
    std::string extents;
    for (; m_types[id].kind == Kind::Array; id = m_types[id].element) extents += fmt::format("[{}]", m_types[id].count);
    const Type& type = m_types[id];
    if (type.kind == Kind::Vector) return name(type.element) + std::to_string(type.count) + extents;
    if (type.kind == Kind::Pointer || type.kind == Kind::Reference)
        return name(type.element) + (type.kind == Kind::Pointer ? " *" : " &") + extents;
    if (type.kind != Kind::Bool && scalar_of(type)) return ir::name(*scalar_of(type)) + extents;
    return (!type.name.empty() ? type.name : (type.kind == Kind::Struct ? "struct" : "void")) + extents;
}

// ---- Parts

Value Values::at(std::uint32_t type, std::uint64_t address) const {
    const Value value{type, address};
    return m_types[type].kind == Kind::Reference ? Value{m_types[type].element, number(value).bits} : value;
}

Value Values::of(std::uint32_t type, std::uint64_t bits) const {
    Value value{type};
    for (std::uint64_t byte = 0; byte < m_types[type].size; ++byte, bits >>= 8U)
        value.contents.push_back(static_cast<std::int16_t>(bits & 0xffU));
    return value;
}

Contents Values::contents(const Value& value) const {
    return value.address ? m_stepper.read(m_item, *value.address, type_of(value).size) : value.contents;
}

Number Values::number(const Value& value) const {
    const std::optional<ir::Scalar> scalar = scalar_of(type_of(value));
    if (!scalar) throw BadInput(fmt::format("a value of type '{}' is not a number", m_types.name(value.type)));
    const Contents bytes = contents(value);
    Number number{*scalar};
    for (const auto byte : std::views::reverse(bytes)) {
        if (byte == unset) throw Unset();
        number.bits = (number.bits << 8U) | static_cast<std::uint64_t>(byte);
    }
    return number;
}

Value Values::part(const Value& whole, std::uint32_t type, std::uint64_t offset) const {
    if (whole.address) return at(type, *whole.address + offset);
    const auto first = whole.contents.begin() + static_cast<std::ptrdiff_t>(offset);
    return {type, std::nullopt, {first, first + static_cast<std::ptrdiff_t>(m_types[type].size)}};
}

Value Values::element(const Value& row, std::int64_t index) const {
    const Type& type = type_of(row);
    if (type.kind != Kind::Array && type.kind != Kind::Vector && type.kind != Kind::Pointer)
        throw BadInput(fmt::format("a value of type '{}' has no elements", m_types.name(row.type)));
    const std::uint64_t offset = static_cast<std::uint64_t>(index) * m_types[type.element].size;
    if (type.kind == Kind::Pointer) return at(type.element, number(row).bits + offset);
    if (static_cast<std::uint64_t>(index) >= type.count && type.count != 0)
        throw BadInput(fmt::format("index {} is outside of '{}'", index, m_types.name(row.type)));
    return part(row, type.element, offset);
}

Value Values::member(const Value& record, const Type::Member& member) const {
    if (member.bits == 0) return part(record, member.type, member.bit_offset / 8);
    std::uint64_t bits = 0;
    for (std::uint64_t bit = member.bit_offset + member.bits; bit-- > member.bit_offset;) {
        const std::int16_t byte = contents(part(record, m_types.of({ir::Scalar::Kind::Unsigned, 1}), bit / 8))[0];
        if (byte == unset) return {member.type, std::nullopt, Contents(m_types[member.type].size, unset)};
        bits = (bits << 1U) | ((static_cast<unsigned>(byte) >> (bit % 8)) & 1U);
    }
    const std::uint64_t sign = m_types[member.type].kind == Kind::Signed ? std::uint64_t{1} << (member.bits - 1) : 0;
    return of(member.type, (bits ^ sign) - sign);
}

// ---- Text

std::string Values::component_name(const Type& vector, std::uint64_t index) {
    return vector.count <= 4 ? std::string(1, "xyzw"[index]) : fmt::format("s{:x}", index);
}

std::string Values::text(const Value& value, unsigned base) const {
    std::size_t budget = max_scalars_shown;
    return text_within(value, base, budget);
}

std::string Values::text_within(const Value& value, unsigned base, std::size_t& budget) const {
    const Type& type = type_of(value);
    if (type.kind == Kind::Array || type.kind == Kind::Vector) return row_text(value, base, budget);
    if (type.kind == Kind::Struct) {
        std::vector<std::string> texts;
        for (const Type::Member& entry : type.members) {
            std::string shown(unset_text);
            try {
                // A reference may lead back to its struct.
                shown = m_types[entry.type].kind == Kind::Reference
                            ? pointer_text(m_types[entry.type], *member(value, entry).address)
                            : text_within(member(value, entry), base, budget);
            } catch (const Unset&) { // NOLINT(bugprone-empty-catch): it is shown as such
            }
            texts.push_back(entry.name.empty() ? shown : entry.name + " = " + shown);
        }
        return fmt::format("{{{}}}", fmt::join(texts, ", "));
    }
    budget -= std::min<std::size_t>(budget, 1);
    if (!scalar_of(type)) return fmt::format("<{}>", m_types.name(value.type));
    if (std::ranges::count(contents(value), unset) > 0) return std::string(unset_text);
    const Number own = number(value);
    if (base != 10) return base == 16 ? fmt::format("{:#x}", own.bits) : fmt::format("{:#b}", own.bits);
    if (type.kind == Kind::Bool) return own.bits != 0 ? "true" : "false";
    return type.kind == Kind::Pointer ? pointer_text(type, own.bits) : ops::format_scalar(own.type, own.bits);
}

std::string Values::row_text(const Value& row, unsigned base, std::size_t& budget) const {
    const Type& type = type_of(row);
    const auto entry = [&](std::uint64_t index) { return element(row, static_cast<std::int64_t>(index)); };
    std::vector<std::string> texts;
    std::uint64_t index = 0;
    while (index < type.count && budget > 0) {
        texts.push_back(text_within(entry(index), base, budget));
        std::uint64_t repeats = 1;
        if (type.kind == Kind::Array && m_types[type.element].size <= max_elements_read)
            for (const Contents first = contents(entry(index)); index + repeats < type.count &&
                                                                repeats < max_elements_read &&
                                                                contents(entry(index + repeats)) == first;)
                ++repeats;
        if (repeats >= min_repeats) texts.back() += fmt::format(" <repeats {} times>", repeats);
        index += repeats >= min_repeats ? repeats : 1;
    }
    if (index < type.count) texts.emplace_back("...");
    return fmt::format(fmt::runtime(type.kind == Kind::Vector ? "({})" : "{{{}}}"), fmt::join(texts, ", "));
}

std::string Values::pointer_text(const Type& pointer, std::uint64_t address) const {
    if (address == 0) return "NULL";
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(m_types[pointer.element].size, 1));
    const auto within = [&](const std::string& name, std::uint64_t start, std::uint64_t stride, bool is_single) {
        const auto offset = static_cast<std::int64_t>(address - start);
        if (offset == 0 && is_single) return "&" + name;
        const bool is_element = !is_single && offset % size == 0 && (offset == 0 || stride == std::uint64_t(size));
        return is_element ? fmt::format("&{}[{}]", name, offset / size) : fmt::format("byte {} of {}", offset, name);
    };
    const ir::Kernel& kernel = m_stepper.kernel();
    if (ir::is_in_mirror(address)) {
        const std::vector<std::uint64_t>& homes = m_stepper.item(m_item).homes;
        for (std::size_t i = 0; i < homes.size(); ++i)
            if (const Type& whole = m_types[kernel.debug.variables[i].type]; address - homes[i] < whole.size)
                return within(kernel.debug.variables[i].name, homes[i], m_types[whole.element].size,
                              whole.kind != Kind::Array);
        return "<address of a temporary>";
    }
    const ir::ObjectId id = m_stepper.memory().object_at(address);
    if (id == ir::none || kernel.objects[id].name.empty()) return fmt::format("{:#x}", address);
    const memory::Region& region = m_stepper.memory().region(id);
    const ir::Object& object = kernel.objects[id];
    return within(object.name, region.address + region.start, object.element_size,
                  object.parameter == ir::none && region.size == object.element_size);
}

} // namespace ki::debug
