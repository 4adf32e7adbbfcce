// `ki-emu built-in`: built-in kernels on .npy files.
#pragma once

#include "session/run.hpp"
#include "tensors/call.hpp"

namespace ki::session {

/// Lists of NAME=VALUE go by the names of the built-ins' operands.
struct BuiltInRequest {
    std::vector<std::string> names; ///< Each after the first takes the result before it as its first input.
    std::vector<std::string> arguments;
    std::vector<std::string> types;
    std::vector<std::string> saved;
    std::vector<std::string> printed;
    std::vector<std::string> expected;
    bool trans_a = false;
    bool trans_b = false;
    std::optional<std::string> alpha;
    std::optional<std::string> beta;
    std::optional<std::string> coefficient;
    std::optional<double> max_error;
    bool uses_reference = false;
    unsigned threads = 0;
};

/// Throws for bad input.
Result run_built_ins(const BuiltInRequest& request);

} // namespace ki::session
