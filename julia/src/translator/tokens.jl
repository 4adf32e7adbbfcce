# Splits source into tokens.

struct Token
    kind::Symbol # :name, :number, :string, :character, :punctuation, :newline or :end
    text::String
    line::Int
    follows_blank::Bool
end

const TOKEN_PATTERNS = (
    :blank => r"\G(?:[ \t\r]|\\\n|//[^\n]*|/\*.*?\*/)+"s,
    :newline => r"\G\n",
    :name => r"\G[A-Za-z_][A-Za-z_0-9]*",
    :number => r"\G\.?[0-9](?:[eEpP][+-]|[A-Za-z0-9.])*",
    :string => r"\G\"(?:\\.|[^\"\\\n])*\"",
    :character => r"\G'(?:\\.|[^'\\\n])'",
    :punctuation => r"\G(?:<<=?|>>=?|\+\+|--|->|&&|\|\||##|[-+*/%&|^<>=!]=?|[][(){}~?:;,.#])")

function next_token(source::String, at::Int, line::Int)::Tuple{Symbol, String}
    for (kind, pattern) in TOKEN_PATTERNS
        found = match(pattern, source, at)
        found === nothing || return kind, found.match
    end
    refuse("stray $(repr(source[at]))", line)
end

function tokenize(source::String)::Vector{Token}
    tokens = Token[]
    at, line, follows_blank = 1, 1, false
    while at <= ncodeunits(source)
        kind, text = next_token(source, at, line)
        kind == :blank || push!(tokens, Token(kind, text, line, follows_blank))
        follows_blank = kind == :blank
        at += ncodeunits(text)
        line += count('\n', text)
    end
    return push!(tokens, Token(:newline, "\n", line, false))
end

"The text of a string or character, without its quotes."
unquoted(token::Token)::String = unescape_string(chop(token.text; head = 1, tail = 1))

function integer_in(text::String)::Union{Integer, Nothing}
    found = match(r"^(0x[0-9a-f]+|0[0-7]*|[1-9][0-9]*)(u?l{0,2}|l{1,2}u)$", lowercase(text))
    found === nothing && return nothing
    digits, suffix = found
    base = startswith(digits, "0x") ? 16 : startswith(digits, "0") ? 8 : 10
    number = parse(BigInt, chopprefix(digits, "0x"); base)
    for type in (Int32, UInt32, Int64, UInt64)
        'l' in suffix && sizeof(type) < 8 && continue
        is_allowed = 'u' in suffix ? type <: Unsigned : type <: Signed || base != 10
        is_allowed && number <= typemax(type) && return type(number)
    end
    return nothing
end

function float_in(text::String)::Union{AbstractFloat, Nothing}
    occursin(startswith(text, r"0x"i) ? r"p"i : r"[.e]"i, text) || return nothing
    return endswith(text, r"f"i) ? tryparse(Float32, chop(text)) : tryparse(Float64, text)
end

"A literal's value, which has the type that C gives it."
number_in(token::Token)::Real =
    @something integer_in(token.text) float_in(token.text) refuse("bad number '$(token.text)'", token.line)
