#include "hosts/opencl/core/event.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"

#include <condition_variable>
#include <set>
#include <thread>

namespace ki::opencl {
namespace {

/// Callbacks are called, and objects destroyed, with neither lock held.
struct Locks {
    std::mutex order; ///< Over the private members of all queues and events.
    std::condition_variable changed;
    std::recursive_mutex device; ///< The callback of clEnqueueSVMFree runs as its command.
    std::atomic<unsigned> own_threads = 0;
    std::set<Queue*> busy_queues; ///< Those that have had a command held back or on its own thread.
};

Locks& locks() {
    static auto* const instance = new Locks;
    return *instance;
}

thread_local bool is_on_own_thread = false;

cl_int status_after(const std::function<void()>& action) {
    try {
        const std::scoped_lock lock(locks().device);
        action();
        return CL_COMPLETE;
    } catch (const Error& error) {
        return error.code;
    } catch (const std::exception& error) {
        process_log().add_failure(error.what());
        return CL_OUT_OF_RESOURCES;
    }
}

} // namespace

Queue::~Queue() {
    cl_command_queue own = handle();
    context->default_device_queue.compare_exchange_strong(own, nullptr);
    const std::scoped_lock lock(locks().order);
    locks().busy_queues.erase(this);
}

void finish_all(const Context& context) {
    std::vector<Ref<Object>> queues;
    {
        const std::scoped_lock lock(locks().order);
        for (Queue* queue : locks().busy_queues)
            if (queue->context.get() == &context) queues.push_back(queue->weak_from_this().lock());
    }
    for (const Ref<Object>& queue : queues)
        if (queue) static_cast<Queue&>(*queue).finish();
}

void Queue::finish() {
    session::VectorClock ended;
    std::vector<Ref<Event>> awaited;
    {
        const std::scoped_lock lock(locks().order);
        ended = m_ended;
        for (Event* event : m_unfinished)
            if (const Ref<Object> alive = event->weak_from_this().lock())
                awaited.push_back(std::static_pointer_cast<Event>(alive));
    }
    for (const Ref<Event>& event : awaited) event->wait();
    command_order().wait(ended);
}

// A command is destroyed unfinished if it waits for a user event that is released and never set.
Event::~Event() {
    if (m_status <= CL_COMPLETE) return;
    if (queue) {
        const std::scoped_lock lock(locks().order);
        std::erase(queue->m_unfinished, this);
        if (queue->m_barrier == this) queue->m_barrier = nullptr;
    }
    // A long chain would overflow the stack if each link destroyed the next.
    for (auto rest = std::move(m_followers); !rest.empty();) {
        const Ref<Event> next = std::move(rest.back().first);
        rest.pop_back();
        if (next.use_count() == 1) std::ranges::move(std::exchange(next->m_followers, {}), std::back_inserter(rest));
    }
}

void Event::hold_back(Event& later, bool passes_on_failure) {
    if (m_status <= CL_COMPLETE) {
        later.m_follows_failure |= passes_on_failure && m_status < 0;
        later.command->clock.join(command->clock);
        return;
    }
    ++later.m_awaited;
    m_followers.emplace_back(std::static_pointer_cast<Event>(later.shared_from_this()), passes_on_failure);
}

void Event::submit(std::span<const Ref<Event>> waits, std::function<void()> action) {
    m_action = std::move(action);
    if ((queue->flags & CL_QUEUE_PROFILING_ENABLE) != 0) m_times[CL_QUEUED] = m_times[CL_SUBMITTED] = now();
    const bool follows_all =
        queue->is_in_order() || (waits.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER));
    command_order().follow_host(command->clock);
    {
        const std::scoped_lock lock(locks().order);
        for (const Ref<Event>& earlier : waits) earlier->hold_back(*this, true);
        command->clock.join(follows_all ? queue->m_ended : queue->m_ended_barriers);
        if (follows_all)
            for (Event* earlier : std::exchange(queue->m_unfinished, {})) earlier->hold_back(*this, false);
        else if (queue->m_barrier != nullptr) queue->m_barrier->hold_back(*this, false);
        if (type == CL_COMMAND_BARRIER) queue->m_barrier = this;
        queue->m_unfinished.push_back(this);
        if (m_awaited > 0 || is_concurrent || locks().own_threads > 0) {
            // It may run after this call has returned.
            command->stack.capture_native();
            locks().busy_queues.insert(queue.get());
        }
        if (m_awaited > 0) return;
    }
    run({std::static_pointer_cast<Event>(shared_from_this())});
}

void Event::set_status(cl_int status) {
    {
        const std::scoped_lock lock(locks().order);
        require(!std::exchange(m_is_set, true), CL_INVALID_OPERATION, "the status of the user event is set already");
    }
    command_order().follow_host(command->clock);
    Ready ready;
    advance(status, ready);
    run(std::move(ready));
}

void Event::perform(Ready& ready) {
    cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (const auto action = std::exchange(m_action, nullptr); !m_follows_failure) {
        advance(CL_RUNNING, ready);
        command_order().start(*command);
        const Running running(command, context.get());
        status = action ? status_after(action) : CL_COMPLETE;
    }
    advance(status, ready);
}

void Event::run(Ready ready) {
    for (std::size_t i = 0; i < ready.size(); ++i) {
        Ref<Event> event = std::move(ready[i]);
        if (!event->is_concurrent && (locks().own_threads == 0 || !event->m_action || is_on_own_thread)) {
            event->perform(ready);
            continue;
        }
        ++locks().own_threads;
        std::thread([event = std::move(event)] {
            is_on_own_thread = true;
            Ready next;
            event->perform(next);
            run(std::move(next));
            --locks().own_threads;
        }).detach();
    }
}

void Event::advance(cl_int status, Ready& ready) {
    std::vector<std::pair<cl_int, Callback>> due;
    decltype(m_followers) followers;
    {
        const std::scoped_lock lock(locks().order);
        m_status = status;
        if (queue && status >= 0 && (queue->flags & CL_QUEUE_PROFILING_ENABLE) != 0)
            m_times.at(static_cast<std::size_t>(status)) = now();
        for (auto& entry : std::exchange(m_callbacks, {}))
            (status <= entry.first ? due : m_callbacks).push_back(std::move(entry));
        if (status <= CL_COMPLETE) {
            if (queue) std::erase(queue->m_unfinished, this);
            if (queue && queue->m_barrier == this) queue->m_barrier = nullptr;
            if (queue) queue->m_ended.join(command->clock);
            if (type == CL_COMMAND_BARRIER) queue->m_ended_barriers.join(command->clock);
            followers.swap(m_followers);
            locks().changed.notify_all();
        }
        for (const auto& [later, passes_on_failure] : followers) {
            later->m_follows_failure |= passes_on_failure && status < 0;
            later->command->clock.join(command->clock);
            if (--later->m_awaited == 0) ready.push_back(later);
        }
    }
    if (!due.empty() && status <= CL_COMPLETE) command_order().wait(command->clock);
    for (const auto& [awaited, callback] : due) callback(status < 0 ? status : awaited);
}

cl_int Event::status() const {
    std::unique_lock lock(locks().order);
    const cl_int status = m_status;
    lock.unlock();
    if (status <= CL_COMPLETE) command_order().wait(command->clock);
    return status;
}

cl_int Event::wait() const {
    std::unique_lock lock(locks().order);
    locks().changed.wait(lock, [this] { return m_status <= CL_COMPLETE; });
    lock.unlock();
    command_order().wait(command->clock);
    return m_status;
}

void Event::add_callback(cl_int status, Callback callback) {
    std::unique_lock lock(locks().order);
    const cl_int current = m_status;
    if (current > status) {
        m_callbacks.emplace_back(status, std::move(callback));
        return;
    }
    lock.unlock();
    if (current < 0 || status == CL_COMPLETE) command_order().wait(command->clock);
    callback(current < 0 ? current : status);
}

} // namespace ki::opencl
