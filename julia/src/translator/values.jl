# Translated expressions, and the conversions between their types.

"Julia code that gives a value of a C type. A string literal has the type `String`, and is its own code."
struct Value
    type::CType
    code::Any
end

const VOID = Value(Nothing, nothing)

"What can be assigned to: a Julia variable, or the memory at a pointer. An array's pointer is to its first element."
struct Place
    type::CType
    code::Any
    is_in_memory::Bool
end

# The function is put in as an object, so no name in the C can hide it.
call(f::Any, arguments...)::Expr = Expr(:call, f, arguments...)

"The object of `type` that lies `bytes` after `pointer`."
place_at(type::CType, pointer::Any, bytes::Integer = 0)::Place =
    Place(type, call(part, pointer, storage(type isa ArrayType ? type.element : type), Int(bytes)), true)

function value_of(place::Place)::Value
    place.type isa ArrayType && return Value(PointerType(place.type.element), place.code)
    return Value(place.type, place.is_in_memory ? call(load, place.code) : place.code)
end

function assigned(place::Place, value::Value)::Value
    place.type isa ArrayType && refuse("an array cannot be assigned to")
    code = converted(place.type, value)
    return Value(place.type, place.is_in_memory ? call(store!, place.code, code) : Expr(:(=), place.code, code))
end

"The code of `value` as a `type`."
function converted(type::CType, value::Value)::Any
    type === value.type && return value.code
    type === Nothing && return Expr(:block, value.code, nothing)
    if type isa PointerType || value.type isa PointerType
        untranslated("a conversion to or from a pointer")
    elseif !is_number(type) || !is_number(value.type)
        refuse("only numbers can be converted")
    end
    type === Bool && return call(!=, value.code, zero(value.type))
    is_integer(type) || return call(type, value.code)
    return is_integer(value.type) ? call(rem, value.code, type) : call(unsafe_trunc, type, value.code)
end

truth(value::Value)::Any = converted(Bool, value)
from_truth(code::Any)::Value = Value(Int32, call(rem, code, Int32))

number_type(value::Value)::DataType = is_number(value.type) ? value.type : refuse("an operand must be a number")
integer_type(value::Value)::DataType = is_integer(value.type) ? value.type : refuse("an operand must be an integer")
common_type(a::Value, b::Value)::DataType = common_type(number_type(a), number_type(b))

function expect_count(arguments::Vector{Value}, count::Int)::Nothing
    length(arguments) == count || refuse("a call has $(length(arguments)) arguments where $count are needed")
    return nothing
end
