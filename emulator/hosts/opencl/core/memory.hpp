// Buffers, images and tensors. What concerns their contents is for commands alone, which hold the device's lock.
#pragma once

#include "exec/memory/bytes.hpp"
#include "hosts/opencl/core/object.hpp"
#include "hosts/opencl/core/pages.hpp"
#include "hosts/opencl/core/tensor.hpp"
#include "hosts/opencl/core/undefined.hpp"
#include "ir/image.hpp"
#include "ir/program.hpp"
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
    };

    /// A kernel has copied an undefined value to a byte, which is a fault if the host reads that.
    struct Suspicion {
        std::uint64_t offset = 0;
        std::function<void()> report;
    };

    Allocation() = default;
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() {
        if (pages) pages->discard();
    }

    memory::Bytes own;
    Ref<Pages> pages; ///< In place of that, if it is shared.
    std::byte* data = nullptr;
    Sharing sharing = Sharing::None;
    /// The host reads and writes it unseen, so between launches all of it counts as defined, and as a result.
    bool is_open = false;
    struct {
        cl_device_id device = nullptr;
        cl_bitfield flags = 0;
    } unified;
    Undefined undefined;
    std::vector<Mapping> mappings;
    std::map<std::pair<std::string, ir::SiteId>, Suspicion> suspicions; ///< By kernel and store.
};

struct Memory : Member<Kind::Memory, cl_mem> {
    Memory();
    ~Memory() override { call_destruction_callbacks(); }

    /// Throws unless the flags go together, and with the presence of a host pointer.
    static void check_flags(cl_mem_flags flags);
    static void check_host_pointer(cl_mem_flags flags, const void* pointer);
    /// Copies nothing from `pointer`.
    void allocate(void* pointer, Sharing sharing = Sharing::None);
    /// Makes this a part of `whole`, from which it inherits the flags that it leaves open.
    void share(Ref<Memory> whole, std::uint64_t start);

    std::byte* data() const { return allocation->data + offset; }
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

    /// The maps that have been enqueued, and no unmap yet.
    void add_map(const void* pointer);
    void remove_map(const void* pointer);
    cl_uint map_count() const;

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

private:
    mutable std::mutex m_mutex;
    std::vector<const void*> m_maps;
};

/// One side of a transfer: rows of bytes in a memory object, or in the host's memory.
struct Window {
    Ref<Memory> memory;
    std::byte* host = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t row_step = 0;
    std::uint64_t slice_step = 0;

    std::byte* start() const { return (memory ? memory->data() : host) + offset; }
};

/// A region is bytes in a row, rows, and slices.
void copy(const Window& target, const Window& source, const ir::Index& region);
void fill(const Window& target, std::span<const std::byte> pattern, const ir::Index& region);
void define(const Window& target, const ir::Index& region);
/// Reports the suspicions that the host's read of a region bears out.
void show_to_host(const Window& source, const ir::Index& region);
bool overlap(const Window& first, const Window& second, const ir::Index& region);

} // namespace ki::opencl
