// A buffer of cl_khr_command_buffer. Its commands run in the order of their recording, which meets every sync point.
#pragma once

#include "hosts/opencl/core/event.hpp"

namespace ki::opencl {

struct CommandBuffer : Member<Kind::CommandBuffer, struct _cl_command_buffer_khr*> {
    explicit CommandBuffer(Ref<Queue> usual_queue);
    ~CommandBuffer() override;

    /// `enqueue` makes a command on the queue that it is given, and returns its error code. So does this.
    cl_int record(std::span<const cl_uint> waits, cl_uint* sync_point,
                  const std::function<cl_int(cl_command_queue)>& enqueue);
    /// Fuses what it can, and logs that.
    void finalize();
    bool is_finalized() const;
    void run() const;

    const Ref<Queue> queue;
    Properties<cl_ulong> properties;

private:
    struct Recorded {
        session::Command command;
        std::function<void()> action;
        std::vector<cl_uint> waits; ///< A sync point is a position, from 1.
        bool is_barrier = false;
    };

    mutable std::mutex m_mutex;
    Ref<Queue> m_recorder;

    bool m_is_finalized = false;
    std::vector<Recorded> m_commands;
};

} // namespace ki::opencl
