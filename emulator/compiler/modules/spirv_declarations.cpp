// The types, constants and global variables of a module.
#include "compiler/modules/spirv_translator.hpp"
#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/Analysis/ConstantFolding.h>

namespace ki::compiler::spirv {
namespace {

using llvm::Constant;
using llvm::ConstantInt;
using llvm::Type;

unsigned space_of(std::uint32_t storage) {
    switch (storage) {
    case spv::StorageClassUniformConstant: return constant_space;
    case spv::StorageClassWorkgroup: return local_space;
    case spv::StorageClassGeneric: return generic_space;
    case spv::StorageClassFunction:
    case spv::StorageClassInput: return 0;
    default: return global_space;
    }
}

Constant* from_bits(Type* type, std::uint64_t bits) {
    const llvm::APInt number(type->getScalarSizeInBits(), bits);
    if (type->isIntegerTy()) return ConstantInt::get(type, number);
    return llvm::ConstantFP::get(type, llvm::APFloat(type->getFltSemantics(), number));
}

/// Null if the text is no value of the type.
Constant* parse_value(Type* type, llvm::StringRef text) {
    std::uint64_t bits = 0;
    if (text.consume_front(ir::Specialization::raw_mark))
        return text.getAsInteger(10, bits) ? nullptr : from_bits(type, type->isIntegerTy(1) && bits != 0 ? 1 : bits);
    if (type->isFloatingPointTy()) {
        llvm::APFloat number(type->getFltSemantics());
        auto status = number.convertFromString(text, llvm::APFloat::rmNearestTiesToEven);
        if (llvm::errorToBool(status.takeError()) || (*status & llvm::APFloat::opOverflow) != 0) return nullptr;
        return llvm::ConstantFP::get(type, number);
    }
    if (type->isIntegerTy(1) && (text == "true" || text == "false")) return from_bits(type, text == "true" ? 1 : 0);
    const bool is_negative = text.consume_front("-");
    const unsigned width = type->getIntegerBitWidth();
    if (text.getAsInteger(text.consume_front("0x") ? 16 : 10, bits) ||
        bits > (is_negative ? std::uint64_t{1} << (width - 1) : llvm::maxUIntN(width)))
        return nullptr;
    return from_bits(type, is_negative ? 0 - bits : bits);
}

} // namespace

Type* Translator::make_type(const Instruction& instruction) {
    const auto types_from = [&](std::size_t first) {
        return llvm::map_to_vector(instruction.from(first), [&](Id id) { return type(id); });
    };
    const auto member = [&](Id id) {
        if (!type(id)->isSized()) misused(id);
        return id;
    };
    switch (instruction.op) {
    case spv::OpTypeVoid: return m_builder.getVoidTy();
    case spv::OpTypeBool: return m_builder.getInt1Ty();
    case spv::OpTypeInt: return m_builder.getIntNTy(instruction[0]);
    case spv::OpTypeFloat:
        if (instruction[0] == 16) return m_builder.getHalfTy();
        return instruction[0] == 32 ? m_builder.getFloatTy() : m_builder.getDoubleTy();
    case spv::OpTypeVector: return llvm::FixedVectorType::get(type(instruction[0]), instruction[1]);
    case spv::OpTypeArray:
        return llvm::ArrayType::get(type(member(instruction[0])),
                                    value_as<ConstantInt>(instruction[1])->getZExtValue());
    case spv::OpTypeStruct:
        llvm::for_each(instruction.operands, member);
        return llvm::StructType::get(m_context, types_from(0),
                                     m_binary.decoration(instruction.result, spv::DecorationCPacked) != nullptr);
    case spv::OpTypeOpaque: return llvm::StructType::create(m_context);
    case spv::OpTypePointer: return m_builder.getPtrTy(space_of(instruction[0]));
    case spv::OpTypeFunction: return llvm::FunctionType::get(type(instruction[0]), types_from(1), false);
    case spv::OpTypeImage:
        return llvm::TargetExtType::get(m_context, "spirv.Image", {type(instruction[0])}, instruction.from(1));
    // Those that ki-emu lacks are refused where they are used.
    default: return llvm::TargetExtType::get(m_context, "spirv." + name(instruction.op).substr(std::strlen("Type")));
    }
}

Constant* Translator::specialize(const Instruction& instruction, Constant* otherwise) {
    const Instruction* mark = m_binary.decoration(instruction.result, spv::DecorationSpecId);
    if (!mark) return otherwise;
    const std::uint32_t id = (*mark)[2];
    Type* its_type = otherwise->getType();
    m_result.specializable.push_back(
        {id, static_cast<std::uint32_t>(m_module.getDataLayout().getTypeStoreSize(its_type))});
    for (const ir::Specialization& given : llvm::reverse(m_request.specializations)) {
        if (given.id != id) continue;
        if (Constant* chosen = parse_value(its_type, given.value)) return chosen;
        throw BadInput(fmt::format("'{}' is no value for specialisation constant {}, which is {}", given.value, id,
                                   instruction.text.str()));
    }
    return otherwise;
}

/// Translates an OpSpecConstantOp as the instruction that it holds, and folds that.
Constant* Translator::evaluate(const Instruction& instruction) {
    Instruction inner = instruction;
    inner.op = static_cast<spv::Op>(instruction[0]);
    inner.operands.erase(inner.operands.begin());
    inner.is_id.erase(inner.is_id.begin());
    auto* scratch = llvm::Function::Create(llvm::FunctionType::get(m_builder.getVoidTy(), false),
                                           llvm::Function::InternalLinkage, "", m_module);
    m_builder.SetInsertPoint(llvm::BasicBlock::Create(m_context, "", scratch));
    const llvm::WeakTrackingVH result = translate(inner);
    for (llvm::Instruction& step : scratch->front())
        if (Constant* folded = llvm::ConstantFoldInstruction(&step, m_module.getDataLayout()))
            step.replaceAllUsesWith(folded);
    auto* constant = llvm::dyn_cast_or_null<Constant>(result);
    m_builder.ClearInsertionPoint();
    scratch->eraseFromParent();
    if (!constant) throw Unsupported("ki-emu cannot evaluate '" + instruction.text.str() + "'");
    return constant;
}

/// Null if the instruction is no constant.
Constant* Translator::make_constant(const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpUndef: return llvm::UndefValue::get(type(instruction.type));
    case spv::OpConstantNull: return Constant::getNullValue(type(instruction.type));
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return specialize(instruction, m_builder.getTrue());
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return specialize(instruction, m_builder.getFalse());
    case spv::OpConstant:
    case spv::OpSpecConstant: {
        const std::uint64_t high = instruction.operands.size() > 1 ? instruction[1] : 0;
        return specialize(instruction, from_bits(type(instruction.type), (high << 32U) | instruction[0]));
    }
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: {
        const auto parts = llvm::map_to_vector(instruction.operands, [&](Id id) { return value_as<Constant>(id); });
        Type* whole = type(instruction.type);
        if (auto* record = llvm::dyn_cast<llvm::StructType>(whole)) return llvm::ConstantStruct::get(record, parts);
        if (whole->isVectorTy()) return llvm::ConstantVector::get(parts);
        if (!whole->isArrayTy() || whole->getArrayNumElements() != parts.size()) misused(instruction.result);
        return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(whole), parts);
    }
    case spv::OpSpecConstantOp: return evaluate(instruction);
    default: return nullptr;
    }
}

/// An exported name is taken from any internal one that has it.
void Translator::link(llvm::GlobalValue& global, Id id) {
    const Instruction* linkage = m_binary.decoration(id, spv::DecorationLinkageAttributes);
    const std::string symbol = linkage ? linkage->string_at(2) : m_binary.name_of(id);
    if (llvm::GlobalValue* other = linkage ? m_module.getNamedValue(symbol) : nullptr;
        other && other->hasLocalLinkage())
        other->setName(symbol + ".own");
    // LLVM would take such a name for an intrinsic's.
    global.setName(symbol.starts_with("llvm.") && !(linkage && linkage->operands.back() == spv::LinkageTypeImport)
                       ? "own." + symbol
                       : symbol);
    if (linkage)
        global.setLinkage(linkage->operands.back() == spv::LinkageTypeLinkOnceODR ? llvm::GlobalValue::WeakODRLinkage
                                                                                  : llvm::GlobalValue::ExternalLinkage);
}

llvm::GlobalVariable* Translator::make_global(const Instruction& instruction) {
    const Id id = instruction.result;
    Type* its_type = pointee(id);
    const bool is_constant =
        instruction[0] == spv::StorageClassUniformConstant || m_binary.decoration(id, spv::DecorationConstant);
    auto* global =
        new llvm::GlobalVariable(m_module, its_type, is_constant, llvm::GlobalValue::ExternalLinkage, nullptr, "",
                                 nullptr, llvm::GlobalValue::NotThreadLocal, space_of(instruction[0]));
    if (const Instruction* builtin = m_binary.decoration(id, spv::DecorationBuiltIn)) {
        global->setName("__spirv_BuiltIn" + builtin->text.rsplit(' ').second);
        return global;
    }
    global->setLinkage(llvm::GlobalValue::InternalLinkage);
    link(*global, id);
    const Instruction* linkage = m_binary.decoration(id, spv::DecorationLinkageAttributes);
    if (instruction.operands.size() > 1) global->setInitializer(value_as<Constant>(instruction[1]));
    else if (!linkage || linkage->operands.back() != spv::LinkageTypeImport ||
             instruction[0] == spv::StorageClassWorkgroup)
        global->setInitializer(Constant::getNullValue(its_type));
    if (!global->getName().starts_with(".str"))
        m_positions.declare(*global, variable_name(instruction), listed(instruction));
    return global;
}

void Translator::declare(const Instruction& instruction) {
    if (const auto variable = m_debug.variable_in(instruction); variable && m_binary.find(variable->storage)) {
        if (auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(m_values.lookup(variable->storage))) {
            global->eraseMetadata(llvm::LLVMContext::MD_dbg);
            m_positions.declare(*global, variable->name, variable->position);
        }
    } else if (instruction.op == spv::OpTypeForwardPointer) {
        m_types[instruction[0]] = m_builder.getPtrTy(space_of(instruction[1]));
    } else if (name(instruction.op).starts_with("Type")) {
        Type* made = make_type(instruction);
        m_types[instruction.result] = made;
    } else if (llvm::Value* made =
                   instruction.op == spv::OpVariable ? make_global(instruction) : make_constant(instruction)) {
        m_values[instruction.result] = made;
    }
}

} // namespace ki::compiler::spirv
