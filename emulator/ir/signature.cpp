#include "ir/signature.hpp"

#include <bit>

namespace ki::ir {

std::string name(Scalar scalar) {
    constexpr std::array integers{"char", "short", "int", "long"};
    constexpr std::array floats{"", "half", "float", "double"};
    const auto rank = static_cast<std::size_t>(std::countr_zero(scalar.size));
    if (scalar.kind == Scalar::Kind::Float) return floats.at(rank);
    return std::string(scalar.kind == Scalar::Kind::Unsigned ? "u" : "") + integers.at(rank);
}

void Layout::add(Scalar scalar, std::uint32_t offset, std::uint32_t count) {
    if (!fields.empty() && fields.back().scalar == scalar &&
        fields.back().offset + (fields.back().count * scalar.size) == offset)
        fields.back().count += count;
    else fields.push_back({scalar, offset, count});
}

std::optional<Layout> layout_named(std::string_view type) {
    for (const Scalar::Kind kind : {Scalar::Kind::Signed, Scalar::Kind::Unsigned, Scalar::Kind::Float})
        for (std::uint8_t size = kind == Scalar::Kind::Float ? 2 : 1; size <= 8; size *= 2)
            for (const std::uint32_t width : {1U, 2U, 3U, 4U, 8U, 16U})
                if (type == name(Scalar{kind, size}) + (width == 1 ? "" : std::to_string(width)))
                    return Layout{size * std::bit_ceil(width), {{{kind, size}, 0, width}}};
    return std::nullopt;
}

} // namespace ki::ir
