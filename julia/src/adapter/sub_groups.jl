# The macros of sub-groups. The suite counts sub-groups and lanes from 0, and the interface from 1.

"Each with the number that the interface counts from."
const SUB_GROUP_QUERIES = (("SUB_GROUP_ID", :get_sub_group_id, 1), ("SUB_GROUP_LANE", :get_sub_group_local_id, 1),
                           ("SUB_GROUP_SIZE", :get_sub_group_size, 0), ("NUM_SUB_GROUPS", :get_num_sub_groups, 0),
                           ("MAX_SUB_GROUP_SIZE", :get_max_sub_group_size, 0))
const COLLECTIVES = (:sub_group_any, :sub_group_all, :sub_group_reduce, :sub_group_scan, :sub_group_exclusive_scan)
const SHUFFLES = (:shfl, :shfl_down, :shfl_up, :shfl_xor)

"The functions for which `Composed` can stand in."
composable(interface::Interface)::Vector{Symbol} =
    [name for name in (COLLECTIVES..., SHUFFLES...) if !has(interface, name) && isdefined(Composed, name)]

"The code of a call of the interface's function, or of its stand-in if it is among the `composed`."
function collective(interface::Interface, composed::Vector{Symbol}, name::Symbol, arguments...)::Expr
    name in composed && return call(getglobal(Composed, name), Val(interface.KI), arguments...)
    has(interface, name) || refuse("$(nameof(interface.KI)) has no $name")
    return call(getglobal(interface.KI, name), arguments...)
end

function add_sub_groups!(calls::Dict{String, Function}, interface::Interface, composed::Vector{Symbol})::Nothing
    code(name::Symbol, arguments...)::Expr = collective(interface, composed, name, arguments...)
    add!(make::Function, name::String, count::Int) = calls[name] = with_arguments(make, count)

    for (name, f, origin) in SUB_GROUP_QUERIES
        add!(() -> from_origin(code(f), origin), name, 0)
    end
    add!(() -> Value(Nothing, code(:sub_group_barrier)), "SUB_GROUP_BARRIER", 0)

    add!(v -> from_truth(code(:sub_group_any, truth(v))), "SUB_GROUP_ANY", 1)
    add!(v -> from_truth(code(:sub_group_all, truth(v))), "SUB_GROUP_ALL", 1)
    add!(v -> Value(UInt64, code(:sub_group_ballot, truth(v))), "SUB_GROUP_BALLOT", 1)
    for (name, op) in ("SUM" => +, "MIN" => min, "MAX" => max)
        add!(v -> Value(number_type(v), code(:sub_group_reduce, op, v.code)), "SUB_GROUP_$name", 1)
    end
    add!(v -> Value(number_type(v), code(:sub_group_scan, +, v.code)), "SUB_GROUP_SCAN", 1)
    add!("SUB_GROUP_EXCLUSIVE_SCAN", 1) do v
        Value(number_type(v), code(:sub_group_exclusive_scan, +, v.code, zero(v.type)))
    end

    for (name, f, origin) in (("SHUFFLE", :shfl, 1), ("SHUFFLE_DOWN", :shfl_down, 0), ("SHUFFLE_UP", :shfl_up, 0),
                              ("SHUFFLE_XOR", :shfl_xor, 0))
        add!(name, 2) do v, lane
            Value(number_type(v), code(f, v.code, call(+, converted(UInt32, lane), UInt32(origin))))
        end
    end
    return nothing
end
