# PRINT, as one call of `_print`. That has no formats, so a number that needs one is printed between marks, with its
# format, and is rewritten on the host.

const CONVERSION = r"%(?:%|([-+ #0]*\d*(?:\.\d+)?)(l?)([diuxXocsfeEgG]))|%|[^%]+"
const MARKED = r"\x02([^:]*):(i|f32|f64):(-?\d+)\x03"

"The arguments of `_print` for one conversion. Text is a `String`, and all else is code."
function printed_parts(flags::AbstractString, is_long::Bool, letter::Char, value::Value)::Vector{Any}
    if letter == 's'
        value.type === String || untranslated("%s of anything but a literal")
        return [Printf.format(Printf.Format("%$(flags)s"), value.code)]
    elseif letter in "feEgG"
        type, bits, tag = value.type === Float64 ? (Float64, UInt64, "f64") : (Float32, UInt32, "f32")
        return ["\x02$flags$letter:$tag:", call(reinterpret, bits, converted(type, value)), "\x03"]
    end
    signed_type = is_long ? Int64 : Int32
    number = converted(letter in "di" ? signed_type : unsigned(signed_type), value)
    return isempty(flags) && letter in "diu" ? [number] : ["\x02$flags$letter:i:", number, "\x03"]
end

function print_call(KI::Module, arguments::Vector{Value})::Value
    !isempty(arguments) && arguments[1].type === String || untranslated("a format that is no literal")
    parts, rest = [], arguments[2:end]
    for piece in eachmatch(CONVERSION, arguments[1].code)
        flags, long, letter = piece
        if letter === nothing
            piece.match == "%" && untranslated("the format $(repr(arguments[1].code))")
            push!(parts, piece.match == "%%" ? "%" : String(piece.match))
        else
            isempty(rest) && refuse("PRINT has too few arguments")
            append!(parts, printed_parts(flags, long == "l", only(letter), popfirst!(rest)))
        end
    end
    isempty(rest) || refuse("PRINT has too many arguments")
    # This is how `@print` passes a literal.
    return procedure(KI._print, (part isa String ? Val(Symbol(part)) : part for part in parts)...)
end

function formatted(output::String)::String
    return replace(output, MARKED => function (marked::AbstractString)
        format, tag, digits = match(MARKED, marked)
        number = tag == "f32" ? reinterpret(Float32, parse(UInt32, digits)) :
                 tag == "f64" ? reinterpret(Float64, parse(UInt64, digits)) : parse(Int128, digits)
        Printf.format(Printf.Format("%$format"), endswith(format, 'c') ? Char(number % UInt8) : number)
    end)
end

"What `work` writes to the process's standard output, where a driver prints."
function output_of(work::Function)::String
    return mktemp() do path, file
        redirect_stdout(file) do
            try
                work()
            finally
                Libc.flush_cstdio()
            end
        end
        flush(file)
        read(path, String)
    end
end
