// PTX's arithmetic on floats, and its conversions. An approximate instruction gets the exact function.
#include "compiler/cuda/ptx.hpp"
#include "support/error.hpp"

#include <cmath>

#include <llvm/ADT/SmallVectorExtras.h>

namespace ki::compiler::ptx {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Value;

Value* like(Value* other, double number) { return llvm::ConstantFP::get(other->getType(), number); }

/// The suffix by which built-ins name a rounding. It is empty for the nearest.
StringRef suffix_for(StringRef rounding) {
    if (rounding.starts_with("rz")) return "_rtz";
    if (rounding.starts_with("rm")) return "_rtn";
    return rounding.starts_with("rp") ? "_rtp" : "";
}

/// What an instruction's modifiers do to its operands and its result.
class Modifiers {
public:
    explicit Modifiers(Instruction& in)
        : m_in(in), m_flushes(in.take("ftz")), m_saturates(in.take("sat")), m_rectifies(in.take("relu")) {}

    bool saturates() const { return m_saturates; }

    Value* operand(Value* value) const {
        if (!m_flushes || !(value->getType()->isFloatTy() || value->getType()->isHalfTy())) return value;
        Value* is_tiny = m_in.builder.CreateFCmpOLT(m_in.call("fabs", {value}),
                                                    like(value, value->getType()->isHalfTy() ? 0x1p-14 : 0x1p-126));
        return m_in.builder.CreateSelect(is_tiny, m_in.call("copysign", {like(value, 0), value}), value);
    }

    Value* result(Value* value) const {
        if (m_saturates) value = m_in.call("fmin", {m_in.call("fmax", {value, like(value, 0)}), like(value, 1)});
        return operand(m_rectifies ? m_in.call("maximum", {value, like(value, 0)}) : value);
    }

private:
    Instruction& m_in;
    bool m_flushes;
    bool m_saturates;
    bool m_rectifies;
};

/// Of the floats on either side of a number, the one whose last bit is set. Rounding that again is exact.
Value* to_odd(Instruction& in, const std::string& builtin, ArrayRef<Value*> operands, bool is_signed = false) {
    auto& builder = in.builder;
    Value* down = in.call(builtin + "_rtn", operands, builder.getFloatTy(), is_signed);
    Value* is_odd = builder.CreateTrunc(builder.CreateBitCast(down, builder.getInt32Ty()), builder.getInt1Ty());
    return builder.CreateSelect(is_odd, down, in.call(builtin + "_rtp", operands, builder.getFloatTy(), is_signed));
}

using Function = std::function<Value*(Instruction&, ArrayRef<Value*>, StringRef suffix)>;

void add_row(Table& table, const std::string& name, unsigned operands, const Function& function) {
    const Row on_integers = table.contains(name) ? table.at(name) : Row{};
    table[name].translate = [=](Instruction& in) {
        if (!in.type().is_float() && on_integers.translate) return on_integers.translate(in);
        if (!in.type().is_float()) throw Unsupported("its type");
        const StringRef suffix = suffix_for(in.take({"rn", "rz", "rm", "rp", "approx", "full"}));
        const Modifiers modifiers(in);
        llvm::SmallVector<Value*> values;
        for (unsigned i = 1; i <= operands; ++i) values.push_back(in.read(i, in.type().as_bits()));
        in.write(for_each_packed(in, in.type(), values, [&](ArrayRef<Value*> scalars) {
            return modifiers.result(
                function(in, llvm::map_to_vector(scalars, [&](Value* x) { return modifiers.operand(x); }), suffix));
        }));
    };
}

Function builtin(const char* name) {
    return [name](Instruction& in, ArrayRef<Value*> x, StringRef suffix) { return in.call(name + suffix, x); };
}

Value* rounded(Instruction& in, llvm::Instruction::BinaryOps opcode, const char* name, Value* a, Value* b,
               StringRef suffix) {
    return suffix.empty() ? in.builder.CreateBinOp(opcode, a, b) : in.call(name + suffix, {a, b});
}

Value* fused(Instruction& in, ArrayRef<Value*> x, StringRef suffix) {
    return in.type().kind == Type::Kind::Bfloat ? to_odd(in, "fma", x) : in.call("fma" + suffix, x);
}

Value* to_bfloat(Instruction& in, Value* value, Type from, StringRef suffix) {
    auto& builder = in.builder;
    if (!value->getType()->isFloatTy()) value = to_odd(in, "convert_float", {value}, from.is_signed());
    if (suffix.empty()) return value;
    Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
    Value* goes_outward = builder.CreateFCmpOGT(suffix == "_rtn" ? builder.CreateFNeg(value) : value, like(value, 0));
    if (suffix != "_rtz")
        bits = builder.CreateSelect(goes_outward, builder.CreateAdd(bits, builder.getInt32(0xffff)), bits);
    Value* cut = builder.CreateBitCast(builder.CreateAnd(bits, 0xffff0000), value->getType());
    return builder.CreateSelect(builder.CreateFCmpUNO(value, value), value, cut);
}

void convert(Instruction& in) {
    const Type to = in.type(0);
    const Type from = in.type(1);
    const StringRef rounding = in.take({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
    const StringRef suffix = suffix_for(rounding);
    const Modifiers modifiers(in);
    if (from.packed > 1) throw Unsupported("its type");
    if (!to.is_float()) {
        const std::string name = std::string(to.is_signed() ? "convert_int" : "convert_uint") +
                                 (from.is_float() || modifiers.saturates() ? "_sat" : "");
        return in.write(in.call(name + (suffix.empty() ? "_rte" : suffix), {modifiers.operand(in.read(1, from))},
                                in.llvm_type(to), from.is_signed()),
                        0, to.is_signed());
    }
    // The last operand goes to the low half.
    std::size_t next = to.packed;
    in.write(for_each_packed(in, to, {}, [&](ArrayRef<Value*>) {
        Value* value = modifiers.operand(in.read(next--, from));
        if (rounding.ends_with("i"))
            value =
                in.call(suffix.empty() ? "rint" : (suffix == "_rtz" ? "trunc" : (suffix == "_rtn" ? "floor" : "ceil")),
                        {value});
        return modifiers.result(to.kind == Type::Kind::Bfloat ? to_bfloat(in, value, from, suffix)
                                                              : in.call("convert_float" + suffix, {value},
                                                                        in.llvm_type(to.scalar()), from.is_signed()));
    }));
}

void test_class(Instruction& in) {
    const StringRef name = in.take({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    const std::map<StringRef, llvm::FPClassTest> classes{{"finite", llvm::fcFinite},
                                                         {"infinite", llvm::fcInf},
                                                         {"number", ~llvm::fcNan},
                                                         {"notanumber", llvm::fcNan},
                                                         {"normal", llvm::fcNormal | llvm::fcZero},
                                                         {"subnormal", llvm::fcSubnormal}};
    if (name.empty()) throw Unsupported("its class");
    in.write(in.builder.createIsFPClass(in.read(1), classes.at(name)));
}

/// With .NaN, a NaN wins.
void add_extreme(Table& table, const std::string& name) {
    Table with_nan;
    add_row(with_nan, name, 2, builtin(name == "min" ? "minimum" : "maximum"));
    add_row(table, name, 2, builtin(name == "min" ? "fmin" : "fmax"));
    table[name].translate = [plain = table[name].translate, other = with_nan[name].translate](Instruction& in) {
        (in.take("NaN") ? other : plain)(in);
    };
}

} // namespace

void add_float_instructions(Table& table) {
    using In = Instruction&;
    using enum llvm::Instruction::BinaryOps;
    add_row(table, "add", 2,
            [](In in, auto x, StringRef suffix) { return rounded(in, FAdd, "add", x[0], x[1], suffix); });
    add_row(table, "sub", 2, [](In in, auto x, StringRef suffix) {
        return rounded(in, FAdd, "add", x[0], in.builder.CreateFNeg(x[1]), suffix);
    });
    add_row(table, "mul", 2,
            [](In in, auto x, StringRef suffix) { return rounded(in, FMul, "mul", x[0], x[1], suffix); });
    add_row(table, "div", 2,
            [](In in, auto x, StringRef suffix) { return rounded(in, FDiv, "div", x[0], x[1], suffix); });
    add_row(table, "rcp", 1,
            [](In in, auto x, StringRef suffix) { return rounded(in, FDiv, "div", like(x[0], 1), x[0], suffix); });
    add_row(table, "neg", 1, [](In in, auto x, StringRef) { return in.builder.CreateFNeg(x[0]); });
    add_row(table, "copysign", 2, [](In in, auto x, StringRef) { return in.call("copysign", {x[1], x[0]}); });
    add_row(table, "fma", 3, fused);
    add_row(table, "mad", 3, fused);
    add_extreme(table, "min");
    add_extreme(table, "max");
    for (const auto& [name, function] : {std::pair("abs", "fabs"),
                                         {"sqrt", "sqrt"},
                                         {"rsqrt", "rsqrt"},
                                         {"sin", "sin"},
                                         {"cos", "cos"},
                                         {"lg2", "log2"},
                                         {"ex2", "exp2"},
                                         {"tanh", "tanh"}})
        add_row(table, name, 1, builtin(function));
    table.insert({{"cvt", {convert}}, {"testp", {test_class}}});
}

} // namespace ki::compiler::ptx
