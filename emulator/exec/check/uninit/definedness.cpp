#include "exec/check/uninit/definedness.hpp"
#include "exec/memory/overlaps.hpp"

#include <bit>

namespace ki::check {
namespace {

using Use = findings::UndefinedUse::Use;

constexpr unsigned word_bits = 64;

bool is_own(const memory::Region& region) {
    return region.space == ir::Space::Local || region.space == ir::Space::Private;
}

/// Whether the bytes of an access follow each other in the host's memory.
bool is_in_one_piece(const memory::Region& region, std::uint64_t offset, unsigned size) {
    return (offset & (region.granule() - 1)) + size <= region.granule();
}

std::uint8_t byte_of(std::uint64_t mask, unsigned index) { return static_cast<std::uint8_t>(mask >> (8 * index)); }

std::uint64_t bit_for(std::uint64_t offset) { return std::uint64_t{1} << (offset % word_bits); }

/// Returns the bits of a word that stand for bytes of a buffer.
std::uint64_t bits_within(std::uint64_t size, std::uint64_t word) {
    return (word + 1) * word_bits <= size ? ~std::uint64_t{0} : bit_for(size) - 1;
}

bool are_all(std::uint8_t value, const std::uint8_t* bytes, std::size_t count) {
    std::uint8_t difference = 0;
    for (std::size_t i = 0; i < count; ++i) difference |= bytes[i] ^ value;
    return difference == 0;
}

/// Clears bits of a map that other threads change too, with one atomic operation per word.
class Clearing {
public:
    explicit Clearing(std::uint64_t* words) : m_words(words) {}
    Clearing(const Clearing&) = delete;
    Clearing& operator=(const Clearing&) = delete;
    ~Clearing() { flush(); }

    void add(std::uint64_t offset, unsigned size) {
        if (m_words == nullptr) return;
        if (offset / word_bits != m_index) flush();
        m_index = offset / word_bits;
        m_bits |= ((std::uint64_t{1} << size) - 1) << (offset % word_bits);
        if (const unsigned fitting = word_bits - (offset % word_bits); fitting < size)
            add(offset + fitting, size - fitting);
    }

private:
    void flush() {
        if (m_bits == 0) return;
        const std::atomic_ref word(m_words[m_index]);
        if ((word.load(std::memory_order_relaxed) & m_bits) != 0) word &= ~m_bits;
        m_bits = 0;
    }

    std::uint64_t* m_words;
    std::uint64_t m_index = 0;
    std::uint64_t m_bits = 0;
};

} // namespace

BufferDefinedness::BufferDefinedness(const ir::Kernel& kernel, std::span<const memory::Binding> bindings)
    : m_bindings(bindings), m_parts(bindings.size()), m_copied(bindings.size()), m_is_holder(bindings.size()) {
    std::vector<ir::ObjectId> buffers;
    for (ir::ObjectId id = 0; id < bindings.size(); ++id)
        if (kernel.objects[id].parameter != ir::none && bindings[id].data != nullptr) buffers.push_back(id);
    for (const memory::Overlap& overlap : memory::find_overlaps(bindings, buffers))
        add_map(overlap.objects, overlap.size);
}

void BufferDefinedness::add_map(std::span<const ir::ObjectId> objects, std::uint64_t size) {
    const memory::Binding& first = m_bindings[objects[0]];
    const auto all = [&](auto test) {
        return std::ranges::all_of(objects, [&](ir::ObjectId id) { return test(m_bindings[id]); });
    };
    if (!all([&](const memory::Binding& any) {
            return !any.is_boundless && (any.data - first.data) % word_bits == 0;
        })) {
        for (const ir::ObjectId id : objects)
            if (m_bindings[id].undefined != nullptr) m_bindings[id].undefined->clear();
        return;
    }
    Map& map = m_maps.emplace_back();
    const bool is_one_buffer = all([&](const memory::Binding& any) { return any.is_same_as(first); });
    map.bits = is_one_buffer && first.undefined != nullptr ? first.undefined : &map.own;
    map.size = size;
    for (const ir::ObjectId id : objects) {
        const memory::Binding& binding = m_bindings[id];
        m_parts[id] = {&map, static_cast<std::uint64_t>(binding.data - first.data) / word_bits};
        if (is_one_buffer || binding.undefined == nullptr || binding.undefined->empty()) continue;
        map.own.resize((size + word_bits - 1) / word_bits);
        for (std::uint64_t word = 0; word * word_bits < binding.size; ++word)
            map.own[m_parts[id].first_word + word] |= (*binding.undefined)[word] & bits_within(binding.size, word);
    }
    map.words = map.bits->empty() ? nullptr : map.bits->data();
}

std::vector<ir::ObjectId> BufferDefinedness::holders() const {
    std::vector<ir::ObjectId> objects;
    for (ir::ObjectId id = 0; id < m_is_holder.size(); ++id)
        if (m_is_holder[id]) objects.push_back(id);
    return objects;
}

void BufferDefinedness::complete(findings::UndefinedUse& use) const {
    if (use.use != findings::UndefinedUse::Use::Copy) return;
    use.copied_begin = m_copied[use.buffer].begin;
    use.copied_end = m_copied[use.buffer].end;
}

void BufferDefinedness::write_back() const {
    for (ir::ObjectId id = 0; id < m_parts.size(); ++id) {
        memory::UndefinedBytes* const owners = m_bindings[id].undefined;
        const std::uint64_t* const bits = words(id);
        if (bits == nullptr || owners == nullptr || owners == m_parts[id].map->bits) continue;
        owners->resize((m_bindings[id].size + word_bits - 1) / word_bits);
        for (std::uint64_t word = 0; word < owners->size(); ++word)
            (*owners)[word] = bits[word] & bits_within(m_bindings[id].size, word);
    }
}

std::uint64_t* BufferDefinedness::make_words(ir::ObjectId object) {
    if (m_parts[object].map == nullptr || words(object) != nullptr) return words(object);
    const std::scoped_lock lock(m_mutex);
    Map& map = *m_parts[object].map;
    map.bits->resize((map.size + word_bits - 1) / word_bits);
    map.words = map.bits->data();
    return words(object);
}

Definedness::Definedness(const ir::Kernel& kernel, const memory::AddressSpace& memory, BufferDefinedness& buffers,
                         const Sources& sources, findings::Log& log)
    : m_memory(memory), m_buffers(buffers), m_sources(sources), m_log(log), m_storage(memory.storage().data()),
      m_masks(memory.storage().size()), m_undefined_bits(kernel.objects.size()) {
    for (ir::ObjectId object = 0; object < kernel.objects.size(); ++object)
        if (is_own(memory.region(object))) m_own_objects.push_back(object);
}

void Definedness::begin_group(std::uint32_t items) {
    std::ranges::fill(m_masks, 0xff);
    m_origins.clear();
    for (const ir::ObjectId object : m_own_objects) {
        const memory::Region& region = m_memory.region(object);
        m_undefined_bits[object] = 8 * region.size * (region.space == ir::Space::Private ? items : 1);
    }
}

void Definedness::declare(ir::ObjectId object, std::span<const std::uint32_t> items) {
    const memory::Region& region = m_memory.region(object);
    std::uint64_t ones = ~std::uint64_t{0};
    Origin none = 0;
    const ShadowColumns unwritten{{reinterpret_cast<std::byte*>(&ones)}, {reinterpret_cast<std::byte*>(&none)}};
    Batch batch{object, &region, items};
    if (region.item_stride == 4 && region.granule() == 4 && items.back() - items.front() + 1 == items.size())
        batch.row = static_cast<std::uint32_t>(items.size());
    for (; batch.start + 4 <= region.size; batch.start += 4) store_own<std::uint32_t>(batch, unwritten);
    batch.row = 0;
    for (; batch.start < region.size; ++batch.start) store_own<std::uint8_t>(batch, unwritten);
}

void Definedness::report(std::uint32_t item, findings::UndefinedUse use, Origin origin, unsigned component) {
    use.source = source_of(m_sources, origin);
    const findings::LogKey cause{use.site, findings::Kind::UninitializedRead, origin & ~computed,
                                 (static_cast<std::uint32_t>(use.use) * ir::max_components) + component};
    m_log.note(cause, item, [&] { return use; });
}

// ---- Loads

template <class T> T Definedness::mask_at(const Batch& batch, std::uint32_t item) const {
    const std::uint64_t offset = batch.offset(item);
    const memory::Region& region = *batch.region;
    T mask = 0;
    if (is_own(region) && is_in_one_piece(region, offset, sizeof(T))) {
        std::memcpy(&mask, &m_masks[position(region, offset, item)], sizeof mask);
    } else if (is_own(region)) {
        for (unsigned i = 0; i < sizeof(T); ++i)
            mask |= static_cast<T>(T{m_masks[position(region, offset + i, item)]} << (8 * i));
    } else if (std::uint64_t* words = m_buffers.words(batch.object)) {
        const auto word_at = [&](std::uint64_t byte) {
            return std::atomic_ref(words[byte / word_bits]).load(std::memory_order_relaxed);
        };
        if ((word_at(offset) | word_at(offset + sizeof(T) - 1)) == 0) return 0;
        for (unsigned i = 0; i < sizeof(T); ++i)
            if ((word_at(offset + i) & bit_for(offset + i)) != 0) mask |= static_cast<T>(T{0xff} << (8 * i));
    }
    return mask;
}

Origin Definedness::origin_at(const Batch& batch, std::uint32_t item, std::uint64_t mask) const {
    if (m_origins.empty() || !is_own(*batch.region)) return 0;
    return m_origins[position(*batch.region, batch.offset(item) + (std::countr_zero(mask) / 8), item) / sizeof(Origin)];
}

bool Definedness::is_surely_defined(const Batch& batch, unsigned size) const {
    const memory::Region& region = *batch.region;
    const std::size_t row_bytes = std::size_t{batch.row} * size;
    if (!is_own(region)) {
        std::uint64_t* const words = m_buffers.words(batch.object);
        if (words == nullptr) return true;
        return batch.all_rows([&](std::uint32_t item) {
            std::uint64_t any = 0;
            for (std::uint64_t word = batch.offset(item) / word_bits; word * word_bits < batch.offset(item) + row_bytes;
                 ++word)
                any |= std::atomic_ref(words[word]).load(std::memory_order_relaxed);
            return any == 0;
        });
    }
    if (batch.row != 0)
        return batch.all_rows([&](std::uint32_t item) {
            return are_all(0, &m_masks[position(region, batch.offset(item), item)], row_bytes);
        });
    if (region.space != ir::Space::Local) return false;
    const std::uint8_t* const masks = &m_masks[position(region, batch.start, 0)];
    return with_size(size, [&]<class T>(T any) {
        for (const std::uint32_t item : batch.items) {
            T mask;
            std::memcpy(&mask, masks + batch.distances[item], sizeof mask);
            any |= mask;
        }
        return any == 0;
    });
}

bool Definedness::load(const Batch& batch, unsigned size, Origin unwritten, const ShadowColumns& results) const {
    if (unwritten == 0) unwritten = batch.object + 1;
    return with_size(size, [&]<class T>(T) {
        using Lane = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
        Lane any = 0;
        for (const std::uint32_t item : batch.items) {
            const Lane mask = mask_at<T>(batch, item);
            const Origin stored = mask == 0 ? 0 : origin_at(batch, item, mask);
            results.masks.set(item, mask);
            results.origins.set(item, mask != 0 && stored == 0 ? unwritten : stored);
            any |= mask;
        }
        if (any != 0) m_buffers.note_holder(batch.object);
        return any != 0;
    });
}

// ---- Stores

/// Sets whole rows to all defined or all unwritten. Returns whether each was one of these too, and so none is left.
bool Definedness::store_rows(const Batch& batch, unsigned size, bool is_defined) {
    const std::size_t bytes = std::size_t{batch.row} * size;
    const std::uint8_t wanted = is_defined ? 0 : 0xff;
    return batch.all_rows([&](std::uint32_t item) {
        std::uint8_t* const masks = &m_masks[position(*batch.region, batch.offset(item), item)];
        if (masks[0] == wanted) return are_all(wanted, masks, bytes);
        if (!are_all(static_cast<std::uint8_t>(~wanted), masks, bytes)) return false;
        std::memset(masks, wanted, bytes);
        m_undefined_bits[batch.object] += is_defined ? 0 - (8 * bytes) : 8 * bytes;
        return true;
    });
}

template <class T> void Definedness::store_own(const Batch& batch, const ShadowColumns& values) {
    if (batch.row != 0 && values.masks.stride == 0) {
        const T mask = values.masks.get<T>(0);
        const bool is_unwritten = mask == std::numeric_limits<T>::max() && values.has_no_origin() && m_origins.empty();
        if ((mask == 0 || is_unwritten) && store_rows(batch, sizeof(T), mask == 0)) return;
    }
    const memory::Region region = *batch.region;
    std::uint8_t* const masks = m_masks.data() + position(region, 0, 0);
    const auto count = [](auto mask) -> std::uint64_t {
        if (mask == 0) return 0;
        return mask == std::numeric_limits<decltype(mask)>::max() ? 8 * sizeof mask : std::popcount(mask);
    };
    std::uint64_t undefined_bits = m_undefined_bits[batch.object];
    const auto put = [&](std::uint64_t offset, std::uint32_t item, auto mask) {
        std::uint8_t* const place = masks + region.position(offset, item);
        auto old = mask;
        std::memcpy(&old, place, sizeof old);
        std::memcpy(place, &mask, sizeof mask);
        undefined_bits += count(mask) - count(old);
    };
    for (const std::uint32_t item : batch.items) {
        const std::uint64_t offset = batch.offset(item);
        const T mask = values.masks.get<T>(item);
        if (is_in_one_piece(region, offset, sizeof(T))) put(offset, item, mask);
        else
            for (unsigned i = 0; i < sizeof(T); ++i) put(offset + i, item, byte_of(mask, i));
        if (mask == 0) continue;
        const auto origin = values.origins.get<Origin>(item);
        if (origin == 0 && m_origins.empty()) continue;
        m_origins.resize(m_masks.size() / sizeof(Origin));
        for (unsigned i = 0; i < sizeof(T); ++i)
            if (byte_of(mask, i) != 0) m_origins[position(region, offset + i, item) / sizeof(Origin)] = origin;
    }
    m_undefined_bits[batch.object] = undefined_bits;
}

void Definedness::store_in_buffer(const Batch& batch, unsigned size, const ShadowColumns& values, ir::SiteId site,
                                  unsigned component) {
    Clearing clearing(m_buffers.words(batch.object));
    const auto clear_row = [&](std::uint32_t item) {
        constexpr unsigned piece = word_bits / 2;
        for (unsigned done = 0; done < batch.row * size; done += piece)
            clearing.add(batch.offset(item) + done, std::min(piece, (batch.row * size) - done));
        return true;
    };
    if (values.has_no_origin() && batch.all_rows(clear_row)) return;
    for (const std::uint32_t item : batch.items) {
        const std::uint64_t offset = batch.offset(item);
        const auto origin = values.origins.get<Origin>(item);
        const std::uint64_t mask =
            origin == 0 ? 0 : with_size(size, [&]<class T>(T) -> std::uint64_t { return values.masks.get<T>(item); });
        if (mask != 0)
            report(item,
                   {(origin & computed) != 0 ? Use::Store : Use::Copy, site, batch.object,
                    offset + (std::countr_zero(mask) / 8)},
                   origin, (origin & computed) != 0 ? 0 : component);
        // What has been reported is not reported again wherever it is read.
        if (mask == 0 || (origin & computed) != 0) {
            clearing.add(offset, size);
            continue;
        }
        m_buffers.note_copy(batch.object, offset, size);
        std::uint64_t* const words = m_buffers.make_words(batch.object);
        for (unsigned i = 0; words != nullptr && i < size; ++i) {
            const std::atomic_ref word(words[(offset + i) / word_bits]);
            const bool was_undefined = (word.load(std::memory_order_relaxed) & bit_for(offset + i)) != 0;
            if (was_undefined != (byte_of(mask, i) == 0xff)) word ^= bit_for(offset + i);
        }
    }
}

void Definedness::store(const Batch& batch, unsigned size, const ShadowColumns& values, ir::SiteId site,
                        unsigned component) {
    const auto is_undefined = [&](std::uint32_t item) { return values.origins.get<Origin>(item) != 0; };
    if (!values.has_no_origin() && std::ranges::any_of(batch.items, is_undefined)) m_buffers.note_holder(batch.object);
    if (is_own(*batch.region)) with_size(size, [&]<class T>(T) { store_own<T>(batch, values); });
    else store_in_buffer(batch, size, values, site, component);
}

bool Definedness::update(const Batch& batch, const ir::Access& access, Origin unwritten, const ShadowColumns& values,
                         const ShadowColumns& results, ir::SiteId site) {
    const bool replaces = access.atomic == ir::AtomicOp::Store || access.atomic == ir::AtomicOp::Exchange;
    bool is_any_undefined = false;
    for (const std::uint32_t& item : batch.items) {
        const Batch single{batch.object, batch.region, {&item, 1}, batch.start, batch.distances};
        is_any_undefined |= load(single, access.size(), unwritten, results);
        if (replaces) store(single, access.size(), values, site, 0);
        Origin origin = std::max(results.origins.get<Origin>(item), values.origins.get<Origin>(item));
        if (replaces || access.atomic == ir::AtomicOp::Load || origin == 0) continue;
        origin |= computed;
        std::uint64_t ones = ~std::uint64_t{0};
        if (is_own(*batch.region))
            store(single, access.size(),
                  {{reinterpret_cast<std::byte*>(&ones)}, {reinterpret_cast<std::byte*>(&origin)}}, site, 0);
        else report(item, {Use::Update, site, batch.object, batch.offset(item)}, origin);
    }
    return is_any_undefined;
}

} // namespace ki::check
