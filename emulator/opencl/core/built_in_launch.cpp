#include "opencl/core/built_in_launch.hpp"

#include "dbk/checks.hpp"
#include "dbk/compute.hpp"
#include "opencl/core/device.hpp"
#include "opencl/core/floats.hpp"
#include "opencl/core/reporter.hpp"

#include <fmt/ranges.h>

namespace ki::opencl {

BuiltInLaunch::BuiltInLaunch(const Kernel& kernel) : m_launches{Launch(kernel, {})} {
    const Launch& launch = m_launches[0];
    const BuiltIn& built_in = *kernel.built_in();
    std::vector<dbk::Operand> operands;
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
    if (!dbk::can_follow(m_chain, next.m_chain[0])) return false;
    m_chain.push_back(next.m_chain[0]);
    m_launches.push_back(next.m_launches[0]);
    return true;
}

std::string BuiltInLaunch::fusion_text() const {
    if (m_chain.size() == 1) return {};
    std::vector<std::string> names;
    for (const Launch& launch : m_launches) names.push_back(launch.code.name);
    return fmt::format("{} (kernels {})", dbk::fusion_text(m_chain), fmt::join(names, ", "));
}

void BuiltInLaunch::operator()() const {
    const PlainEnvironment environment;
    for (std::size_t step = 0; step < m_chain.size(); ++step) {
        const dbk::Call& call = m_chain[step];
        const std::string& kernel = m_launches[step].code.name;
        const std::uint64_t number = count_launch();
        for (std::size_t i = 0; i < call.operands().size(); ++i) {
            const Memory& memory = *m_launches[step].memories[i];
            memory.allocation->undefined.settle();
            if (!memory.allocation->mappings.empty())
                memory.check_unmapped(&call.operand(i) == &call.result(),
                                      fmt::format("kernel {}, through '{}',", kernel, dbk::operands_of(call.id())[i]),
                                      kernel);
        }
        for (report::Diagnostic& finding : dbk::inspect(call, options().settings.checks)) {
            finding.notes.push_back({"launch", fmt::format("number {}, kernel {}", number, kernel)});
            report_host_fault(std::move(finding), kernel);
        }
    }
    dbk::compute(m_chain, options().settings.threads);
}

} // namespace ki::opencl
