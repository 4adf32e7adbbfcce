#include "hosts/opencl/core/pages.hpp"

#include "exec/memory/address_space.hpp"

#include <sys/mman.h>

#include <csignal>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>

namespace ki::opencl {

struct Guards {
    /// Each may take two of the 65,530 mappings that Linux allows a process. Further ones stay open.
    static constexpr std::size_t limit = 8192;

    Guards() {
        // The unwinder is loaded on its first use, which a handler must not be.
        support::capture_native_stack();
        struct sigaction action{};
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
        action.sa_sigaction = handle;
        sigaction(SIGSEGV, &action, &previous);
    }

    static Guards& instance() {
        static auto* const only = new Guards;
        return *only;
    }

    /// The fault is the thread's own access to such memory, so the thread is neither in malloc nor holds the mutex.
    static void handle(int signal, siginfo_t* info, void* context) {
        Guards& guards = instance();
        if (info->si_code == SEGV_ACCERR && guards.let_pass(static_cast<std::byte*>(info->si_addr))) return;
        if ((guards.previous.sa_flags & SA_SIGINFO) != 0) {
            guards.previous.sa_sigaction(signal, info, context);
        } else if (guards.previous.sa_handler != SIG_DFL && guards.previous.sa_handler != SIG_IGN) {
            guards.previous.sa_handler(signal);
        } else {
            sigaction(SIGSEGV, &guards.previous, nullptr);
            if (info->si_code <= 0) std::raise(signal);
        }
    }

    bool let_pass(std::byte* address) {
        std::unique_lock lock(mutex);
        const auto after = by_start.upper_bound(address);
        if (after == by_start.begin()) return false;
        const Pages& pages = *std::prev(after)->second;
        if (address >= pages.m_start + pages.m_extent) return false;
        pages.protect(PROT_READ | PROT_WRITE);
        const Pages::Trespass report = pages.m_report;
        const std::int64_t offset = address - pages.data();
        lock.unlock();
        const int error = errno;
        const session::HostStack stack = session::HostStack::capture_at_fault();
        // The handler may be on a small stack.
        std::thread([&] { report(offset, stack); }).join();
        errno = error;
        return true;
    }

    struct sigaction previous{};
    std::recursive_mutex mutex;
    std::map<std::byte*, const Pages*> by_start;
};

Pages::Pages(std::size_t size)
    : m_margin((size / memory::max_stray + 1) * memory::max_stray), m_extent(3 * m_margin),
      m_start(static_cast<std::byte*>(
          mmap(nullptr, m_extent, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (m_start == MAP_FAILED) throw std::bad_alloc();
    // A huge page for each small allocation would waste most of itself.
    if (size < memory::max_stray) madvise(m_start, m_extent, MADV_NOHUGEPAGE);
}

Pages::~Pages() {
    end_guard();
    munmap(m_start, m_extent);
}

void Pages::protect(int access) const { mprotect(m_start, m_extent, access); }

void Pages::guard(Trespass report) {
    Guards& guards = Guards::instance();
    const std::scoped_lock lock(guards.mutex);
    if (guards.by_start.size() == Guards::limit) return;
    guards.by_start[m_start] = this;
    m_report = std::move(report);
    protect(PROT_NONE);
}

void Pages::end_guard() {
    if (!m_report) return;
    const std::scoped_lock lock(Guards::instance().mutex);
    Guards::instance().by_start.erase(m_start);
    m_report = nullptr;
}

void Pages::lift_guard() {
    if (m_report) protect(PROT_READ | PROT_WRITE);
    end_guard();
}

void Pages::open() {
    if (!m_report) return;
    const std::scoped_lock lock(Guards::instance().mutex);
    if (m_openings++ == 0) protect(PROT_READ | PROT_WRITE);
}

void Pages::close() {
    if (!m_report) return;
    const std::scoped_lock lock(Guards::instance().mutex);
    if (m_openings == 0) return;
    if (--m_openings == 0) protect(PROT_NONE);
}

// A new mapping frees the page tables too, and merges with its discarded neighbours.
void Pages::discard() const {
    std::ignore = mmap(m_start, m_extent, m_report && m_openings == 0 ? PROT_NONE : PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

} // namespace ki::opencl
