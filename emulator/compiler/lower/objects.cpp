#include "compiler/lower/objects.hpp"

#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t max_constant_size = std::uint64_t{256} << 20U;

/// The pointers that `value` may be derived from, or none if it starts a chain of its own.
SmallVector<const Value*> sources_of(const Value& value) {
    if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, FreezeInst>(value))
        return {cast<User>(value).getOperand(0)};
    if (const auto* choice = dyn_cast<SelectInst>(&value)) return {choice->getTrueValue(), choice->getFalseValue()};
    if (const auto* phi = dyn_cast<PHINode>(&value)) return SmallVector<const Value*>(phi->incoming_values());
    return {};
}

std::uint8_t declared(Align alignment) {
    return static_cast<std::uint8_t>(std::min<std::uint64_t>(alignment.value(), ir::max_alignment));
}

Type* innermost_element(Type* type) {
    while (type->isArrayTy()) type = type->getArrayElementType();
    return type;
}

} // namespace

Objects::Objects(Function& function, Builder& builder, Sites& sites)
    : m_layout(function.getParent()->getDataLayout()), m_builder(builder), m_sites(sites) {
    trace_origins(function);
    for (const Instruction& instruction : instructions(function)) {
        for (const DebugRecord* record : records_at(instruction)) {
            const DILocalVariable* variable = record->getVariable();
            if (const Value* address = declared_address(*record)) m_variables.try_emplace(address, variable);
            if (!variable->isParameter() || sites.of(record->getDebugLoc()) == ir::none ||
                sites.of(record->getDebugLoc().getInlinedAt()) != ir::none)
                continue;
            for (const llvm::Argument& argument : function.args())
                if (builder.kernel().parameters[argument.getArgNo()].name == variable->getName())
                    m_variables.try_emplace(&argument, variable);
        }
    }
}

// Optimistic: a source that has no entry yet is a phi node's value from further on in a loop.
void Objects::trace_origins(Function& function) {
    const ReversePostOrderTraversal<Function*> blocks(&function);
    for (bool changed = true; changed;) {
        changed = false;
        for (const BasicBlock* block : blocks) {
            for (const Instruction& instruction : *block) {
                if (!instruction.getType()->isPointerTy()) continue;
                std::optional<const Value*> common;
                if (isa<AllocaInst>(instruction)) common = &instruction;
                for (const Value* source : sources_of(instruction)) {
                    if (isa<Instruction>(source) && !m_origins.contains(source)) continue;
                    common = !common || *common == origin(*source) ? origin(*source) : nullptr;
                }
                const auto [entry, is_new] = m_origins.try_emplace(&instruction, common.value_or(nullptr));
                changed |= is_new || entry->second != common.value_or(nullptr);
                entry->second = common.value_or(nullptr);
            }
        }
    }
}

const Value* Objects::origin(const Value& pointer) const {
    if (isa<Instruction>(pointer)) return m_origins.lookup(&pointer);
    if (isa<llvm::Argument, GlobalVariable>(pointer)) return &pointer;
    const auto sources = sources_of(pointer);
    return sources.empty() ? nullptr : origin(*sources[0]);
}

Pointer Objects::start_of(const Value& origin) {
    if (const auto known = m_starts.find(&origin); known != m_starts.end()) return known->second;
    std::vector<ir::Object>& objects = m_builder.kernel().objects;
    const auto id = static_cast<ir::ObjectId>(objects.size());
    if (id == ir::max_objects) throw Unsupported("it has more than " + std::to_string(id) + " arrays");
    objects.push_back(describe(origin));

    Pointer start{&m_builder, id, constant(m_builder, uint64, ir::address_of(id, objects[id].space))};
    if (const auto* argument = dyn_cast<llvm::Argument>(&origin);
        argument && m_builder.kernel().parameters[argument->getArgNo()].is_pointer())
        start.base.id = m_builder.preset(
            ir::Type::I64, {.kind = ir::Preset::Kind::Argument, .parameter = argument->getArgNo(), .size = 8});
    m_starts[&origin] = start;
    // The contents may point to other objects, or to this one.
    if (const auto* global = dyn_cast<GlobalVariable>(&origin); global && objects[id].space == ir::Space::Constant) {
        std::string contents;
        write_constant(*global->getInitializer(), 0, m_layout, contents,
                       [this](const Constant& pointer, std::uint64_t) { return constant_address(pointer); });
        objects[id].contents = std::move(contents);
    }
    return start;
}

ir::Object Objects::describe(const Value& origin) {
    ir::Object object;
    const DIVariable* variable = m_variables.lookup(&origin);
    Type* type = nullptr;
    if (const auto* argument = dyn_cast<llvm::Argument>(&origin)) {
        const ir::Parameter& parameter = m_builder.kernel().parameters.at(argument->getArgNo());
        object = {.name = (parameter.is_anonymous() ? "argument " : "") + parameter.name,
                  .space = parameter.is_pointer() ? parameter.space : ir::Space::Constant,
                  .element_size = parameter.layout.size,
                  .parameter = argument->getArgNo(),
                  .is_image = parameter.is_image()};
    } else if (const auto* slot = dyn_cast<AllocaInst>(&origin)) {
        if (!slot->isStaticAlloca()) throw Unsupported("ki-emu does not support arrays of variable length");
        const StringRef name = slot->getName().split('.').first;
        object.name = name.empty() ? "temporary" : name;
        type = slot->getAllocatedType();
        object.alignment = declared(slot->getAlign());
        if (slot->isArrayAllocation())
            type = ArrayType::get(type, cast<ConstantInt>(slot->getArraySize())->getZExtValue());
    } else {
        const auto& global = cast<GlobalVariable>(origin);
        SmallVector<DIGlobalVariableExpression*> descriptions;
        global.getDebugInfo(descriptions);
        if (!descriptions.empty() && !descriptions[0]->getVariable()->getName().empty())
            variable = descriptions[0]->getVariable();
        object.name = global.getName().starts_with(".str") ? "string literal" : global.getName();
        object.space = global.getAddressSpace() == local_space ? ir::Space::Local : ir::Space::Constant;
        type = global.getValueType();
        if (const MaybeAlign alignment = global.getAlign()) object.alignment = declared(*alignment);
        if (!global.hasInitializer()) throw Unsupported("'" + object.name + "' is declared but never defined");
        if (const MDNode* call = global.getMetadata(declared_marker)) {
            object.declaration = m_sites.of(dyn_cast_or_null<DILocation>(call->getOperand(0).get()));
            object.name = m_sites.variable_initialized_at(object.declaration, "localmemory");
        }
        if (object.space == ir::Space::Local && !global.getInitializer()->isNullValue() &&
            !isa<UndefValue>(global.getInitializer()))
            throw Unsupported("local memory cannot be initialised, as '" + object.name + "' is");
        if (object.space != ir::Space::Local && !global.isConstant())
            throw Unsupported("ki-emu does not support a mutable global variable such as '" + object.name + "'");
    }
    if (variable) {
        object.name = variable->getName();
        object.declaration = m_sites.of(*variable);
    }
    if (type) {
        object.size = m_layout.getTypeAllocSize(type);
        object.element_size = static_cast<std::uint32_t>(
            std::clamp<std::uint64_t>(m_layout.getTypeAllocSize(innermost_element(type)), 1, ir::none));
    }
    if (object.space == ir::Space::Constant && object.size > max_constant_size)
        throw Unsupported("the constant '" + object.name + "' is larger than the limit of 256 MiB");
    return object;
}

std::uint64_t Objects::constant_address(const Constant& pointer) {
    APInt offset(64, 0);
    const Value* base = pointer.stripAndAccumulateConstantOffsets(m_layout, offset, true);
    if (isa<GlobalVariable>(base))
        return m_builder.constant_bits(start_of(*base).base.id).value_or(0) + offset.getZExtValue();
    if (isa<ConstantPointerNull>(base)) return offset.getZExtValue();
    if (const auto* function = dyn_cast<Function>(base)) return address_of(*function);
    if (Operator::getOpcode(base) == Instruction::PtrToInt || Operator::getOpcode(base) == Instruction::IntToPtr) {
        const auto& inner = *cast<Constant>(cast<User>(base)->getOperand(0));
        const auto* number = dyn_cast<ConstantInt>(&inner);
        return (number ? number->getZExtValue() : constant_address(inner)) + offset.getZExtValue();
    }
    throw Unsupported("a constant is initialised with an expression that ki-emu cannot evaluate");
}

} // namespace ki::compiler
