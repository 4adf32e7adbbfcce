# Each fault in KernelAbstractions' CPU back end fails cases that the sound back end passes, and spares others.

const SOUND = "launch/arguments/copy/u32/3-of-7"
const FAULTS = ["idle_barrier" => "barrier/local/neighbour/u32/3-of-7",
                "shared_storage" => "local/distinct/equal_arrays/u32/3-of-7"]

# If ki-emu is the driver, its default engine runs items in lock step, and they get right values without a barrier.
cpu_server(fault::String...)::Cmd = `env KI_EMU_ENGINE=fiber $(program("serve_cpu.jl", fault...))`

@testset "without a fault" begin
    @test Set(with_status("passed", conform(cpu_server(), SOUND, last.(FAULTS)...))) ==
          Set([SOUND, last.(FAULTS)...])
end

@testset "$fault" for (fault, id) in FAULTS
    cases = conform(cpu_server(fault), SOUND, id)
    @test with_status("passed", cases) == [SOUND]
    @test with_status("failed", cases) == [id]
    # A compile error or a crash would fail the case too.
    @test occursin(r"^out\[\d+\] is \d+, expected \d+", only(case for case in cases if case["id"] == id)["message"])
end
