# Finds the interface that a back end implements, and hides how its versions differ on the host.

struct Interface
    backend::Any
    "The module with `allocate` and `synchronize`."
    host::Module
    "The module with `barrier` and `kernel_function`."
    KI::Module
end

"The interface comes from the back end's own supertype, so this package is tied to no version of it."
function Interface(backend::Any)
    type = typeof(backend)
    while type !== Any
        host = parentmodule(type)
        inner = (getglobal(host, name) for name in (:KernelInterface, :KernelIntrinsics) if isdefined(host, name))
        if nameof(type) == :Backend
            for KI in (host, inner...)
                isdefined(KI, :kernel_function) && return Interface(backend, host, KI)
            end
        end
        type = supertype(type)
    end
    throw(ArgumentError("$(typeof(backend)) is no back end of KernelIntrinsics or KernelInterface, which \
                         KernelAbstractions has from 0.10 on"))
end

has(interface::Interface, name::Symbol)::Bool = isdefined(interface.KI, name)

"Asks about the back end. A query that this version or this back end lacks gives `default`."
function query(interface::Interface, name::Symbol, default::Any, arguments...)::Any
    for owner in (interface.KI, interface.host)
        isdefined(owner, name) && applicable(getglobal(owner, name), interface.backend, arguments...) &&
            return getglobal(owner, name)(interface.backend, arguments...)
    end
    return default
end

function on_device(interface::Interface, values::Vector)::AbstractVector
    array = interface.host.allocate(interface.backend, eltype(values), size(values))
    return copyto!(array, values)
end

function compiled(interface::Interface, f::Function, arguments::Vector{Any})::Any
    (; KI, backend) = interface
    types = Tuple{(Core.Typeof(KI.argconvert(backend, argument)) for argument in arguments)...}
    return KI.kernel_function(backend, KI.argconvert(backend, f), types)
end

function group_size_limit(interface::Interface, kernel::Any)::Int
    KI = interface.KI
    return has(interface, :kernel_max_work_group_size) ? KI.kernel_max_work_group_size(kernel) :
           KI.max_work_group_size(kernel)
end

"The sizes go to the back end unchecked, since refusing bad ones is its job."
function launch_sizes(interface::Interface, extent::Tuple, workgroupsize::Tuple, is_ndrange::Bool)::NamedTuple
    # `numgroups` came with `@launch`.
    if has(interface, Symbol("@launch"))
        return is_ndrange ? (; ndrange = extent, workgroupsize) : (; numgroups = extent, workgroupsize)
    end
    return (; numworkgroups = is_ndrange ? cld.(extent, workgroupsize) : extent, workgroupsize)
end
