// The faults that a call of a built-in can have although it is valid.
//
// Not seen: a sum of integers that overflows, which wraps here and is undefined elsewhere.
#pragma once

#include "findings/diagnostic.hpp"
#include "tensors/call.hpp"

namespace ki::tensors {

/// Called just before the call is computed. It also notes which bytes of the result are then defined.
std::vector<findings::Diagnostic> inspect(const Call& call, check::Selection checks);

/// Makes each element of `target` as defined as that of `source`, which has its shape and type.
void follow_copy(const Operand& target, const Operand& source);

} // namespace ki::tensors
