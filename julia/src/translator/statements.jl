# Translates statements. Loops and switches become labels and jumps: Julia's own loops open scopes, and cannot be
# entered by a jump.

jump(target::Symbol)::Expr = :(@goto $target)
label(name::Symbol)::Expr = :(@label $name)
sequence(scope::Scope, nodes::Vector{Any})::Expr = Expr(:block, [statement(scope, node) for node in nodes]...)

function loop(scope::Scope, condition::Union{Expr, Nothing}, step::Union{Expr, Nothing}, body::Expr,
              tests_first::Bool)::Expr
    top, next, done = gensym(:top), gensym(:next), gensym(:done)
    test = condition === nothing ? nothing : :($(truth(value(scope, condition))) || $(jump(done)))
    return Expr(:block, label(top), tests_first ? test : nothing,
                statement(inner(scope; on_break = done, on_continue = next), body),
                label(next), step === nothing ? nothing : value(scope, step).code,
                tests_first ? nothing : test, jump(top), label(done))
end

function switch(scope::Scope, subject::Value, body::Expr)::Expr
    type, chosen, done, cases = promoted(integer_type(subject)), gensym(:subject), gensym(:done), Cases()
    arms = statement(inner(scope; on_break = done, cases), body)
    tests = [:($(call(==, chosen, number % type)) && $(jump(arm))) for (number, arm) in cases if number !== nothing]
    return Expr(:block, :($chosen = $(converted(type, subject))), tests..., jump(get(Dict(cases), nothing, done)), arms,
                label(done))
end

function case(scope::Scope, number::Union{Integer, Nothing})::Expr
    scope.cases === nothing && refuse("a case is outside any switch")
    push!(scope.cases, number => gensym(:case))
    return label(last(scope.cases).second)
end

function statement(scope::Scope, node::Expr)::Any
    (; head, args) = node
    if head == :at
        line, bare = args
        return Expr(:block, LineNumberNode(line, :kernel), at_line(() -> statement(scope, bare), line))
    elseif head == :if
        return Expr(:if, truth(value(scope, args[1])), statement(scope, args[2]), statement(scope, args[3]))
    elseif head == :return
        return Expr(:return, converted(scope.frame.result, args[1] === nothing ? VOID : value(scope, args[1])))
    elseif head == :local_array
        declare_local_array!(scope, args...)
        return nothing
    end
    head == :block && return sequence(inner(scope), args)
    head == :sequence && return sequence(scope, args)
    head == :variable && return variable!(scope, args...)
    head == :loop && return loop(scope, args...)
    head == :switch && return switch(scope, value(scope, args[1]), args[2])
    head == :case && return case(scope, args[1])
    head == :break && return jump(@something scope.on_break refuse("break is outside any loop or switch"))
    head == :continue && return jump(@something scope.on_continue refuse("continue is outside any loop"))
    head == :goto && return jump(Symbol(args[1]))
    head == :label && return label(Symbol(args[1]))
    return value(scope, args[1]).code
end
