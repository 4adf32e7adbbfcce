# Turns the calls of markers in a SPIR-V module into `OpLine`.

"The first word holds the length and the opcode."
const Instruction = Vector{UInt32}

const HEADER_WORDS, ID_BOUND = 5, 4
const OP_NAME, OP_STRING, OP_LINE, OP_FUNCTION, OP_FUNCTION_END, OP_FUNCTION_CALL, OP_DECORATE = 5, 7, 8, 54, 56, 57, 71
const LINKAGE_ATTRIBUTES = 41
"Extensions, imports, the memory model, entry points, execution modes and capabilities, which precede any string."
const LEADING_OPCODES = (10, 11, 14, 15, 16, 17, 331)

opcode(instruction::Instruction)::Int = instruction[1] & 0xffff
instruction(code::Int, operands::Integer...)::Instruction = UInt32[(length(operands) + 1) << 16 | code, operands...]

text_of(words::Vector{UInt32})::String = first(split(String(collect(reinterpret(UInt8, words))), '\0'))
words_of(text::String)::Vector{UInt32} = reinterpret(UInt32, collect(codeunits(text * '\0'^(4 - ncodeunits(text) % 4))))

function instructions_in(words::Vector{UInt32})::Vector{Instruction}
    instructions, at = Instruction[], HEADER_WORDS + 1
    while at <= length(words)
        count = words[at] >> 16
        count > 0 || throw(ArgumentError("a SPIR-V instruction has no length"))
        push!(instructions, words[at:(at + count - 1)])
        at += count
    end
    return instructions
end

"The location of each marker, by the id of its function."
function markers_in(instructions::Vector{Instruction}, locations::Vector{Location})::Dict{UInt32, Location}
    by_name = Dict(marker_name(index) => location for (index, location) in enumerate(locations))
    imports = (words[2] => text_of(words[4:end])
               for words in instructions if opcode(words) == OP_DECORATE && words[3] == LINKAGE_ATTRIBUTES)
    return Dict(id => by_name[name] for (id, name) in imports if haskey(by_name, name))
end

"`binary`, in which `marker_name(i)` stands for `locations[i]`, with lines and without the markers."
function with_lines(binary::Vector{UInt8}, locations::Vector{Location})::Vector{UInt8}
    words = collect(reinterpret(UInt32, binary))
    header, instructions = words[1:HEADER_WORDS], instructions_in(words)
    markers = markers_in(instructions, locations)
    files = unique(location.file for location in locations)
    file_ids = Dict(file => header[ID_BOUND] + index - 1 for (index, file) in enumerate(files))
    header[ID_BOUND] += length(files)

    kept, is_in_marker = Instruction[], false
    for next in instructions
        code = opcode(next)
        if is_in_marker || (code == OP_FUNCTION && haskey(markers, next[3]))
            is_in_marker = code != OP_FUNCTION_END
        elseif code == OP_FUNCTION_CALL && haskey(markers, next[4])
            (; file, line) = markers[next[4]]
            push!(kept, instruction(OP_LINE, file_ids[file], line, 0))
        elseif !(code in (OP_NAME, OP_DECORATE) && haskey(markers, next[2]))
            push!(kept, next)
        end
    end
    start = findfirst(next -> !(opcode(next) in LEADING_OPCODES), kept)
    splice!(kept, start:(start - 1), [instruction(OP_STRING, file_ids[file], words_of(file)...) for file in files])
    return reinterpret(UInt8, append!(header, Iterators.flatten(kept)))
end
