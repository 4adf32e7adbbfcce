# Parses expressions.

const BINARY_LEVELS = (["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", ">", "<=", ">="], ["<<", ">>"],
                       ["+", "-"], ["*", "/", "%"])
const COMPOUND_ASSIGNMENTS = ("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")

function expression!(parser::Parser)::Expr
    left = assignment!(parser)
    return accept!(parser, ",") ? Expr(:comma, left, expression!(parser)) : left
end

function assignment!(parser::Parser)::Expr
    left = conditional!(parser)
    accept!(parser, "=") && return Expr(:assign, left, assignment!(parser))
    ahead(parser).text in COMPOUND_ASSIGNMENTS || return left
    return Expr(:update, take_token!(parser).text[1:(end - 1)], left, assignment!(parser), false)
end

function conditional!(parser::Parser)::Expr
    condition = binary!(parser, 1)
    accept!(parser, "?") || return condition
    chosen = expression!(parser)
    expect!(parser, ":")
    return Expr(:conditional, condition, chosen, conditional!(parser))
end

function binary!(parser::Parser, level::Int)::Expr
    level > length(BINARY_LEVELS) && return unary!(parser)
    left = binary!(parser, level + 1)
    while ahead(parser).text in BINARY_LEVELS[level]
        left = Expr(:binary, take_token!(parser).text, left, binary!(parser, level + 1))
    end
    return left
end

increment(token::Token, operand::Expr, gives_old::Bool)::Expr =
    Expr(:update, token.text[1:1], operand, Expr(:literal, Int32(1)), gives_old)

function type_in_parentheses!(parser::Parser)::Union{CType, Nothing}
    is_type(parser, ahead(parser, 1)) && accept!(parser, "(") || return nothing
    type = type!(parser)
    expect!(parser, ")")
    return type
end

function unary!(parser::Parser)::Expr
    text = ahead(parser).text
    text in ("++", "--") && return increment(take_token!(parser), unary!(parser), false)
    text in ("+", "-", "~", "!") && return Expr(:unary, take_token!(parser).text, unary!(parser))
    accept!(parser, "*") && return Expr(:dereference, unary!(parser))
    accept!(parser, "&") && return Expr(:address, unary!(parser))
    accept!(parser, "sizeof") && return Expr(:sizeof, @something type_in_parentheses!(parser) unary!(parser))
    type = type_in_parentheses!(parser)
    return type === nothing ? postfix!(parser, primary!(parser)) : Expr(:cast, type, unary!(parser))
end

function postfix!(parser::Parser, operand::Expr)::Expr
    if accept!(parser, "[")
        operand = Expr(:dereference, Expr(:binary, "+", operand, expression!(parser)))
        expect!(parser, "]")
    elseif accept!(parser, ".")
        operand = Expr(:member, operand, name!(parser))
    elseif accept!(parser, "->")
        operand = Expr(:member, Expr(:dereference, operand), name!(parser))
    elseif ahead(parser).text in ("++", "--")
        operand = increment(take_token!(parser), operand, true)
    else
        return operand
    end
    return postfix!(parser, operand)
end

function primary!(parser::Parser)::Expr
    kind = ahead(parser).kind
    kind == :number && return Expr(:literal, number_in(take_token!(parser)))
    kind == :string && return Expr(:literal, unquoted(take_token!(parser)))
    kind == :character && return Expr(:literal, Int32(only(unquoted(take_token!(parser)))))
    if kind == :name
        name = name!(parser)
        name in ("true", "false") && return Expr(:literal, Int32(name == "true"))
        return accept!(parser, "(") ? Expr(:call, name, list!(assignment!, parser, ")")...) : Expr(:name, name)
    end
    accept!(parser, "(") || unexpected(parser, "an expression")
    return expression_until!(parser, ")")
end

function expression_until!(parser::Parser, closing::String)::Expr
    inner = expression!(parser)
    expect!(parser, closing)
    return inner
end
