#include "hosts/cpp/native_accesses.hpp"

namespace ki::cpp {
namespace {

/// With more than this many, the older half is settled: those references are long out of use.
constexpr std::size_t max_elements = 4096;
/// A statement hands out an element again within this many others, as in `v[i] = v[i] + 1`.
constexpr std::size_t max_look_back = 8;

} // namespace

void NativeAccesses::hand_out(std::uint32_t item, const detail::element_use& use, ir::Space space, ir::SiteId site) {
    const Element element{static_cast<std::byte*>(const_cast<void*>(use.start)),
                          use.index * use.size,
                          use.size,
                          use.is_number,
                          space,
                          site,
                          m_copies.size()};
    if (!use.is_number && space == ir::Space::Global && !m_structs) m_structs.lock();
    // What has happened to the same element so far belongs to the earlier line.
    for (std::size_t back = 1; back <= std::min<std::size_t>(max_look_back, m_elements.size()); ++back) {
        const std::size_t i = m_elements.size() - back;
        const Element& earlier = m_elements[i];
        if (earlier.address() != element.address() || earlier.size != element.size) continue;
        settle(item, earlier, &m_copies[earlier.copy]);
        m_elements.erase(m_elements.begin() + static_cast<std::ptrdiff_t>(i));
        break;
    }
    m_elements.push_back(element);
    m_copies.insert(m_copies.end(), element.address(), element.address() + element.size);
    if (m_copies.size() < max_elements * sizeof(std::uint64_t) && m_elements.size() < max_elements) return;

    const std::size_t old =
        m_elements.size() - std::min(m_elements.size(), std::max(max_look_back, m_elements.size() / 2));
    for (const Element& each : std::span(m_elements).first(old)) settle(item, each, &m_copies[each.copy]);
    m_elements.erase(m_elements.begin(), m_elements.begin() + static_cast<std::ptrdiff_t>(old));
    std::vector<std::byte> kept;
    for (Element& each : m_elements) {
        const std::byte* const copy = &m_copies[std::exchange(each.copy, kept.size())];
        kept.insert(kept.end(), copy, copy + each.size);
    }
    m_copies = std::move(kept);
}

void NativeAccesses::note(std::uint32_t item, const Element& element, std::size_t first, std::size_t end,
                          check::Kind kind) {
    const memory::Region region{.data = element.start, .space = element.space};
    while (first < end) {
        const auto size = static_cast<unsigned>(std::bit_floor(std::min<std::size_t>(end - first, 8)));
        m_detector.note({ir::none, &region, {&item, 1}, element.offset + first},
                        {element.site, kind, size, nullptr, element.size});
        first += size;
    }
}

void NativeAccesses::settle(std::uint32_t item, const Element& element, const std::byte* before) {
    const std::byte* const now = element.address();
    if (element.is_number) {
        note(item, element, 0, element.size,
             std::memcmp(before, now, element.size) == 0 ? check::Kind::Read : check::Kind::Write);
        return;
    }
    for (std::size_t first = 0, end = 0; first < element.size; first = end + 1) {
        for (end = first; end < element.size && before[end] != now[end];) ++end;
        note(item, element, first, end, check::Kind::Write);
    }
}

void NativeAccesses::settle(std::uint32_t item) {
    for (const Element& element : m_elements) settle(item, element, &m_copies[element.copy]);
    forget();
}

void NativeAccesses::forget() {
    m_elements.clear();
    m_copies.clear();
    m_ordered.reset();
    if (m_structs) m_structs.unlock();
}

std::optional<NativeAccesses::Element> NativeAccesses::claim(const void* address) {
    const auto* const target = static_cast<const std::byte*>(address);
    const auto holds = [&](const Element& element) {
        return std::less_equal()(element.address(), target) && std::less()(target, element.address() + element.size);
    };
    const auto given = std::find_if(m_elements.rbegin(), m_elements.rend(), holds);
    if (given == m_elements.rend()) return std::nullopt;
    Element element = *given;
    element.offset = static_cast<std::size_t>(target - element.start);
    m_elements.erase(std::next(given).base());
    return element;
}

void NativeAccesses::begin_atomic(std::uint32_t item, const void* address, ir::Space space,
                                  const std::optional<Element>& claimed) {
    settle(item);
    m_atomic = claimed;
    m_ordered.emplace(m_detector.order(), item, reinterpret_cast<std::uintptr_t>(address), space);
}

void NativeAccesses::end_atomic(std::uint32_t item, std::size_t size, detail::atomic_effect effect) {
    constexpr std::array ops{ir::AtomicOp::Load, ir::AtomicOp::Store, ir::AtomicOp::Exchange};
    const ir::Access access{.component_size = static_cast<std::uint8_t>(size),
                            .atomic = ops.at(static_cast<std::size_t>(effect)),
                            .ordering = {ir::MemoryOrder::Sequential}};
    const bool is_in_view = m_atomic.has_value();
    const Element element = std::exchange(m_atomic, std::nullopt).value_or(Element{});
    const memory::Region region{.data = element.start, .space = element.space};
    m_detector.note_atomic({ir::none, &region, {&item, 1}, element.offset}, access,
                           {.site = element.site, .element_size = element.size}, false, is_in_view, m_ordered);
    m_ordered.reset();
}

} // namespace ki::cpp
