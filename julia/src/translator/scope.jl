# What is known while a function is translated.

"""
The prelude's macros. `calls[name]` makes a `Value` from those of the arguments, and `local_array(T, count)` gives the
code of a new array in local memory.
"""
struct Builtins
    calls::Dict{String, Function}
    local_array::Function
end

"What all blocks of one function share."
Base.@kwdef struct Frame
    builtins::Builtins = Builtins(Dict(), (_, _) -> untranslated("LOCAL_ARRAY"))
    functions::Dict{String, Definition} = Dict()
    result::CType = Nothing
    "Variables with these names live in memory."
    addressed::Set{String} = Set()
    "Code for the function's start, where no jump can pass it."
    prologue::Vector{Any} = []
    "The `Ref`s that hold private memory."
    roots::Vector{Symbol} = []
end

"The labels of a switch's cases; `nothing` is the default."
const Cases = Vector{Pair{Union{Integer, Nothing}, Symbol}}

Base.@kwdef struct Scope
    frame::Frame = Frame()
    variables::Dict{String, Place} = Dict()
    on_break::Union{Symbol, Nothing} = nothing
    on_continue::Union{Symbol, Nothing} = nothing
    cases::Union{Cases, Nothing} = nothing
end

inner(scope::Scope; on_break = scope.on_break, on_continue = scope.on_continue, cases = scope.cases)::Scope =
    Scope(scope.frame, copy(scope.variables), on_break, on_continue, cases)

"Gives `line` to a refusal that has none yet."
function at_line(work::Function, line::Int)::Any
    try
        return work()
    catch error
        rethrow(error isa Refusal && error.line == 0 ? Refusal(error.message, line) : error)
    end
end
