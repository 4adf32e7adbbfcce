"""
Keeps Julia's lines in SPIR-V.

GPUCompiler strips debug information, and LLVM's SPIR-V back end would write no `OpLine` from it anyway. So, after
optimisation, a call of an undefined function marks each change of line, and each such call becomes an `OpLine`.
"""
module Lines

struct Location
    file::String
    line::Int
end

const IS_ON = Ref(false)

const MARKER_PREFIX = "ki_emu_line_"
marker_name(index::Int)::String = "$MARKER_PREFIX$index"

include("frames.jl")
include("spirv.jl")

end

"""
    keep_lines(on = true)

Keeps Julia's files and lines in the kernels that are compiled to SPIR-V from now on, so that findings name them. Call
it before a `@kernel` is defined, as that macro drops some lines too.
"""
function keep_lines(on::Bool = true)::Nothing
    Lines.IS_ON[] = on
    return nothing
end
