"""
Translates the C of the conformance suite to Julia, with C's conversions and its wrapping of integers.

It knows no back end: the prelude's macros come from the `Builtins` that it is given. The code that it makes has no
checks and throws nothing, since an exception would be a way out of the kernel that the C does not have.
"""
module Translator

"The source is not C, or uses a part of C that is not translated."
struct Refusal <: Exception
    message::String
    line::Int
end

Base.showerror(io::IO, refusal::Refusal) = print(io, "line $(refusal.line): $(refusal.message)")

refuse(message::AbstractString, line::Int = 0) = throw(Refusal(message, line))
untranslated(what::AbstractString, line::Int = 0) = refuse("$what is not translated", line)

include("types.jl")
include("pointers.jl")

include("tokens.jl")
include("macros.jl")
include("parser.jl")
include("parse_declarations.jl")
include("parse_expressions.jl")
include("parse_statements.jl")

include("values.jl")
include("operators.jl")
include("math.jl")
include("scope.jl")
include("expressions.jl")
include("variables.jl")
include("statements.jl")
include("program.jl")

end
