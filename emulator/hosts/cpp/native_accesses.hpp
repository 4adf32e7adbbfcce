// Shows the race detector what a native work-item does through views.
//
// A view hands out a reference, so a read and a write look the same. Each element is therefore copied when it is handed
// out, and compared before the item next synchronises or lets another run: the bytes that changed were written, and an
// unchanged number was read. Not seen: a write of the value that is already there, which counts as a read, and reads of
// a struct, of which only some members may be meant.
#pragma once

#include "exec/check/races/detector.hpp"
#include "ki/detail/builtins.hpp"

#include <mutex>

namespace ki::cpp {

class NativeAccesses {
public:
    struct Element {
        std::byte* start; ///< Of its view.
        std::size_t offset;
        std::size_t size;
        bool is_number;
        ir::Space space;
        ir::SiteId site;
        std::size_t copy; ///< Its place in `m_copies`.

        std::byte* address() const { return start + offset; }
    };

    /// `structs` is shared by the threads of a launch.
    NativeAccesses(check::RaceDetector& detector, std::mutex& structs)
        : m_detector(detector), m_structs(structs, std::defer_lock) {}

    void hand_out(std::uint32_t item, const detail::element_use& use, ir::Space space, ir::SiteId site);
    /// Notes what the item has done with all that it was handed.
    void settle(std::uint32_t item);

    void forget();

    /// Takes back the element that an atomic is about to be made on, if it came from a view: that reference is no
    /// access.
    std::optional<Element> claim(const void* address);
    /// The item makes a sequentially consistent atomic between these two.
    void begin_atomic(std::uint32_t item, const void* address, ir::Space space, const std::optional<Element>& claimed);
    void end_atomic(std::uint32_t item, std::size_t size, detail::atomic_effect effect);

private:
    void note(std::uint32_t item, const Element& element, std::size_t first, std::size_t end, check::Kind kind);
    void settle(std::uint32_t item, const Element& element, const std::byte* before);

    check::RaceDetector& m_detector;
    std::vector<Element> m_elements;
    std::vector<std::byte> m_copies;
    /// Held while the item has a struct in global memory, so that it is not taken to have written another group's
    /// member.
    std::unique_lock<std::mutex> m_structs;
    std::optional<Element> m_atomic;
    std::optional<check::HappensBefore::Atomic> m_ordered;
};

} // namespace ki::cpp
