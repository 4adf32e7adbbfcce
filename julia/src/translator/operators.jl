# C's operators on values.

const ARITHMETIC = Dict{String, Function}("+" => +, "-" => -, "*" => *, "/" => /)
const BITWISE = Dict{String, Function}("&" => &, "|" => |, "^" => xor)
const COMPARISONS = Dict{String, Function}("==" => ==, "!=" => !=, "<" => <, ">" => >, "<=" => <=, ">=" => >=)

# Julia's `div` and `rem` check their divisor, and throw.
@inline quotient(a::T, b::T) where {T <: Signed} = Core.Intrinsics.sdiv_int(a, b)
@inline quotient(a::T, b::T) where {T <: Unsigned} = Core.Intrinsics.udiv_int(a, b)
@inline remainder(a::T, b::T) where {T <: Signed} = Core.Intrinsics.srem_int(a, b)
@inline remainder(a::T, b::T) where {T <: Unsigned} = Core.Intrinsics.urem_int(a, b)

function unary(operator::String, operand::Value)::Value
    operator == "!" && return from_truth(call(!, truth(operand)))
    type = promoted(operator == "~" ? integer_type(operand) : number_type(operand))
    return Value(type, call(operator == "~" ? (~) : ARITHMETIC[operator], converted(type, operand)))
end

"As in OpenCL C, the count is taken modulo the width."
function shift(f::Function, left::Value, right::Value)::Value
    type = promoted(integer_type(left))
    integer_type(right)
    return Value(type, call(f, converted(type, left), call(&, converted(UInt32, right), UInt32(8 * sizeof(type) - 1))))
end

function pointer_arithmetic(operator::String, left::Value, right::Value)::Value
    operator == "+" && is_integer(left.type) && return pointer_arithmetic(operator, right, left)
    operator in ("+", "-") && is_integer(right.type) || untranslated("'$operator' on these operands, with a pointer,")
    return Value(left.type, call(advance, left.code, call(ARITHMETIC[operator], converted(Int, right))))
end

function binary(operator::String, left::Value, right::Value)::Value
    operator in ("&&", "||") && return from_truth(Expr(Symbol(operator), truth(left), truth(right)))
    (left.type isa PointerType || right.type isa PointerType) && return pointer_arithmetic(operator, left, right)
    operator in ("<<", ">>") && return shift(operator == "<<" ? (<<) : (>>), left, right)
    type = common_type(left, right)
    operands = converted(type, left), converted(type, right)
    haskey(COMPARISONS, operator) && return from_truth(call(COMPARISONS[operator], operands...))
    operator == "/" && is_integer(type) && return Value(type, call(quotient, operands...))
    haskey(ARITHMETIC, operator) && return Value(type, call(ARITHMETIC[operator], operands...))
    is_integer(type) || refuse("'$operator' needs integers")
    return Value(type, call(operator == "%" ? remainder : BITWISE[operator], operands...))
end

function conditional(condition::Value, yes::Value, no::Value)::Value
    type = is_number(yes.type) ? common_type(yes, no) : yes.type
    return Value(type, Expr(:if, truth(condition), converted(type, yes), converted(type, no)))
end
