// Launches a kernel, and acts on its claim to equal a built-in if it has one.
//
// To verify the claim, both run from the same inputs. To replace the kernel, only the built-in runs, whatever the sizes
// of the launch; if the arguments make no valid call, the kernel runs after all.
#pragma once

#include "dbk/claim.hpp"

namespace ki::dbk {

class Launcher {
public:
    /// Also throws for a claim that cannot be read.
    Launcher(const ir::Program& program, const ir::Kernel& code, const runtime::Settings& settings);

    runtime::Outcome launch(const ir::Range& range, std::span<const runtime::Argument> arguments,
                            runtime::Control& control) const;

private:
    runtime::Outcome verify(const Call& call, const ir::Range& range, std::span<const runtime::Argument> arguments,
                            runtime::Control& control) const;
    report::Diagnostic false_claim(const std::string& reason, std::uint64_t count = 1) const;

    const ir::Program& m_program;
    const ir::Kernel& m_code;
    runtime::Settings m_settings;
    runtime::Kernel m_kernel;
    std::optional<Claim> m_claim;
};

} // namespace ki::dbk
