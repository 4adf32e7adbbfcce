# C's math functions, as the Julia functions that a back end overrides, each with its number of arguments.

const MATH_FUNCTIONS = Dict{String, Tuple{Function, Int}}(
    "fabs" => (abs, 1), "rint" => (round, 1), "pow" => (^, 2), "atan2" => (atan, 2), "copysign" => (copysign, 2),
    "hypot" => (hypot, 2), "fma" => (fma, 3),
    (string(f) => (f, 1) for f in (sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin, acos,
                                   atan, sinh, cosh, tanh, floor, ceil, trunc))...)

"As in tgmath.h, the arguments choose the type."
function math(name::String, arguments::Vector{Value})::Value
    f, count = MATH_FUNCTIONS[name]
    expect_count(arguments, count)
    type = mapreduce(value -> is_integer(value.type) ? Float64 : number_type(value), promote_type, arguments)
    return Value(type, call(f, (converted(type, value) for value in arguments)...))
end
