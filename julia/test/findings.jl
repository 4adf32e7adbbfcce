# Findings in KernelAbstractions' CPU back end, which must be set to use libki-pocl.so.

let path = joinpath(@__DIR__, "programs", "faulty_kernels.jl"), output = IOBuffer(), errors = IOBuffer()
    command = ignorestatus(`ki-emu exec -- $(program(basename(path)))`)
    process = run(pipeline(command; stdout = output, stderr = errors))
    report = String(take!(errors))
    findings = Dict(found[1] => found.match for found in eachmatch(r"error\[([a-z-]+)\].*?\n\n"s, report))

    @test process.exitcode == 1
    @test keys(findings) == Set(["out-of-bounds", "data-race", "barrier-divergence"])
    @test startswith(String(take!(output)), "[0, 1, 2, 3, 4, 5, 6, 7, 0]\n")
    for (number, line) in enumerate(eachline(path)), (kind, finding) in findings
        endswith(line, "# $kind") || continue
        @test occursin("--> $path:", finding)
        @test occursin("$number | $line", finding)
    end
end
