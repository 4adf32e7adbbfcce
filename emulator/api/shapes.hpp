// Between the public API's types and the runtime's.
#pragma once

#include "ir/error.hpp"
#include "ki/backend.hpp"
#include "report/review.hpp"
#include "runtime/kernel.hpp"

namespace ki::api {

/// `required` is the kernel's own group size, or zeros.
ir::Range make_range(const detail::launch& launch, const std::array<std::uint32_t, 3>& required = {});

std::vector<report::Suppression> suppressions_of(const backend_options& options);

finding make_finding(const report::Diagnostic& diagnostic);

/// For findings with no place in a source. Leaves out those that are suppressed.
void add_findings(result& found, std::span<const report::Diagnostic> diagnostics, const std::string& kernel,
                  const backend_options& options);

/// Calls `action`, and throws the project's own errors as `Error`.
template <class Error, class Action> auto throwing(const Action& action) {
    try {
        return action();
    } catch (const BadInput& error) {
        throw Error(error.what());
    } catch (const Unsupported& error) {
        throw Error(error.what());
    }
}

} // namespace ki::api
