# Kernels with one fault each. A comment names the finding on the line that it must show.
using KernelAbstractions
import KIEmu

KIEmu.keep_lines()

@kernel function overrun(a)
    i = @index(Global)
    @synchronize
    @inbounds a[i + 1] = i # out-of-bounds
end

@inline previous(tile, l::Int) = @inbounds tile[mod1(l - 1, 8)] # data-race

@kernel function race(a)
    l = @index(Local)
    tile = @localmem Int32 8
    @inbounds tile[l] = l % Int32 # data-race
    @inbounds a[l] = previous(tile, l)
end

@kernel function diverge(a)
    l = @index(Local)
    a[l + 1] = l % Int32 # barrier-divergence
    @synchronize # barrier-divergence
    a[1] > 9 && (a[1] = 0)
end

# The overrun would show at the end of `whole` if it were not dropped.
whole = zeros(Int64, 9)
GC.@preserve whole overrun(CPU(), 8)(unsafe_wrap(Array, pointer(whole), 8); ndrange = 8)
println(whole)
race(CPU(), 8)(zeros(Int32, 8); ndrange = 8)
diverge(CPU(), 8)(zeros(Int32, 8); ndrange = 8)
