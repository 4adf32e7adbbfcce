// Zeroed memory with unused addresses on each side, so that a pointer which strays from it leads into nothing else.
//
// It can be guarded: the host's first access then raises SIGSEGV, is reported, and goes on. Other faults are passed to
// the handler that the program had.
#pragma once

#include "session/origin/host_stack.hpp"

#include <functional>

namespace ki::opencl {

class Pages {
public:
    /// Throws std::bad_alloc.
    explicit Pages(std::size_t size);
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    std::byte* data() const { return m_start + m_margin; }
    /// Of all its addresses.
    std::size_t extent() const { return m_extent; }
    /// Gives the memory back, and keeps the addresses.
    void discard() const;

    using Trespass = std::function<void(std::int64_t offset, const session::HostStack& stack)>;
    /// It is then closed, except between each open() and its close().
    void guard(Trespass report);
    void end_guard();
    /// Ends it, and leaves the memory open.
    void lift_guard();
    void open();
    void close();

private:
    friend struct Guards;

    void protect(int access) const;

    std::size_t m_margin;
    std::size_t m_extent;
    std::byte* m_start;
    Trespass m_report;
    unsigned m_openings = 0;
};

} // namespace ki::opencl
