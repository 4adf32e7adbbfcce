// What the host sees of a buffer or image: its own memory under CL_MEM_USE_HOST_PTR, or else that of its maps.
//
// As on a discrete GPU, the device has a copy of its own, and only maps, unmaps and transfers move bytes between the
// two. So a host that reads without a map gets stale values, and one that writes is found by a comparison. The memory
// of maps is guarded while there are none. All offsets are from the start of the allocation.
#pragma once

#include "hosts/opencl/core/pages.hpp"
#include "support/byte_set.hpp"

#include <memory>
#include <mutex>
#include <span>

namespace ki::opencl {

class HostView {
public:
    HostView(std::span<std::byte> device, std::byte* hosts_own) : m_device(device), m_data(hosts_own) {}
    HostView(std::span<std::byte> device, Pages::Trespass report);
    HostView(const HostView&) = delete;
    HostView& operator=(const HostView&) = delete;
    ~HostView();

    std::byte* data() const { return m_data; }
    /// Null if it is the host's own memory.
    Pages* pages() const { return m_pages.get(); }

    void copy_to_host(const support::ByteSet& bytes);
    void copy_to_device(const support::ByteSet& bytes);

    /// Called before the device changes its copy.
    void prepare_for_change();
    /// Returns the first of some bytes that the host has changed in its own memory, or freed, since they were copied.
    std::optional<std::uint64_t> first_change(const support::ByteSet& bytes) const;

private:
    void copy(const support::ByteSet& bytes, std::byte* target, const std::byte* source);

    std::span<std::byte> m_device;
    std::unique_ptr<Pages> m_pages;
    std::byte* m_data;
    mutable std::mutex m_mutex;
    std::vector<std::byte> m_expected; ///< What the host should have, once that differs from the device's copy.
};

} // namespace ki::opencl
