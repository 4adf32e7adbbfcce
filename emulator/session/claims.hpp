// Acts on a kernel's claim to equal a built-in.
//
// To verify the claim, both run from the same inputs. To replace the kernel, only the built-in runs, whatever the sizes
// of the launch; if the arguments make no valid call, the kernel runs after all.
#pragma once

#include "findings/diagnostic.hpp"
#include "session/options/options.hpp"
#include "tensors/claim.hpp"

#include <functional>

namespace ki::session {

class ClaimChecker {
public:
    /// Throws for a claim that cannot be read.
    ClaimChecker(const ir::Program& program, const ir::Kernel& code, const Options& options);

    /// Runs the kernel, and returns whether it has finished. It is not called if the built-in replaces the kernel.
    using RunKernel = std::function<bool()>;
    std::vector<findings::Diagnostic> launch(std::span<const runtime::Argument> arguments,
                                             const RunKernel& run_kernel) const;

private:
    std::vector<findings::Diagnostic> verify(const tensors::Call& call, std::span<const runtime::Argument> arguments,
                                             const RunKernel& run_kernel) const;
    findings::Diagnostic false_claim(const std::string& reason, std::uint64_t count = 1) const;

    const ir::Program& m_program;
    const ir::Kernel& m_code;
    const Options& m_options;
    tensors::Claim m_claim;
};

} // namespace ki::session
