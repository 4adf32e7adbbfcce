# The parts of `keep_lines` that need no compiler.
module LinesTests

using KIEmu.Lines: Location, instruction, marker_name, shown_frame, with_lines, words_of
using Test

@testset "the frame that is shown" begin
    base, library = Location("int.jl", 87), Location("/packages/LLVM/src/pointer.jl", 5)
    helper, kernel, typed = Location("/a/helper.jl", 2), Location("/a/kernel.jl", 9), Location("REPL[3]", 1)
    shown(frames::Location...) = shown_frame(Location[frames...], ["/packages/LLVM/src/"])
    @test shown(base, library, helper, kernel) == helper
    @test shown(Location(helper.file, 0), kernel) == kernel
    @test shown(base, typed, library) == typed
    @test shown(base, library) == library
    @test shown() === nothing
end

@testset "a marker becomes a line" begin
    binary(bound::Int, parts...) = collect(reinterpret(UInt8, vcat(UInt32[0x07230203, 0x10400, 0, bound, 0], parts...)))
    imported(id::Int, name::String) = instruction(71, id, 41, words_of(name)..., 1)
    declared(id::Int) = vcat(instruction(54, 1, id, 0, 2), instruction(56))
    capability, other_call = instruction(17, 6), instruction(57, 1, 6, 4)
    before = binary(7, capability, instruction(5, 3, words_of(marker_name(1))...), imported(3, marker_name(1)),
                    imported(4, "other"), declared(3), declared(4), instruction(57, 1, 5, 3), other_call)
    after = binary(8, capability, UInt32[0x00040007, 7, 0x6c6a2e61, 0], imported(4, "other"), declared(4),
                   UInt32[0x00040008, 7, 12, 0], other_call)
    @test with_lines(before, [Location("a.jl", 12)]) == after
end

end
