#include "session/built_ins.hpp"

#include "support/float_environment.hpp"
#include "tensors/checks.hpp"
#include "tensors/compute.hpp"

namespace ki::session {

std::vector<Verdict> launch_built_ins(std::span<const tensors::Call> chain, const Options& options,
                                      std::span<const std::string> kernels, Computing computing) {
    const support::DefaultFloatEnvironment environment;
    std::vector<Verdict> verdicts(chain.size());
    for (std::size_t step = 0; step < chain.size(); ++step) {
        const std::string kernel(kernels.empty() ? name(chain[step].id()) : kernels[step]);
        for (findings::Diagnostic& finding : tensors::inspect(chain[step], options.settings.checks)) {
            finding.cause += kernel;
            if (is_suppressed(finding, kernel, options)) ++verdicts[step].suppressed;
            else verdicts[step].reports.push_back({std::move(finding)});
        }
        if (computing == Computing::ByReference) tensors::compute_by_reference(chain[step]);
    }
    if (computing == Computing::Fast) tensors::compute(chain, options.settings.threads);
    return verdicts;
}

} // namespace ki::session
