#include "hosts/opencl/core/memory.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "ir/device_objects.hpp"
#include "support/text.hpp"

#include <atomic>
#include <bit>
#include <cstring>

namespace ki::opencl {
namespace {

std::atomic<std::uint64_t> last_serial = 0;

/// Calls `visit` with the offset of each row in each window.
template <class Visit, class... Windows>
void for_each_row(const ir::Index& region, const Visit& visit, const Windows&... windows) {
    for (std::uint64_t z = 0; z < region[2]; ++z)
        for (std::uint64_t y = 0; y < region[1]; ++y)
            visit(((windows.memory ? windows.memory->offset : 0) + windows.offset + (y * windows.row_step) +
                   (z * windows.slice_step))...);
}

void pass_on_suspicions(const Window& target, const Window& source, const ir::Index& region) {
    const support::ByteSet copied = source.bytes(region);
    const std::uint64_t shift = target.memory->offset + target.offset - source.memory->offset - source.offset;
    for (auto [key, suspicion] : decltype(Allocation::suspicions)(source.memory->allocation->suspicions)) {
        const auto run = copied.first_common({suspicion.range.begin, suspicion.range.size()});
        if (!run) continue;
        suspicion.offset = std::min(std::clamp(suspicion.offset, run->begin, run->end - 1) + shift,
                                    target.memory->allocation->size - 1);
        suspicion.range = {run->begin + shift, std::min(suspicion.range.end, copied.runs().back().end) + shift};
        target.memory->allocation->suspicions.insert_or_assign(key, std::move(suspicion));
    }
}

std::byte* base_of(const Window& window) { return window.memory ? window.memory->allocation->data : window.host; }

} // namespace

Allocation::~Allocation() {
    if (has_hosts_memory() && has_unseen_results) {
        static std::once_flag once;
        std::call_once(once, [] {
            process_log().say("a kernel's results in a buffer with CL_MEM_USE_HOST_PTR were never mapped or read, so "
                              "they have not reached the host's memory");
        });
    }
    if (!pages) return;
    pages->end_guard();
    pages->discard();
}

Memory::Memory() : serial(++last_serial) {}

Memory::~Memory() {
    // Such a callback tells the host that no command uses the memory any more.
    if (allocation && has_destruction_callbacks()) command_order().wait_for(allocation->uses);
    call_destruction_callbacks();
}

void Memory::check_flags(cl_mem_flags flags) {
    require((flags & ~(kernel_access_flags | host_access_flags | host_pointer_flags)) == 0, CL_INVALID_VALUE,
            "the flags {:#x} have unknown bits", flags);
    require(std::popcount(flags & kernel_access_flags) <= 1, CL_INVALID_VALUE,
            "CL_MEM_READ_WRITE, _READ_ONLY and _WRITE_ONLY exclude each other");
    require(std::popcount(flags & host_access_flags) <= 1, CL_INVALID_VALUE,
            "the CL_MEM_HOST_ flags exclude each other");
    require((flags & CL_MEM_USE_HOST_PTR) == 0 || std::popcount(flags & host_pointer_flags) == 1, CL_INVALID_VALUE,
            "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

void Memory::check_host_pointer(cl_mem_flags flags, const void* pointer) {
    require((pointer != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0), CL_INVALID_HOST_PTR,
            "a host pointer is needed with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and is allowed only then");
}

void Memory::allocate(void* pointer, Sharing sharing) {
    allocation = std::make_shared<Allocation>();
    allocation->size = size;
    const bool is_hosts = (flags & CL_MEM_USE_HOST_PTR) != 0;
    if (is_hosts && (sharing != Sharing::None || !command_order().is_on()))
        allocation->data = static_cast<std::byte*>(pointer);
    else if (sharing == Sharing::None) allocation->data = (allocation->own = memory::Bytes(size)).data();
    else allocation->data = (allocation->pages = std::make_shared<Pages>(size))->data();
    if (is_hosts && allocation->data != pointer) {
        allocation->view = std::make_unique<HostView>(allocation->own.span(), static_cast<std::byte*>(pointer));
        allocation->view->copy_to_device(all_bytes());
    }
    allocation->sharing = sharing;
    allocation->is_concurrent = (flags & CL_MEM_SVM_ATOMICS) != 0;
    allocation->is_open = is_fine_grained() || sharing == Sharing::Host || sharing == Sharing::Migrating;
    allocation->undefined =
        Undefined(size, pointer == nullptr && !allocation->is_open && options().settings.checks.uninit);
}

void Memory::share(Ref<Memory> whole, std::uint64_t start) {
    require((flags & host_pointer_flags) == 0, CL_INVALID_VALUE,
            "the flags about a host pointer are inherited, and may not be given");
    const auto inherit = [&](cl_mem_flags family, cl_mem_flags loosest, cl_mem_flags strictest) {
        const cl_mem_flags own = flags & family;
        const cl_mem_flags theirs = whole->flags & family;
        require(own == 0 || own == theirs || own == strictest || (theirs & ~loosest) == 0, CL_INVALID_VALUE,
                "the flags allow an access that those of {} deny", whole->name());
        if (own == 0) flags |= theirs;
    };
    inherit(kernel_access_flags, CL_MEM_READ_WRITE, 0);
    inherit(host_access_flags, 0, CL_MEM_HOST_NO_ACCESS);
    flags |= whole->flags & host_pointer_flags;
    allocation = whole->allocation;
    offset = whole->offset + start;
    parent = std::move(whole);
}

tensors::Operand Memory::operand(tensors::Tensor layout, std::uint64_t start) const {
    Undefined& undefined = allocation->undefined;
    return {std::move(layout), data() + start, name(), promise(), allocation->is_open ? nullptr : &undefined.words(),
            undefined.size(),  offset + start};
}

void Memory::check_layout_known() const {
    if (tensor && tensor->is_opaque)
        throw Error(CL_INVALID_MEM_OBJECT, name() + " has an opaque layout, so only built-in kernels and the calls "
                                                    "that import, export and copy tensors can use it");
}

ir::Promise Memory::promise() const {
    if ((flags & CL_MEM_READ_ONLY) != 0) return ir::Promise::ReadOnly;
    return (flags & CL_MEM_WRITE_ONLY) != 0 ? ir::Promise::WriteOnly : ir::Promise::None;
}

std::string Memory::name() const {
    if (tensor) return fmt::format("tensor {} ({})", serial, tensor->tensor.text());
    if (!variable.empty()) return fmt::format("variable '{}'", variable);
    if (pipe) return fmt::format("pipe {} ({})", serial, support::counted(pipe->capacity, "packet"));
    const char* noun = image ? "image" : (context ? "buffer" : "shared allocation");
    if (!context && allocation && allocation->sharing >= Sharing::Host)
        noun = vocabulary().unified.at(static_cast<std::size_t>(allocation->sharing) -
                                       static_cast<std::size_t>(Sharing::Host));
    return fmt::format("{} {} ({})", noun, serial, support::counted(size, "byte"));
}

void Memory::check_host_access(bool reads, bool writes) const {
    const char* denial = nullptr;
    if (reads && (flags & CL_MEM_HOST_WRITE_ONLY) != 0) denial = "CL_MEM_HOST_WRITE_ONLY";
    if (writes && (flags & CL_MEM_HOST_READ_ONLY) != 0) denial = "CL_MEM_HOST_READ_ONLY";
    if ((flags & CL_MEM_HOST_NO_ACCESS) != 0) denial = "CL_MEM_HOST_NO_ACCESS";
    if (denial == nullptr) return;
    const std::string message = fmt::format("{} is given {}, which was created with {}", current_call, name(), denial);
    report_fault({findings::Kind::HostAccessViolation,
                  {current_call, denial},
                  message,
                  "the call fails; leave out the flag, or copy through another buffer",
                  "",
                  creation.get()});
    throw Error(CL_INVALID_OPERATION, message);
}

void Memory::check_unmapped(bool writes, std::string_view user, const std::string& kernel) const {
    for (const Allocation::Mapping& mapping : allocation->mappings) {
        if (!(writes || mapping.is_for_writing) || mapping.end <= offset || offset + size <= mapping.begin) continue;
        const char* const use = writes ? "writes" : "reads";
        const char* const purpose = mapping.is_for_writing ? "writing" : "reading";
        report_fault({findings::Kind::MappedBufferUse,
                      {user, use, purpose},
                      fmt::format("{} {} {} while {} is mapped for {}", user, use, name(),
                                  mapping.serial == serial ? "it" : mapping.name, purpose),
                      "let clEnqueueUnmapMemObject finish first",
                      kernel,
                      creation.get()});
        return;
    }
}

void Memory::note_use(unsigned kind, support::ByteSet bytes, bool is_exact) const {
    if (allocation->is_concurrent || pipe || variable == ir::DeviceState::symbol) return;
    if ((kind & ir::writing_access) == 0) allocation->has_unseen_results = false;
    const Ref<session::Command>& command = Running::current->command;
    command_order().add_use(allocation->uses, {command, kind, std::move(bytes), is_exact},
                            [this] { return session::CommandOrder::Target{name(), offset, creation.get()}; });
}

void Memory::check_unchanged(const support::ByteSet& bytes) const {
    // A use while it is mapped has its own report.
    if (!allocation->has_hosts_memory() || !allocation->mappings.empty()) return;
    const std::optional<std::uint64_t> changed = allocation->view->first_change(bytes);
    if (!changed) return;
    const session::Command& command = *Running::current->command;
    const std::string user = command.name();
    report_fault({findings::Kind::CommandRace,
                  {"CL_MEM_USE_HOST_PTR", user},
                  fmt::format("the host has changed or freed byte {} of {} without a map, and {} may not see that",
                              *changed - offset, name(), user),
                  "the memory of CL_MEM_USE_HOST_PTR belongs to the buffer: write it between clEnqueueMapBuffer and "
                  "the unmap, or pass it to clEnqueueWriteBuffer",
                  command.kernel,
                  creation.get()});
}

DeviceAccess::DeviceAccess(const Memory* memory, bool writes) {
    if (memory == nullptr) return;
    if (writes && memory->allocation->has_hosts_memory()) memory->allocation->view->prepare_for_change();
    m_pages = memory->allocation->pages.get();
    if (m_pages != nullptr) m_pages->open();
}

DeviceAccess::~DeviceAccess() {
    if (m_pages != nullptr) m_pages->close();
}

support::ByteSet Window::bytes(const ir::Index& region) const {
    support::ByteSet set;
    const std::uintptr_t base = memory ? 0 : reinterpret_cast<std::uintptr_t>(host);
    for_each_row(region, [&](std::uint64_t row) { set.add(base + row, region[0]); }, *this);
    return set;
}

void copy(const Window& target, const Window& source, const ir::Index& region) {
    for_each_row(
        region,
        [&](std::uint64_t to, std::uint64_t from) {
            std::memmove(base_of(target) + to, base_of(source) + from, region[0]);
            if (target.memory && source.memory && !target.memory->allocation->is_open)
                target.memory->allocation->undefined.copy(to, region[0], source.memory->allocation->undefined, from);
        },
        target, source);
    if (!source.memory) define(target, region);
    else if (target.memory && !source.memory->allocation->suspicions.empty())
        pass_on_suspicions(target, source, region);
}

void fill(const Window& target, std::span<const std::byte> pattern, const ir::Index& region) {
    for_each_row(
        region,
        [&](std::uint64_t offset) {
            std::byte* const row = base_of(target) + offset;
            std::memcpy(row, pattern.data(), std::min(pattern.size(), region[0]));
            for (std::uint64_t done = pattern.size(); done < region[0]; done *= 2)
                std::memcpy(row + done, row, std::min(done, region[0] - done));
        },
        target);
    define(target, region);
}

void define(const Window& target, const ir::Index& region) {
    if (!target.memory) return;
    for_each_row(
        region, [&](std::uint64_t offset) { target.memory->allocation->undefined.define(offset, region[0]); }, target);
}

void show_to_host(const Window& source, const ir::Index& region) {
    Allocation& allocation = *source.memory->allocation;
    std::erase_if(allocation.suspicions, [&](const auto& entry) {
        const Allocation::Suspicion& suspicion = entry.second;
        if (!allocation.undefined.holds(suspicion.offset)) return true;
        bool is_read = false;
        for_each_row(region, [&](std::uint64_t row) { is_read |= suspicion.offset - row < region[0]; }, source);
        if (is_read) suspicion.report("");
        return is_read;
    });
}

bool overlap(const Window& first, const Window& second, const ir::Index& region) {
    if (first.memory->allocation != second.memory->allocation) return false;
    // The rows of each window ascend.
    std::vector<std::uint64_t> rows;
    for_each_row(region, [&](std::uint64_t offset) { rows.push_back(offset); }, first);
    bool is_found = false;
    for_each_row(
        region,
        [&](std::uint64_t offset) {
            const auto after = std::ranges::lower_bound(rows, offset + region[0]);
            is_found |= after != rows.begin() && after[-1] + region[0] > offset;
        },
        second);
    return is_found;
}

} // namespace ki::opencl
