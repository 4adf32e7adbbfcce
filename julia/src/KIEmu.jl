"""
Joins Julia to ki-emu. `serve` lets `ki-emu conform` test a back end of KernelAbstractions, and `keep_lines` makes
findings name Julia's lines.
"""
module KIEmu

import Atomix
import JSON
import Printf

include("translator/Translator.jl")
using .Translator: Builtins, CType, Element, NUMBER_TYPES, PointerType, Value, call, converted, expect_count,
    from_truth, number_type, refuse, truth, untranslated

include("adapter/interface.jl")
include("adapter/atomics.jl")
include("adapter/printing.jl")
include("adapter/composed.jl")
include("adapter/sub_groups.jl")
include("adapter/builtins.jl")
include("adapter/session.jl")
include("adapter/features.jl")
include("adapter/server.jl")

include("lines/Lines.jl")

end
