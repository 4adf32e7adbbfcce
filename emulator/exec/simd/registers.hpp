// A register holds one value for every lane, in the cheapest of three shapes. Shapes are found as the kernel runs, so
// they follow the actual arguments and group size, and survive loops and branches without any analysis.
//
// A register is right for the lanes that were active when it was written; its other lanes hold anything.
#pragma once

#include "exec/memory/bytes.hpp"
#include "exec/simd/mask.hpp"
#include "ir/slots.hpp"

#include <span>

namespace ki::simd {

/// The values are bits, so that one test covers several operands.
enum Shape : std::uint8_t { Uniform = 0, Affine = 1, Varying = 2 };

struct alignas(64) Register {
    std::uint64_t base = 0;
    /// An affine integer is base + steps . local id, modulo its width. A narrow one has its steps sign-extended.
    std::array<std::int64_t, 3> steps{};
    /// Of a varying value: `storage`, or memory that a load left in place. Of an affine one: null until expanded.
    const void* lanes = nullptr;
    void* storage = nullptr;
    Shape shape = Uniform;

    void set_uniform(std::uint64_t bits) {
        base = bits;
        shape = Uniform;
    }

    void set_affine(std::uint64_t bits, const std::array<std::int64_t, 3>& new_steps) {
        base = bits;
        steps = new_steps;
        lanes = nullptr;
        shape = (new_steps[0] | new_steps[1] | new_steps[2]) == 0 ? Uniform : Affine;
    }

    /// Returns the storage, for the caller to fill.
    void* set_varying() {
        lanes = storage;
        shape = Varying;
        return storage;
    }
};

inline std::uint64_t word_of(const Register& truth, std::uint32_t word) {
    return truth.shape == Uniform ? 0 - truth.base : static_cast<const std::uint64_t*>(truth.lanes)[word];
}

std::size_t storage_size(ir::SlotClass kind, std::uint32_t capacity);

/// Registers with their storage.
class RegisterFile {
public:
    RegisterFile(std::span<const ir::SlotClass> classes, std::uint32_t capacity);

    Register* data() { return m_registers.data(); }
    /// Adds registers that have no storage. All may move.
    Register* grow(std::size_t count) {
        m_registers.resize(count);
        return data();
    }

private:
    std::vector<Register> m_registers;
    memory::Bytes m_storage;
};

/// Converts between shapes, and copies.
class Shaper {
public:
    Shaper(const Kernels& kernels, const Geometry& geometry) : m_kernels(kernels), m_geometry(geometry) {}

    /// Returns the lanes of a register that is not uniform.
    const void* lanes(Register& value, bool is_wide) const {
        if (value.lanes == nullptr) expand(value, is_wide);
        return value.lanes;
    }

    /// Of any register; a uniform one is spread over `spare`.
    const void* lanes(Register& value, bool is_wide, void* spare, const Extent& extent) const {
        if (value.shape != Uniform) return lanes(value, is_wide);
        m_kernels.width[is_wide].fill(spare, value.base, extent.begin, extent.end);
        return spare;
    }

    /// One lane of a number.
    std::uint64_t lane(Register& value, bool is_wide, std::uint32_t index) const;

    void copy(Register& to, const Register& from, ir::SlotClass kind, const Extent& extent) const {
        if (from.shape == Uniform) to.set_uniform(from.base);
        else if (from.shape == Affine) to.set_affine(from.base, from.steps);
        else copy_lanes(to, from, kind, extent);
    }

    /// The same, but may take the lanes away from `from` if this is its last use.
    void move(Register& to, Register& from, ir::SlotClass kind, bool is_last_use, const Extent& extent) const {
        if (from.shape == Varying && is_last_use) {
            std::swap(to.storage, from.storage);
            to.set_varying();
            from.shape = Uniform;
        } else {
            copy(to, from, kind, extent);
        }
    }

    /// Copies the lanes of `mask` and keeps the others.
    void merge(Register& to, Register& from, ir::SlotClass kind, const Mask& mask, const Extent& extent) const;

    /// Copies a register's masked lanes into lanes anywhere in memory.
    void blend(void* to, Register& from, bool is_wide, const Mask& mask, const Extent& extent) const;

private:
    void expand(Register& value, bool is_wide) const;
    void copy_lanes(Register& to, const Register& from, ir::SlotClass kind, const Extent& extent) const;

    const Kernels& m_kernels;
    const Geometry& m_geometry;
};

} // namespace ki::simd
