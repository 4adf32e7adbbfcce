# Parses statements.

"From after the opening brace."
function block!(parser::Parser)::Expr
    block = Expr(:block)
    while !accept!(parser, "}")
        push!(block.args, statement!(parser))
    end
    return block
end

statement!(parser::Parser)::Expr = Expr(:at, ahead(parser).line, bare_statement!(parser))

optional_until!(parser::Parser, closing::String)::Union{Expr, Nothing} =
    accept!(parser, closing) ? nothing : expression_until!(parser, closing)

function condition!(parser::Parser)::Expr
    expect!(parser, "(")
    return expression_until!(parser, ")")
end

"Gives `result`, which was read just before `text`."
function before!(parser::Parser, result::T, text::String)::T where {T}
    expect!(parser, text)
    return result
end

function for!(parser::Parser)::Expr
    expect!(parser, "(")
    start = statement!(parser)
    condition = optional_until!(parser, ";")
    step = optional_until!(parser, ")")
    return Expr(:block, start, Expr(:loop, condition, step, statement!(parser), true))
end

function do!(parser::Parser)::Expr
    body = before!(parser, statement!(parser), "while")
    return Expr(:loop, before!(parser, condition!(parser), ";"), nothing, body, false)
end

function local_array!(parser::Parser)::Expr
    expect!(parser, "(")
    element = before!(parser, type!(parser), ",")
    name = before!(parser, name!(parser), ",")
    count = before!(parser, constant!(parser), ")")
    return before!(parser, Expr(:local_array, name, ArrayType(element, count)), ";")
end

labelled!(parser::Parser, label::Expr)::Expr = Expr(:sequence, before!(parser, label, ":"), statement!(parser))

function bare_statement!(parser::Parser)::Expr
    is(text::String)::Bool = accept!(parser, text)
    is("{") && return block!(parser)
    is(";") && return Expr(:sequence)
    is("if") && return Expr(:if, condition!(parser), statement!(parser), is("else") ? statement!(parser) : Expr(:block))
    is("for") && return for!(parser)
    is("while") && return Expr(:loop, condition!(parser), nothing, statement!(parser), true)
    is("do") && return do!(parser)
    is("switch") && return Expr(:switch, condition!(parser), statement!(parser))
    is("case") && return labelled!(parser, Expr(:case, constant!(parser)))
    is("default") && return labelled!(parser, Expr(:case, nothing))
    is("break") && return before!(parser, Expr(:break), ";")
    is("continue") && return before!(parser, Expr(:continue), ";")
    is("goto") && return before!(parser, Expr(:goto, name!(parser)), ";")
    is("return") && return Expr(:return, optional_until!(parser, ";"))
    is("LOCAL_ARRAY") && return local_array!(parser)
    is("typedef") && untranslated("a typedef in a function", ahead(parser).line)
    is_type(parser, ahead(parser)) && return declaration!(parser)
    ahead(parser, 1).text == ":" && return labelled!(parser, Expr(:label, name!(parser)))
    return Expr(:expression, expression_until!(parser, ";"))
end
