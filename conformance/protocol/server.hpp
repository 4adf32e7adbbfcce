// The back end's side of the protocol.
#pragma once

#include "protocol/backend.hpp"

#include <functional>
#include <memory>

namespace ki::conformance {

/// Answers the requests on standard input until it ends. What the process itself prints counts as the kernel's output.
void serve(const std::function<std::unique_ptr<Backend>()>& make_backend);

} // namespace ki::conformance
