#include "hosts/opencl/core/maps.hpp"

#include "hosts/opencl/core/reporter.hpp"

#include <ranges>

namespace ki::opencl {
namespace {

using Mapping = Allocation::Mapping;

void make_view(const Memory& memory) {
    Allocation& allocation = *memory.allocation;
    if (allocation.view || allocation.sharing != Sharing::None || !command_order().is_on()) return;
    const Memory& whole = memory.parent ? *memory.parent : memory;
    allocation.view = std::make_unique<HostView>(
        allocation.own.span(),
        [name = whole.name(), creation = whole.creation](std::int64_t offset, const session::HostStack& stack) {
            report_fault({findings::Kind::MappedBufferUse,
                          {"pointer"},
                          fmt::format("the host uses byte {} of {} through a mapped pointer, after the unmap or before "
                                      "it has waited for the map",
                                      offset, name),
                          "use the pointer only between the end of the map and the call of clEnqueueUnmapMemObject",
                          "",
                          creation.get(),
                          &stack});
        });
}

Pages* guarded_pages(const Allocation& allocation) {
    return allocation.view ? allocation.view->pages() : allocation.pages.get();
}

support::ByteSet addresses_of(const Allocation& allocation, const support::ByteSet& bytes) {
    const auto base = reinterpret_cast<std::uintptr_t>(allocation.view ? allocation.view->data() : allocation.data);
    support::ByteSet addresses;
    for (const support::ByteSet::Run& run : bytes.runs()) addresses.add(base + run.begin, run.size());
    return addresses;
}

bool overlaps_writing_map(std::span<const Mapping> maps, const support::ByteSet& bytes) {
    return std::ranges::any_of(
        maps, [&](const Mapping& other) { return other.is_for_writing && other.bytes.first_common(bytes); });
}

/// Of several at one pointer, it takes the latest.
std::optional<Mapping> take(std::vector<Mapping>& maps, const Memory& memory, const void* pointer) {
    const auto own = std::ranges::find_if(maps | std::views::reverse, [&](const Mapping& any) {
        return any.pointer == pointer && any.serial == memory.serial;
    });
    if (own == maps.rend()) return std::nullopt;
    Mapping taken = std::move(*own);
    maps.erase(own.base() - 1);
    return taken;
}

void map(const Memory& memory, Mapping mapping, cl_map_flags flags, bool is_blocking) {
    const Ref<Allocation>& allocation = memory.allocation;
    support::ByteSet addresses = addresses_of(*allocation, mapping.bytes);
    if (!memory.is_fine_grained()) memory.note_use(mapping.is_for_writing ? ir::writing_access : 0, mapping.bytes);
    allocation->has_unseen_results = false;
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) {
        if (allocation->has_hosts_memory()) command_order().settle(addresses);
        memory.check_unchanged(mapping.bytes);
    }
    if (memory.is_fine_grained()) return;
    // The host may have written those bytes already.
    const bool copies = allocation->view && !overlaps_writing_map(allocation->mappings, mapping.bytes);
    const auto reveal = [allocation, copies, bytes = mapping.bytes] {
        if (Pages* const pages = guarded_pages(*allocation)) pages->open();
        if (copies) allocation->view->copy_to_host(bytes);
    };
    if (mapping.is_for_writing) {
        for (Mapping& other : allocation->mappings) other.hash.reset();
    } else if (copies) {
        support::ByteSet on_device;
        for (const support::ByteSet::Run& run : mapping.bytes.runs())
            on_device.add(reinterpret_cast<std::uintptr_t>(allocation->data) + run.begin, run.size());
        mapping.hash = session::hash_of(on_device);
    }
    if (is_blocking || !command_order().is_on()) reveal();
    else command_order().withhold(Running::current->command, std::move(addresses), reveal);
    allocation->mappings.push_back(std::move(mapping));
}

void unmap(const Memory& memory, const void* pointer) {
    Allocation& allocation = *memory.allocation;
    const std::optional<Mapping> mapping = take(allocation.mappings, memory, pointer);
    if (!mapping) return;
    const support::ByteSet addresses = addresses_of(allocation, mapping->bytes);
    command_order().settle(addresses);
    if (mapping->is_for_writing) {
        memory.note_use(ir::writing_access, mapping->bytes);
        if (allocation.view) allocation.view->copy_to_device(mapping->bytes);
    } else if (mapping->hash && mapping->hash != session::hash_of(addresses)) {
        report_fault({findings::Kind::MappedBufferUse,
                      {"CL_MAP_READ"},
                      fmt::format("the host has written {} through a map for reading, so the device does not get that",
                                  memory.name()),
                      "map it with CL_MAP_WRITE too",
                      "",
                      memory.creation.get()});
        allocation.view->copy_to_host(mapping->bytes);
    }
    if (Pages* const pages = guarded_pages(allocation)) pages->close();
}

} // namespace

std::function<void()> enqueue_map(const Window& window, const ir::Index& region, cl_map_flags flags, bool is_blocking) {
    const Memory& memory = *window.memory;
    Allocation& allocation = *memory.allocation;
    const std::scoped_lock lock(allocation.map_mutex);
    make_view(memory);
    Mapping mapping{window.host_start(),         memory.serial,        memory.name(),       memory.offset,
                    memory.offset + memory.size, flags != CL_MAP_READ, window.bytes(region)};
    // Shared virtual memory has no such rule.
    require(!mapping.is_for_writing || !memory.context ||
                !overlaps_writing_map(allocation.enqueued_maps, mapping.bytes),
            CL_INVALID_OPERATION, "the region overlaps one of {} that is mapped for writing", mapping.name);
    if (!memory.is_fine_grained()) allocation.enqueued_maps.push_back(mapping);
    return [=, mapping = std::move(mapping)] {
        map(*window.memory, mapping, flags, is_blocking);
        if (flags == CL_MAP_READ) show_to_host(window, region);
        // What the host then writes cannot be seen.
        else define(window, region);
    };
}

std::function<void()> enqueue_unmap(const Ref<Memory>& memory, const void* pointer) {
    const std::scoped_lock lock(memory->allocation->map_mutex);
    require(take(memory->allocation->enqueued_maps, *memory, pointer).has_value(), CL_INVALID_VALUE,
            "{} is not mapped at {}", memory->name(), pointer);
    return [=] { unmap(*memory, pointer); };
}

void forget_map(const Memory& memory, const void* pointer) {
    const std::scoped_lock lock(memory.allocation->map_mutex);
    take(memory.allocation->enqueued_maps, memory, pointer);
}

cl_uint map_count(const Memory& memory) {
    const std::scoped_lock lock(memory.allocation->map_mutex);
    return static_cast<cl_uint>(std::ranges::count(memory.allocation->enqueued_maps, memory.serial, &Mapping::serial));
}

} // namespace ki::opencl
