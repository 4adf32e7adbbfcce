#include "compiler/codegen/transfers.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <set>

namespace ki::codegen {
namespace {

constexpr llvm::Align any_alignment;

Value* joined(Builder& builder, const Values& vectors) {
    return vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(builder, vectors);
}

/// Stretches of memory of one length that hold all elements of an access. Places count elements from lane 0.
struct Windows {
    std::int64_t length = 1;
    std::vector<std::int64_t> starts;

    /// None reaches past the last element, so each lies in the object if the elements do.
    static Windows around(const std::set<std::int64_t>& places, std::int64_t length) {
        Windows windows{length};
        for (const std::int64_t place : places)
            if (windows.starts.empty() || place >= windows.starts.back() + length)
                windows.starts.push_back(std::min(place, *places.rbegin() + 1 - length));
        return windows;
    }

    /// Where an element is when the windows are joined.
    int position(std::int64_t place) const {
        const auto window = std::ranges::upper_bound(starts, place - length);
        return static_cast<int>(((window - starts.begin()) * length) + place - *window);
    }
};

class Transfer {
public:
    Transfer(Builder& builder, const Place& place, unsigned size, const std::vector<bool>& is_wanted)
        : m_b(builder), m_place(place), m_size(size), m_is_wanted(is_wanted), m_element(builder.getIntNTy(8 * size)),
          m_components(static_cast<unsigned>(is_wanted.size())),
          m_wanted(static_cast<unsigned>(std::ranges::count(is_wanted, true))) {
        const auto is_whole = [&](std::int64_t step) { return step % std::int64_t{size} == 0; };
        if (place.first == nullptr || !std::ranges::all_of(place.steps, is_whole)) return;
        for (unsigned lane = 0; lane < builder.lanes(); ++lane)
            for (unsigned component = 0; component < m_components; ++component)
                if (is_wanted[component]) m_places.insert(place_of(lane, component));
    }

    Values load();
    void store(const Values& components);

private:
    std::int64_t place_of(unsigned lane, unsigned component) const {
        return (m_place.steps.empty() ? 0 : m_place.steps[lane] / std::int64_t{m_size}) + component;
    }
    std::int64_t span() const { return *m_places.rbegin() + 1 - *m_places.begin(); }
    Value* address_of(std::int64_t place) {
        return m_b.at(m_b.at(m_place.data, m_b.CreateSExt(m_place.first, m_b.getInt64Ty())), place * m_size);
    }
    Value* addresses(unsigned bytes_further) { return m_b.at(m_b.at(m_place.data, bytes_further), m_place.offsets); }
    /// AVX2 masks only words.
    bool can_mask() const { return m_size >= 4 || m_b.register_size() == 64; }
    bool is_one_row() const;
    Value* has_steps();
    Windows best_windows() const;

    Values load_windows(const Windows& windows);
    Value* gather(llvm::Type* element, Value* pointers);
    Value* gather_byte(unsigned bytes_further);
    Values gather();
    void store_windows(const Windows& windows, const Values& components);
    void scatter(const Values& components);

    Builder& m_b;
    const Place& m_place;
    unsigned m_size;
    const std::vector<bool>& m_is_wanted;
    llvm::Type* m_element;
    unsigned m_components;
    unsigned m_wanted;
    std::set<std::int64_t> m_places; ///< Empty if the steps are of no use.
};

bool Transfer::is_one_row() const {
    for (unsigned lane = 0; lane < m_b.lanes(); ++lane)
        if (place_of(lane, 0) != lane) return false;
    return m_components == 1 && !m_places.empty();
}

Value* Transfer::has_steps() {
    if (!m_place.is_only_likely) return m_b.getTrue();
    Value* const expected = m_b.CreateAdd(m_b.splat(m_place.first), m_b.steps(m_b.getInt32Ty(), m_place.steps));
    return m_b.holds(m_b.CreateICmpEQ(m_place.offsets, expected));
}

/// Each window costs a move, and each component a shuffle of every register that the windows fill.
Windows Transfer::best_windows() const {
    const auto cost = [&](const Windows& windows) {
        const std::size_t bytes = windows.starts.size() * windows.length * m_size;
        return windows.starts.size() + (m_wanted * ((bytes + m_b.register_size() - 1) / m_b.register_size()));
    };
    Windows best = Windows::around(m_places, 1);
    for (std::int64_t length = 2; length <= std::min<std::int64_t>(span(), m_b.register_size() / m_size); length *= 2)
        if (Windows windows = Windows::around(m_places, length); cost(windows) < cost(best)) best = std::move(windows);
    return best;
}

// ---- Loads

Values Transfer::load_windows(const Windows& windows) {
    Values loaded;
    for (const std::int64_t start : windows.starts)
        loaded.push_back(m_b.CreateAlignedLoad(llvm::FixedVectorType::get(m_element, windows.length), address_of(start),
                                               any_alignment));
    Value* const all = joined(m_b, loaded);
    Values components(m_components);
    for (unsigned component = 0; component < m_components; ++component) {
        if (!m_is_wanted[component]) continue;
        std::vector<int> positions;
        for (unsigned lane = 0; lane < m_b.lanes(); ++lane)
            positions.push_back(windows.position(place_of(lane, component)));
        components[component] = m_b.CreateShuffleVector(all, positions);
    }
    return components;
}

Value* Transfer::gather(llvm::Type* element, Value* pointers) {
    llvm::Type* const type = m_b.vector_of(element);
    return m_b.CreateMaskedGather(type, pointers, any_alignment, m_b.mask, llvm::Constant::getNullValue(type));
}

/// Processors gather only words. The aligned word around a byte is in the same page.
Value* Transfer::gather_byte(unsigned bytes_further) {
    Value* const offsets = m_b.CreateAdd(m_place.offsets, m_b.splat(m_b.getInt32(bytes_further)));
    Value* const words = gather(m_b.getInt32Ty(), m_b.at(m_place.data, m_b.CreateAnd(offsets, ~3U)));
    return m_b.CreateAnd(m_b.CreateLShr(words, m_b.CreateShl(m_b.CreateAnd(offsets, 3), 3)), 0xff);
}

Values Transfer::gather() {
    const unsigned total = m_size * m_components;
    Values components(m_components);
    std::map<unsigned, Value*> words;
    for (unsigned component = 0; component < m_components; ++component) {
        if (!m_is_wanted[component]) continue;
        const unsigned offset = component * m_size;
        Value* bits = nullptr;
        if (m_size >= 4) {
            bits = gather(m_element, addresses(offset));
        } else if (total >= 4) {
            const unsigned start = std::min(offset / 4 * 4, total - 4);
            if (!words.contains(start)) words[start] = gather(m_b.getInt32Ty(), addresses(start));
            bits = m_b.CreateLShr(words[start], 8 * std::uint64_t{offset - start});
        } else {
            bits = gather_byte(offset);
            if (m_size == 2) bits = m_b.CreateOr(bits, m_b.CreateShl(gather_byte(offset + 1), 8));
        }
        components[component] = m_b.to_bits(bits, 8 * m_size);
    }
    return components;
}

Values Transfer::load() {
    const auto by_gather = [&] { return gather(); };
    if (m_places.empty()) return gather();
    if (is_one_row() && can_mask()) {
        llvm::Type* const type = m_b.vector_of(m_element);
        const auto by_row = [&]() -> Values {
            return {
                m_b.CreateMaskedLoad(type, address_of(0), any_alignment, m_b.mask, llvm::Constant::getNullValue(type))};
        };
        return m_b.choose(has_steps(), by_row, by_gather);
    }
    const Windows windows = best_windows();
    Value* fits = has_steps();
    if (!m_b.is_full()) {
        // The windows also hold the elements of idle lanes, which may lie outside the object.
        Value* const first = m_b.CreateSExt(m_place.first, m_b.getInt64Ty());
        Value* const begin = m_b.CreateAdd(first, m_b.getInt64(*m_places.begin() * m_size));
        Value* const end = m_b.CreateAdd(begin, m_b.getInt64(span() * m_size));
        fits = m_b.CreateAnd({fits, m_b.CreateIsNotNeg(begin), m_b.CreateICmpSLE(end, m_place.size)});
    }
    return m_b.choose(fits, [&] { return load_windows(windows); }, by_gather);
}

// ---- Stores

void Transfer::store_windows(const Windows& windows, const Values& components) {
    std::vector<int> sources(windows.starts.size() * windows.length, llvm::PoisonMaskElem);
    for (unsigned lane = 0; lane < m_b.lanes(); ++lane)
        for (unsigned component = 0; component < m_components; ++component)
            sources[windows.position(place_of(lane, component))] = static_cast<int>((component * m_b.lanes()) + lane);
    Value* const all = joined(m_b, components);
    for (std::size_t window = 0; window < windows.starts.size(); ++window) {
        const llvm::ArrayRef<int> own(&sources[window * windows.length], windows.length);
        std::vector<llvm::Constant*> is_written;
        for (const int source : own) is_written.push_back(m_b.getInt1(source != llvm::PoisonMaskElem));
        m_b.CreateMaskedStore(m_b.CreateShuffleVector(all, own), address_of(windows.starts[window]), any_alignment,
                              llvm::ConstantVector::get(is_written));
    }
}

void Transfer::scatter(const Values& components) {
    if (m_size >= 4 && m_b.register_size() == 64 && m_components == 1) {
        m_b.CreateMaskedScatter(components[0], addresses(0), any_alignment, m_b.mask);
        return;
    }
    // The components of each lane are put side by side, and moved at once.
    Value* const rows = m_b.variable(llvm::FixedVectorType::get(m_element, m_components * m_b.lanes()));
    m_b.CreateStore(
        m_b.CreateShuffleVector(joined(m_b, components), llvm::createInterleaveMask(m_b.lanes(), m_components)), rows);
    const auto offset_of = m_b.by_lane(m_place.offsets);
    m_b.for_each_lane([&](Value* lane) {
        Value* const row = m_b.at(rows, m_b.CreateMul(lane, m_b.getInt64(std::uint64_t{m_size} * m_components)));
        m_b.CreateAlignedStore(
            m_b.CreateAlignedLoad(llvm::FixedVectorType::get(m_element, m_components), row, any_alignment),
            m_b.at(m_place.data, offset_of(lane)), any_alignment);
    });
}

void Transfer::store(const Values& components) {
    if (m_places.empty()) {
        scatter(components);
        return;
    }
    const bool is_masked_row = is_one_row() && can_mask();
    const auto by_steps = [&]() -> Values {
        if (is_masked_row) m_b.CreateMaskedStore(components[0], address_of(0), any_alignment, m_b.mask);
        else store_windows(best_windows(), components);
        return {};
    };
    const auto by_scatter = [&]() -> Values {
        scatter(components);
        return {};
    };
    Value* const are_all_active = m_b.CreateNot(m_b.any(m_b.CreateNot(m_b.mask)));
    m_b.choose(is_masked_row || m_b.is_full() ? has_steps() : m_b.CreateAnd(has_steps(), are_all_active), by_steps,
               by_scatter);
}

} // namespace

Values emit_load(Builder& builder, const Place& place, unsigned size, const std::vector<bool>& is_wanted) {
    return Transfer(builder, place, size, is_wanted).load();
}

void emit_store(Builder& builder, const Place& place, const Values& components) {
    const std::vector<bool> all(components.size(), true);
    Transfer(builder, place, components[0]->getType()->getScalarSizeInBits() / 8, all).store(components);
}

} // namespace ki::codegen
