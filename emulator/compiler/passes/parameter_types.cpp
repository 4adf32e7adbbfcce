// Describes parameters by LLVM's types, where there is no source to ask.
#include "compiler/passes/passes.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// A larger type is shown as bytes.
constexpr std::uint64_t max_described_size = std::uint64_t{1} << 20U;

void add_fields(ir::Layout& layout, Type* type, std::uint64_t offset, ir::Scalar integer, const DataLayout& data) {
    const std::uint64_t size = data.getTypeAllocSize(type->getScalarType());
    if (size == 0) return;
    if (auto* record = dyn_cast<StructType>(type)) {
        for (unsigned i = 0; i < record->getNumElements(); ++i)
            add_fields(layout, record->getElementType(i), offset + data.getStructLayout(record)->getElementOffset(i),
                       integer, data);
    } else if (type->isArrayTy()) {
        for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i)
            add_fields(layout, type->getArrayElementType(), offset + (i * size / type->getArrayNumElements()), integer,
                       data);
    } else if (size <= sizeof(std::uint64_t)) {
        integer.size = static_cast<std::uint8_t>(size);
        if (type->isFPOrFPVectorTy()) integer = {ir::Scalar::Kind::Float, integer.size};
        layout.add(
            integer, static_cast<std::uint32_t>(offset),
            type->isVectorTy() && type->getScalarSizeInBits() != 1 ? cast<FixedVectorType>(type)->getNumElements() : 1);
    }
}

bool is_bytes(Type* type) {
    return type->isIntegerTy(8) || (type->isArrayTy() && is_bytes(type->getArrayElementType()));
}

/// Optimisers count in bytes, and then scale the index themselves.
bool counts_elements(const GetElementPtrInst& step) {
    if (!is_bytes(step.getSourceElementType())) return true;
    return step.getNumIndices() == 1 && step.getSourceElementType()->isIntegerTy() && !step.hasAllConstantIndices() &&
           computeKnownBits(step.getOperand(1), step.getModule()->getDataLayout()).countMinTrailingZeros() == 0;
}

Type* accessed_by(const User& user, const Value& pointer) {
    if (isa<LoadInst, AtomicRMWInst>(user)) return user.getType();
    if (isa<StoreInst>(user)) return user.getOperand(1) == &pointer ? user.getOperand(0)->getType() : nullptr;
    if (isa<AtomicCmpXchgInst>(user)) return user.getOperand(1)->getType();
    const auto* call = dyn_cast<CallInst>(&user);
    const std::string name = call ? builtin_called(*call) : "";
    if (name.find("_half") != std::string::npos) return Type::getHalfTy(user.getContext());
    if (name.starts_with("vstore")) return user.getOperand(0)->getType()->getScalarType();
    if (name.starts_with("atomic_store")) return user.getOperand(1)->getType();
    const bool returns_element = name.starts_with("vload") || name.starts_with("atom") || name == "compare_exchange";
    return returns_element && user.getType()->isSized() ? user.getType()->getScalarType() : nullptr;
}

} // namespace

ir::Space space_numbered(unsigned number) {
    if (number == local_space) return ir::Space::Local;
    return number == constant_space ? ir::Space::Constant : ir::Space::Global;
}

void set_type(ir::Parameter& parameter, Type* type, const DataLayout& data) {
    if (type && type->isSized() && data.getTypeAllocSize(type) - 1 < UINT32_MAX) {
        ir::Scalar integer{ir::Scalar::Kind::Signed, 1, true};
        if (!type->isAggregateType() && !parameter.layout.fields.empty() &&
            parameter.layout.fields[0].scalar.kind != ir::Scalar::Kind::Float)
            integer = parameter.layout.fields[0].scalar;
        parameter.layout = {static_cast<std::uint32_t>(data.getTypeAllocSize(type))};
        if (parameter.layout.size <= max_described_size) add_fields(parameter.layout, type, 0, integer, data);
    }
    const std::vector<ir::Field>& fields = parameter.layout.fields;
    std::string name = fmt::format("struct[{} bytes]", parameter.layout.size);
    if (fields.size() == 1 && !(type && type->isAggregateType()))
        name = ir::name(fields[0].scalar) + (fields[0].count == 1 ? "" : std::to_string(fields[0].count));
    parameter.type_name = name + (parameter.is_pointer() ? "*" : "");
    const std::string shown = parameter.is_anonymous() ? "" : parameter.name;
    parameter.declaration = parameter.is_pointer() ? fmt::format("{} {} *{}", ir::name(parameter.space), name, shown)
                                                   : name + (shown.empty() ? "" : " ") + shown;
}

void guess_pointee(ir::Parameter& parameter, const Value& pointer, const DataLayout& data, bool may_stay_opaque) {
    SetVector<const Value*> derived;
    derived.insert(&pointer);
    Type* counted = nullptr;
    Type* accessed = nullptr;
    bool is_copied_to = false;
    for (std::size_t next = 0; next < derived.size(); ++next) {
        for (const User* user : derived[next]->users()) {
            if (const auto* step = dyn_cast<GetElementPtrInst>(user); !counted && step && counts_elements(*step))
                counted = step->getSourceElementType();
            if (const auto* copy = dyn_cast<MemTransferInst>(user)) is_copied_to |= copy->getRawDest() == derived[next];
            if (isa<GetElementPtrInst, CastInst, PHINode, SelectInst>(user) && user->getType()->isPointerTy())
                derived.insert(user);
            else if (!accessed) accessed = accessed_by(*user, *derived[next]);
        }
    }
    set_type(parameter, counted ? counted : accessed, data);
    // A copy of a struct includes its padding, which Clang may also spell as an array of bytes.
    const auto may_be_padding = [](const ir::Field& field) { return field.scalar.size == 1 && field.count > 1; };
    if (may_stay_opaque && is_copied_to &&
        (!counted || is_bytes(counted) || any_of(parameter.layout.fields, may_be_padding)))
        parameter.layout.fields.clear();
}

} // namespace ki::compiler
