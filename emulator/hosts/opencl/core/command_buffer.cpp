#include "hosts/opencl/core/command_buffer.hpp"

#include "hosts/opencl/core/built_in_launch.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {

CommandBuffer::CommandBuffer(Ref<Queue> usual_queue)
    : queue(std::move(usual_queue)), m_recorder(std::make_shared<Queue>()) {
    m_recorder->context = context = queue->context;
    m_recorder->record = [this](session::Command command, cl_command_type type, std::function<void()> action) {
        command.is_recorded = true;
        m_commands.push_back({std::move(command), std::move(action), {}, type == CL_COMMAND_BARRIER});
    };
    m_recorder->publish();
    m_recorder->creation = nullptr;
}

CommandBuffer::~CommandBuffer() { m_recorder->release(); } // NOLINT(bugprone-exception-escape): it has a reference.

cl_int CommandBuffer::record(std::span<const cl_uint> waits, cl_uint* sync_point,
                             const std::function<cl_int(cl_command_queue)>& enqueue) {
    const std::scoped_lock lock(m_mutex);
    require(!m_is_finalized, CL_INVALID_OPERATION, "the command buffer has been finalized");
    for (const cl_uint wait : waits)
        require(wait - 1 < m_commands.size(), invalid_sync_point_wait_list, "{} is no sync point of the command buffer",
                wait);
    const cl_int code = enqueue(m_recorder->handle());
    if (code != CL_SUCCESS) return code;
    m_commands.back().waits.assign(waits.begin(), waits.end());
    if (sync_point != nullptr) *sync_point = static_cast<cl_uint>(m_commands.size());
    return code;
}

void CommandBuffer::finalize() {
    const std::scoped_lock lock(m_mutex);
    require(!std::exchange(m_is_finalized, true), CL_INVALID_OPERATION, "the command buffer has been finalized");
    BuiltInLaunch* before = nullptr;
    for (cl_uint position = 0; Recorded & recorded : m_commands) {
        // Fusing two commands orders them, which would hide a missing sync point.
        const bool follows = queue->is_in_order() || recorded.waits == std::vector{position};
        ++position;
        auto* const own = recorded.action.target<BuiltInLaunch>();
        if (options().fuses && follows && before != nullptr && own != nullptr && before->fuse(*own))
            recorded.action = nullptr;
        else if (recorded.action || !queue->is_in_order()) before = own;
    }
    // Standard error is the program's own unless the user has asked for more there.
    if (!options().explains_errors && options().log.empty()) return;
    for (const Recorded& recorded : m_commands)
        if (const auto* launch = recorded.action.target<BuiltInLaunch>();
            launch != nullptr && !launch->fusion_text().empty())
            process_log().say("a command buffer has " + launch->fusion_text());
}

bool CommandBuffer::is_finalized() const {
    const std::scoped_lock lock(m_mutex);
    return m_is_finalized;
}

void CommandBuffer::run() const {
    session::Command& whole = *Running::current->command;
    std::vector<Ref<session::Command>> commands;
    session::VectorClock barriers = whole.clock;
    for (const Recorded& recorded : m_commands) {
        const auto command = commands.emplace_back(std::make_shared<session::Command>(recorded.command));
        command->queue = whole.queue;
        command->clock =
            queue->is_in_order() || (recorded.is_barrier && recorded.waits.empty()) ? whole.clock : barriers;
        for (const cl_uint wait : recorded.waits) command->clock.join(commands[wait - 1]->clock);
        command_order().start(*command);
        whole.clock.join(command->clock);
        if (recorded.is_barrier) barriers.join(command->clock);
        const Running running(command, context.get());
        if (recorded.action) recorded.action();
    }
}

} // namespace ki::opencl
