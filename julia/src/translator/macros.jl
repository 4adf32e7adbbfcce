# The preprocessor, which has `#define` and nothing else.

struct Macro
    parameters::Union{Vector{String}, Nothing}
    body::Vector{Token}
end

"The arguments in the parentheses that open at `at`, and the position after them."
function macro_arguments(tokens::Vector{Token}, at::Int)::Tuple{Vector{Vector{Token}}, Int}
    arguments, depth = [Token[]], 0
    for next in (at + 1):length(tokens)
        text = tokens[next].text
        depth == 0 && text == ")" && return (next == at + 1 ? empty(arguments) : arguments), next + 1
        depth += (text == "(") - (text == ")")
        depth == 0 && text == "," ? push!(arguments, Token[]) : push!(last(arguments), tokens[next])
    end
    refuse("a macro's ')' is missing", tokens[at].line)
end

function define!(macros::Dict{String, Macro}, words::Vector{Token})::Nothing
    line = words[1].line
    directive = length(words) > 1 ? words[2].text : ""
    directive == "define" || untranslated("#$directive", line)
    length(words) > 2 && words[3].kind == :name || refuse("#define needs a name", line)
    parameters, start = nothing, 4
    if length(words) > 3 && words[4].text == "(" && !words[4].follows_blank
        names, start = macro_arguments(words, 4)
        all(name -> length(name) == 1, names) || untranslated("a macro with any number of arguments", line)
        parameters = [only(name).text for name in names]
    end
    any(token -> token.text in ("#", "##"), words[start:end]) && untranslated("# or ## in a macro", line)
    macros[words[3].text] = Macro(parameters, words[start:end])
    return nothing
end

function expand(tokens::Vector{Token}, macros::Dict{String, Macro})::Vector{Token}
    result, at = Token[], 1
    while at <= length(tokens)
        token = tokens[at]
        at += 1
        definition = get(macros, token.text, nothing)
        has_arguments = at <= length(tokens) && tokens[at].text == "("
        if definition === nothing || (definition.parameters !== nothing && !has_arguments)
            push!(result, token)
            continue
        end
        given = Dict{String, Vector{Token}}()
        if definition.parameters !== nothing
            arguments, at = macro_arguments(tokens, at)
            length(arguments) == length(definition.parameters) ||
                refuse("$(token.text) takes $(length(definition.parameters)) arguments", token.line)
            given = Dict(zip(definition.parameters, (expand(argument, macros) for argument in arguments)))
        end
        body = Token[]
        for word in definition.body
            append!(body, get(given, word.text, [Token(word.kind, word.text, token.line, word.follows_blank)]))
        end
        # A macro is not expanded within itself.
        append!(result, expand(body, delete!(copy(macros), token.text)))
    end
    return result
end

function preprocess(tokens::Vector{Token})::Vector{Token}
    macros = Dict{String, Macro}()
    result, pending, words = Token[], Token[], Token[]
    for token in tokens
        if token.kind != :newline
            push!(words, token)
            continue
        elseif !isempty(words) && words[1].text == "#"
            append!(result, expand(pending, macros))
            empty!(pending)
            define!(macros, words)
        else
            append!(pending, words)
        end
        empty!(words)
    end
    append!(result, expand(pending, macros))
    return push!(result, Token(:end, "the end", last(tokens).line, false))
end
