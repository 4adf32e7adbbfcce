# The prelude's macros, as calls of the back end's interface.

"Each with the number that the interface counts from."
const QUERIES = (("GLOBAL_ID", :get_global_id, 1), ("LOCAL_ID", :get_local_id, 1), ("GROUP_ID", :get_group_id, 1),
                 ("GLOBAL_SIZE", :get_global_size, 0), ("LOCAL_SIZE", :get_local_size, 0),
                 ("NUM_GROUPS", :get_num_groups, 0))

# Indexing a tuple with a variable would add a check.
@inline along(axes::NamedTuple, d::UInt32) = ifelse(d == 0, axes.x, ifelse(d == 1, axes.y, axes.z))

# Cutting off the high bits would hide wrong ones, and LLVM would load the ids as six words, which is no SPIR-V type.
@inline saturated(number::Integer) = min(number % UInt64, UInt64(typemax(UInt32))) % UInt32

from_origin(code::Expr, origin::Int)::Value = Value(UInt32, call(-, call(saturated, code), UInt32(origin)))
procedure(f::Function, arguments...)::Value = Value(Nothing, call(f, arguments...))

with_arguments(make::Function, count::Int)::Function = function (arguments::Vector{Value})
    expect_count(arguments, count)
    return make(arguments...)
end

function builtins_of(interface::Interface, composed::Vector{Symbol})::Builtins
    KI = interface.KI
    calls = Dict{String, Function}("BARRIER" => with_arguments(() -> procedure(KI.barrier), 0),
                                   "PRINT" => arguments -> print_call(KI, arguments))
    for (name, f, origin) in QUERIES
        calls[name] = with_arguments(1) do d
            from_origin(call(along, call(getglobal(KI, f)), converted(UInt32, d)), origin)
        end
    end
    add_atomics!(calls)
    add_sub_groups!(calls, interface, composed)
    return Builtins(calls, (type, count) -> call(KI.localmemory, type, Val(count)))
end
