// The memory that one group sees, and the check of each access against its object.
//
// An access is faulty if any byte of it lies outside the object that its pointer came from, if a subscript leaves its
// row or member array, if its offset is no multiple of its alignment, or if it writes to a constant. A faulty read
// gives zero and a faulty write is dropped. One that only breaks a buffer's ir::Promise is reported and made, as
// devices make it. Not seen: an overrun within an object through a plain pointer.
#pragma once

#include "exec/memory/bytes.hpp"
#include "findings/log.hpp"

#include <span>
#include <vector>

namespace ki::memory {

/// Bit i % 64 of word i / 64 is set if byte i of a buffer is undefined. Empty if none is.
using UndefinedBytes = std::vector<std::uint64_t>;

/// What a launch provides for an object. Local and private objects have a size and no data.
struct Binding {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
    bool is_read_only = false;
    UndefinedBytes* undefined = nullptr; ///< If the buffer's owner keeps them.
    ir::Promise promise = ir::Promise::None;
    std::uint64_t start = 0; ///< Where in it the kernel's parameter points.
    /// The host's memory from `data` on, in which no end is known. What lies before it is in the object that `is_host`.
    bool is_boundless = false;

    bool is_same_as(const Binding& other) const {
        return data == other.data && size == other.size && undefined == other.undefined;
    }
    bool overlaps(const Binding& other) const {
        return data != nullptr && other.data != nullptr && std::less()(data, other.data + other.size) &&
               std::less()(other.data, data + size);
    }
};

/// An object in host memory. A private object has a copy per item, and these may be interleaved in granules so that
/// one element of all items lies together.
struct Region {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
    ir::Space space = ir::Space::Global;
    bool is_read_only = false;
    ir::Promise promise = ir::Promise::None;
    std::uint64_t start = 0;
    bool is_boundless = false;
    std::uint32_t item_stride = 0;
    std::uint32_t granule_stride = 0;
    unsigned granule_shift = 63;
    std::uint8_t alignment = ir::max_alignment; ///< As declared.
    bool needs_image_fence = false;

    bool is_interleaved() const { return granule_stride != 0; }
    std::uint64_t granule() const { return std::uint64_t{1} << granule_shift; }

    /// Where a byte of an item's copy is, from `data`.
    std::uint64_t position(std::uint64_t offset, std::uint32_t item) const {
        return (std::uint64_t{item} * item_stride) + ((offset >> granule_shift) * granule_stride) +
               (offset & (granule() - 1));
    }

    bool forbids(ir::Op op, const ir::Access& access) const { return is_read_only && ir::writes(op, access); }
    /// Such an access is reported, and still made.
    bool is_broken_by(ir::Op op, const ir::Access& access) const {
        if (access.alignment > alignment) return true;
        if (promise != ir::Promise::WriteOnly) return promise == ir::Promise::ReadOnly && ir::writes(op, access);
        return op == ir::Op::Load || (op == ir::Op::Atomic && access.atomic != ir::AtomicOp::Store);
    }
    bool allows(ir::Op op, const ir::Access& access) const { return !forbids(op, access) && !is_broken_by(op, access); }
    bool holds(std::uint64_t offset, std::uint64_t bytes) const { return bytes <= size && offset <= size - bytes; }
};

/// Without the memory of a local or private object.
Region region_for(const ir::Kernel& kernel, ir::ObjectId id, const Binding& binding);

using Components = std::array<std::uint64_t, ir::max_components>;

/// Widened to 64 bits.
using Indices = std::array<std::uint64_t, ir::max_index_terms>;

/// Where an access goes. Without an object, the offset is an address.
struct Location {
    ir::ObjectId object = ir::none;
    std::uint64_t offset = 0;
    bool is_valid = false;
    bool is_faulty = true;
};

/// An address this near to an object that is shared with the host has strayed from it.
inline constexpr std::uint64_t max_stray = std::uint64_t{1} << 20U;

enum class PrivateLayout : std::uint8_t { ByItem, Interleaved };

class AddressSpace {
public:
    AddressSpace(const ir::Kernel& kernel, std::span<const Binding> bindings, std::uint32_t items, PrivateLayout layout,
                 findings::Log& log);

    /// Zeroes local and private memory, so that what a group reads never depends on the group before.
    void clear();

    /// Returns how many accesses of this group were at fault and not made.
    std::uint64_t dropped_accesses() const { return m_dropped; }

    const Region& region(ir::ObjectId object) const { return m_regions[object]; }
    ir::ObjectId object_of(const Region& region) const { return static_cast<ir::ObjectId>(&region - m_regions.data()); }
    /// Returns the memory of all local and private objects.
    std::span<const std::byte> storage() const { return m_storage.span(); }
    /// The object that an address points into or has strayed from, or none.
    ir::ObjectId object_at(std::uint64_t address) const;

    Location locate(ir::Op op, const ir::Access& access, const Indices& indices) const;
    void report_fault(const ir::Instruction& instruction, std::uint32_t item, const Indices& indices,
                      const Location& place);

    /// Makes one item's access. `values` holds the operands after the indices, and receives the results.
    void perform(const ir::Instruction& instruction, std::uint32_t item, const Indices& indices, Components& values);

    /// The text at an address, up to a zero byte or the end of its object.
    std::string read_string(std::uint32_t item, std::uint64_t address) const;

private:
    Location place_in(ir::ObjectId object, std::uint64_t offset, ir::Op op, const ir::Access& access,
                      const Indices& indices) const;
    ir::ObjectId shared_object_at(std::uint64_t address) const;

    const ir::Kernel& m_kernel;
    findings::Log& m_log;
    std::vector<Region> m_regions;
    /// The objects that have host addresses, ascending.
    std::vector<std::pair<std::uint64_t, ir::ObjectId>> m_shared;
    Bytes m_storage;
    bool m_is_clear = true;
    std::uint64_t m_dropped = 0;
};

inline std::uint64_t widened_index(std::uint64_t bits, bool is_wide, const ir::IndexTerm& term) {
    return !is_wide && term.is_signed ? static_cast<std::uint64_t>(static_cast<std::int32_t>(bits)) : bits;
}

inline bool is_within_limit(std::uint64_t index, const ir::IndexTerm& term) {
    return term.limit == 0 || index < term.limit;
}

/// The sum that ir::Access describes.
inline std::uint64_t sum_of(const ir::Access& access, const Indices& indices) {
    auto sum = static_cast<std::uint64_t>(access.displacement);
    for (std::size_t i = 0; i < access.terms.size(); ++i)
        sum += indices[i] * static_cast<std::uint64_t>(access.terms[i].scale);
    return sum;
}

} // namespace ki::memory
