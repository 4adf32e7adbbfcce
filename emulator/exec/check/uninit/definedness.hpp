// Which bits of memory are undefined.
//
// Local and private memory have a mask for each bit and an origin for each word. A buffer has one bit for each byte,
// and none at all while it is defined throughout; a byte of it counts as defined if any of its bits is.
#pragma once

#include "exec/check/batch.hpp"
#include "exec/check/footprint.hpp"
#include "exec/check/uninit/origin.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace ki::check {

/// The undefined bytes of a launch's buffers. Threads share it.
class BufferDefinedness {
public:
    BufferDefinedness(const ir::Kernel& kernel, std::span<const memory::Binding> bindings);

    /// Returns a buffer's bits, or null if all its bytes are defined.
    std::uint64_t* words(ir::ObjectId object) const {
        const Part& part = m_parts[object];
        std::uint64_t* const all = part.map == nullptr ? nullptr : part.map->words.load();
        return all == nullptr ? nullptr : all + part.first_word;
    }
    /// Returns null if the buffer is not followed: it has no end, or it overlaps another at an odd distance.
    std::uint64_t* make_words(ir::ObjectId object);
    /// Hands the bits of buffers that overlap in part back to their owners, after the launch.
    void write_back() const;

    void note_copy(ir::ObjectId object, std::uint64_t offset, std::uint64_t size) {
        m_copied[object].add(offset, offset + size);
    }
    /// Notes that undefined bits were loaded from an object of any kind, or stored in it.
    void note_holder(ir::ObjectId object) {
        if (!m_is_holder[object].load(std::memory_order_relaxed)) m_is_holder[object] = true;
    }
    std::vector<ir::ObjectId> holders() const;
    /// Adds to a finding where the launch has copied undefined values to.
    void complete(findings::UndefinedUse& use) const;

private:
    /// The bits of a buffer, or of several that overlap.
    struct Map {
        memory::UndefinedBytes* bits = nullptr;
        memory::UndefinedBytes own; ///< Used unless there is exactly one owner's.
        std::uint64_t size = 0;
        std::atomic<std::uint64_t*> words = nullptr;
    };
    struct Part {
        Map* map = nullptr;
        std::uint64_t first_word = 0;
    };

    void add_map(std::span<const ir::ObjectId> objects, std::uint64_t size);

    std::span<const memory::Binding> m_bindings;
    std::mutex m_mutex;
    std::deque<Map> m_maps;
    std::vector<Part> m_parts; ///< By object.
    std::vector<Hull> m_copied; ///< Likewise.
    std::vector<std::atomic<bool>> m_is_holder;
};

/// The shadows of one component, for each item.
struct ShadowColumns {
    Column masks;
    Column origins;

    bool has_no_origin() const { return origins.stride == 0 && origins.get<Origin>(0) == 0; }
};

class Definedness {
public:
    Definedness(const ir::Kernel& kernel, const memory::AddressSpace& memory, BufferDefinedness& buffers,
                const Sources& sources, findings::Log& log);

    /// `items` are those that run.
    void begin_group(std::uint32_t items);
    void declare(ir::ObjectId object, std::span<const std::uint32_t> items);

    bool is_all_defined(ir::ObjectId object) const {
        return object != ir::none && m_undefined_bits[object] == 0 && m_buffers.words(object) == nullptr;
    }

    /// A quick test, which may fail where load() would find nothing.
    bool is_surely_defined(const Batch& batch, unsigned size) const;
    /// `unwritten` is as for LoadShadow. Returns whether anything is undefined.
    bool load(const Batch& batch, unsigned size, Origin unwritten, const ShadowColumns& results) const;
    /// Reports a computed value that goes to global memory undefined.
    void store(const Batch& batch, unsigned size, const ShadowColumns& values, ir::SiteId site, unsigned component);
    /// Returns whether any old value is undefined.
    bool update(const Batch& batch, const ir::Access& access, Origin unwritten, const ShadowColumns& values,
                const ShadowColumns& results, ir::SiteId site);

    void report(std::uint32_t item, findings::UndefinedUse use, Origin origin, unsigned component = 0);

private:
    template <class T> T mask_at(const Batch& batch, std::uint32_t item) const;
    Origin origin_at(const Batch& batch, std::uint32_t item, std::uint64_t mask) const;
    bool store_rows(const Batch& batch, unsigned size, bool is_defined);
    template <class T> void store_own(const Batch& batch, const ShadowColumns& values);
    void store_in_buffer(const Batch& batch, unsigned size, const ShadowColumns& values, ir::SiteId site,
                         unsigned component);

    /// In the worker's storage, of which `m_masks` and `m_origins` are images.
    std::size_t position(const memory::Region& region, std::uint64_t offset, std::uint32_t item) const {
        return static_cast<std::size_t>(region.data - m_storage) + region.position(offset, item);
    }

    const memory::AddressSpace& m_memory;
    BufferDefinedness& m_buffers;
    const Sources& m_sources;
    findings::Log& m_log;
    const std::byte* m_storage;
    std::vector<std::uint8_t> m_masks;
    std::vector<Origin> m_origins; ///< Zero for a word that was never written. Empty until one is not.
    std::vector<std::uint64_t> m_undefined_bits; ///< By object.
    std::vector<ir::ObjectId> m_own_objects;
};

} // namespace ki::check
