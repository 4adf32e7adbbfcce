// PTX's video instructions and dot products, which work on the bytes or halves of a word. Selectors are refused.
#include "compiler/cuda/ptx.hpp"

namespace ki::compiler::ptx {
namespace {

using llvm::StringRef;
using llvm::Value;

/// Part `index` of an operand that has `parts`, as a signed number of 64 bits.
Value* part_of(Instruction& in, std::size_t operand, Type type, unsigned parts, unsigned index) {
    auto& builder = in.builder;
    Value* part = builder.CreateTrunc(builder.CreateLShr(in.read(operand, word), index * 32 / parts),
                                      builder.getIntNTy(32 / parts));
    return builder.CreateIntCast(part, builder.getInt64Ty(), type.is_signed());
}

Value* apply(Instruction& in, StringRef operation, StringRef mode, Value* a, Value* b) {
    auto& builder = in.builder;
    if (operation == "add") return builder.CreateAdd(a, b);
    if (operation == "sub") return builder.CreateSub(a, b);
    if (operation == "set") return builder.CreateZExt(compare(in, mode, a, b, {Type::Kind::Signed, 64}), a->getType());
    if (operation == "avrg") {
        Value* sum = builder.CreateAdd(a, b);
        return builder.CreateAShr(
            builder.CreateAdd(sum, builder.CreateZExt(builder.CreateIsNotNeg(sum), sum->getType())), 1);
    }
    if (!operation.starts_with("sh"))
        return in.call(operation == "absdiff" ? "abs_diff" : operation, {a, b}, nullptr, true);
    b = mode == "clamp" ? in.call("min", {b, builder.getInt64(32)}) : builder.CreateAnd(b, 31);
    return operation == "shl" ? builder.CreateShl(a, b) : builder.CreateAShr(a, b);
}

void video(Instruction& in, StringRef operation, unsigned parts) {
    auto& builder = in.builder;
    const std::size_t first = operation == "set" ? 0 : 1;
    const StringRef mode = operation == "set" ? take_comparison(in) : in.take({"clamp", "wrap"});
    const bool saturates = in.take("sat");
    const bool accumulates = in.take("add");
    Value* result = accumulates ? in.read(3, word) : builder.getInt32(0);
    for (unsigned i = 0; i < parts; ++i) {
        Value* part = apply(in, operation, mode, part_of(in, 1, in.type(first), parts, i),
                            part_of(in, 2, in.type(first + 1), parts, i));
        llvm::Type* narrow = builder.getIntNTy(32 / parts);
        if (saturates)
            part = in.call(in.type().is_signed() ? "convert_int_sat" : "convert_uint_sat", {part}, narrow, true);
        if (accumulates)
            result = builder.CreateAdd(result, builder.CreateIntCast(part, result->getType(), in.type().is_signed()));
        else
            result = builder.CreateOr(
                result, builder.CreateShl(builder.CreateZExt(builder.CreateTrunc(part, narrow), result->getType()),
                                          i * 32 / parts));
    }
    in.write(result);
}

void dot_product(Instruction& in, unsigned parts) {
    auto& builder = in.builder;
    const unsigned first = in.take({"lo", "hi"}) == "hi" ? 2 : 0;
    Value* sum = in.read(3, word);
    for (unsigned i = 0; i < parts; ++i)
        sum = builder.CreateAdd(
            sum, builder.CreateMul(builder.CreateTrunc(part_of(in, 1, in.type(0), parts, i), sum->getType()),
                                   builder.CreateTrunc(part_of(in, 2, in.type(1), 4, first + i), sum->getType())));
    in.write(sum);
}

} // namespace

void add_video_instructions(Table& table) {
    for (const StringRef operation : {"add", "sub", "avrg", "absdiff", "min", "max", "set", "shl", "shr"})
        for (const unsigned parts : {1U, 2U, 4U})
            table["v" + operation.str() + (parts == 1 ? "" : std::to_string(parts))] = {
                [=](Instruction& in) { video(in, operation, parts); }};
    table.insert({{"dp4a", {[](Instruction& in) { dot_product(in, 4); }}},
                  {"dp2a", {[](Instruction& in) { dot_product(in, 2); }}}});
}

} // namespace ki::compiler::ptx
