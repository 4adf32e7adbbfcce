#include "hosts/opencl/core/built_in_launch.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "session/built_ins.hpp"
#include "tensors/compute.hpp"

#include <fmt/ranges.h>

#include <deque>

namespace ki::opencl {

BuiltInLaunch::BuiltInLaunch(const KernelObject& kernel) : m_launches{Launch(kernel, {})} {
    const Launch& launch = m_launches[0];
    const BuiltIn& built_in = *kernel.built_in();
    std::vector<tensors::Operand> operands;
    std::vector<std::string> numbers;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        if (i < built_in.tensor_count()) {
            built_in.check_tensor(i, launch.memories[i].get());
            operands.push_back(launch.memories[i]->operand(launch.memories[i]->tensor->tensor));
        } else {
            numbers.push_back(launch.arguments[i].bytes);
        }
    }
    m_chain.push_back(built_in.call_for(std::move(operands), numbers));
}

bool BuiltInLaunch::fuse(const BuiltInLaunch& next) {
    if (!tensors::can_follow(m_chain, next.m_chain[0])) return false;
    m_chain.push_back(next.m_chain[0]);
    m_launches.push_back(next.m_launches[0]);
    return true;
}

std::string BuiltInLaunch::fusion_text() const {
    if (m_chain.size() == 1) return {};
    std::vector<std::string> names;
    for (const Launch& launch : m_launches) names.push_back(launch.code.name);
    return fmt::format("{} (kernels {})", tensors::fusion_text(m_chain), fmt::join(names, ", "));
}

void BuiltInLaunch::operator()() const {
    std::vector<std::string> kernels;
    std::vector<std::uint64_t> numbers;
    std::deque<DeviceAccess> accesses;
    for (std::size_t step = 0; step < m_chain.size(); ++step) {
        const tensors::Call& call = m_chain[step];
        const std::string& kernel = kernels.emplace_back(m_launches[step].code.name);
        numbers.push_back(process_log().count_launch());
        for (std::size_t i = 0; i < call.operands().size(); ++i) {
            const Memory& memory = *m_launches[step].memories[i];
            memory.allocation->undefined.settle();
            const bool writes = &call.operand(i) == &call.result();
            support::ByteSet bytes = bytes_of(memory.tensor->tensor, memory.offset);
            if (!writes) memory.check_unchanged(bytes);
            memory.note_use(writes ? ir::writing_access : 0, std::move(bytes));
            memory.allocation->has_unseen_results = writes;
            accesses.emplace_back(&memory, writes);
            if (!memory.allocation->mappings.empty())
                memory.check_unmapped(
                    writes, fmt::format("kernel {}, through '{}',", kernel, tensors::operands_of(call.id())[i]),
                    kernel);
        }
    }
    std::vector<session::Verdict> verdicts = session::launch_built_ins(m_chain, options(), kernels);
    for (std::size_t step = 0; step < verdicts.size(); ++step) {
        process_log().count_suppressed(verdicts[step].suppressed);
        for (session::Report& report : verdicts[step].reports) {
            report.diagnostic.notes.push_back(
                {"launch", fmt::format("number {}, kernel {}", numbers[step], kernels[step])});
            process_log().add(std::move(report.diagnostic), [](findings::Diagnostic& finding) {
                Running::current->command->stack.capture_native();
                session::add_stacks(finding, Running::current->command->stack, nullptr);
                return true;
            });
        }
    }
}

} // namespace ki::opencl
