"Marks lines in a module just before GPUCompiler strips them. `KIEmu.Lines` says why."
module KIEmuGPUCompilerExt

import GPUCompiler
import LLVM
using KIEmu.Lines: IS_ON, Location, library_folders, marker_name, shown_frame, with_lines

"From the innermost to the function that holds the instruction."
function frames_of(instruction::LLVM.Instruction)::Vector{Location}
    frames, location = Location[], LLVM.debuglocation(instruction)
    while location !== nothing
        file = LLVM.file(LLVM.scope(location))
        push!(frames, Location(normpath(LLVM.directory(file), LLVM.filename(file)), LLVM.line(location)))
        location = LLVM.inlined_at(location)
    end
    return frames
end

"Gives the locations in the order of their markers' numbers."
function mark_lines!(ir::LLVM.Module)::Vector{Location}
    locations, markers, folders = Location[], Dict{Location, LLVM.Function}(), library_folders()
    type = LLVM.FunctionType(LLVM.VoidType())
    LLVM.IRBuilder() do builder
        for f in collect(LLVM.functions(ir)), block in LLVM.blocks(f)
            # A line lasts until the end of its block.
            current = nothing
            for instruction in collect(LLVM.instructions(block))
                instruction isa Union{LLVM.PHIInst, LLVM.AllocaInst} && continue
                location = shown_frame(frames_of(instruction), folders)
                (location === nothing || location == current) && continue
                marker = get!(() -> LLVM.Function(ir, marker_name(length(push!(locations, location))), type), markers,
                              location)
                LLVM.position!(builder, instruction)
                LLVM.call!(builder, type, marker)
                current = location
            end
        end
    end
    return locations
end

const Job = GPUCompiler.CompilerJob{GPUCompiler.SPIRVCompilerTarget}

# GPUCompiler's own method takes any format, so this one comes before it and does not replace it.
function GPUCompiler.mcgen(job::Job, ir::LLVM.Module, format::LLVM.API.LLVMCodeGenFileType)
    locations = IS_ON[] && format == LLVM.API.LLVMObjectFile ? mark_lines!(ir) : Location[]
    code = invoke(GPUCompiler.mcgen, Tuple{Job, LLVM.Module, Any}, job, ir, format)
    return isempty(locations) ? code : with_lines(code, locations)
end

end
