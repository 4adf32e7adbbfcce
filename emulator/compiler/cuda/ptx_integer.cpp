// PTX's instructions on integers, bits and predicates.
#include "compiler/cuda/passes.hpp"
#include "compiler/cuda/ptx.hpp"
#include "support/error.hpp"

namespace ki::compiler::ptx {
namespace {

using llvm::StringRef;
using llvm::Value;
using Opcode = llvm::Instruction::BinaryOps;

Value* like(Value* other, std::uint64_t number) { return llvm::ConstantInt::get(other->getType(), number); }

/// A row whose result has the sign of its type.
Row computing(std::function<Value*(Instruction&)> function) {
    return {[function = std::move(function)](Instruction& in) { in.write(function(in), 0, in.type().is_signed()); }};
}

Row each(unsigned operands, std::function<Value*(Instruction&, llvm::ArrayRef<Value*>)> function) {
    return computing([operands, function = std::move(function)](Instruction& in) {
        llvm::SmallVector<Value*> values;
        for (unsigned i = 1; i <= operands; ++i) values.push_back(in.read(i));
        return for_each_packed(in, in.type(), values, [&](llvm::ArrayRef<Value*> own) { return function(in, own); });
    });
}

Row binary(Opcode if_unsigned, Opcode if_signed) {
    return each(2, [=](Instruction& in, auto x) {
        return in.builder.CreateBinOp(in.type().is_signed() ? if_signed : if_unsigned, x[0], x[1]);
    });
}

Row builtin(const char* name, unsigned operands) {
    return each(operands, [name](Instruction& in, auto x) { return in.call(name, x, nullptr, in.type().is_signed()); });
}

/// With the carry flag, which the opcodes that end in c read, and those with .cc set.
Value* sum(Instruction& in, Value* a, Value* b, bool subtracts) {
    auto& builder = in.builder;
    if (in.take("sat")) return in.call(subtracts ? "sub_sat" : "add_sat", {a, b}, nullptr, true);
    const auto step = [&](Value* x, Value* y) {
        Value* result = subtracts ? builder.CreateSub(x, y) : builder.CreateAdd(x, y);
        return std::pair(result, subtracts ? builder.CreateICmpULT(x, y) : builder.CreateICmpULT(result, x));
    };
    auto [result, carries] = step(a, b);
    const auto flag = [&] { return thread_variable(builder, "carry"); };
    if (in.name().ends_with("c")) {
        const auto [total, again] =
            step(result, builder.CreateTrunc(builder.CreateLoad(builder.getInt64Ty(), flag()), a->getType()));
        result = total;
        carries = builder.CreateOr(carries, again);
    }
    if (in.take("cc")) builder.CreateStore(builder.CreateZExt(carries, builder.getInt64Ty()), flag());
    return result;
}

Row adding(bool subtracts) {
    return {each(2, [subtracts](Instruction& in, auto x) { return sum(in, x[0], x[1], subtracts); }).translate, false};
}

Value* product(Instruction& in) {
    auto& builder = in.builder;
    const Type type = in.type();
    const StringRef half = in.take({"lo", "hi", "wide"});
    Value* a = in.read(1);
    Value* b = in.read(2);
    if (in.name().ends_with("24")) {
        const auto widened = [&](Value* x) {
            return builder.CreateIntCast(builder.CreateTrunc(x, builder.getIntNTy(24)), builder.getInt64Ty(),
                                         type.is_signed());
        };
        return builder.CreateTrunc(builder.CreateLShr(builder.CreateMul(widened(a), widened(b)), half == "hi" ? 16 : 0),
                                   a->getType());
    }
    if (half == "hi") return in.call("mul_hi", {a, b}, nullptr, type.is_signed());
    llvm::Type* result = builder.getIntNTy(half == "wide" ? 2 * type.bits : type.bits);
    return builder.CreateMul(builder.CreateIntCast(a, result, type.is_signed()),
                             builder.CreateIntCast(b, result, type.is_signed()));
}

Value* multiply_add(Instruction& in) {
    Value* result = product(in);
    return sum(in, result, in.read(3, {in.type().kind, result->getType()->getIntegerBitWidth()}), false);
}

/// A count beyond the width shifts all bits out.
Value* shifted(Instruction& in, Opcode opcode, Value* value, Value* count) {
    auto& builder = in.builder;
    const unsigned bits = value->getType()->getIntegerBitWidth();
    Value* fits = builder.CreateICmpULT(count, like(count, bits));
    Value* result = builder.CreateBinOp(
        opcode, value,
        builder.CreateZExtOrTrunc(builder.CreateSelect(fits, count, like(count, bits - 1)), value->getType()));
    return opcode == Opcode::AShr ? result : builder.CreateSelect(fits, result, like(value, 0));
}

Value* low_bits(Instruction& in, Value* ones, Value* count) {
    return in.builder.CreateNot(shifted(in, Opcode::Shl, llvm::Constant::getAllOnesValue(ones->getType()), count));
}

Value* field_operand(Instruction& in, std::size_t index) { return in.builder.CreateAnd(in.read(index, word), 0xff); }

Value* extract_field(Instruction& in) {
    auto& builder = in.builder;
    Value* length = field_operand(in, 3);
    Value* moved = shifted(in, in.type().is_signed() ? Opcode::AShr : Opcode::LShr, in.read(1), field_operand(in, 2));
    Value* mask = low_bits(in, moved, length);
    Value* field = builder.CreateAnd(moved, mask);
    if (!in.type().is_signed()) return field;
    Value* sign = builder.CreateAnd(field, builder.CreateXor(mask, builder.CreateLShr(mask, 1)));
    return builder.CreateSelect(builder.CreateIsNull(sign), field, builder.CreateOr(field, builder.CreateNot(mask)));
}

Value* insert_field(Instruction& in) {
    auto& builder = in.builder;
    Value* start = field_operand(in, 3);
    Value* into = in.read(2);
    Value* mask = shifted(in, Opcode::Shl, low_bits(in, into, field_operand(in, 4)), start);
    return builder.CreateOr(builder.CreateAnd(shifted(in, Opcode::Shl, in.read(1), start), mask),
                            builder.CreateAnd(into, builder.CreateNot(mask)));
}

Value* count_operand(Instruction& in, std::size_t index, bool clamps) {
    Value* count = in.read(index, word);
    return clamps ? in.call("min", {count, like(count, 32)}) : in.builder.CreateAnd(count, 31);
}

Value* make_mask(Instruction& in) {
    const bool clamps = in.take({"clamp", "wrap"}) == "clamp";
    Value* start = count_operand(in, 1, clamps);
    return shifted(in, Opcode::Shl, low_bits(in, start, count_operand(in, 2, clamps)), start);
}

/// The second operand below the third.
Value* joined(Instruction& in) {
    auto& builder = in.builder;
    return builder.CreateOr(builder.CreateZExt(in.read(1), builder.getInt64Ty()),
                            builder.CreateShl(builder.CreateZExt(in.read(2), builder.getInt64Ty()), 32));
}

Value* funnel_shift(Instruction& in) {
    auto& builder = in.builder;
    Value* count =
        builder.CreateZExt(count_operand(in, 3, in.take({"clamp", "wrap"}) == "clamp"), builder.getInt64Ty());
    if (in.take({"l", "r"}) == "l") count = builder.CreateSub(like(count, 32), count);
    return builder.CreateTrunc(builder.CreateLShr(joined(in), count), builder.getInt32Ty());
}

Value* permute(Instruction& in) {
    auto& builder = in.builder;
    Value* bytes = joined(in);
    Value* result = builder.getInt32(0);
    for (unsigned i = 0; i < 4; ++i) {
        Value* selector = builder.CreateLShr(in.read(3), 4 * i);
        Value* shift = builder.CreateZExt(builder.CreateShl(builder.CreateAnd(selector, 7), 3), builder.getInt64Ty());
        Value* byte = builder.CreateTrunc(builder.CreateLShr(bytes, shift), builder.getInt8Ty());
        byte = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(selector, 8)), byte,
                                    builder.CreateAShr(byte, 7));
        result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(byte, result->getType()), 8 * i));
    }
    return result;
}

Value* by_truth_table(Instruction& in) {
    auto& builder = in.builder;
    const auto* table = llvm::dyn_cast<llvm::ConstantInt>(in.read(4));
    if (!table) throw Unsupported("a table that is no constant");
    Value* result = builder.getInt32(0);
    for (unsigned row = 0; row < 8; ++row) {
        const auto input = [&](unsigned index) {
            return ((row >> (3 - index)) & 1U) != 0 ? in.read(index) : builder.CreateNot(in.read(index));
        };
        if (table->getValue()[row])
            result = builder.CreateOr(builder.CreateAnd({input(1), input(2), input(3)}), result);
    }
    return result;
}

Value* find_top_bit(Instruction& in) {
    auto& builder = in.builder;
    const unsigned last = in.type().bits - 1;
    Value* value = in.read(1);
    if (in.type().is_signed()) value = builder.CreateXor(value, builder.CreateAShr(value, last));
    Value* zeros = in.call("clz", {value}, builder.getInt32Ty());
    return builder.CreateSelect(builder.CreateIsNull(value), builder.getInt32(UINT32_MAX),
                                in.take("shiftamt") ? zeros : builder.CreateSub(builder.getInt32(last), zeros));
}

/// The place of the n-th set bit from a base on, upward or downward.
Value* find_nth_bit(Instruction& in) {
    auto& builder = in.builder;
    Value* offset = in.read(3);
    Value* is_down = builder.CreateIsNeg(offset);
    Value* base = builder.CreateAnd(in.read(2), 31);
    Value* bits = builder.CreateSelect(is_down, in.call("bitreverse", {in.read(1)}), in.read(1));
    Value* first = builder.CreateSelect(is_down, builder.CreateXor(base, 31), base);
    bits = builder.CreateAnd(builder.CreateLShr(bits, first),
                             builder.CreateSelect(builder.CreateIsNull(offset), like(bits, 1), like(bits, UINT32_MAX)));
    Value* wanted = in.call("max", {in.call("abs", {offset}, nullptr, true), like(bits, 1)});
    // A binary search for the most low bits among which too few are set.
    Value* place = like(bits, 0);
    for (unsigned step = 16; step > 0; step /= 2) {
        Value* further = builder.CreateAdd(place, like(bits, step));
        Value* count = in.call("popcount", {builder.CreateAnd(bits, low_bits(in, bits, further))});
        place = builder.CreateSelect(builder.CreateICmpULT(count, wanted), further, place);
    }
    return builder.CreateSelect(
        builder.CreateICmpULT(in.call("popcount", {bits}), wanted), like(bits, UINT32_MAX),
        builder.CreateSelect(is_down, builder.CreateSub(base, place), builder.CreateAdd(base, place)));
}

/// It also packs a vector into a register, and unpacks one.
void move(Instruction& in) {
    auto& builder = in.builder;
    const Type type = in.type();
    if (const auto parts = static_cast<unsigned>(in.operand(1).words.size()); parts > 1) {
        Value* packed = llvm::Constant::getNullValue(in.llvm_type(type.as_bits()));
        for (unsigned i = 0; i < parts; ++i) {
            Value* part = builder.CreateZExt(in.read(1, {Type::Kind::Bits, type.bits / parts}, i), packed->getType());
            packed = builder.CreateOr(builder.CreateShl(part, i * type.bits / parts), packed);
        }
        return in.write(packed);
    }
    Value* value = in.read(1);
    const auto parts = static_cast<unsigned>(in.operand(0).words.size());
    if (parts == 1) return in.write(value);
    for (unsigned i = 0; i < parts; ++i)
        in.write(builder.CreateTrunc(builder.CreateLShr(in.to_bits(value, type), i * type.bits / parts),
                                     builder.getIntNTy(type.bits / parts)),
                 i);
}

/// Returns the outcome for each packed scalar and, after that of a single one, its opposite; all combined with a
/// further predicate.
std::array<Value*, 2> comparisons(Instruction& in, Type type) {
    auto& builder = in.builder;
    const StringRef how = take_comparison(in);
    std::array<Value*, 2> outcomes{};
    auto* next = outcomes.begin();
    for_each_packed(in, type, {in.read(1, type.as_bits()), in.read(2, type.as_bits())},
                    [&](llvm::ArrayRef<Value*> x) { return *next++ = compare(in, how, x[0], x[1], type); });
    in.take("ftz");
    if (type.packed == 1) outcomes[1] = builder.CreateNot(outcomes[0]);
    if (const StringRef with = in.take({"and", "or", "xor"}); !with.empty())
        for (Value*& outcome : outcomes)
            outcome = builder.CreateBinOp(with == "and" ? Opcode::And : (with == "or" ? Opcode::Or : Opcode::Xor),
                                          outcome, in.read(3, predicate));
    return outcomes;
}

void set_predicates(Instruction& in) {
    for (const auto [part, outcome] : llvm::enumerate(comparisons(in, in.type()))) in.write(outcome, part);
}

void set_number(Instruction& in) {
    Type result = in.type(0);
    const std::array outcomes = comparisons(in, in.type(1));
    if (in.type(1).packed > 1) result = {result.kind, 16, 2};
    const auto* next = outcomes.begin();
    in.write(for_each_packed(in, result, {}, [&](llvm::ArrayRef<Value*>) {
        llvm::Type* scalar = in.llvm_type(result.scalar());
        return result.is_float() ? in.builder.CreateSelect(*next++, llvm::ConstantFP::get(scalar, 1),
                                                           llvm::ConstantFP::get(scalar, 0))
                                 : in.builder.CreateSExt(*next++, scalar);
    }));
}

Value* select_by_sign(Instruction& in) {
    Value* sign = in.read(3, in.type(1));
    return in.builder.CreateSelect(compare(in, "ge", sign, llvm::Constant::getNullValue(sign->getType()), in.type(1)),
                                   in.read(1), in.read(2));
}

} // namespace

StringRef take_comparison(Instruction& in) {
    return in.take({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu",
                    "geu", "num", "nan"});
}

Value* compare(Instruction& in, StringRef how, Value* a, Value* b, Type type) {
    using Test = llvm::CmpInst;
    struct Comparison {
        StringRef name;
        StringRef unsigned_name;
        Test::Predicate on_floats;
        Test::Predicate on_unsigned;
    };
    constexpr std::array rows{
        Comparison{"eq", "eq", Test::FCMP_OEQ, Test::ICMP_EQ},  Comparison{"ne", "ne", Test::FCMP_ONE, Test::ICMP_NE},
        Comparison{"lt", "lo", Test::FCMP_OLT, Test::ICMP_ULT}, Comparison{"le", "ls", Test::FCMP_OLE, Test::ICMP_ULE},
        Comparison{"gt", "hi", Test::FCMP_OGT, Test::ICMP_UGT}, Comparison{"ge", "hs", Test::FCMP_OGE, Test::ICMP_UGE}};
    if (type.is_float() && (how == "num" || how == "nan"))
        return in.builder.CreateCmp(how == "num" ? Test::FCMP_ORD : Test::FCMP_UNO, a, b);
    const bool is_unordered = how.consume_back("u");
    for (const Comparison& row : rows) {
        if (how != row.name && how != row.unsigned_name) continue;
        if (type.is_float())
            return in.builder.CreateCmp(is_unordered ? Test::getUnorderedPredicate(row.on_floats) : row.on_floats, a,
                                        b);
        return in.builder.CreateCmp(
            type.is_signed() && how == row.name ? llvm::ICmpInst::getSignedPredicate(row.on_unsigned) : row.on_unsigned,
            a, b);
    }
    throw Unsupported("its comparison");
}

void add_integer_instructions(Table& table) {
    using In = Instruction&;
    table.insert({
        {"add", adding(false)},
        {"addc", adding(false)},
        {"sub", adding(true)},
        {"subc", adding(true)},
        {"mul", computing(product)},
        {"mul24", computing(product)},
        {"mad", {computing(multiply_add).translate, false}},
        {"madc", {computing(multiply_add).translate, false}},
        {"mad24", computing(multiply_add)},
        {"sad", each(3,
                     [](In in, auto x) {
                         return in.builder.CreateAdd(in.call("abs_diff", {x[0], x[1]}, nullptr, in.type().is_signed()),
                                                     x[2]);
                     })},
        {"div", binary(Opcode::UDiv, Opcode::SDiv)},
        {"rem", binary(Opcode::URem, Opcode::SRem)},
        {"abs", builtin("abs", 1)},
        {"neg", each(1, [](In in, auto x) { return in.builder.CreateNeg(x[0]); })},
        {"min", builtin("min", 2)},
        {"max", builtin("max", 2)},
        {"popc", builtin("popcount", 1)},
        {"clz", builtin("clz", 1)},
        {"brev", builtin("bitreverse", 1)},
        {"bfind", computing(find_top_bit)},
        {"fns", computing(find_nth_bit)},
        {"bfe", computing(extract_field)},
        {"bfi", computing(insert_field)},
        {"bmsk", computing(make_mask)},
        {"and", binary(Opcode::And, Opcode::And)},
        {"or", binary(Opcode::Or, Opcode::Or)},
        {"xor", binary(Opcode::Xor, Opcode::Xor)},
        {"not", each(1, [](In in, auto x) { return in.builder.CreateNot(x[0]); })},
        {"cnot",
         each(1, [](In in, auto x) { return in.builder.CreateZExt(in.builder.CreateIsNull(x[0]), x[0]->getType()); })},
        {"lop3", computing(by_truth_table)},
        {"shl", computing([](In in) { return shifted(in, Opcode::Shl, in.read(1), in.read(2, word)); })},
        {"shr", computing([](In in) {
             return shifted(in, in.type().is_signed() ? Opcode::AShr : Opcode::LShr, in.read(1), in.read(2, word));
         })},
        {"shf", computing(funnel_shift)},
        {"prmt", computing(permute)},
        {"mov", {move}},
        {"setp", {set_predicates}},
        {"set", {set_number}},
        {"selp",
         computing([](In in) { return in.builder.CreateSelect(in.read(3, predicate), in.read(1), in.read(2)); })},
        {"slct", computing(select_by_sign)},
    });
}

} // namespace ki::compiler::ptx
