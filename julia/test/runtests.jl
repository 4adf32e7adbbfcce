# `julia --project=ENVIRONMENT julia/test/runtests.jl [NAME...]` runs the named files, or all that can run.
using Test

include("support.jl")

const NEEDS = ["translator" => () -> true, "protocol" => () -> true, "lines" => () -> true, "suite" => has_ki_emu,
               "planted_faults" => () -> has_ki_emu() && has_cpu_back_end(), "findings" => is_cpu_back_end_emulated]

issubset(ARGS, first.(NEEDS)) || error("the tests are $(join(first.(NEEDS), ", "))")

@testset verbose = true "KIEmu" begin
    @testset "$name" for (name, can_run) in filter(row -> isempty(ARGS) || row.first in ARGS, NEEDS)
        # A test that is asked for by name fails if it cannot run.
        name in ARGS || can_run() ? include("$name.jl") : @test_skip can_run()
    end
end
