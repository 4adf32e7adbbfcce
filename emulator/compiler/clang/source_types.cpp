#include "compiler/clang/source_types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>

namespace ki::compiler {
namespace {

using namespace llvm;
using Kind = ir::SourceType::Kind;

Kind pointer_kind(const DIType& type) {
    if (type.getTag() == dwarf::DW_TAG_pointer_type) return Kind::Pointer;
    const bool is_reference =
        type.getTag() == dwarf::DW_TAG_reference_type || type.getTag() == dwarf::DW_TAG_rvalue_reference_type;
    return is_reference ? Kind::Reference : Kind::Opaque;
}

/// Without its typedefs and qualifiers; an enumeration as its integer.
const DIType* plain(const DIType* type) {
    while (type != nullptr && pointer_kind(*type) == Kind::Opaque) {
        if (const auto* derived = dyn_cast<DIDerivedType>(type)) type = derived->getBaseType();
        else if (type->getTag() == dwarf::DW_TAG_enumeration_type && cast<DICompositeType>(type)->getBaseType())
            type = cast<DICompositeType>(type)->getBaseType();
        else break;
    }
    return type;
}

/// Clang describes one as a pointer, but its value here is its flags.
bool is_sampler(const DIType& type) {
    const DIType* target = pointer_kind(type) == Kind::Pointer ? cast<DIDerivedType>(type).getBaseType() : nullptr;
    return target != nullptr && target->getName() == "opencl_sampler_t";
}

Kind kind_of(const DIBasicType& type) {
    if (type.getEncoding() == dwarf::DW_ATE_boolean) return Kind::Bool;
    if (type.getEncoding() == dwarf::DW_ATE_float) return Kind::Float;
    return type.getSignedness() == DIBasicType::Signedness::Signed ? Kind::Signed : Kind::Unsigned;
}

} // namespace

std::uint32_t SourceTypes::add(ir::SourceType type) {
    m_types.push_back(std::move(type));
    return static_cast<std::uint32_t>(m_types.size() - 1);
}

std::uint32_t SourceTypes::scalar(Kind kind, std::uint64_t size) {
    std::uint32_t& id = m_scalars[{kind, size}];
    if (id == 0) id = add({.kind = kind, .size = size});
    return id;
}

std::uint32_t SourceTypes::of(const DIType* type) {
    type = plain(type);
    if (type == nullptr) return 0;
    if (is_sampler(*type)) return scalar(Kind::Unsigned, sizeof(std::uint32_t));
    if (const auto known = m_described.find(type); known != m_described.end()) return known->second;
    // A struct may point to itself.
    const std::uint32_t id = m_described[type] = add({});
    ir::SourceType described = describe(*type);
    m_types[id] = std::move(described);
    return id;
}

ir::SourceType SourceTypes::describe(const DIType& type) {
    ir::SourceType result{.kind = pointer_kind(type), .name = type.getName().str(), .size = type.getSizeInBits() / 8};
    const auto* composite = dyn_cast<DICompositeType>(&type);
    if (result.kind != Kind::Opaque) {
        result.size = sizeof(std::uint64_t);
        result.element = of(cast<DIDerivedType>(type).getBaseType());
    } else if (const auto* basic = dyn_cast<DIBasicType>(&type)) {
        if (isPowerOf2_64(result.size) && result.size <= sizeof(std::uint64_t)) result.kind = kind_of(*basic);
    } else if (composite && type.getTag() == dwarf::DW_TAG_array_type) {
        return describe_array(*composite);
    } else if (composite && !type.isForwardDecl()) {
        result.kind = Kind::Struct;
        result.members = members_of(*composite);
    }
    return result;
}

ir::SourceType SourceTypes::describe_array(const DICompositeType& array) {
    std::uint32_t element = of(array.getBaseType());
    // That entry is still empty if this array lies within what it describes.
    std::uint64_t element_size = element == 0 ? 0 : plain(array.getBaseType())->getSizeInBits() / 8;
    ir::SourceType result;
    for (unsigned d = array.getElements().size(); d-- > 0;) {
        const auto* range = dyn_cast<DISubrange>(array.getElements()[d]);
        const auto* length = range ? dyn_cast_if_present<ConstantInt*>(range->getCount()) : nullptr;
        const std::uint64_t count = length && !length->isNegative() ? length->getZExtValue() : 0;
        result = {array.isVector() ? Kind::Vector : Kind::Array, "", element_size *= count, element, count};
        if (d > 0) element = add(result);
    }
    // A vector of three takes the room of four.
    if (array.isVector()) result.size = array.getSizeInBits() / 8;
    return result;
}

std::vector<ir::SourceType::Member> SourceTypes::members_of(const DICompositeType& record) {
    std::vector<ir::SourceType::Member> members;
    for (const DINode* node : record.getElements()) {
        const auto* member = dyn_cast<DIDerivedType>(node);
        if (!member || member->isStaticMember() ||
            (member->getTag() != dwarf::DW_TAG_member && member->getTag() != dwarf::DW_TAG_inheritance))
            continue;
        // A base without data says nothing.
        if (const ir::SourceType& base = m_types[of(member->getBaseType())];
            member->getTag() == dwarf::DW_TAG_inheritance && base.kind == Kind::Struct && base.members.empty())
            continue;
        const std::uint64_t bits = member->isBitField() ? std::min<std::uint64_t>(member->getSizeInBits(), 64) : 0;
        members.push_back({member->getName().str(), of(member->getBaseType()), member->getOffsetInBits(),
                           static_cast<std::uint32_t>(bits)});
    }
    return members;
}

} // namespace ki::compiler
