# Translates functions, and a whole source.

"A kernel as Julia code. It takes an array for each pointer among its parameters."
struct Program
    code::Expr
    parameters::Vector{CType}
end

function translated(definition::Definition, builtins::Builtins, functions::Dict{String, Definition})::Expr
    frame = Frame(; builtins, functions, definition.result, addressed = addressed_names(definition.body))
    scope = Scope(; frame)
    arguments, copies = Symbol[], []
    for (name, type) in definition.parameters
        type isa ArrayType && untranslated("an array as a parameter")
        argument = last(push!(arguments, gensym(name)))
        given = definition.is_kernel && type isa PointerType ? call(Element, argument, 0) : argument
        push!(copies, assigned(declare!(scope, name, type), Value(type, given)).code)
    end
    body = Expr(:block, copies..., statement(scope, definition.body), :(return nothing))
    isempty(frame.roots) || (body = :(GC.@preserve $(frame.roots...) $body))
    start = LineNumberNode(definition.line, :kernel)
    return Expr(:function, call(Symbol(definition.name), arguments...), Expr(:block, start, frame.prologue..., body))
end

"Translates a source with a kernel `k`, or throws a `Refusal`."
function translate(source::String, builtins::Builtins)::Program
    functions, code = Dict{String, Definition}(), Expr(:toplevel)
    for definition in parse_file(source)
        push!(code.args, at_line(() -> translated(definition, builtins, functions), definition.line))
        functions[definition.name] = definition
    end
    haskey(functions, "k") && functions["k"].is_kernel || refuse("there is no kernel k", 1)
    push!(code.args, :k)
    return Program(code, last.(functions["k"].parameters))
end

"Defines the kernel in a module of its own. Being new, it must be called through `invokelatest`."
instantiate(program::Program)::Function = Core.eval(Module(:Case), program.code)
