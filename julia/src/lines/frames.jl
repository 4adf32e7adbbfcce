# Chooses the line to show, among those of the functions that were inlined into one another.

"A fault that shows in these is nearly always their caller's."
const LIBRARIES = (:Adapt, :Atomix, :GPUCompiler, :GPUToolbox, :KernelAbstractions, :KernelInterface, :LLVM, :OpenCL,
                   :SPIRVIntrinsics, :StaticArrays, :UnsafeAtomics, :oneAPI)

function library_folders()::Vector{String}
    roots = (pkgdir(package) for package in values(Base.loaded_modules) if nameof(package) in LIBRARIES)
    return [joinpath(root, folder, "") for root in roots if root !== nothing for folder in ("src", "ext", "lib")]
end

function is_users(location::Location, folders::Vector{String})::Bool
    (; file, line) = location
    # Julia's own files have relative names, as does the REPL.
    is_julias = !isabspath(file) && !startswith(basename(file), "REPL[")
    return line > 0 && !is_julias && !any(folder -> startswith(file, folder), folders)
end

"The innermost of the user's own `frames`, or else the outermost."
function shown_frame(frames::Vector{Location}, folders::Vector{String})::Union{Location, Nothing}
    index = something(findfirst(frame -> is_users(frame, folders), frames), length(frames))
    return index > 0 && frames[index].line > 0 ? frames[index] : nothing
end
