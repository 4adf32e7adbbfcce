"""
A back end for the tests, with the names that KernelInterface has in its newest form. Each item is a task, and the tasks
of a group take turns at barriers.
"""
module TaskInterface

const WIDTH = 8
const MAX_ITEMS = 256

abstract type Backend end
struct Tasks <: Backend end

"Where a number of items meet."
mutable struct Meeting
    const values::Vector{Any}
    const all_here::Condition
    missing::Int
end

Meeting(count::Int) = Meeting(Vector{Any}(undef, count), Condition(), count)

"Waits for the others, and gives the values of all."
function meet(meeting::Meeting, position::Int, value::Any)::Vector{Any}
    meeting.values[position] = value
    (meeting.missing -= 1) > 0 && return wait(meeting.all_here)
    meeting.missing = length(meeting.values)
    values = copy(meeting.values)
    notify(meeting.all_here, values)
    return values
end

struct Group
    id::NTuple{3, Int}
    size::NTuple{3, Int}
    counts::NTuple{3, Int}
    whole::Meeting
    sub_groups::Vector{Meeting}
    arrays::Dict{Tuple{Int, DataType}, Vector}
end

mutable struct Item
    const group::Group
    const index::Int
    arrays_taken::Int
end

item()::Item = task_local_storage(:item)
xyz(values::NTuple{3, Int})::NamedTuple = NamedTuple{(:x, :y, :z)}(values)

get_local_id() = xyz(Tuple(CartesianIndices(item().group.size)[item().index]))
get_group_id() = xyz(item().group.id)
get_local_size() = xyz(item().group.size)
get_num_groups() = xyz(item().group.counts)
get_global_id() = xyz((item().group.id .- 1) .* item().group.size .+ Tuple(get_local_id()))
get_global_size() = xyz(item().group.counts .* item().group.size)

barrier() = (meet(item().group.whole, item().index, nothing); nothing)
_print(parts...) = print(stdout, join(part isa Val ? typeof(part).parameters[1] : part for part in parts))

# A call is known by its place in the item's order of calls, as a task cannot see its call site.
localmemory(::Type{T}, ::Val{Count}) where {T, Count} =
    get!(() -> Vector{T}(undef, Count), item().group.arrays, (item().arrays_taken += 1, T))::Vector{T}

get_sub_group_id()::Int = cld(item().index, WIDTH)
get_sub_group_local_id()::Int = mod1(item().index, WIDTH)
get_sub_group_size()::Int = length(item().group.sub_groups[get_sub_group_id()].values)
get_max_sub_group_size()::Int = WIDTH
get_num_sub_groups()::Int = length(item().group.sub_groups)

lanes(value::T) where {T} =
    Vector{T}(meet(item().group.sub_groups[get_sub_group_id()], get_sub_group_local_id(), value))

sub_group_barrier() = (lanes(nothing); nothing)
shfl(value, lane::Integer) = get(lanes(value), lane, value)
shfl_down(value, offset::Integer) = shfl(value, get_sub_group_local_id() + offset)
shfl_up(value, offset::Integer) = shfl(value, get_sub_group_local_id() - offset)
shfl_xor(value, mask::Integer) = shfl(value, xor(get_sub_group_local_id() - 1, mask) + 1)
sub_group_any(truth::Bool)::Bool = any(lanes(truth))
sub_group_all(truth::Bool)::Bool = all(lanes(truth))
sub_group_ballot(truth::Bool)::UInt64 = evalpoly(2, lanes(truth))
sub_group_reduce(op, value) = foldl(op, lanes(value))
sub_group_scan(op, value) = foldl(op, lanes(value)[1:get_sub_group_local_id()])
sub_group_exclusive_scan(op, value, init) = foldl(op, lanes(value)[1:(get_sub_group_local_id() - 1)]; init)

struct Kernel
    f::Function
end

function run_group(f::Function, arguments::Tuple, id::NTuple{3, Int}, size::NTuple{3, Int}, counts::NTuple{3, Int})
    items = 1:prod(size)
    sub_groups = Meeting.(length.(Iterators.partition(items, WIDTH)))
    group = Group(id, size, counts, Meeting(length(items)), sub_groups, Dict())
    @sync for index in items
        @async task_local_storage(() -> f(arguments...), :item, Item(group, index, 0))
    end
end

function (kernel::Kernel)(arguments...; workgroupsize::Tuple, ndrange::Tuple = (),
                          numgroups::Tuple = cld.(ndrange, workgroupsize))
    length(workgroupsize) <= 3 && 0 < prod(workgroupsize) <= MAX_ITEMS || throw(ArgumentError("a bad group"))
    size, counts = (workgroupsize..., 1, 1)[1:3], (numgroups..., 1, 1)[1:3]
    foreach(id -> run_group(kernel.f, arguments, Tuple(id), size, counts), CartesianIndices(counts))
end

# The adapter tells the newest form by this name.
macro launch end

allocate(::Tasks, type::Type, dims::Tuple)::Array = Array{type}(undef, dims)
synchronize(::Tasks) = nothing
argconvert(::Tasks, argument) = argument
kernel_function(::Tasks, f::Function, ::Type)::Kernel = Kernel(f)
max_work_group_size(::Union{Tasks, Kernel})::Int = MAX_ITEMS
sub_group_size(::Tasks)::Int = WIDTH
supports_float64(::Tasks)::Bool = true
supports_subgroups(::Tasks)::Bool = true
supports_independent_subgroups(::Tasks)::Bool = true
supports_shuffle(::Tasks, type::Type)::Bool = type !== Float16

end
