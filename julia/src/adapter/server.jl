# Version 1 of the protocol in docs/conformance.md.

const PROTOCOL_VERSION = 1

function greeting(session::Session)::NamedTuple
    largest = session.interface.KI.max_work_group_size(session.interface.backend)
    dims = query(session.interface, :max_work_group_dims, (largest, largest, largest))
    # The translator knows the prelude's macros itself. No query gives the size of local memory, and only
    # `launch_sized_local` needs it.
    return (; version = PROTOCOL_VERSION, description = description_of(session), prelude = "",
            dialect = "kernel-intrinsics", features = features_of(session),
            max_group_dims = collect(min.(dims, largest)), local_memory = 0)
end

function answer!(session::Session, request::AbstractDict)::NamedTuple
    op = request["op"]
    op == "hello" && return greeting(session)
    op == "compile" && return (; max_group_size = compile!(session, request["source"]))
    op == "launch" && return (; output = launch!(session, request))
    op == "read" && return (; data = bytes2hex(bytes_of(buffer(session, Int(request["buffer"])))))
    op == "write" || throw(ArgumentError("the request '$op' is not supported"))
    session.buffers[request["buffer"]] = Untyped(hex2bytes(request["data"]))
    return (;)
end

function reply_to!(session::Session, line::String)::String
    try
        return JSON.json(answer!(session, JSON.parse(line)))
    catch error
        error isa InterruptException && rethrow()
        return JSON.json((; error = invokelatest(sprint, showerror, error)))
    end
end

"""
    serve(backend; compose = false, input = stdin, output = stdout)

Answers the requests of `ki-emu conform` or `ki-emu fuzz` with `backend`, until `input` ends.

With `compose`, the collectives that an early version of the interface lacks are made of its local memory and its
sub-group barrier. Without it, such a version has its cases for sub-groups skipped.
"""
function serve(backend::Any; compose::Bool = false, input::IO = stdin, output::IO = stdout)::Nothing
    session = Session(backend; compose)
    for line in eachline(input)
        # What a compiler or driver prints must not get among the replies.
        reply = Ref{String}()
        print(stderr, output_of(() -> reply[] = reply_to!(session, line)))
        write(output, reply[] * "\n")
        flush(output)
    end
end
