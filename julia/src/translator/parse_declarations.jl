# Parses types, declarations and functions.

# A pointer's address space is in the Julia type of its value, so these say nothing that is needed.
const QUALIFIERS = ("const", "GLOBAL", "LOCAL")

is_type(parser::Parser, token::Token)::Bool =
    token.text in QUALIFIERS || token.text == "struct" || haskey(parser.type_names, token.text)

function skip_qualifiers!(parser::Parser)::Nothing
    while ahead(parser).text in QUALIFIERS
        take_token!(parser)
    end
end

function struct!(parser::Parser)::StructType
    accept!(parser, "{") || untranslated("a struct with a tag", ahead(parser).line)
    type = StructType([], [])
    while !accept!(parser, "}")
        base = base_type!(parser)
        for (name, member) in list!(parser -> declarator!(parser, base), parser, ";")
            push!(type.names, name)
            push!(type.members, member)
        end
    end
    return type
end

function base_type!(parser::Parser)::CType
    skip_qualifiers!(parser)
    is_type(parser, ahead(parser)) || unexpected(parser, "a type")
    type = accept!(parser, "struct") ? struct!(parser) : parser.type_names[take_token!(parser).text]
    skip_qualifiers!(parser)
    return type
end

function pointers!(parser::Parser, type::CType)::CType
    accept!(parser, "*") || return type
    skip_qualifiers!(parser)
    return pointers!(parser, PointerType(type))
end

type!(parser::Parser)::CType = pointers!(parser, base_type!(parser))

constant!(parser::Parser)::Integer = at_line(() -> constant(conditional!(parser)), ahead(parser).line)

function extents!(parser::Parser, element::CType)::CType
    accept!(parser, "[") || return element
    ahead(parser).text == "]" && untranslated("an array without a size", ahead(parser).line)
    count = constant!(parser)
    expect!(parser, "]")
    return ArrayType(extents!(parser, element), count)
end

function declarator!(parser::Parser, base::CType)::Tuple{String, CType}
    type = pointers!(parser, base)
    return name!(parser), extents!(parser, type)
end

initializer!(parser::Parser)::Expr =
    accept!(parser, "{") ? Expr(:list, list!(initializer!, parser, "}")...) : assignment!(parser)

function declaration!(parser::Parser)::Expr
    base = base_type!(parser)
    variables = list!(parser, ";") do parser
        name, type = declarator!(parser, base)
        Expr(:variable, name, type, accept!(parser, "=") ? initializer!(parser) : nothing)
    end
    return Expr(:sequence, variables...)
end

struct Definition
    name::String
    is_kernel::Bool
    result::CType
    parameters::Vector{Tuple{String, CType}}
    body::Expr
    line::Int
end

function function!(parser::Parser)::Definition
    line = ahead(parser).line
    is_kernel = accept!(parser, "KERNEL")
    is_kernel || accept!(parser, "FUNCTION") || unexpected(parser, "KERNEL, FUNCTION or typedef")
    result = is_kernel ? Nothing : type!(parser)
    name = name!(parser)
    expect!(parser, "(")
    ahead(parser, 1).text == ")" && accept!(parser, "void")
    parameters = list!(parser -> declarator!(parser, base_type!(parser)), parser, ")")
    expect!(parser, "{")
    return Definition(name, is_kernel, result, parameters, block!(parser), line)
end

function parse_file(source::String)::Vector{Definition}
    parser, definitions = Parser(source), Definition[]
    while ahead(parser).kind != :end
        if accept!(parser, "typedef")
            name, type = declarator!(parser, base_type!(parser))
            expect!(parser, ";")
            parser.type_names[name] = type
        else
            push!(definitions, function!(parser))
        end
    end
    return definitions
end
