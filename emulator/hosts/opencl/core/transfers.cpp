#include "hosts/opencl/core/transfers.hpp"

#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {
namespace {

/// A read or write at the very place of CL_MEM_USE_HOST_PTR is how OpenCL lets a host synchronise that memory.
bool is_in_place(const Window& own, const Window& host, const ir::Index& region) {
    return own.memory && !host.memory && own.host_start() == host.start() &&
           (own.memory->flags & CL_MEM_USE_HOST_PTR) != 0 && own.on_host().bytes(region).contains(host.bytes(region));
}

void synchronise(const Window& own, const Window& host, const ir::Index& region, bool writes) {
    const support::ByteSet bytes = own.bytes(region);
    own.memory->note_use(writes ? ir::writing_access : 0, bytes);
    HostView* const view = own.memory->allocation->view.get();
    command_order().transfer(Running::current->command, host.bytes(region), !writes, true, [&] {
        if (view != nullptr && writes) view->copy_to_device(bytes);
        else if (view != nullptr) view->copy_to_host(bytes);
    });
    if (writes) define(own, region);
    else show_to_host(own, region);
}

} // namespace

void transfer(TransferSide target, TransferSide source, bool is_blocking, const std::function<void()>& move) {
    const Running& running = *Running::current;
    if (source.memory != nullptr) {
        source.memory->check_unmapped(false, running.command->call);
        source.memory->check_unchanged(source.bytes);
        source.memory->note_use(0, source.bytes);
    }
    if (target.memory != nullptr) {
        target.memory->check_unmapped(true, running.command->call);
        target.memory->note_use(ir::writing_access, target.bytes);
    }
    const DeviceAccess reading(source.memory, false);
    const DeviceAccess writing(target.memory, true);
    // Such kernels may use the host's memory before the host has waited.
    is_blocking |= running.context->has_host_addresses;
    const auto host_bytes = [](TransferSide& side) {
        return side.memory == nullptr ? std::move(side.bytes) : support::ByteSet();
    };
    command_order().transfer(running.command, host_bytes(source), false, is_blocking, [&] {
        command_order().transfer(running.command, host_bytes(target), true, is_blocking, move);
    });
}

void transfer(const Window& target, const Window& source, const ir::Index& region, bool is_blocking) {
    if (is_in_place(target, source, region)) return synchronise(target, source, region, true);
    if (is_in_place(source, target, region)) return synchronise(source, target, region, false);
    transfer({target.memory.get(), target.bytes(region)}, {source.memory.get(), source.bytes(region)}, is_blocking,
             [&] {
                 if (source.memory && (!target.memory || target.memory->allocation->is_open))
                     show_to_host(source, region);
                 copy(target, source, region);
             });
}

} // namespace ki::opencl
