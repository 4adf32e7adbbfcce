// Between the public API's types and the session's.
#pragma once

#include "ki/backend.hpp"
#include "runtime/prepared_kernel.hpp"
#include "session/verdict.hpp"
#include "support/error.hpp"

struct ki::detail::configuration : session::Options {};

namespace ki::cpp {

/// Takes the kernel's required sizes where the launch is silent.
ir::Range make_range(const detail::launch& launch, const ir::Kernel& kernel);

/// Adds a verdict to what has been found. A launch that was stopped adds a finding that says so.
void add_verdict(result& found, session::Verdict verdict);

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

} // namespace ki::cpp
