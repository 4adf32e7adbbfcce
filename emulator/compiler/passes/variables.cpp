// A program-scope variable becomes a parameter, so that the engines and checkers see one more buffer.
#include "compiler/passes/passes.hpp"
#include "ir/cuda.hpp"
#include "ir/device_objects.hpp"
#include "support/error.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Triple.h>

#include <bit>

namespace ki::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t max_variable_size = std::uint64_t{256} << 20U;

using Globals = SetVector<GlobalVariable*>;

/// NVPTX has another number for it than SPIR.
constexpr unsigned cuda_constant_space = 4;

bool is_cuda(const GlobalVariable& global) { return Triple(global.getParent()->getTargetTriple()).isNVPTX(); }

bool is_mutable(const GlobalVariable& global) {
    const bool is_in_memory =
        is_cuda(global) ? global.getAddressSpace() != local_space : global.getAddressSpace() == global_space;
    return is_in_memory && !global.isConstant() && !global.getName().starts_with("ki.");
}

bool is_dynamic_shared(const GlobalVariable* global) {
    return is_cuda(*global) && global->getAddressSpace() == local_space && global->isDeclaration();
}

bool can_hold_address(const Type* type) { return type->isPointerTy() || any_of(type->subtypes(), can_hold_address); }

void find_globals(Value& value, Globals& found) {
    if (auto* global = dyn_cast<GlobalVariable>(&value)) found.insert(global);
    else if (isa<ConstantExpr, ConstantAggregate>(value))
        for (Value* part : cast<Constant>(value).operands()) find_globals(*part, found);
}

Globals reached_by(Function& function) {
    Globals globals;
    for (Instruction& instruction : instructions(function))
        for (Value* operand : instruction.operands()) find_globals(*operand, globals);
    globals.remove_if([](const GlobalVariable* global) { return !is_mutable(*global) && !is_dynamic_shared(global); });
    // Another kernel may have stored the address of any variable. CUDA's runtime knows them all by their addresses.
    if (any_of(globals, [](const GlobalVariable* global) { return can_hold_address(global->getValueType()); }))
        for (GlobalVariable& global : function.getParent()->globals())
            if (is_mutable(global) && !is_cuda(global) && global.getName() != StringRef(ir::DeviceState::symbol))
                globals.insert(&global);
    for (std::size_t i = 0; i < globals.size(); ++i)
        if (globals[i]->hasInitializer()) find_globals(*globals[i]->getInitializer(), globals);
    return globals;
}

ir::Parameter parameter_for(const GlobalVariable& global) {
    const DataLayout& data = global.getParent()->getDataLayout();
    SmallVector<DIGlobalVariableExpression*> descriptions;
    global.getDebugInfo(descriptions);
    const std::string name =
        (descriptions.empty() ? global.getName() : descriptions[0]->getVariable()->getName()).str();
    Type* element = global.getValueType();
    while (element->isArrayTy()) element = element->getArrayElementType();
    ir::Parameter parameter{.name = name,
                            .space = global.getAddressSpace() == cuda_constant_space
                                         ? ir::Space::Constant
                                         : space_numbered(global.getAddressSpace()),
                            .variable = {{std::string(ir::dynamic_shared_symbol)}}};
    set_type(parameter, element, data);
    if (is_dynamic_shared(&global)) return parameter;

    if (!global.hasInitializer()) throw Unsupported("'" + name + "' is declared but never defined");
    ir::ProgramVariable variable{global.getName().str(),
                                 std::max<std::uint64_t>(data.getTypeAllocSize(global.getValueType()), 1)};
    if (variable.size > max_variable_size)
        throw Unsupported("the variable '" + name + "' is larger than the limit of 256 MiB");
    write_constant(
        *global.getInitializer(), 0, data, variable.contents, [&](const Constant& pointer, std::uint64_t offset) {
            APInt addend(64, 0);
            const Value* target = pointer.getType()->isPointerTy()
                                      ? pointer.stripAndAccumulateConstantOffsets(data, addend, true)
                                      : &pointer;
            if (const auto* function = dyn_cast<Function>(target)) return address_of(*function);
            if (isa<GlobalVariable>(target))
                variable.relocations.push_back({offset, target->getName().str(), addend.getSExtValue()});
            else if (!isa<ConstantPointerNull>(target))
                throw Unsupported("'" + name + "' is initialised with an expression that ki-emu cannot evaluate");
            return std::uint64_t{0};
        });
    parameter.variable = std::move(variable);
    return parameter;
}

} // namespace

std::uint64_t address_of(const Function& function) {
    // A pointer to a member function uses the lowest bit.
    return (ir::first_window / 2) + (xxh3_64bits(function.getName()) >> 8U << 4U);
}

void write_constant(const Constant& value, std::uint64_t offset, const DataLayout& layout, std::string& bytes,
                    function_ref<std::uint64_t(const Constant&, std::uint64_t)> address_at) {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    Type* type = value.getType();
    const auto write = [&](StringRef data) {
        bytes.resize(std::max<std::size_t>(bytes.size(), offset + data.size()));
        bytes.replace(offset, data.size(), data);
    };
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
        write(data->getRawDataValues());
    } else if (isa<ConstantAggregate>(value)) {
        auto* record = dyn_cast<StructType>(type);
        for (unsigned i = 0; i < value.getNumOperands(); ++i) {
            const Constant& element = *value.getAggregateElement(i);
            const std::uint64_t step = record ? layout.getStructLayout(record)->getElementOffset(i)
                                              : i * layout.getTypeAllocSize(element.getType());
            write_constant(element, offset + step, layout, bytes, address_at);
        }
    } else {
        std::uint64_t bits = 0;
        if (const auto* integer = dyn_cast<ConstantInt>(&value)) bits = integer->getLimitedValue();
        else if (const auto* real = dyn_cast<ConstantFP>(&value))
            bits = real->getValue().bitcastToAPInt().getLimitedValue();
        else bits = address_at(value, offset);
        const auto little_endian = std::bit_cast<std::array<char, 8>>(bits);
        write({little_endian.data(), std::min<std::size_t>(8, layout.getTypeStoreSize(type))});
    }
}

Function& add_members_and_variables(Function& function, ir::Kernel& kernel) {
    Function& narrow = add_members(function, kernel);
    const Globals globals = reached_by(narrow);
    if (globals.empty()) return narrow;
    SmallVector<Type*> types;
    for (const Argument& argument : narrow.args()) types.push_back(argument.getType());
    std::vector<std::size_t> places;
    std::optional<std::size_t> dynamic_shared;
    for (const GlobalVariable* global : globals) {
        if (is_dynamic_shared(global) && !dynamic_shared) dynamic_shared = types.size();
        if (places.emplace_back(is_dynamic_shared(global) ? *dynamic_shared : types.size()) < types.size()) continue;
        types.push_back(global->getType());
        kernel.parameters.push_back(parameter_for(*global));
    }
    Function& wider = with_parameters(narrow, types);
    expand_constant_users(SmallVector<Constant*>(globals.begin(), globals.end()), wider);
    for (std::size_t i = 0; i < globals.size(); ++i)
        globals[i]->replaceUsesWithIf(wider.getArg(places[i]), [&](const Use& use) {
            return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == &wider;
        });
    return wider;
}

} // namespace ki::compiler
