"""
Stand-ins for the collectives that early versions of the interface lack. They are made of the back end's own queries,
local memory and sub-group barrier, so that the cases for those, and for its `shfl_down`, can run.

Each has the name and arguments of the interface's function, after a `Val` of the interface's module.
"""
module Composed

using ..Translator: Element, advance, load, store!

"The largest group that the stand-ins serve."
const MAX_ITEMS = 256
# Each sub-group takes a whole row, though several may be partial.
const SLOTS = 4 * MAX_ITEMS

@inline own_lane(::Val{KI}) where {KI} = KI.get_sub_group_local_id() % Int
@inline lane_count(::Val{KI}) where {KI} = KI.get_sub_group_size() % Int

"Gives `read` a pointer to the values of all lanes."
@inline function shared(read::F, ki::Val{KI}, value::T) where {F, KI, T}
    start = (KI.get_sub_group_id() % Int - 1) * (KI.get_max_sub_group_size() % Int)
    row = Element(KI.localmemory(T, Val(SLOTS)), start)
    store!(advance(row, own_lane(ki) - 1), value)
    KI.sub_group_barrier()
    result = read(row)
    KI.sub_group_barrier()
    return result
end

@inline function shfl(ki::Val, value, lane::Integer)
    source = ifelse(1 <= lane <= lane_count(ki), lane % Int, own_lane(ki))
    return shared(row -> load(advance(row, source - 1)), ki, value)
end

@inline shfl_up(ki::Val, value, offset::Integer) = shfl(ki, value, own_lane(ki) - offset % Int)
@inline shfl_xor(ki::Val, value, mask::Integer) = shfl(ki, value, xor(own_lane(ki) - 1, mask % Int) + 1)

@inline function fold(op::Op, result, row::Element, lanes::UnitRange{Int}) where {Op}
    for lane in lanes
        result = op(result, load(advance(row, lane - 1)))
    end
    return result
end

@inline sub_group_reduce(ki::Val, op::Op, value) where {Op} =
    shared(row -> fold(op, load(row), row, 2:lane_count(ki)), ki, value)
@inline sub_group_scan(ki::Val, op::Op, value) where {Op} =
    shared(row -> fold(op, load(row), row, 2:own_lane(ki)), ki, value)
@inline sub_group_exclusive_scan(ki::Val, op::Op, value, start) where {Op} =
    shared(row -> fold(op, start, row, 1:(own_lane(ki) - 1)), ki, value)

@inline sub_group_any(ki::Val, truth::Bool) = sub_group_reduce(ki, |, truth % UInt32) != 0
@inline sub_group_all(ki::Val, truth::Bool) = sub_group_reduce(ki, &, truth % UInt32) != 0

end
