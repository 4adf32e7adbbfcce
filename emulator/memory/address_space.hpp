// The memory that one group sees, and the check of each access against its object.
//
// An access is faulty if any byte of it lies outside the object that its pointer came from, if its offset is no
// multiple of its alignment, or if it writes to a constant. A faulty read gives zero and a faulty write is dropped.
// Not seen: an overrun from one member of a struct, or one row of an array, into the next.
#pragma once

#include "memory/bytes.hpp"
#include "report/log.hpp"

#include <span>
#include <vector>

namespace ki::memory {

/// What a launch provides for an object. Local and private objects have a size and no data.
struct Binding {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
};

/// An object in host memory. A private object has a copy per item, and these may be interleaved in granules so that
/// one element of all items lies together.
struct Region {
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
    ir::Space space = ir::Space::Global;
    std::uint32_t item_stride = 0;
    std::uint32_t granule_stride = 0;
    unsigned granule_shift = 63;

    bool is_interleaved() const { return granule_stride != 0; }
    std::uint64_t granule() const { return std::uint64_t{1} << granule_shift; }

    /// Where a byte of an item's copy is, from `data`.
    std::uint64_t position(std::uint64_t offset, std::uint32_t item) const {
        return (std::uint64_t{item} * item_stride) + ((offset >> granule_shift) * granule_stride) +
               (offset & (granule() - 1));
    }

    bool allows(ir::Op op) const { return op == ir::Op::Load || space != ir::Space::Constant; }
    bool holds(std::uint64_t offset, std::uint64_t bytes) const { return bytes <= size && offset <= size - bytes; }
};

using Components = std::array<std::uint64_t, ir::max_components>;

enum class PrivateLayout : std::uint8_t { ByItem, Interleaved };

class AddressSpace {
public:
    AddressSpace(const ir::Kernel& kernel, std::span<const Binding> bindings, std::uint32_t items, PrivateLayout layout,
                 report::Log& log);

    /// Zeroes local and private memory, so that what a group reads never depends on the group before.
    void clear();

    const Region& region(ir::ObjectId object) const { return m_regions[object]; }
    /// The object that an address points into or has strayed from, or none.
    ir::ObjectId object_at(std::uint64_t address) const;

    /// Makes one item's access. `sum` is what ir::Access describes; `values` holds the operands after the indices,
    /// and receives the results.
    void perform(const ir::Instruction& instruction, std::uint32_t item, std::uint64_t sum, Components& values);

    /// The text at an address, up to a zero byte or the end of its object.
    std::string read_string(std::uint32_t item, std::uint64_t address) const;

private:
    /// Returns null after reporting a fault. Otherwise `sum` has become an offset.
    const Region* check(const ir::Instruction& instruction, std::uint32_t item, std::uint64_t& sum);
    void report_fault(const ir::Instruction& instruction, std::uint32_t item, ir::ObjectId object,
                      std::uint64_t offset);

    const ir::Kernel& m_kernel;
    report::Log& m_log;
    std::vector<Region> m_regions;
    Bytes m_storage;
    bool m_is_clear = true;
};

/// An index as ir::Access adds it.
inline std::uint64_t scaled_index(std::uint64_t bits, ir::Type type, const ir::IndexTerm& term) {
    if (type == ir::Type::I32 && term.is_signed) bits = static_cast<std::uint64_t>(static_cast<std::int32_t>(bits));
    return bits * static_cast<std::uint64_t>(term.scale);
}

} // namespace ki::memory
