# Translates expressions.

const PLACES = (:name, :dereference, :member)

function place(scope::Scope, node::Expr)::Place
    node.head in PLACES || refuse("a variable, an element or a member is needed")
    operand = node.args[1]
    node.head == :name && return get(() -> refuse("'$operand' is not declared"), scope.variables, operand)
    node.head == :member && return member(place(scope, operand), node.args[2])
    pointer = value(scope, operand)
    pointer.type isa PointerType || refuse("only a pointer can be followed")
    target = pointer.type.target
    return target isa ArrayType ? place_at(target, pointer.code) : Place(target, pointer.code, true)
end

function member(whole::Place, name::String)::Place
    index = whole.type isa StructType ? findfirst(==(name), whole.type.names) : nothing
    index === nothing && refuse("there is no member '$name'")
    return place_at(whole.type.members[index], whole.code, fieldoffset(storage(whole.type), index))
end

function address(object::Place)::Value
    object.type isa ArrayType && untranslated("the address of a whole array")
    return Value(PointerType(object.type), object.code)
end

"`a += b`, `++a` and `a++`, which find their place only once."
function update(operator::String, target::Place, operand::Value, gives_old::Bool)::Value
    steps, old = Expr(:block), gensym(:old)
    if target.is_in_memory
        pointer = gensym(:pointer)
        push!(steps.args, :($pointer = $(target.code)))
        target = Place(target.type, pointer, true)
    end
    new = assigned(target, binary(operator, Value(target.type, old), operand))
    push!(steps.args, :($old = $(value_of(target).code)), new.code)
    gives_old && push!(steps.args, old)
    return Value(target.type, steps)
end

function called(frame::Frame, name::String, arguments::Vector{Value})::Value
    if haskey(frame.functions, name)
        (; parameters, result) = frame.functions[name]
        expect_count(arguments, length(parameters))
        return Value(result, call(Symbol(name), map(converted, last.(parameters), arguments)...))
    end
    haskey(frame.builtins.calls, name) && return frame.builtins.calls[name](arguments)
    return haskey(MATH_FUNCTIONS, name) ? math(name, arguments) : untranslated("a call of '$name'")
end

type_of(::Scope, type::CType)::CType = type
type_of(scope::Scope, node::Expr)::CType = (node.head in PLACES ? place(scope, node) : value(scope, node)).type

function value(scope::Scope, node::Expr)::Value
    (; head, args) = node
    operand(index::Int)::Value = value(scope, args[index])
    head in PLACES && return value_of(place(scope, node))
    head == :literal && return Value(typeof(args[1]), args[1])
    head == :unary && return unary(args[1], operand(2))
    head == :binary && return binary(args[1], operand(2), operand(3))
    head == :conditional && return conditional(operand(1), operand(2), operand(3))
    head == :assign && return assigned(place(scope, args[1]), operand(2))
    head == :update && return update(args[1], place(scope, args[2]), operand(3), args[4])
    head == :address && return address(place(scope, args[1]))
    head == :cast && return Value(args[1], converted(args[1], operand(2)))
    head == :sizeof && return Value(UInt64, UInt64(sizeof(storage(type_of(scope, args[1])))))
    head == :call && return called(scope.frame, args[1], Value[operand(index) for index in 2:length(args)])
    head == :comma || refuse("a list in braces needs an array or a struct")
    first, second = operand(1), operand(2)
    return Value(second.type, Expr(:block, first.code, second.code))
end

"The size of an array, or the label of a case."
function constant(node::Expr)::Integer
    result = value(Scope(), node)
    integer_type(result)
    return folded(result.code)
end

folded(code::Any)::Any = code
function folded(code::Expr)::Any
    code.head == :call || untranslated("'?:', '&&' or '||' in a constant")
    f, operands... = map(folded, code.args)
    f in (quotient, remainder) && iszero(operands[2]) && refuse("a constant is divided by zero")
    return f(operands...)
end
