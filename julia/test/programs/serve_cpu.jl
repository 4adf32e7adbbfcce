# Serves KernelAbstractions' CPU back end. An argument names a fault, which replaces one of the back end's own methods.
import KIEmu
using Base.Experimental: @overlay
using KernelAbstractions: CPU, POCL

const KI = KIEmu.Interface(CPU()).KI

if ARGS == ["idle_barrier"]
    @overlay POCL.method_table KI.barrier() = nothing
elseif ARGS == ["shared_storage"]
    # Each copy of `emit_localmemory` is one array, and a function that is not inlined has only one copy.
    @noinline storage(type::Type{T}, count::Val) where {T} = POCL.emit_localmemory(type, count)
    @overlay POCL.method_table KI.localmemory(::Type{T}, ::Val{Dims}) where {T, Dims} =
        POCL.CLDeviceArray(Dims, storage(T, Val(prod(Dims))))
end

KIEmu.serve(CPU())
