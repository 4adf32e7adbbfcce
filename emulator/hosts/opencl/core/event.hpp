// Queues, commands and events.
//
//  A command runs as soon as nothing holds it back, on the thread that enqueues it
// or that completes the last event before it. The device runs one command at a time, and a launch uses all threads.
// Only a launch that shares atomics with the host gets a thread of its own, as does each command that starts beside it.
#pragma once

#include "hosts/opencl/core/object.hpp"
#include "session/order/command.hpp"

#include <array>
#include <optional>
#include <span>

namespace ki::opencl {

struct Event;

struct Queue : Member<Kind::Queue, cl_command_queue> {
    cl_command_queue_properties flags = 0;
    Properties<cl_queue_properties> properties;
    std::uint64_t number = 0; ///< Among those of its context, from 1.
    std::optional<cl_uint> size; ///< Only a queue on the device has one.

    /// Of a command buffer's own queue: its commands go there, and do not run.
    std::function<void(session::Command, cl_command_type, std::function<void()>)> record;

    ~Queue() override;

    bool is_in_order() const { return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

    /// Returns when all commands so far have ended.
    void finish();

private:
    friend struct Event;
    std::vector<Event*> m_unfinished; ///< Since the last command that waits for all before it.
    Event* m_barrier = nullptr; ///< The last unfinished command that all later ones wait for.
    session::VectorClock m_ended; ///< Of all commands that have ended.
    session::VectorClock m_ended_barriers;
};

struct Event : Member<Kind::Event, cl_event> {
    using Callback = std::function<void(cl_int status)>;

    ~Event() override;

    Ref<Queue> queue; ///< Null for a user event.
    cl_command_type type = CL_COMMAND_USER;
    const Ref<session::Command> command = std::make_shared<session::Command>();
    bool is_concurrent = false; ///< The host must go on while it runs.

    /// Starts the command of a queue. `action` may be empty, and fails the command by throwing.
    void submit(std::span<const Ref<Event>> waits, std::function<void()> action);
    /// Ends a user event.
    void set_status(cl_int status);

    /// The host counts as having waited for a command once it has seen it end, by any of these.
    cl_int status() const;
    /// Returns the final status.
    cl_int wait() const;
    /// When it reached a status from CL_QUEUED to CL_COMPLETE.
    cl_ulong time_of(cl_int status) const { return m_times.at(static_cast<std::size_t>(status)); }
    void add_callback(cl_int status, Callback callback);

private:
    friend struct Queue;
    using Ready = std::vector<Ref<Event>>;

    void hold_back(Event& later, bool passes_on_failure);
    void advance(cl_int status, Ready& ready);
    void perform(Ready& ready);
    static void run(Ready ready);

    cl_int m_status = CL_SUBMITTED;
    bool m_is_set = false;
    bool m_follows_failure = false;
    std::size_t m_awaited = 0;
    std::function<void()> m_action;
    std::vector<std::pair<Ref<Event>, bool>> m_followers;
    std::vector<std::pair<cl_int, Callback>> m_callbacks;
    std::array<cl_ulong, 4> m_times{};
};

/// Returns when no command is running or held back in a context.
void finish_all(const Context& context);

} // namespace ki::opencl
