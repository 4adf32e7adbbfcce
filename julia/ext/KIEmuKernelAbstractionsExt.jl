"""
Keeps the lines that `@kernel` drops as it cuts a kernel at each `@synchronize`: that of the barrier, and that of a
statement which is alone in its piece. A finding would show some earlier line in their place.
"""
module KIEmuKernelAbstractionsExt

import KernelAbstractions as KA
using KIEmu.Lines: IS_ON

function emitted_with_lines(emit::Function, piece::Any)::Any
    IS_ON[] || return invoke(emit, Tuple{Any}, piece)
    # A block of two statements keeps its lines.
    push!(piece.stmts, nothing)
    code = invoke(emit, Tuple{Any}, piece)
    # A piece ends with the line of the statement that follows it.
    last_line = findlast(statement -> statement isa LineNumberNode, piece.stmts)
    piece.terminated_in_sync && last_line !== nothing || return code
    # Without a frame of its own, Julia would take the line for one in the file of `@kernel`.
    line = piece.stmts[last_line]
    frame = Expr(:meta, :push_loc, line.file, Symbol("macro expansion"))
    return Expr(:block, code.args[1:(end - 1)]..., frame, line, code.args[end], Expr(:meta, :pop_loc))
end

# The function is internal, and has had two names. A version that has it in another form is left alone.
for name in (:emit, :emit_gpu)
    if isdefined(KA, :WorkgroupLoop) && isdefined(KA, name) && hasmethod(getglobal(KA, name), Tuple{Any})
        @eval KA.$name(piece::KA.WorkgroupLoop) = emitted_with_lines(KA.$name, piece)
    end
end

end
