# Finds out what the back end can do.

has_sub_groups(interface::Interface)::Bool =
    query(interface, :supports_subgroups, query(interface, :sub_group_size, 0) > 0)

has_shuffle(interface::Interface, type::DataType)::Bool =
    query(interface, :supports_shuffle, type in query(interface, :shfl_down_types, ()), type)

"""
What a small kernel prints, or `nothing` if the back end refuses it. The interface has no query for some features.

Its results are not looked at: wrong ones are for the suite to report.
"""
function trial(session::Session, type::String, body::String)::Union{String, Nothing}
    session.buffers[0] = Untyped(zeros(UInt8, 16))
    try
        compile!(session, "KERNEL k(GLOBAL $type *p) { $body }")
        return launch!(session, Dict("groups" => [1], "group_size" => [1], "arguments" => [Dict("buffer" => 0)]))
    catch error
        error isa InterruptException && rethrow()
        return nothing
    finally
        session.kernel = nothing
        empty!(session.buffers)
    end
end

function features_of(session::Session)::Vector{String}
    (; interface, composed) = session
    has_all(names::Tuple)::Bool = all(name -> has(interface, name) || name in composed, names)
    sub_groups = has_sub_groups(interface) && has_all(COLLECTIVES)
    rows = ["f16" => trial(session, "f16", "p[0] = p[0] * p[1];") !== nothing,
            "f64" => query(interface, :supports_float64, false),
            "atomics64" => trial(session, "u64", "ATOMIC_ADD(p, 1);") !== nothing,
            "print" => !isempty(something(trial(session, "u32", "PRINT(\"%u\\n\", p[0]);"), "")),
            "sub_groups" => sub_groups,
            "independent_sub_groups" => sub_groups && query(interface, :supports_independent_subgroups, false),
            "ballot" => sub_groups && has(interface, :sub_group_ballot) && query(interface, :sub_group_size, 0) <= 64]
    for (name, type) in NUMBER_TYPES
        push!(rows, "shuffle_$name" => sub_groups && has_all(SHUFFLES) && has_shuffle(interface, type))
    end
    return sort!([name for (name, is_there) in rows if is_there])
end

function description_of(session::Session)::String
    (; backend, host, KI) = session.interface
    version = pkgversion(host)
    text = "$(nameof(typeof(backend))) through $(nameof(KI))$(version === nothing ? "" : " $version"), Julia $VERSION"
    return isempty(session.composed) ? text : "$text, with stand-ins for $(join(session.composed, ", "))"
end
