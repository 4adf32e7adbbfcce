# The kernel and the buffers of one connection.

"A buffer that no launch has used, so that its type is not known."
struct Untyped
    bytes::Vector{UInt8}
end

mutable struct Session
    const interface::Interface
    "The interface's missing functions that have stand-ins."
    const composed::Vector{Symbol}
    const builtins::Builtins
    "An array stays on the device from launch to launch."
    const buffers::Dict{Int, Union{Untyped, AbstractVector}}
    kernel::Any
    parameters::Vector{CType}
end

function Session(backend::Any; compose::Bool = false)
    interface = Interface(backend)
    composed = compose && has_sub_groups(interface) ? composable(interface) : Symbol[]
    return Session(interface, composed, builtins_of(interface, composed), Dict(), nothing, [])
end

"Gives the kernel's largest group."
function compile!(session::Session, source::String)::Int
    session.kernel = nothing
    program = Translator.translate(source, session.builtins)
    samples = Any[sample(session.interface, type) for type in program.parameters]
    session.kernel = invokelatest(compiled, session.interface, Translator.instantiate(program), samples)
    session.parameters = program.parameters
    limit = group_size_limit(session.interface, session.kernel)
    return is_composed(program.code) ? min(limit, Composed.MAX_ITEMS) : limit
end

is_composed(code::Any)::Bool =
    code isa Expr ? any(is_composed, code.args) : code isa Function && parentmodule(code) === Composed

sample(interface::Interface, type::PointerType)::Any =
    on_device(interface, Vector{Translator.storage(type.target)}(undef, 1))
sample(::Interface, type::CType)::Any =
    Translator.is_number(type) ? zero(type) : untranslated("a struct as a kernel's parameter")

buffer(session::Session, number::Int)::Union{Untyped, AbstractVector} =
    get(() -> throw(ArgumentError("there is no buffer $number")), session.buffers, number)

bytes_of(buffer::Untyped)::Vector{UInt8} = buffer.bytes
bytes_of(buffer::AbstractVector)::Vector{UInt8} = reinterpret(UInt8, Array(buffer))

function argument!(session::Session, type::CType, given::AbstractDict, typed::Set{Int})::Any
    haskey(given, "local") && throw(ArgumentError("the interface has no launch-sized local memory"))
    type isa PointerType || return only(reinterpret(type, hex2bytes(given["value"])))
    number, element = Int(given["buffer"]), Translator.storage(type.target)
    old = buffer(session, number)
    if old isa Untyped || eltype(old) !== element
        number in typed && throw(ArgumentError("buffer $number is passed as two types"))
        session.buffers[number] = on_device(session.interface, collect(reinterpret(element, bytes_of(old))))
    end
    push!(typed, number)
    return session.buffers[number]
end

"Gives what the kernel has printed."
function launch!(session::Session, request::AbstractDict)::String
    (; interface, kernel, parameters) = session
    kernel === nothing && throw(ArgumentError("no kernel is compiled"))
    get(request, "masked", false) && throw(ArgumentError("the interface has no masked launches"))
    length(request["arguments"]) == length(parameters) ||
        throw(ArgumentError("the kernel takes $(length(parameters)) arguments"))
    typed = Set{Int}()
    arguments = Any[argument!(session, type, given, typed) for (type, given) in zip(parameters, request["arguments"])]
    is_ndrange = haskey(request, "ndrange")
    sizes = launch_sizes(interface, Tuple(Int.(request[is_ndrange ? "ndrange" : "groups"])),
                         Tuple(Int.(request["group_size"])), is_ndrange)
    output = output_of() do
        invokelatest(kernel, arguments...; sizes...)
        interface.host.synchronize(interface.backend)
    end
    return formatted(output)
end
