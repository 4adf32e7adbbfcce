// Evaluates an OpenCL C expression on many inputs at once, for tests of operators and built-ins.
#pragma once

#include "support.hpp"

#include <array>

namespace ki::test {

/// Values as their bits.
using Column = std::vector<std::uint64_t>;

struct Expression {
    std::string result_type;
    std::string text; ///< In terms of x, y and z.
};

/// One column of results per expression. `inputs` are x, y and z, of the scalar type `type`. Requires that every engine
/// gives the same bits, apart from those of a NaN.
std::vector<Column> evaluate(const std::vector<Expression>& expressions, const std::string& type,
                             const std::array<Column, 3>& inputs);

/// Every pair of `special` values as x and y, then random bits.
std::array<Column, 3> make_inputs(const Column& special, std::size_t random_count);

ir::Scalar scalar_named(const std::string& name);

} // namespace ki::test
