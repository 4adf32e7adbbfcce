// All cases, and the choice of some.
#pragma once

#include "suite/kernel.hpp"
#include "suite/tensors/tensor_case.hpp"

#include <span>

namespace ki::conformance {

struct Case {
    std::string id; ///< Clause, kernel, type and shape: "barrier/local/neighbour/f32/3-of-7".
    const CaseKernel* kernel = nullptr;
    Type type;
    CaseSizes shape;
    const TensorCase* tensors = nullptr; ///< In place of those three.

    std::string source() const { return kernel != nullptr ? kernel->source(type) : tensors->text(); }
    std::vector<std::string> needs() const { return kernel != nullptr ? kernel->needs(type, shape) : tensors->needs(); }
};

/// By clause. Those that share a source are next to each other.
const std::vector<Case>& all_cases();

/// A pattern is a clause's or chapter's number, or the first parts of an id, in which * stands for anything.
bool matches(const std::string& pattern, const std::string& id);

struct Shard {
    std::uint64_t index = 0;
    std::uint64_t count = 1;
};

/// Each list shares one source. Throws BadInput for a pattern that matches nothing.
std::vector<std::vector<const Case*>> choose_cases(std::span<const std::string> patterns, Shard shard = {});

} // namespace ki::conformance
