import JSON

"Runs a file of `programs` in the environment of the tests."
function program(name::String, arguments::String...)::Cmd
    path = joinpath(@__DIR__, "programs", name)
    return `$(Base.julia_cmd()[1]) --startup-file=no --project=$(Base.active_project()) $path $arguments`
end

has_ki_emu()::Bool = Sys.which("ki-emu") !== nothing

"The name of the device behind KernelAbstractions' `CPU()`, or nothing if it has none."
cpu_device()::String = read(pipeline(ignorestatus(program("device_name.jl")); stderr = devnull), String)
has_cpu_back_end()::Bool = !isempty(cpu_device())
is_cpu_back_end_emulated()::Bool = has_ki_emu() && occursin("ki-emu", cpu_device())

"The cases that `ki-emu conform` reports for the back end that `server` serves."
function conform(server::Cmd, patterns::String...)::Vector{Any}
    backend = "exec:" * Base.shell_escape_posixly(server)
    command = `ki-emu conform --backend $backend --jobs 1 --timeout 300 --format json $patterns`
    # PoCL leaves files in the current folder when it aborts.
    report = mktempdir(dir -> read(Cmd(command; dir, ignorestatus = true), String))
    return only(JSON.parse(report)["backends"])["cases"]
end

with_status(status::String, cases::Vector{Any})::Vector{String} =
    [case["id"] for case in cases if case["status"] == status]
