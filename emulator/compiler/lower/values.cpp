#include "compiler/lower/values.hpp"

#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr std::size_t max_scalars = 1U << 16U;

bool is_handle(const Type* type) {
    return type->isTargetExtTy() && is_contained({"spirv.Event", "spirv.DeviceEvent", "spirv.Queue", "spirv.ReserveId"},
                                                 type->getTargetExtName());
}

void append_scalars(Type* type, std::vector<NumberType>& scalars) {
    if (type->isStructTy()) {
        for (Type* member : type->subtypes()) append_scalars(member, scalars);
    } else if (type->isArrayTy() || type->isVectorTy()) {
        const std::uint64_t count =
            type->isArrayTy() ? type->getArrayNumElements() : cast<FixedVectorType>(type)->getNumElements();
        for (std::uint64_t i = 0; i < count; ++i) append_scalars(type->getContainedType(0), scalars);
    } else if (type->isPointerTy() || is_handle(type)) {
        scalars.push_back(uint64);
    } else if (type->isIntegerTy() && type->getIntegerBitWidth() <= 64) {
        scalars.push_back({NumberType::Kind::Unsigned, type->getIntegerBitWidth()});
    } else if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) {
        scalars.push_back({NumberType::Kind::Float, type->getScalarSizeInBits()});
    } else if (!type->isVoidTy()) {
        std::string name;
        raw_string_ostream(name) << *type;
        throw Unsupported("ki-emu does not support values of the type " + name);
    }
    if (scalars.size() > max_scalars) throw Unsupported("a value has too many members");
}

/// The place of a member among the scalars of its aggregate.
std::ptrdiff_t scalars_before(Type* type, ArrayRef<unsigned> path) {
    std::ptrdiff_t count = 0;
    for (const unsigned index : path) {
        for (unsigned i = 0; i < index; ++i) count += std::ssize(scalars_of(ExtractValueInst::getIndexedType(type, i)));
        type = ExtractValueInst::getIndexedType(type, index);
    }
    return count;
}

Number compare(CmpInst::Predicate predicate, Number a, Number b) {
    if (CmpInst::isSigned(predicate)) {
        a = a.as_signed();
        b = b.as_signed();
    }
    switch (predicate) {
    case CmpInst::ICMP_EQ:
    case CmpInst::FCMP_OEQ: return a == b;
    case CmpInst::ICMP_NE:
    case CmpInst::FCMP_UNE: return a != b;
    case CmpInst::ICMP_ULT:
    case CmpInst::ICMP_SLT:
    case CmpInst::FCMP_OLT: return a < b;
    case CmpInst::ICMP_ULE:
    case CmpInst::ICMP_SLE:
    case CmpInst::FCMP_OLE: return a <= b;
    case CmpInst::ICMP_UGT:
    case CmpInst::ICMP_SGT:
    case CmpInst::FCMP_OGT: return a > b;
    case CmpInst::ICMP_UGE:
    case CmpInst::ICMP_SGE:
    case CmpInst::FCMP_OGE: return a >= b;
    case CmpInst::FCMP_ONE: return (a < b) | (a > b);
    case CmpInst::FCMP_ORD: return (a < b) | (a >= b);
    case CmpInst::FCMP_FALSE: return constant(*a.builder, boolean, 0);
    default: return !compare(CmpInst::getInversePredicate(predicate), a, b);
    }
}

/// For an operation that carries `undefined_marker`.
Number marked_operation(unsigned opcode, Number a, Number b) {
    using enum ir::Precondition::Kind;
    switch (opcode) {
    case Instruction::Add: return apply_if({NoSignedWrap}, ir::Op::Add, a, b);
    case Instruction::Sub: return apply_if({NoSignedWrap}, ir::Op::Sub, a, b);
    case Instruction::Mul: return apply_if({NoSignedWrap}, ir::Op::Mul, a, b);
    case Instruction::Shl: return apply_if({ShiftCount}, ir::Op::Shl, a, b);
    default: return apply_if({ShiftCount}, opcode == Instruction::AShr ? ir::Op::ShrS : ir::Op::ShrU, a, b);
    }
}

Number scalar_operation(const Operator& operation, Number a, Number b, NumberType result) {
    if (const auto* instruction = dyn_cast<Instruction>(&operation);
        instruction && instruction->hasMetadata(undefined_marker))
        return marked_operation(operation.getOpcode(), a, b);
    switch (operation.getOpcode()) {
    case Instruction::FNeg: return -a;
    case Instruction::Add:
    case Instruction::FAdd: return a + b;
    case Instruction::Sub:
    case Instruction::FSub: return a - b;
    case Instruction::Mul:
    case Instruction::FMul: return a * b;
    case Instruction::UDiv:
    case Instruction::FDiv: return a / b;
    case Instruction::URem:
    case Instruction::FRem: return a % b;
    case Instruction::SDiv: return a.as_signed() / b.as_signed();
    case Instruction::SRem: return a.as_signed() % b.as_signed();
    case Instruction::Shl: return a << b;
    case Instruction::LShr: return a >> b;
    case Instruction::AShr: return a.as_signed() >> b;
    case Instruction::And: return a & b;
    case Instruction::Or: return a | b;
    case Instruction::Xor: return a ^ b;
    case Instruction::ICmp:
    case Instruction::FCmp: return compare(cast<CmpInst>(operation).getPredicate(), a, b);
    case Instruction::SExt:
    case Instruction::SIToFP: return convert(a.as_signed(), result);
    case Instruction::FPToSI:
        return convert_if_fits(a, result.with(NumberType::Kind::Signed), result.with(NumberType::Kind::Signed));
    case Instruction::FPToUI: return convert_if_fits(a, result, result);
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::FPTrunc:
    case Instruction::FPExt:
    case Instruction::UIToFP:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr: return convert(a, result);
    default:
        throw Unsupported(std::string("ki-emu does not support the operation '") +
                          Instruction::getOpcodeName(operation.getOpcode()) + "'");
    }
}

} // namespace

std::vector<NumberType> scalars_of(Type* type) {
    std::vector<NumberType> scalars;
    append_scalars(type, scalars);
    return scalars;
}

Numbers Values::numbers(const Value& value) {
    if (value.getType()->isPointerTy()) return {pointer(value).address()};
    if (isa<ConstantExpr>(value)) compute(cast<Operator>(value));
    else if (const auto* known = dyn_cast<Constant>(&value)) return constant_numbers(*known);
    return m_numbers.at(&value);
}

Pointer Values::pointer(const Value& value) {
    if (isa<GlobalVariable, AllocaInst, llvm::Argument>(value)) return m_objects.start_of(value);
    if (const auto* function = dyn_cast<Function>(&value))
        return Pointer::from_address(constant(m_builder, uint64, address_of(*function)));
    if (isa<ConstantExpr>(value)) compute(cast<Operator>(value));
    else if (isa<Constant>(value)) return {.builder = &m_builder};
    return m_pointers.at(&value);
}

Numbers Values::constant_numbers(const Constant& value) {
    if (isa<UndefValue>(value)) return unwritten(value.getType());
    const std::vector<NumberType> types = scalars_of(value.getType());
    if (const auto* integer = dyn_cast<ConstantInt>(&value))
        return {constant(m_builder, types[0], integer->getZExtValue())};
    if (const auto* real = dyn_cast<ConstantFP>(&value))
        return {constant(m_builder, types[0], real->getValue().bitcastToAPInt().getZExtValue())};
    if (isa<ConstantTargetNone>(value)) return {constant(m_builder, uint64, 0)};
    Numbers result;
    for (unsigned i = 0; result.size() < types.size(); ++i)
        append_range(result, numbers(*value.getAggregateElement(i)));
    return result;
}

Numbers Values::unwritten(Type* type, const ir::Variable& variable) {
    std::vector<ir::Variable>& variables = m_builder.kernel().variables;
    const std::uint32_t index =
        m_variables.try_emplace({variable.name, variable.declaration, variable.is_scalar}, variables.size())
            .first->second;
    if (index == variables.size()) variables.push_back(variable);
    Numbers result;
    for (const NumberType scalar : scalars_of(type)) {
        const auto [entry, is_new] = m_unwritten.try_emplace({index, scalar.registers(), scalar.bits});
        if (is_new)
            entry->second = m_builder.preset(scalar.registers(), {.kind = ir::Preset::Kind::Unwritten,
                                                                  .parameter = index,
                                                                  .size = static_cast<std::uint8_t>(scalar.bytes())});
        result.push_back({&m_builder, entry->second, scalar});
    }
    return result;
}

void Values::define(const Value& value, Numbers numbers) {
    for (Number& number : numbers)
        if (!number.type.is_float()) number = number.as_unsigned();
    if (value.getType()->isPointerTy()) m_pointers[&value] = Pointer::from_address(numbers[0]);
    else m_numbers[&value] = std::move(numbers);
}

Numbers Values::passed_to(const Value& receiver, const Value& value) {
    return m_objects.origin(receiver) ? Numbers{pointer(value).offset()} : numbers(value);
}

void Values::receive(const Value& receiver, Numbers registers) {
    if (const Value* origin = m_objects.origin(receiver))
        m_pointers[&receiver] = m_objects.start_of(*origin).plus(registers[0], 1);
    else define(receiver, std::move(registers));
}

Pointer Values::element_pointer(const GEPOperator& element) {
    Pointer result = pointer(*element.getPointerOperand());
    for (auto step = gep_type_begin(element); step != gep_type_end(element); ++step) {
        if (StructType* record = step.getStructTypeOrNull()) {
            const auto member = static_cast<unsigned>(cast<ConstantInt>(step.getOperand())->getZExtValue());
            result = result.plus(static_cast<std::int64_t>(m_layout.getStructLayout(record)->getElementOffset(member)));
        } else {
            const std::uint64_t stride = m_layout.getTypeAllocSize(step.getIndexedType());
            std::uint64_t limit = step == gep_type_begin(element) ? 0 : subscript_limit(element);
            // The bounds of a whole object need no second test.
            if (limit > INT32_MAX ||
                (result.object != ir::none && limit * stride == m_builder.kernel().objects[result.object].size))
                limit = 0;
            result = result.plus(numbers(*step.getOperand())[0].as_signed(), static_cast<std::int64_t>(stride),
                                 static_cast<std::uint32_t>(limit));
        }
    }
    return result;
}

Numbers Values::arithmetic(const Operator& operation) {
    const std::vector<NumberType> types = scalars_of(operation.getType());
    const Numbers left = numbers(*operation.getOperand(0));
    const Numbers right = operation.getNumOperands() > 1 ? numbers(*operation.getOperand(1)) : left;
    Numbers results;
    for (std::size_t i = 0; i < types.size(); ++i)
        results.push_back(scalar_operation(operation, left[i], right[i], types[i]));
    return results;
}

Numbers Values::rearranged(const Operator& operation) {
    const auto operand = [&](unsigned index) { return numbers(*operation.getOperand(index)); };
    Numbers whole = operand(0);
    if (const auto* extract = dyn_cast<ExtractValueInst>(&operation)) {
        const auto first = whole.begin() + scalars_before(extract->getOperand(0)->getType(), extract->getIndices());
        return {first, first + std::ssize(scalars_of(operation.getType()))};
    }
    if (const auto* insert = dyn_cast<InsertValueInst>(&operation)) {
        copy(operand(1), whole.begin() + scalars_before(insert->getType(), insert->getIndices()));
        return whole;
    }
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&operation)) {
        append_range(whole, operand(1));
        Numbers result;
        for (const int index : shuffle->getShuffleMask())
            result.push_back(index < 0 ? unwritten(operation.getType()->getScalarType())[0] : whole[index]);
        return result;
    }
    const Number subscript = operand(operation.getNumOperands() - 1)[0];
    if (m_builder.constant_bits(subscript.id).value_or(whole.size()) >= whole.size()) {
        const Number wide = convert(subscript.as_signed(), uint64);
        const Number width = wide.from_bits(whole.size());
        m_builder.require(ir::Rule::Component, (wide < width).id, ir::none, wide.id, width.id);
    }
    if (operation.getOpcode() == Instruction::ExtractElement) return {pick(whole, operand(1)[0])};
    const Number component = operand(1)[0];
    const Number index = operand(2)[0];
    const auto known = m_builder.constant_bits(index.id);
    for (unsigned i = 0; i < whole.size(); ++i)
        whole[i] = select(known ? constant(m_builder, boolean, *known == i) : index == i, component, whole[i]);
    return whole;
}

void Values::compute(const Operator& operation) {
    const Value& first = *operation.getOperand(0);
    switch (operation.getOpcode()) {
    case Instruction::GetElementPtr: {
        Pointer element = element_pointer(cast<GEPOperator>(operation));
        m_pointers[&operation] = std::move(element);
        break;
    }
    case Instruction::AddrSpaceCast:
    case Instruction::BitCast:
    case Instruction::Freeze:
        if (operation.getType()->isPointerTy()) {
            Pointer same = pointer(first);
            m_pointers[&operation] = std::move(same);
        } else {
            define(operation, repack(numbers(first), scalars_of(operation.getType())));
        }
        break;
    case Instruction::Select: {
        const Numbers conditions = numbers(first);
        Numbers chosen = passed_to(operation, *operation.getOperand(1));
        const Numbers otherwise = passed_to(operation, *operation.getOperand(2));
        for (std::size_t i = 0; i < chosen.size(); ++i)
            chosen[i] = select(conditions[conditions.size() == 1 ? 0 : i], chosen[i], otherwise[i]);
        receive(operation, std::move(chosen));
        break;
    }
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector:
    case Instruction::ExtractValue:
    case Instruction::InsertValue: define(operation, rearranged(operation)); break;
    default: define(operation, arithmetic(operation));
    }
}

} // namespace ki::compiler
