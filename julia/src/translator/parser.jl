# The parser's state. It makes a tree of `Expr`, whose heads are C's constructs and not Julia's.

mutable struct Parser
    const tokens::Vector{Token}
    const type_names::Dict{String, CType}
    at::Int
end

Parser(source::String) =
    Parser(preprocess(tokenize(source)), Dict{String, CType}(NUMBER_TYPES..., "bool" => Bool, "void" => Nothing), 1)

ahead(parser::Parser, count::Int = 0)::Token = parser.tokens[min(parser.at + count, end)]

function take_token!(parser::Parser)::Token
    token = ahead(parser)
    parser.at += 1
    return token
end

function accept!(parser::Parser, text::String)::Bool
    is_there = ahead(parser).text == text
    parser.at += is_there
    return is_there
end

const UNTRANSLATED_WORDS = ("char", "short", "int", "long", "signed", "unsigned", "float", "double", "enum", "union",
                            "static", "extern", "inline", "volatile", "restrict", "LOCAL_PARAMETER", "BIND_LOCAL")

function unexpected(parser::Parser, wanted::String)
    token = ahead(parser)
    token.text in UNTRANSLATED_WORDS && untranslated("'$(token.text)'", token.line)
    refuse("expected $wanted before '$(token.text)'", token.line)
end

expect!(parser::Parser, text::String)::Bool = accept!(parser, text) || unexpected(parser, "'$text'")

function name!(parser::Parser)::String
    token = ahead(parser)
    token.kind == :name && !(token.text in UNTRANSLATED_WORDS) || unexpected(parser, "a name")
    return take_token!(parser).text
end

"What `item!` reads again and again, with commas between, up to and with `closing`."
function list!(item!::Function, parser::Parser, closing::String)::Vector{Any}
    items = []
    while !accept!(parser, closing)
        push!(items, item!(parser))
        ahead(parser).text == closing || expect!(parser, ",")
    end
    return items
end
