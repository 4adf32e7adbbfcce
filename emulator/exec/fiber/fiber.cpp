#include "exec/fiber/fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <atomic>
#include <mutex>

namespace ki::fiber {
namespace {

struct SharedPool {
    std::mutex mutex;
    std::vector<std::unique_ptr<Fiber>> idle;
};

SharedPool& shared_pool() {
    static SharedPool pool;
    return pool;
}

} // namespace

Fiber::Fiber() {
    boost::context::protected_fixedsize_stack allocator(stack_size);
    const boost::context::stack_context stack = allocator.allocate();
    char* const top = static_cast<char*>(stack.sp);
    m_context.bottom = top - stack.size;
    m_context.size = stack.size;
    // Stacks that all started at the same offset in a page would compete for a few sets of the cache.
    static std::atomic<std::size_t> made;
    const std::size_t stagger = 256 * (made++ % 14);
    m_context.handle = boost::context::fiber(
        std::allocator_arg, boost::context::preallocated(top - stagger, stack.size - stagger, stack), allocator,
        [this](boost::context::fiber&& caller) { return serve(std::move(caller)); });
}

Fiber::~Fiber() {
    resume();
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(m_context.bottom, m_context.size);
}

boost::context::fiber Fiber::serve(boost::context::fiber&& caller) {
    enter_stack(nullptr, &m_home->bottom, &m_home->size);
    m_home->handle = std::move(caller);
    while (m_task) {
        try {
            m_task();
        } catch (...) {
            m_home->exception = std::current_exception();
        }
        m_task = nullptr;
        suspend();
    }
    m_home->left = &m_context;
    leave_stack(nullptr, m_home->bottom, m_home->size);
    return std::move(m_home->handle);
}

void Fiber::start(std::function<void()> task) {
    m_task = std::move(task);
    resume();
}

void Fiber::resume() {
    Context home;
    m_home = &home;
    switch_between(home, m_context);
    if (home.exception) std::rethrow_exception(home.exception);
}

FiberPool::~FiberPool() {
    SharedPool& shared = shared_pool();
    const std::scoped_lock lock(shared.mutex);
    std::move(m_idle.rbegin(), m_idle.rend(), std::back_inserter(shared.idle));
}

std::unique_ptr<Fiber> FiberPool::take() {
    const auto take_last = [](std::vector<std::unique_ptr<Fiber>>& idle) {
        std::unique_ptr<Fiber> fiber = std::move(idle.back());
        idle.pop_back();
        return fiber;
    };
    if (!m_idle.empty()) return take_last(m_idle);
    {
        SharedPool& shared = shared_pool();
        const std::scoped_lock lock(shared.mutex);
        if (!shared.idle.empty()) return take_last(shared.idle);
    }
    return std::make_unique<Fiber>();
}

} // namespace ki::fiber
