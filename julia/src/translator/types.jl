# C's types. An arithmetic type is the Julia type of that size, and void is `Nothing`.

abstract type Derived end
const CType = Union{DataType, Derived}

struct PointerType <: Derived
    target::CType
end

struct ArrayType <: Derived
    element::CType
    count::Int
end

struct StructType <: Derived
    names::Vector{String}
    members::Vector{CType}
end

const NUMBER_TYPES = Dict{String, DataType}(
    "i8" => Int8, "i16" => Int16, "i32" => Int32, "i64" => Int64,
    "u8" => UInt8, "u16" => UInt16, "u32" => UInt32, "u64" => UInt64,
    "f16" => Float16, "f32" => Float32, "f64" => Float64)

is_number(type::CType)::Bool = type isa DataType && type <: Real
is_integer(type::CType)::Bool = type isa DataType && type <: Integer

"The Julia type with the same layout in memory."
storage(type::DataType)::DataType = is_number(type) ? type : refuse("void has no values")
storage(type::ArrayType)::DataType = NTuple{type.count, storage(type.element)}
storage(type::StructType)::DataType = Tuple{map(storage, type.members)...}
storage(::PointerType) = untranslated("a pointer that is kept in memory")

promoted(type::DataType)::DataType = is_integer(type) && sizeof(type) < 4 ? Int32 : type

"C's usual arithmetic conversions. Half is an arithmetic type, as in OpenCL C."
common_type(a::DataType, b::DataType)::DataType = promote_type(promoted(a), promoted(b))
