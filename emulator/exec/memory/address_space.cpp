#include "exec/memory/address_space.hpp"

#include "exec/ops/atomic.hpp"

#include <bit>
#include <cstring>

namespace ki::memory {
namespace {

static_assert(std::endian::native == std::endian::little,
              "a narrow value is taken to be the first bytes of a wide one");

std::uint64_t rounded_up(std::uint64_t size, std::uint64_t unit) { return (size + unit - 1) / unit * unit; }

/// For each object, the size of a granule that keeps its aligned components whole.
std::vector<std::uint32_t> granules(const ir::Kernel& kernel) {
    std::vector<std::uint32_t> sizes(kernel.objects.size(), 4);
    for (const ir::Access& access : kernel.accesses) {
        if (access.component_size < 8) continue;
        if (access.object == ir::none) return std::vector<std::uint32_t>(sizes.size(), 8);
        sizes[access.object] = 8;
    }
    return sizes;
}

std::optional<std::size_t> bad_subscript(const ir::Access& access, const Indices& indices) {
    for (std::size_t i = 0; i < access.terms.size(); ++i)
        if (!is_within_limit(indices[i], access.terms[i])) return i;
    return std::nullopt;
}

/// The common case, which is one move.
bool is_whole_word(std::uint64_t offset, unsigned size) { return size == 4 && offset % 4 == 0; }

std::uint64_t read(const Region& region, std::uint64_t offset, std::uint32_t item, unsigned size) {
    if (is_whole_word(offset, size)) {
        std::uint32_t word = 0;
        std::memcpy(&word, region.data + region.position(offset, item), sizeof word);
        return word;
    }
    if (size == 8 && offset % 4 == 0) return read(region, offset, item, 4) | (read(region, offset + 4, item, 4) << 32U);
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i)
        value |= std::to_integer<std::uint64_t>(region.data[region.position(offset + i, item)]) << (8 * i);
    return value;
}

void write(const Region& region, std::uint64_t offset, std::uint32_t item, unsigned size, std::uint64_t value) {
    if (is_whole_word(offset, size)) {
        std::memcpy(region.data + region.position(offset, item), &value, size);
    } else if (size == 8 && offset % 4 == 0) {
        write(region, offset, item, 4, value);
        write(region, offset + 4, item, 4, value >> 32U);
    } else {
        for (unsigned i = 0; i < size; ++i)
            region.data[region.position(offset + i, item)] = static_cast<std::byte>(value >> (8 * i));
    }
}

} // namespace

Region region_for(const ir::Kernel& kernel, ir::ObjectId id, const Binding& binding) {
    const ir::Object& object = kernel.objects[id];
    return {.data = binding.data,
            .size = binding.size,
            .address = binding.address,
            .space = object.space,
            .is_read_only = binding.is_read_only || object.space == ir::Space::Constant,
            .promise = binding.promise,
            .start = binding.start,
            .is_boundless = binding.is_boundless,
            .alignment = object.alignment,
            // OpenCL 1.x orders its write-only images by the global fence.
            .needs_image_fence = object.is_image && object.parameter != ir::none &&
                                 kernel.parameters[object.parameter].access == "read_write"};
}

AddressSpace::AddressSpace(const ir::Kernel& kernel, std::span<const Binding> bindings, std::uint32_t items,
                           PrivateLayout layout, findings::Log& log)
    : m_kernel(kernel), m_log(log) {
    const std::vector<std::uint32_t> granule = granules(kernel);
    std::vector<std::uint64_t> starts;
    std::uint64_t total = 0;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id) {
        const Binding& binding = bindings[id];
        Region& region = m_regions.emplace_back(region_for(kernel, id, binding));
        if (binding.data != nullptr && binding.address < ir::first_window &&
            (!binding.is_boundless || kernel.objects[id].is_host))
            m_shared.emplace_back(binding.address, id);
        starts.push_back(total);
        if (region.space == ir::Space::Local) total += rounded_up(region.size, Bytes::alignment);
        if (region.space != ir::Space::Private) continue;
        const std::uint64_t size = rounded_up(region.size, 8);
        total += rounded_up(size * items, Bytes::alignment);
        region.item_stride = static_cast<std::uint32_t>(size);
        if (layout == PrivateLayout::Interleaved) {
            region.item_stride = granule[id];
            region.granule_stride = granule[id] * items;
            region.granule_shift = static_cast<unsigned>(std::countr_zero(granule[id]));
        }
    }
    std::ranges::sort(m_shared);
    m_storage = Bytes(total);
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (m_regions[id].space == ir::Space::Local || m_regions[id].space == ir::Space::Private)
            m_regions[id].data = m_storage.data() + starts[id];
}

void AddressSpace::clear() {
    m_dropped = 0;
    if (!std::exchange(m_is_clear, false) && m_storage.size() != 0) std::memset(m_storage.data(), 0, m_storage.size());
}

/// A host address does not name its object, so one that has strayed a little is taken to be of the nearest.
ir::ObjectId AddressSpace::shared_object_at(std::uint64_t address) const {
    if (address < ir::null_page) return ir::none;
    const auto after = std::ranges::upper_bound(m_shared, std::pair(address, ir::none));
    std::pair nearest(after == m_shared.end() ? max_stray : after->first - address,
                      after == m_shared.end() ? ir::none : after->second);
    // An earlier object may hold a later one.
    for (auto before = std::make_reverse_iterator(after); before != m_shared.rend(); ++before) {
        const std::uint64_t end = before->first + m_regions[before->second].size;
        if (address < end) return before->second;
        nearest = std::min(nearest, {address - end, before->second});
    }
    return nearest.first < max_stray ? nearest.second : ir::none;
}

ir::ObjectId AddressSpace::object_at(std::uint64_t address) const {
    if (address < ir::first_window) return shared_object_at(address);
    const std::uint64_t window = address >> ir::window_bits;
    const std::uint64_t object = (address - ir::first_window) >> (ir::window_bits + 2);
    const bool is_bound = object < m_regions.size() && m_regions[object].address >> ir::window_bits == window;
    return is_bound ? static_cast<ir::ObjectId>(object) : ir::none;
}

Location AddressSpace::place_in(ir::ObjectId object, std::uint64_t offset, ir::Op op, const ir::Access& access,
                                const Indices& indices) const {
    const Region& region = m_regions[object];
    const bool is_valid = region.holds(offset, access.size()) && (offset & (access.alignment - 1U)) == 0 &&
                          !region.forbids(op, access) && !bad_subscript(access, indices);
    return {object, offset, is_valid, !is_valid || region.is_broken_by(op, access)};
}

Location AddressSpace::locate(ir::Op op, const ir::Access& access, const Indices& indices) const {
    std::uint64_t address = sum_of(access, indices);
    if (access.object != ir::none) {
        const Region& region = m_regions[access.object];
        const Location place = place_in(access.object, region.start + address, op, access, indices);
        const bool is_unbound = region.data == nullptr && region.space != ir::Space::Local &&
                                region.space != ir::Space::Private &&
                                m_kernel.parameters[m_kernel.objects[access.object].parameter].member;
        if (place.is_valid || !(region.is_boundless || is_unbound)) return place;
        address = region.address + place.offset;
        if (is_unbound) return {ir::none, address};
    }
    const ir::ObjectId object = object_at(address);
    return object == ir::none ? Location{object, address}
                              : place_in(object, address - m_regions[object].address, op, access, indices);
}

void AddressSpace::report_fault(const ir::Instruction& instruction, std::uint32_t item, const Indices& indices,
                                const Location& place) {
    const ir::ObjectId object = place.object;
    const std::uint64_t offset = place.offset;
    using Fault = findings::BadAccess::Fault;
    using Kind = findings::Kind;
    const ir::Access& access = m_kernel.accesses[instruction.detail];
    findings::BadAccess fault{Fault::NoObject,
                              instruction.op,
                              instruction.site,
                              access.size(),
                              access.alignment,
                              object,
                              0,
                              static_cast<std::int64_t>(offset)};
    Kind kind = Kind::OutOfBounds;
    if (object != ir::none) {
        const Region& region = m_regions[object];
        fault.object_size = region.size;
        if (!region.holds(offset, access.size())) {
            fault.fault = Fault::OutOfBounds;
        } else if (const auto term = bad_subscript(access, indices)) {
            fault.fault = Fault::Subscript;
            fault.subscript = static_cast<std::int64_t>(indices[*term]);
            fault.limit = access.terms[*term].limit;
        } else if (place.is_valid && access.alignment > region.alignment) {
            fault.fault = Fault::Underaligned;
            kind = Kind::MisalignedAccess;
        } else if (place.is_valid) {
            fault.fault = region.promise == ir::Promise::ReadOnly ? Fault::PromisedReadOnly : Fault::PromisedWriteOnly;
            kind = Kind::ReadOnlyWrite;
        } else {
            std::tie(fault.fault, kind) = !region.forbids(instruction.op, access)
                                              ? std::pair(Fault::Misaligned, Kind::MisalignedAccess)
                                              : std::pair(Fault::ReadOnly, Kind::ReadOnlyWrite);
        }
    }
    m_dropped += place.is_valid ? 0 : 1;
    m_log.note({instruction.site, kind, object}, item, [&] { return fault; });
}

void AddressSpace::perform(const ir::Instruction& instruction, std::uint32_t item, const Indices& indices,
                           Components& values) {
    const ir::Access& access = m_kernel.accesses[instruction.detail];
    const Location place = locate(instruction.op, access, indices);
    std::uint64_t offset = place.offset;
    const Region* region = place.is_valid ? &m_regions[place.object] : nullptr;
    if (place.is_faulty) report_fault(instruction, item, indices, place);
    if (region == nullptr) {
        values.fill(0);
    } else if (instruction.op == ir::Op::Atomic) {
        const auto apply = [&]<class T>(T operand) -> std::uint64_t {
            return ops::atomic_apply(access.atomic,
                                     *reinterpret_cast<T*>(region->data + region->position(offset, item)), operand,
                                     static_cast<T>(values[1]), region->space == ir::Space::Global);
        };
        values[0] = ops::with_size(access.component_size, [&]<class T>(T) { return apply(static_cast<T>(values[0])); });
    } else {
        for (unsigned i = 0; i < access.components; ++i, offset += access.component_size) {
            if (instruction.op == ir::Op::Load) values[i] = read(*region, offset, item, access.component_size);
            else write(*region, offset, item, access.component_size, values[i]);
        }
    }
}

std::string AddressSpace::read_string(std::uint32_t item, std::uint64_t address) const {
    const ir::ObjectId object = object_at(address);
    if (object == ir::none) return address == 0 ? "(null)" : "(invalid)";
    const Region& region = m_regions[object];
    std::string text;
    for (std::uint64_t offset = address - region.address;
         offset < region.size && text.size() < findings::max_output_size; ++offset) {
        const auto character = static_cast<char>(region.data[region.position(offset, item)]);
        if (character == '\0') break;
        text += character;
    }
    return text;
}

} // namespace ki::memory
