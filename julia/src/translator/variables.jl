# Declares variables.

"The names to which `&` is applied. One that only shares such a name goes to memory too, which does no harm."
function addressed_names(node::Any, names::Set{String} = Set{String}())::Set{String}
    node isa Expr || return names
    node.head == :address && node.args[1].head == :name && push!(names, node.args[1].args[1])
    foreach(child -> addressed_names(child, names), node.args)
    return names
end

"Gives the place of a new variable. Its start value keeps Julia from checking whether it is defined."
function declare!(scope::Scope, name::String, type::CType)::Place
    (; addressed, prologue, roots) = scope.frame
    variable = gensym(name)
    if type isa Union{ArrayType, StructType} || name in addressed
        # The compiler puts a `Ref` that does not escape on the stack.
        root, stored = gensym(name), storage(type)
        push!(roots, root)
        push!(prologue, :($root = $(Base.RefValue{stored})()))
        return scope.variables[name] = place_at(type, call(Base.unsafe_convert, Ptr{stored}, root))
    end
    type isa PointerType || push!(prologue, :($variable = $(zero(storage(type)))))
    return scope.variables[name] = Place(type, variable, false)
end

function declare_local_array!(scope::Scope, name::String, type::ArrayType)::Place
    (; builtins, prologue) = scope.frame
    variable = gensym(name)
    push!(prologue, :($variable = $(call(Element, builtins.local_array(storage(type.element), type.count), 0))))
    return scope.variables[name] = Place(type, variable, true)
end

parts_of(type::ArrayType)::Vector{CType} = fill(type.element, type.count)
parts_of(type::StructType)::Vector{CType} = type.members

"The code of an initializer. What a list leaves out is zero."
function initial(scope::Scope, type::CType, node::Union{Expr, Nothing})::Any
    if !(type isa Union{ArrayType, StructType})
        return node === nothing ? zero(storage(type)) : converted(type, value(scope, node))
    elseif node !== nothing && node.head != :list
        whole = value(scope, node)
        return whole.type === type ? whole.code : untranslated("an initializer without its braces")
    end
    given, parts = node === nothing ? [] : node.args, parts_of(type)
    length(given) <= length(parts) || untranslated("an initializer with more values than its braces hold")
    return Expr(:tuple, (initial(scope, each, get(given, index, nothing)) for (index, each) in enumerate(parts))...)
end

function variable!(scope::Scope, name::String, type::CType, initializer::Union{Expr, Nothing})::Any
    target = declare!(scope, name, type)
    initializer === nothing && return nothing
    code = initial(scope, type, initializer)
    type isa ArrayType && return call(store!, call(part, target.code, storage(type), 0), code)
    return assigned(target, Value(type, code)).code
end
