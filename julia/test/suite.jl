# The whole suite on a back end of tasks. No compiler for a device takes part, so a failure is the adapter's.

let cases = conform(program("serve_tasks.jl"))
    @test with_status("failed", cases) == []
    chapters = Set(parse(Int, first(split(case["clause"], '.'))) for case in cases if case["status"] == "passed")
    @test issubset([1:11; 13:14], chapters)
end
