#include "fiber/fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <atomic>
#include <mutex>

// AddressSanitizer has to be told about each change of stack. These are null unless the process has it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void** save, const void* bottom,
                                                                              std::size_t size);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void* save, const void** bottom,
                                                                               std::size_t* size);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void* start,
                                                                             std::size_t size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace ki::fiber {
namespace {

void leave_stack(void** save, const void* next_bottom, std::size_t next_size) {
    if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(save, next_bottom, next_size);
}

void enter_stack(void* save, const void** previous_bottom, std::size_t* previous_size) {
    if (__sanitizer_finish_switch_fiber != nullptr)
        __sanitizer_finish_switch_fiber(save, previous_bottom, previous_size);
}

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
    m_stack = {top - stack.size, stack.size};
    // Stacks that all started at the same offset in a page would compete for a few sets of the cache.
    static std::atomic<std::size_t> made;
    const std::size_t stagger = 256 * (made++ % 14);
    m_other = boost::context::fiber(std::allocator_arg,
                                    boost::context::preallocated(top - stagger, stack.size - stagger, stack), allocator,
                                    [this](boost::context::fiber&& caller) { return serve(std::move(caller)); });
}

Fiber::~Fiber() {
    resume();
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(m_stack.bottom, m_stack.size);
}

boost::context::fiber Fiber::serve(boost::context::fiber&& caller) {
    enter_stack(nullptr, &m_caller_stack.bottom, &m_caller_stack.size);
    m_other = std::move(caller);
    while (m_task) {
        try {
            m_task();
        } catch (...) {
            m_exception = std::current_exception();
        }
        m_task = nullptr;
        suspend();
    }
    leave_stack(nullptr, m_caller_stack.bottom, m_caller_stack.size);
    return std::move(m_other);
}

void Fiber::start(std::function<void()> task) {
    m_task = std::move(task);
    resume();
}

void Fiber::resume() {
    void* save = nullptr;
    leave_stack(&save, m_stack.bottom, m_stack.size);
    boost::context::fiber suspended = std::move(m_other).resume();
    enter_stack(save, nullptr, nullptr);
    m_other = std::move(suspended);
    if (m_exception) std::rethrow_exception(std::exchange(m_exception, nullptr));
}

void Fiber::suspend() {
    void* save = nullptr;
    leave_stack(&save, m_caller_stack.bottom, m_caller_stack.size);
    boost::context::fiber caller = std::move(m_other).resume();
    enter_stack(save, &m_caller_stack.bottom, &m_caller_stack.size);
    m_other = std::move(caller);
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
