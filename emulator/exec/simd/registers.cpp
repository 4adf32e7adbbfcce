#include "exec/simd/registers.hpp"

#include <cstring>

namespace ki::simd {
namespace {

using ir::SlotClass;

std::size_t lane_size(bool is_wide) { return is_wide ? 8 : 4; }

} // namespace

std::size_t storage_size(SlotClass kind, std::uint32_t capacity) {
    if (kind == SlotClass::Preset) return 0;
    if (kind == SlotClass::Bool) return sizeof(Mask);
    // The extra cache line keeps equal lanes of different registers out of each other's way.
    return (lane_size(kind == SlotClass::Wide) * capacity) + 64;
}

RegisterFile::RegisterFile(std::span<const SlotClass> classes, std::uint32_t capacity) : m_registers(classes.size()) {
    std::size_t total = 0;
    for (const SlotClass kind : classes) total += storage_size(kind, capacity);
    m_storage = memory::Bytes(total);
    std::byte* next = m_storage.data();
    for (std::size_t slot = 0; slot < classes.size(); ++slot) {
        m_registers[slot].storage = next;
        next += storage_size(classes[slot], capacity);
    }
}

void Shaper::expand(Register& value, bool is_wide) const {
    m_kernels.width[is_wide].expand(value.storage, value.base, value.steps.data(), m_geometry.ids(),
                                    m_geometry.padded_lanes());
    value.lanes = value.storage;
}

std::uint64_t Shaper::lane(Register& value, bool is_wide, std::uint32_t index) const {
    if (value.shape == Uniform) return value.base;
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(lanes(value, is_wide)) + (index * lane_size(is_wide)),
                lane_size(is_wide));
    return bits;
}

void Shaper::copy_lanes(Register& to, const Register& from, SlotClass kind, const Extent& extent) const {
    const auto* source = static_cast<const std::byte*>(from.lanes);
    auto* target = static_cast<std::byte*>(to.set_varying());
    if (source == target) return;
    const std::size_t size = lane_size(kind == SlotClass::Wide);
    if (kind == SlotClass::Bool) std::memcpy(target, source, m_geometry.words() * sizeof(std::uint64_t));
    else
        std::memcpy(target + (extent.begin * size), source + (extent.begin * size), (extent.end - extent.begin) * size);
}

void Shaper::merge(Register& to, Register& from, SlotClass kind, const Mask& mask, const Extent& extent) const {
    if (to.shape == from.shape && to.base == from.base &&
        (to.shape == Uniform || (to.shape == Affine && to.steps == from.steps)))
        return;
    if (kind == SlotClass::Bool) {
        auto* words = static_cast<std::uint64_t*>(to.storage);
        for (std::uint32_t word = 0; word < m_geometry.words(); ++word)
            words[word] = (word_of(from, word) & mask[word]) | (word_of(to, word) & ~mask[word]);
        to.set_varying();
        return;
    }
    const bool is_wide = kind == SlotClass::Wide;
    lanes(to, is_wide, to.storage, m_geometry.whole());
    blend(to.set_varying(), from, is_wide, mask, extent);
}

void Shaper::blend(void* to, Register& from, bool is_wide, const Mask& mask, const Extent& extent) const {
    const PureVariants& select = m_kernels.pure.at(ir::Op::Select, is_wide ? ir::Type::I64 : ir::Type::I32);
    const bool is_uniform = from.shape == Uniform;
    select.by_uniform_operands[is_uniform ? 2 : 0](to, mask.data(), is_uniform ? &from.base : lanes(from, is_wide), to,
                                                   extent.begin, extent.end);
}

} // namespace ki::simd
