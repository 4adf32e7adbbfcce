// Buffers, images, tensors and pipes. What concerns their contents is for commands alone, which hold the device's lock.
#pragma once

#include "exec/memory/bytes.hpp"
#include "hosts/opencl/core/host_view.hpp"
#include "hosts/opencl/core/object.hpp"
#include "hosts/opencl/core/pages.hpp"
#include "hosts/opencl/core/tensor.hpp"
#include "hosts/opencl/core/undefined.hpp"
#include "ir/image.hpp"
#include "ir/program.hpp"
#include "session/order/command_order.hpp"
#include "tensors/call.hpp"

#include <optional>

namespace ki::opencl {

inline constexpr cl_mem_flags kernel_access_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
inline constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// How a kernel comes to know memory by its address. The last three are Intel's unified shared memory.
enum class Sharing : std::uint8_t { None, BufferAddress, Virtual, Host, Device, Migrating };

/// The bytes that a memory object shares with those made from it.
struct Allocation {
    /// While the host has an object mapped, no command may use any of that object.
    struct Mapping {
        const void* pointer = nullptr;
        std::uint64_t serial = 0;
        std::string name;
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        bool is_for_writing = false;
        support::ByteSet bytes;
        std::optional<std::size_t> hash; ///< Of what the host has been shown for reading.
    };

    /// A kernel has copied undefined values to it, which is a fault if the host reads them or a kernel uses them.
    struct Suspicion {
        std::uint64_t offset = 0; ///< Of the first.
        support::ByteSet::Run range; ///< In which all are.
        /// It takes a note on where they went, if they went to another kernel.
        std::function<void(const std::string& use)> report;
    };

    Allocation() = default;
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    /// Whether the host has written its own memory, where the device may have missed it.
    bool has_hosts_memory() const { return view && view->pages() == nullptr; }

    memory::Bytes own;
    Ref<Pages> pages; ///< In place of that, if it is shared.
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    std::unique_ptr<HostView> view; ///< Null if the host uses `data`, or has had no map.
    bool has_unseen_results = false; ///< A kernel has written it, and nothing has read it since.
    session::Uses uses;
    bool is_watched = false; ///< The very bytes that launches write are recorded, to judge the host's accesses.
    bool is_concurrent = false; ///< Commands and the host may use it at once.
    Sharing sharing = Sharing::None;
    /// The host reads and writes it unseen, so between launches all of it counts as defined, and as a result.
    bool is_open = false;
    struct {
        cl_device_id device = nullptr;
        cl_bitfield flags = 0;
    } unified;
    Undefined undefined;
    std::vector<Mapping> mappings;
    std::mutex map_mutex; ///< Over the next, and the creation of the view.
    std::vector<Mapping> enqueued_maps; ///< Those that have no unmap enqueued yet.
    std::map<std::pair<std::string, ir::SiteId>, Suspicion> suspicions; ///< By kernel and store.
};

struct Memory : Member<Kind::Memory, cl_mem> {
    Memory();
    ~Memory() override;

    /// Throws unless the flags go together, and with the presence of a host pointer.
    static void check_flags(cl_mem_flags flags);
    static void check_host_pointer(cl_mem_flags flags, const void* pointer);
    /// Copies from `pointer` only under CL_MEM_USE_HOST_PTR.
    void allocate(void* pointer, Sharing sharing = Sharing::None);
    /// Makes this a part of `whole`, from which it inherits the flags that it leaves open.
    void share(Ref<Memory> whole, std::uint64_t start);

    std::byte* data() const { return allocation->data + offset; }
    /// Where the host sees it.
    std::byte* host_data() const { return allocation->view ? allocation->view->data() + offset : data(); }
    bool is_buffer() const { return type == CL_MEM_OBJECT_BUFFER; }
    bool is_fine_grained() const { return (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0; }
    /// Of an image: the step between its layers or slices, or zero.
    std::uint64_t slice_pitch() const {
        const ir::ImageShape& shape = ir::image_shapes.at(image_shape);
        return shape.is_array || shape.dimensions == 3 ? image->steps.at(shape.axes() - 1) : 0;
    }
    /// "buffer 3 (4096 bytes)"
    std::string name() const;

    /// Its bytes from `start` on, as a tensor that fits there.
    tensors::Operand operand(tensors::Tensor layout, std::uint64_t start = 0) const;
    /// Throws for an opaque tensor, whose bytes mean nothing to a program.
    void check_layout_known() const;
    ir::Promise promise() const;

    /// Reports and throws if the flags deny the host such an access.
    void check_host_access(bool reads, bool writes) const;
    /// Reports if a mapping forbids the use. `user` is a call, or a kernel's argument.
    void check_unmapped(bool writes, std::string_view user, const std::string& kernel = {}) const;

    /// The running command has made accesses of an ir::access_kind() to bytes of the allocation.
    void note_use(unsigned kind, support::ByteSet bytes, bool is_exact = true) const;
    /// Reports if the host has changed any of these bytes in the memory of CL_MEM_USE_HOST_PTR.
    void check_unchanged(const support::ByteSet& bytes) const;
    support::ByteSet all_bytes() const { return {offset, size}; }

    const std::uint64_t serial;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    Properties<cl_mem_properties> properties;
    std::uint64_t size = 0;
    std::optional<ir::ImageLayout> image;
    std::uint8_t image_shape = 0;
    std::optional<Descriptor> tensor;

    Ref<Memory> parent;
    Ref<Allocation> allocation;
    std::uint64_t offset = 0; ///< In the allocation.

    struct Pipe {
        cl_uint packet_size = 0;
        cl_uint capacity = 0;
    };
    std::optional<Pipe> pipe;
    std::string variable; ///< Its symbol, if it is a program-scope variable.
};

/// A command holds one for each memory whose bytes it touches.
class DeviceAccess {
public:
    /// `memory` may be null.
    DeviceAccess(const Memory* memory, bool writes);
    DeviceAccess(const DeviceAccess&) = delete;
    DeviceAccess& operator=(const DeviceAccess&) = delete;
    ~DeviceAccess();

private:
    Pages* m_pages = nullptr;
};

/// One side of a transfer: rows of bytes in a memory object, or in the host's memory.
struct Window {
    Ref<Memory> memory;
    std::byte* host = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t row_step = 0;
    std::uint64_t slice_step = 0;

    std::byte* start() const { return (memory ? memory->data() : host) + offset; }
    std::byte* host_start() const { return (memory ? memory->host_data() : host) + offset; }
    /// Returns the offsets of a region in its allocation, or its addresses in the host's memory.
    support::ByteSet bytes(const ir::Index& region) const;
    /// The same region, as the host sees it.
    Window on_host() const { return {nullptr, memory->host_data(), offset, row_step, slice_step}; }
};

/// A region is bytes in a row, rows, and slices.
void copy(const Window& target, const Window& source, const ir::Index& region);
void fill(const Window& target, std::span<const std::byte> pattern, const ir::Index& region);
void define(const Window& target, const ir::Index& region);
/// Reports the suspicions that the host's read of a region bears out.
void show_to_host(const Window& source, const ir::Index& region);
bool overlap(const Window& first, const Window& second, const ir::Index& region);

} // namespace ki::opencl
