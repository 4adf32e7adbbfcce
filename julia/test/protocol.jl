# Requests and replies, without ki-emu.
module ProtocolTests

import JSON
import KIEmu
using Test

include("task_backend.jl")

"The interface before it had collectives, `numgroups` or `ndrange`, and with only `shfl_down`."
module EarlyInterface
    import ..TaskInterface as Newest
    using ..TaskInterface: _print, barrier, get_global_id, get_global_size, get_group_id, get_local_id, get_local_size,
        get_max_sub_group_size, get_num_groups, get_num_sub_groups, get_sub_group_id, get_sub_group_local_id,
        get_sub_group_size, localmemory, shfl_down, sub_group_barrier

    abstract type Backend end
    struct Early <: Backend end

    allocate(::Early, type::Type, dims::Tuple)::Array = Array{type}(undef, dims)
    synchronize(::Early) = nothing
    argconvert(::Early, argument) = argument
    kernel_function(::Early, f::Function, ::Type)::Function =
        (arguments...; numworkgroups, workgroupsize) ->
            Newest.Kernel(f)(arguments...; numgroups = numworkgroups, workgroupsize)
    max_work_group_size(::Early)::Int = 1024
    kernel_max_work_group_size(::Function)::Int = 512
    sub_group_size(::Early)::Int = Newest.WIDTH
    shfl_down_types(::Early)::Vector{DataType} = [UInt32]
end

const NEWEST, EARLY = TaskInterface.Tasks(), EarlyInterface.Early()

function replies(backend::Any, requests::Union{NamedTuple, String}...; compose::Bool = false)::Vector{Any}
    input = IOBuffer(join((request isa String ? request : JSON.json(request) for request in requests), '\n'))
    output = IOBuffer()
    KIEmu.serve(backend; compose, input, output)
    return [JSON.parse(line) for line in eachline(seekstart(output))]
end

features(backend::Any; options...)::Vector{String} =
    only(replies(backend, (; op = "hello", version = 1); options...))["features"]
compile(body::String)::NamedTuple = (; op = "compile", source = "KERNEL k(GLOBAL u32 *p) { $body }")
launch(; sizes...)::NamedTuple = (; op = "launch", arguments = [(; buffer = 0)], sizes...)
zeroed(count::Int)::NamedTuple = (; op = "write", buffer = 0, data = "00000000"^count)

function results(backend::Any, body::String, count::Int; compose::Bool = false, sizes...)::Vector{UInt32}
    answers = replies(backend, compile(body), zeroed(count), launch(; sizes...), (; op = "read", buffer = 0); compose)
    @test !any(answer -> haskey(answer, "error"), answers)
    return reinterpret(UInt32, hex2bytes(last(answers)["data"]))
end

@testset "features are those of the back end" begin
    @test issubset(["f64", "sub_groups", "ballot", "independent_sub_groups", "shuffle_u8"], features(NEWEST))
    @test isdisjoint(["shuffle_f16", "launch_sized_local", "masked_padding", "group_reduce"], features(NEWEST))
    @test features(EARLY) == ["atomics64", "f16", "print"]
    @test features(EARLY; compose = true) == ["atomics64", "f16", "print", "shuffle_u32", "sub_groups"]
end

@testset "an ndrange is rounded up" for backend in (NEWEST, EARLY)
    @test results(backend, "p[GLOBAL_ID(0)] = 10 * GROUP_ID(0) + LOCAL_ID(0);", 5; ndrange = [3], group_size = [2]) ==
          [0, 1, 10, 11, 0]
end

@testset "a stand-in gives what the interface's own $code does" for code in [
    "SHUFFLE(v, 1)", "SHUFFLE_UP(v, 2)", "SHUFFLE_XOR(v, 3)", "SUB_GROUP_SUM(v)", "SUB_GROUP_MIN(v)",
    "SUB_GROUP_SCAN(v)", "SUB_GROUP_EXCLUSIVE_SCAN(v)", "SUB_GROUP_ANY(v == 5)", "SUB_GROUP_ALL(v > 5)"]
    body, sizes = "u32 v = 1 + LOCAL_ID(0) * LOCAL_ID(0); p[LOCAL_ID(0)] = $code;", (groups = [1], group_size = [11])
    @test results(EARLY, body, 11; compose = true, sizes...) == results(NEWEST, body, 11; sizes...)
end

@testset "only stand-ins lower the limit of a group" begin
    limits = replies(EARLY, compile("SHUFFLE_DOWN(1u, 1);"), compile("SHUFFLE_UP(1u, 1);"); compose = true)
    @test [limit["max_group_size"] for limit in limits] == [512, 256]
end

@testset "printing" begin
    body = raw"""PRINT("%d %u %04x %c %.2f %3s 1%%\n", -1, -1, 255, 'a', 0.25f, "b");"""
    answers = replies(NEWEST, compile(body), zeroed(1), launch(groups = [1], group_size = [1]))
    @test last(answers)["output"] == "-1 4294967295 00ff a 0.25   b 1%\n"
end

@testset "an error is a reply, and harms no later request" begin
    one = (groups = [1], group_size = [1])
    steps = [launch(; one...) => "no kernel", "no request" => "JSON",
             (; op = "tensors") => "'tensors' is not supported",
             compile("SHUFFLE(1, 1);") => "has no shfl", compile("PRINT(\"%n\", 1);") => "is not translated",
             compile("") => nothing, launch(; one...) => "no buffer 0", zeroed(1) => nothing,
             launch(; masked = true, one...) => "no masked", launch(groups = [1], group_size = [0]) => "a bad group",
             launch(; one...) => nothing]
    answers = replies(EARLY, first.(steps)...)
    @test length(answers) == length(steps)
    for (answer, (_, expected)) in zip(answers, steps)
        @test expected === nothing ? !haskey(answer, "error") : occursin(expected, answer["error"])
    end
    @test_throws "is no back end" KIEmu.serve(1)
end

end
