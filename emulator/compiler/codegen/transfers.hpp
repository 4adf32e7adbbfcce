// Moves the components of an access between memory and vectors, once its bounds are tested.
//
// Where the lanes lie at constant steps, whole windows of memory are moved and shuffled. Gathers and scatters are many
// times slower, and serve only where that is not known.
#pragma once

#include "compiler/codegen/builder.hpp"

namespace ki::codegen {

/// Where the lanes of an access lie in an object. Offsets have 32 bits, and count bytes from `data`.
struct Place {
    Value* data = nullptr;
    Value* size = nullptr;
    Value* offsets = nullptr;
    /// The offset of lane 0, which need not be active, if the others lie at `steps` from it or are likely to.
    Value* first = nullptr;
    Steps steps;
    bool is_only_likely = false;
};

/// Components are vectors of integers of `size` bytes. Those that are not wanted are null.
Values emit_load(Builder& builder, const Place& place, unsigned size, const std::vector<bool>& is_wanted);
/// Where lanes write one place, the last of them wins.
void emit_store(Builder& builder, const Place& place, const Values& components);

} // namespace ki::codegen
