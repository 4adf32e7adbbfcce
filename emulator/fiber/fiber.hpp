// Boost.Context fibers on guarded stacks. A fiber outlives its task and goes back to a pool, so starting a work-item
// costs a context switch and no system call.
#pragma once

#include <boost/context/fiber.hpp>

#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace ki::fiber {

inline constexpr std::size_t stack_size = std::size_t{256} << 10U;

/// Each stack takes two of the 65,530 mappings that Linux allows a process by default.
inline constexpr unsigned max_fibers = 24 * 1024;

class Fiber {
public:
    Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    /// The fiber must be idle.
    ~Fiber();

    /// These two return when the task suspends or ends, and throw what it throws.
    void start(std::function<void()> task);
    void resume();
    /// For the task to call.
    void suspend();

    bool is_idle() const { return !m_task; }

private:
    struct Stack {
        const void* bottom = nullptr;
        std::size_t size = 0;
    };

    boost::context::fiber serve(boost::context::fiber&& caller);

    /// The fiber's own context while it is suspended, and its caller's while it runs.
    boost::context::fiber m_other;
    std::function<void()> m_task;
    std::exception_ptr m_exception;
    Stack m_stack;
    Stack m_caller_stack;
};

/// One thread's share of the process's idle fibers.
class FiberPool {
public:
    FiberPool() = default;
    FiberPool(const FiberPool&) = delete;
    FiberPool& operator=(const FiberPool&) = delete;
    ~FiberPool();

    std::unique_ptr<Fiber> take();
    void give_back(std::unique_ptr<Fiber> fiber) { m_idle.push_back(std::move(fiber)); }

private:
    std::vector<std::unique_ptr<Fiber>> m_idle;
};

} // namespace ki::fiber
