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

} // namespace ki::ir
