// The other orders in which a launch is tried by default, if its kernel uses the result of an atomic.
//
// Before the launch itself, its first groups run one at a time: with the items in lock step, with the items one after
// another, and with the groups in reverse. The buffers are put back after each. With room for one group alone, a wait
// for a group that has not started cannot end, which shows that the kernel needs progress that no device promises.
//
// To bound the cost, only a kernel's launches number 1, 2, 4, 8 and so on are tried, and each order only briefly.
#pragma once

#include "runtime/prepared_kernel.hpp"

#include <mutex>

namespace ki::session {

class Trials {
public:
    /// The arguments must outlive it, and it must outlive its findings.
    Trials(const ir::Kernel& code, const runtime::Settings& settings) : m_code(code), m_settings(settings) {}

    static bool are_worthwhile(const ir::Kernel& code);

    struct Trial {
        std::vector<findings::Finding> findings;
        bool is_reversed = false;
    };
    /// Returns the trials that have found something. The arguments must fit the kernel.
    std::vector<Trial> run(const ir::Range& range, std::span<const runtime::Argument> arguments);

private:
    const runtime::PreparedKernel& kernel_for(runtime::EngineKind engine);

    const ir::Kernel& m_code;
    const runtime::Settings& m_settings;
    std::atomic<std::uint64_t> m_launches = 0;
    std::mutex m_mutex;
    std::map<runtime::EngineKind, runtime::PreparedKernel> m_kernels;
};

} // namespace ki::session
