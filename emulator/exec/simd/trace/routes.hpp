// Works out once where an access with fixed indices goes.
#pragma once

#include "exec/simd/trace/builder.hpp"

namespace ki::simd {

/// One for each component of the load or store that the interpreter is about to make, or none if it has to be made in
/// the usual way, as one with a fault has.
std::vector<const Route*> find_routes(const Step& step, Interpreter& interpreter, TraceBuilder& builder);

} // namespace ki::simd
