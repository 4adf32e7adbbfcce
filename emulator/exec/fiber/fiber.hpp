// Boost.Context fibers on guarded stacks. A fiber outlives its task and goes back to a pool, so starting a work-item
// costs a context switch and no system call.
#pragma once

#include "exec/fiber/sanitizer.hpp"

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

    /// These two return when the task, or one that it handed over to, suspends or ends, and throw what that throws.
    void start(std::function<void()> task);
    void resume();
    /// For the task to call. Handing over to a suspended fiber takes one switch in place of two.
    void suspend() { switch_to(*m_home); }
    void hand_over(Fiber& next) {
        next.m_home = m_home;
        switch_to(next.m_context);
    }

    bool has_on_stack(const void* address) const {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(m_context.bottom) <
               m_context.size;
    }
    bool is_idle() const { return !m_task; }

private:
    /// A stack that is not running.
    struct Context {
        boost::context::fiber handle;
        Context* left = nullptr; ///< The one that last switched to this.
        const void* bottom = nullptr;
        std::size_t size = 0;
        std::exception_ptr exception;
    };

    /// Inlined, since the processor mispredicts every return that follows a switch.
    [[gnu::always_inline]] static void switch_between(Context& from, Context& to) {
        to.left = &from;
        void* save = nullptr;
        leave_stack(&save, to.bottom, to.size);
        boost::context::fiber left = std::move(to.handle).resume();
        enter_stack(save, &from.left->bottom, &from.left->size);
        from.left->handle = std::move(left);
    }
    void switch_to(Context& next) { switch_between(m_context, next); }
    boost::context::fiber serve(boost::context::fiber&& caller);

    Context m_context;
    Context* m_home = nullptr; ///< Where start() or resume() was called.
    std::function<void()> m_task;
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
