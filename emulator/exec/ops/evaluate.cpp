#include "exec/ops/evaluate.hpp"

#include "exec/ops/arithmetic.hpp"

namespace ki::ops {
namespace {

constexpr auto functions = ir::PureTable<Function>::build([]<ir::Op op, ir::Type type> { return &evaluate<op, type>; });

} // namespace

Function function_for(ir::Op op, ir::Type type) { return functions.at(op, type); }

} // namespace ki::ops
