#include "hosts/opencl/core/device_queue.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "ir/device_objects.hpp"
#include "runtime/device.hpp"

#include <cstring>
#include <deque>

namespace ki::opencl {
namespace {

using ir::DeviceRequest;

/// A launch or a marker.
struct Task {
    std::optional<Launch> launch;
    std::uint64_t event = 0;
    Ref<Task> parent;
    std::size_t awaited = 0;
    std::size_t unfinished = 1; ///< Itself and its children.
    bool has_failed = false;
    cl_ulong start = 0;
    cl_ulong end = 0;
};

ir::Range range_of(const DeviceRequest& request, std::uint32_t sub_group_size) {
    ir::Range range{.dimensions = static_cast<unsigned>(std::clamp<std::uint64_t>(request.dimensions, 1, 3)),
                    .sub_group_size = sub_group_size};
    range.offset = request.offset;
    range.global_size = request.global_size;
    range.group_size = ir::volume(request.group_size) != 0
                           ? request.group_size
                           : runtime::dividing_group_size(range.global_size, options().max_group_size);
    return range;
}

class DeviceQueue {
public:
    explicit DeviceQueue(ir::DeviceState& state) : m_state(state) {}

    void run(Launch& root) {
        perform(root, std::make_shared<Task>());
        for (; !m_ready.empty(); m_ready.pop_front()) {
            const Ref<Task> task = m_ready.front();
            task->start = now();
            if (task->launch && !task->has_failed) perform(*task->launch, task);
            task->end = now();
            task->launch.reset();
            for (Task* ended = task.get(); ended != nullptr && --ended->unfinished == 0; ended = ended->parent.get())
                complete(*ended);
        }
        if (!m_waiting.empty())
            throw std::runtime_error(
                fmt::format("kernel {} enqueues a command that waits for an event which is never set", root.code.name));
    }

private:
    void perform(Launch& launch, const Ref<Task>& task) {
        launch.run();
        const std::size_t used = std::min<std::uint64_t>(std::exchange(m_state.used_words, 0), m_state.log.size());
        const std::vector<std::uint64_t> log(m_state.log.begin(), m_state.log.begin() + used);
        std::fill_n(m_state.log.begin(), used, 0);
        constexpr std::size_t head = sizeof(DeviceRequest) / sizeof(std::uint64_t);
        // A request that did not fit leaves zeros.
        for (std::span rest(log); rest.size() >= head && rest[0] != 0;) {
            DeviceRequest request;
            std::memcpy(static_cast<void*>(&request), rest.data(), sizeof request);
            if (request.words > rest.size() || request.words < head + request.waits + request.local_sizes)
                throw std::runtime_error(
                    fmt::format("kernel {} has damaged its queue on the device", launch.code.name));
            take(request, rest.subspan(head, request.words - head), launch, task);
            rest = rest.subspan(request.words);
        }
    }

    void take(const DeviceRequest& request, std::span<const std::uint64_t> more, const Launch& launch,
              const Ref<Task>& parent) {
        if (request.kind == DeviceRequest::Kind::SetStatus)
            return set_status(request.event, static_cast<cl_int>(request.value) < 0);
        if (request.kind == DeviceRequest::Kind::CaptureTimes) {
            if (!m_has_failed.contains(request.event)) m_timed.emplace(request.event, launch.resolve(request.value));
            return;
        }
        const auto task = std::make_shared<Task>(Task{.event = request.event, .parent = parent});
        ++parent->unfinished;
        if (request.kind == DeviceRequest::Kind::Launch && ir::volume(request.global_size) != 0) {
            const ir::Kernel& block = launch.executable->compilation.program.blocks.at(request.value);
            const auto captures = std::as_bytes(more.subspan(request.waits + request.local_sizes));
            std::vector<KernelObject::ArgumentValue> arguments{
                {.is_set = true, .bytes = {reinterpret_cast<const char*>(captures.data()), captures.size()}}};
            arguments[0].bytes.resize(block.parameters.at(0).layout.size);
            for (const std::uint64_t size : more.subspan(request.waits, request.local_sizes))
                arguments.push_back({.is_set = true, .local_size = size});
            task->launch.emplace(launch, block, std::move(arguments), range_of(request, launch.range.sub_group_size));
        }
        for (const std::uint64_t event : more.first(request.waits)) {
            if (const auto ended = m_has_failed.find(event); ended != m_has_failed.end()) {
                task->has_failed |= ended->second;
                continue;
            }
            m_waiting.emplace(event, task);
            ++task->awaited;
        }
        if (task->awaited == 0) m_ready.push_back(task);
    }

    void complete(const Task& task) {
        const auto& times =
            m_state.times.at(task.event % m_state.times.size()) = {task.end - task.start, now() - task.start};
        while (const auto timed = m_timed.extract(task.event)) {
            const Window& target = timed.mapped();
            if (!target.memory || target.offset > target.memory->size ||
                target.memory->size - target.offset < sizeof times)
                continue;
            const DeviceAccess access(target.memory.get(), true);
            std::memcpy(target.start(), times.data(), sizeof times);
        }
        set_status(task.event, task.has_failed);
    }

    void set_status(std::uint64_t event, bool has_failed) {
        m_has_failed.emplace(event, has_failed);
        while (const auto waiting = m_waiting.extract(event)) {
            const Ref<Task>& task = waiting.mapped();
            task->has_failed |= has_failed;
            if (--task->awaited == 0) m_ready.push_back(task);
        }
    }

    ir::DeviceState& m_state;
    std::deque<Ref<Task>> m_ready;
    // Each of these is by event.
    std::map<std::uint64_t, bool> m_has_failed; ///< Of those that are complete.
    std::multimap<std::uint64_t, Ref<Task>> m_waiting;
    std::multimap<std::uint64_t, Window> m_timed;
};

} // namespace

void run_with_children(Launch& launch) {
    const auto own = std::ranges::find_if(launch.memories, [](const Ref<Memory>& memory) {
        return memory && memory->variable == ir::DeviceState::symbol;
    });
    if (own == launch.memories.end()) {
        launch.run();
        return;
    }
    auto& state = *reinterpret_cast<ir::DeviceState*>((*own)->data());
    state.default_queue = reinterpret_cast<std::uintptr_t>(launch.context->default_device_queue.load());
    state.max_group_size = options().max_group_size;
    DeviceQueue(state).run(launch);
}

} // namespace ki::opencl
