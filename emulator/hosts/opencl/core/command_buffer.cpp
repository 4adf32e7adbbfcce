#include "hosts/opencl/core/command_buffer.hpp"

#include "hosts/opencl/core/built_in_launch.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/reporter.hpp"

namespace ki::opencl {

CommandBuffer::CommandBuffer(Ref<Queue> usual_queue)
    : queue(std::move(usual_queue)), m_recorder(std::make_shared<Queue>()) {
    m_recorder->context = context = queue->context;
    m_recorder->recording = &m_actions;
    m_recorder->publish();
}

CommandBuffer::~CommandBuffer() { m_recorder->release(); } // NOLINT(bugprone-exception-escape): it has a reference.

cl_int CommandBuffer::record(std::span<const cl_uint> waits, cl_uint* sync_point,
                             const std::function<cl_int(cl_command_queue)>& enqueue) {
    const std::scoped_lock lock(m_mutex);
    require(!m_is_finalized, CL_INVALID_OPERATION, "the command buffer has been finalized");
    for (const cl_uint wait : waits)
        require(wait - 1 < m_sync_points, invalid_sync_point_wait_list, "{} is no sync point of the command buffer",
                wait);
    const cl_int code = enqueue(m_recorder->handle());
    if (code == CL_SUCCESS && sync_point != nullptr) *sync_point = ++m_sync_points;
    return code;
}

void CommandBuffer::finalize() {
    const std::scoped_lock lock(m_mutex);
    require(!std::exchange(m_is_finalized, true), CL_INVALID_OPERATION, "the command buffer has been finalized");
    for (std::function<void()>& action : std::exchange(m_actions, {})) {
        BuiltInLaunch* const before = m_actions.empty() ? nullptr : m_actions.back().target<BuiltInLaunch>();
        const BuiltInLaunch* const own = action.target<BuiltInLaunch>();
        if (!options().fuses || before == nullptr || own == nullptr || !before->fuse(*own))
            m_actions.push_back(std::move(action));
    }
    // Standard error is the program's own unless the user has asked for more there.
    if (!options().explains_errors && options().log.empty()) return;
    for (const std::function<void()>& action : m_actions)
        if (const auto* launch = action.target<BuiltInLaunch>(); launch != nullptr && !launch->fusion_text().empty())
            process_log().say("a command buffer has " + launch->fusion_text());
}

bool CommandBuffer::is_finalized() const {
    const std::scoped_lock lock(m_mutex);
    return m_is_finalized;
}

void CommandBuffer::run() const {
    for (const std::function<void()>& action : m_actions) action();
}

} // namespace ki::opencl
