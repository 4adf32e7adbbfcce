# Atomics. They are no part of the interface: kernels use Atomix on the back end's arrays.

@inline reference(p::Element) = Atomix.IndexableRef(p.array, (p.offset + 1,))
@inline atomic_update!(p::Element, op::Op, value) where {Op} = first(Atomix.modify!(reference(p), op, value))
@inline atomic_replace!(p::Element, expected, value) = Atomix.replace!(reference(p), expected, value).old

const ATOMIC_UPDATES = ("ADD" => +, "SUB" => -, "MIN" => min, "MAX" => max, "AND" => &, "OR" => |, "XOR" => xor,
                        "EXCHANGE" => Atomix.right)

target_of(pointer::Value)::CType =
    pointer.type isa PointerType ? pointer.type.target : refuse("an atomic needs a pointer")

function add_atomics!(calls::Dict{String, Function})::Nothing
    for (name, op) in ATOMIC_UPDATES
        calls["ATOMIC_$name"] = with_arguments(2) do pointer, value
            type = target_of(pointer)
            Value(type, call(atomic_update!, pointer.code, op, converted(type, value)))
        end
    end
    calls["ATOMIC_CAS"] = with_arguments(3) do pointer, expected, value
        type = target_of(pointer)
        Value(type, call(atomic_replace!, pointer.code, converted(type, expected), converted(type, value)))
    end
    return nothing
end
