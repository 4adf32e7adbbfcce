# Pointers at run time. These functions are compiled into the kernel.

"""
A pointer into a back end's array. It goes through that array's own indexing, as a user's kernel does.

Private variables, and members of structs, have a raw address in its place.
"""
struct Element{A}
    array::A
    offset::Int
end

@inline advance(p::Element, count::Int) = Element(p.array, p.offset + count)
@inline load(p::Element) = @inbounds p.array[p.offset + 1]
@inline store!(p::Element, value) = (@inbounds p.array[p.offset + 1] = value; value)

const Address{T} = Union{Ptr{T}, Core.LLVMPtr{T}}

@inline advance(p::Address{T}, count::Int) where {T} = p + count * sizeof(T)
@inline load(p::Address) = unsafe_load(p)
@inline store!(p::Address, value) = (unsafe_store!(p, value); value)

"The address of a `T` that lies `bytes` after `p`."
@inline part(p::Ptr, ::Type{T}, bytes::Int) where {T} = Ptr{T}(p + bytes)
@inline part(p::Core.LLVMPtr{<:Any, Space}, ::Type{T}, bytes::Int) where {T, Space} =
    reinterpret(Core.LLVMPtr{T, Space}, p + bytes)
@inline part(p::Element, ::Type{T}, bytes::Int) where {T} = part(advance(pointer(p.array), p.offset), T, bytes)
