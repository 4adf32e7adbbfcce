#include "compiler/cuda/ptx.hpp"

#include "compiler/cuda/passes.hpp"
#include "compiler/passes/passes.hpp"
#include "ir/cuda.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ki::compiler::ptx {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::IRBuilder;
using llvm::StringRef;
using llvm::Value;

/// The names of one asm statement. A register is a variable; an operand that is a constant stays one.
class Registers {
public:
    explicit Registers(llvm::Function& function) : m_function(function), m_scopes(1) {}

    void open() { m_scopes.emplace_back(); }
    void close() { m_scopes.resize(std::max<std::size_t>(m_scopes.size() - 1, 1)); }
    void bind(const std::string& name, Value* value) { m_scopes.back()[name] = value; }

    AllocaInst* declare(const std::string& name, llvm::Type* type) {
        BasicBlock& entry = m_function.getEntryBlock();
        AllocaInst* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
        bind(name, variable);
        return variable;
    }

    Value* find(StringRef name) const {
        for (const auto& scope : llvm::reverse(m_scopes))
            if (const auto found = scope.find(name.str()); found != scope.end()) return found->second;
        return nullptr;
    }

    BasicBlock* label(const std::string& name) {
        BasicBlock*& block = m_labels[name];
        return block ? block : block = BasicBlock::Create(m_function.getContext(), "", &m_function);
    }

private:
    llvm::Function& m_function;
    std::vector<std::map<std::string, Value*>> m_scopes;
    std::map<std::string, BasicBlock*> m_labels;
};

namespace {

/// The same bits in another type.
Value* coerce(IRBuilder<>& builder, Value* value, llvm::Type* to, bool is_signed = false) {
    if (value->getType() == to) return value;
    const auto bits_of = [&](llvm::Type* type) {
        return builder.getIntNTy(type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue());
    };
    value = builder.CreateBitOrPointerCast(value, bits_of(value->getType()));
    if (to->isIntegerTy(1)) return builder.CreateIsNotNull(value);
    return builder.CreateBitOrPointerCast(builder.CreateIntCast(value, bits_of(to), is_signed), to);
}

Value* literal(IRBuilder<>& builder, StringRef text, llvm::Type* type) {
    const bool is_negative = text.consume_front("-");
    std::uint64_t bits = 0;
    if ((text.starts_with_insensitive("0f") || text.starts_with_insensitive("0d")) &&
        !text.drop_front(2).getAsInteger(16, bits)) {
        Value* real = coerce(builder, builder.getInt64(bits),
                             llvm::toLower(text[1]) == 'f' ? builder.getFloatTy() : builder.getDoubleTy());
        if (is_negative) real = builder.CreateFNeg(real);
        return type->isFloatingPointTy() ? builder.CreateFPCast(real, type) : real;
    }
    if (double real = 0; type->isFloatingPointTy() && !text.getAsDouble(real))
        return llvm::ConstantFP::get(type, is_negative ? -real : real);
    return text.rtrim('U').getAsInteger(0, bits) ? nullptr : builder.getInt64(is_negative ? -bits : bits);
}

const Table& table() {
    static const Table rows = [] {
        Table all;
        for (const auto add : {add_integer_instructions, add_float_instructions, add_video_instructions,
                               add_memory_instructions, add_warp_instructions})
            add(all);
        return all;
    }();
    return rows;
}

void declare(IRBuilder<>& builder, Registers& registers, const Statement& statement) {
    constexpr unsigned max_count = 4096;
    const std::optional<Type> type = type_named(statement.parts[0]);
    if (!type) throw Unsupported("registers of this type");
    for (const Operand& operand : statement.operands) {
        // r<3> stands for r0, r1 and r2.
        const auto [name, rest] = StringRef(operand.words[0]).split('<');
        unsigned count = 0;
        if (rest.drop_back(rest.empty() ? 0 : 1).getAsInteger(10, count))
            registers.declare(name.str(), builder.getIntNTy(type->as_bits().bits));
        for (unsigned i = 0; i < std::min(count, max_count); ++i)
            registers.declare(name.str() + std::to_string(i), builder.getIntNTy(type->as_bits().bits));
    }
}

void translate(IRBuilder<>& builder, Registers& registers, const Statement& statement) {
    const auto row = table().find(statement.parts[0]);
    if (row == table().end()) throw Unsupported("");
    Instruction in(builder, registers, statement);
    BasicBlock* after = nullptr;
    if (!statement.guard.empty()) {
        const Statement test{.parts = {"guard"}, .operands = {{.words = {statement.guard}}}};
        in.guard = Instruction(builder, registers, test).read(0, predicate);
    }
    if (in.guard && !row->second.is_pure) {
        llvm::Function* function = builder.GetInsertBlock()->getParent();
        BasicBlock* taken = BasicBlock::Create(builder.getContext(), "", function);
        after = BasicBlock::Create(builder.getContext(), "", function);
        builder.CreateCondBr(std::exchange(in.guard, nullptr), taken, after);
        builder.SetInsertPoint(taken);
    }
    row->second.translate(in);
    in.finish();
    if (!after) return;
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
}

void add_statement(IRBuilder<>& builder, Registers& registers, const Statement& statement) {
    switch (statement.kind) {
    case Statement::Kind::Open: registers.open(); break;
    case Statement::Kind::Close: registers.close(); break;
    case Statement::Kind::Label:
        builder.CreateBr(registers.label(statement.parts[0]));
        builder.SetInsertPoint(registers.label(statement.parts[0]));
        if (!builder.GetInsertBlock()->empty()) throw Unsupported("a label is there twice");
        break;
    case Statement::Kind::Registers: declare(builder, registers, statement); break;
    case Statement::Kind::Instruction: translate(builder, registers, statement); break;
    }
}

/// Returns the registers of the results.
std::vector<AllocaInst*> bind_operands(IRBuilder<>& builder, Registers& registers, llvm::CallInst& call) {
    llvm::Type* const result = call.getType();
    std::vector<AllocaInst*> outputs;
    for (llvm::Type* type : result->isStructTy() ? result->subtypes() : llvm::ArrayRef(result))
        if (!type->isVoidTy()) outputs.push_back(registers.declare(fmt::format("${}", outputs.size()), type));

    llvm::InlineAsm::ConstraintInfoVector constraints;
    if (call.isInlineAsm()) constraints = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->ParseConstraints();
    for (llvm::Argument& argument : builder.GetInsertBlock()->getParent()->args()) {
        const std::size_t number = outputs.size() + argument.getArgNo();
        const std::string name = fmt::format("${}", number);
        if (Value* given = call.getArgOperand(argument.getArgNo()); llvm::isa<llvm::ConstantInt>(given))
            registers.bind(name, given);
        else builder.CreateStore(&argument, registers.declare(name, argument.getType()));
        for (const auto [output, constraint] : llvm::zip(outputs, constraints))
            if (std::cmp_equal(constraint.MatchingInput, number))
                builder.CreateStore(coerce(builder, &argument, output->getAllocatedType()), output);
    }
    return outputs;
}

void define(llvm::Function& function, llvm::CallInst& call, StringRef text) {
    IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", &function));
    Registers registers(function);
    const std::vector<AllocaInst*> outputs = bind_operands(builder, registers, call);
    for (const Statement& statement : parse(text)) {
        try {
            add_statement(builder, registers, statement);
        } catch (const Unsupported& lack) {
            const std::string opcode = llvm::join(statement.parts, ".");
            const std::string_view feature = ir::refused_cuda_feature(opcode);
            throw Unsupported(fmt::format("'{}'{}{}", opcode, feature.empty() && *lack.what() == 0 ? "" : ": ",
                                          feature.empty() ? lack.what() : feature));
        }
    }
    Value* result = call.getType()->isVoidTy() ? nullptr : llvm::PoisonValue::get(call.getType());
    for (const auto [index, output] : llvm::enumerate(outputs)) {
        Value* value = builder.CreateLoad(output->getAllocatedType(), output);
        result = call.getType()->isStructTy() ? builder.CreateInsertValue(result, value, index) : value;
    }
    builder.CreateRet(result);
    if (llvm::any_of(function, [](const BasicBlock& block) { return block.empty(); }))
        throw Unsupported("a branch to a label in another asm statement");
    llvm::EliminateUnreachableBlocks(function);
}

} // namespace

void replace(llvm::CallInst& call, StringRef text) {
    llvm::Function& function =
        *llvm::Function::Create(call.getFunctionType(), llvm::GlobalValue::InternalLinkage, "ki.ptx", call.getModule());
    try {
        define(function, call, text);
    } catch (const Unsupported& lack) {
        function.deleteBody();
        function.addFnAttr(refusal_marker, std::string("ki-emu does not support the PTX ") + lack.what());
    }
    call.setCalledFunction(&function);
    call.setAttributes({});
}

std::optional<Type> type_named(StringRef name) {
    using enum Type::Kind;
    if (name == "pred") return predicate;
    Type type;
    if (name.consume_back("x2")) type.packed = 2;
    if (name.consume_front("bf")) type.kind = Bfloat;
    else if (name.consume_front("f")) type.kind = Float;
    else if (name.consume_front("u")) type.kind = Unsigned;
    else if (name.consume_front("s")) type.kind = Signed;
    else if (!name.consume_front("b")) return std::nullopt;
    if (name.getAsInteger(10, type.bits) || !llvm::is_contained({8U, 16U, 32U, 64U}, type.bits)) return std::nullopt;
    return type.is_float() && type.bits == 8 ? std::nullopt : std::optional(type);
}

Instruction::Instruction(IRBuilder<>& own_builder, Registers& registers, const Statement& statement)
    : builder(own_builder), m_registers(registers), m_statement(statement) {
    for (const std::string& part : llvm::drop_begin(statement.parts)) {
        if (const std::optional<Type> type = type_named(part)) m_types.push_back(*type);
        else m_modifiers.emplace_back(part);
    }
}

bool Instruction::take(StringRef modifier) { return std::erase(m_modifiers, modifier) != 0; }

StringRef Instruction::take(std::initializer_list<StringRef> modifiers) {
    const auto* found = llvm::find_if(modifiers, [this](StringRef modifier) { return take(modifier); });
    return found == modifiers.end() ? "" : *found;
}

void Instruction::ignore(StringRef prefix) {
    std::erase_if(m_modifiers, [&](StringRef modifier) { return modifier.starts_with(prefix); });
}

void Instruction::finish() const {
    if (!m_modifiers.empty()) throw Unsupported("the modifier ." + m_modifiers[0].str());
}

Type Instruction::type(std::size_t index) const {
    if (index >= m_types.size()) throw Unsupported("its type");
    return m_types[index];
}

llvm::Type* Instruction::llvm_type(Type type) const {
    if (!type.is_float() || type.packed > 1) return builder.getIntNTy(type.bits * type.packed);
    if (type.bits == 64) return builder.getDoubleTy();
    return type.bits == 32 || type.kind == Type::Kind::Bfloat ? builder.getFloatTy() : builder.getHalfTy();
}

const Operand& Instruction::operand(std::size_t index) const {
    if (index >= count()) throw Unsupported("an operand is missing");
    return m_statement.operands[index];
}

Value* Instruction::read(std::size_t index, Type as, std::size_t part) {
    if (as.kind == Type::Kind::Bfloat && as.packed == 1) return from_bits(read(index, as.as_bits(), part), as);
    if (part >= operand(index).words.size()) throw Unsupported("an operand is missing");
    StringRef text = operand(index).words[part];
    const bool is_negated = text.consume_front("!");
    Value* value = m_registers.find(text);
    if (auto* variable = llvm::dyn_cast_or_null<AllocaInst>(value))
        value = builder.CreateLoad(variable->getAllocatedType(), variable);
    if (!value) value = literal(builder, text, llvm_type(as));
    if (!value) value = special_register(*this, text);
    if (!value) throw Unsupported("the operand " + text.str());
    value = coerce(builder, value, llvm_type(as), llvm::isa<llvm::Constant>(value));
    return is_negated ? builder.CreateNot(value) : value;
}

Value* Instruction::address(std::size_t index) {
    auto* base = llvm::dyn_cast_or_null<AllocaInst>(m_registers.find(operand(index).words[0]));
    if (!base ||
        base->getAllocationSize(base->getModule()->getDataLayout()) != llvm::TypeSize::getFixed(sizeof(std::uint64_t)))
        throw Unsupported("an address that is not in a register of 64 bits");
    Value* pointer = coerce(builder, builder.CreateLoad(base->getAllocatedType(), base), builder.getPtrTy());
    for (std::size_t part = 1; part < operand(index).words.size(); ++part)
        pointer = builder.CreateGEP(builder.getInt8Ty(), pointer, read(index, {Type::Kind::Signed, 64}, part));
    return pointer;
}

void Instruction::write(Value* value, std::size_t part, bool is_signed) {
    if (part >= operand(0).words.size() || operand(0).words[part] == "_") return;
    auto* variable = llvm::dyn_cast_or_null<AllocaInst>(m_registers.find(operand(0).words[part]));
    if (!variable) throw Unsupported("the operand " + operand(0).words[part]);
    value = coerce(builder, value, variable->getAllocatedType(), is_signed);
    if (guard) value = builder.CreateSelect(guard, value, builder.CreateLoad(value->getType(), variable));
    builder.CreateStore(value, variable);
}

BasicBlock* Instruction::label(std::size_t index) { return m_registers.label(operand(index).words[0]); }

Value* Instruction::from_bits(Value* bits, Type type) {
    if (type.kind == Type::Kind::Bfloat) bits = builder.CreateShl(builder.CreateZExt(bits, builder.getInt32Ty()), 16);
    return builder.CreateBitCast(bits, llvm_type(type));
}

Value* Instruction::to_bits(Value* value, Type type) {
    if (type.kind != Type::Kind::Bfloat || !value->getType()->isFloatTy())
        return coerce(builder, value, llvm_type(type.as_bits()));
    Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
    Value* half_way = builder.CreateAdd(builder.CreateAnd(builder.CreateLShr(bits, 16), 1), builder.getInt32(0x7fff));
    Value* nearest =
        builder.CreateTrunc(builder.CreateLShr(builder.CreateAdd(bits, half_way), 16), builder.getInt16Ty());
    return builder.CreateSelect(builder.CreateFCmpUNO(value, value), builder.getInt16(0x7fff), nearest);
}

Value* Instruction::call(const llvm::Twine& builtin, llvm::ArrayRef<Value*> arguments, llvm::Type* result,
                         bool is_signed) {
    return call_builtin(builder, builtin, arguments, result ? result : arguments[0]->getType(), is_signed);
}

Value* for_each_packed(Instruction& in, Type type, llvm::ArrayRef<Value*> operands,
                       llvm::function_ref<Value*(llvm::ArrayRef<Value*>)> function) {
    IRBuilder<>& builder = in.builder;
    Value* result = nullptr;
    for (unsigned shift = 0; shift < type.bits * type.packed; shift += type.bits) {
        llvm::SmallVector<Value*> scalars;
        for (Value* operand : operands)
            scalars.push_back(
                in.from_bits(builder.CreateTrunc(shift == 0 ? operand : builder.CreateLShr(operand, shift),
                                                 builder.getIntNTy(type.bits)),
                             type.scalar()));
        Value* bits = builder.CreateZExt(in.to_bits(function(scalars), type.scalar()), in.llvm_type(type.as_bits()));
        result = shift == 0 ? bits : builder.CreateOr(result, builder.CreateShl(bits, shift));
    }
    return result;
}

} // namespace ki::compiler::ptx
