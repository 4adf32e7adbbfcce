// The instruction sets that this build has lane kernels for.
#pragma once

#include <string_view>
#include <vector>

namespace ki::simd {

struct Kernels;

struct Isa {
    std::string_view name;
    const Kernels* kernels = nullptr;
    bool is_available = false; ///< On this CPU.
};

/// The fastest is first.
const std::vector<Isa>& instruction_sets();

/// An empty name or "auto" gives the fastest available one. Throws BadInput for an unknown name, and Unsupported if
/// the CPU lacks the set.
const Isa& choose_isa(std::string_view name);

} // namespace ki::simd
