// Julia passes each array as a struct with a pointer in it. As a parameter of its own, such a pointer names its object
// before the run, which makes its bounds exact and its accesses as fast as any.
#include "compiler/passes/passes.hpp"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Further pointers are followed by their addresses.
constexpr std::size_t max_members = 256;

using Pointers = std::vector<std::pair<std::uint64_t, Type*>>;

void find_pointers(Type* type, std::uint64_t offset, const DataLayout& data, Pointers& found) {
    if (auto* record = dyn_cast<StructType>(type)) {
        for (unsigned i = 0; i < record->getNumElements(); ++i)
            find_pointers(record->getElementType(i), offset + data.getStructLayout(record)->getElementOffset(i), data,
                          found);
    } else if (type->isArrayTy()) {
        Type* element = type->getArrayElementType();
        for (std::uint64_t i = 0; i < std::min<std::uint64_t>(type->getArrayNumElements(), max_members); ++i) {
            const std::size_t before = found.size();
            find_pointers(element, offset + (i * data.getTypeAllocSize(element)), data, found);
            if (found.size() == before) break;
        }
    } else if (type->isPointerTy() && type->getPointerAddressSpace() != local_space && found.size() < max_members) {
        found.emplace_back(offset, type);
    }
}

bool is_only_read(const Value& pointer, const Instruction& apart_from) {
    return all_of(pointer.uses(), [&](const Use& use) {
        const User* user = use.getUser();
        if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return is_only_read(*user, apart_from);
        return user == &apart_from || isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1);
    });
}

/// A struct that is indexed at run time stays in memory, and needs no copy if nothing changes it.
void drop_copies(Argument& holder) {
    const std::uint64_t size =
        holder.getParent()->getParent()->getDataLayout().getTypeAllocSize(holder.getParamByValType());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (User* user : holder.users()) {
            auto* copy = dyn_cast<MemCpyInst>(user);
            auto* variable = copy ? dyn_cast<AllocaInst>(copy->getRawDest()) : nullptr;
            const auto* length = variable ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
            if (!length || !length->equalsInt(size) || variable->getType() != holder.getType() ||
                variable->getAllocationSize(variable->getModule()->getDataLayout()) != TypeSize::getFixed(size) ||
                !is_only_read(*variable, *copy))
                continue;
            copy->eraseFromParent();
            variable->replaceAllUsesWith(&holder);
            variable->eraseFromParent();
            has_changed = true;
            break;
        }
    }
}

void replace_load(LoadInst& load, Argument& member) {
    IRBuilder<> builder(&load);
    for (User* user : load.users())
        if (isa<IntToPtrInst>(user)) user->replaceAllUsesWith(builder.CreateAddrSpaceCast(&member, user->getType()));
    load.replaceAllUsesWith(load.getType()->isPointerTy() ? builder.CreateAddrSpaceCast(&member, load.getType())
                                                          : builder.CreatePtrToInt(&member, load.getType()));
    load.eraseFromParent();
}

} // namespace

Function& with_parameters(Function& function, ArrayRef<Type*> types) {
    Function& wider = *Function::Create(FunctionType::get(function.getReturnType(), types, false),
                                        function.getLinkage(), function.getName(), function.getParent());
    wider.setAttributes(function.getAttributes());
    wider.setSubprogram(function.getSubprogram());
    wider.splice(wider.begin(), &function);
    for (Argument& argument : function.args()) argument.replaceAllUsesWith(wider.getArg(argument.getArgNo()));
    function.eraseFromParent();
    return wider;
}

Function& add_members(Function& function, ir::Kernel& kernel) {
    const DataLayout& data = function.getParent()->getDataLayout();
    SmallVector<Type*> types;
    for (const Argument& argument : function.args()) types.push_back(argument.getType());
    std::map<std::pair<unsigned, std::uint64_t>, unsigned> members;
    for (Argument& holder : function.args()) {
        if (!holder.hasByValAttr() && !holder.getType()->isAggregateType()) continue;
        Pointers pointers;
        find_pointers(holder.hasByValAttr() ? holder.getParamByValType() : holder.getType(), 0, data, pointers);
        if (holder.hasByValAttr() && !pointers.empty()) drop_copies(holder);
        for (const auto [number, pointer] : enumerate(pointers)) {
            members[{holder.getArgNo(), pointer.first}] = types.size();
            types.push_back(pointer.second);
            kernel.parameters.push_back(
                {.name = fmt::format("{}.{}", kernel.parameters[holder.getArgNo()].name, number),
                 .space = space_numbered(pointer.second->getPointerAddressSpace()),
                 .layout = *ir::layout_named("uchar"),
                 .member = {{holder.getArgNo(), static_cast<std::uint32_t>(pointer.first)}}});
            kernel.parameters.back().layout.fields[0].scalar = {ir::Scalar::Kind::Signed, 1, true};
        }
    }
    if (members.empty()) return function;

    Function& wider = with_parameters(function, types);
    for (Instruction& instruction : make_early_inc_range(instructions(wider))) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (!load || !(load->getType()->isPointerTy() || load->getType()->isIntegerTy(64))) continue;
        APInt offset(64, 0);
        const auto* holder =
            dyn_cast<Argument>(load->getPointerOperand()->stripAndAccumulateConstantOffsets(data, offset, true));
        if (const auto found = holder ? members.find({holder->getArgNo(), offset.getZExtValue()}) : members.end();
            found != members.end())
            replace_load(*load, *wider.getArg(found->second));
    }
    for (const auto& [place, index] : members)
        guess_pointee(kernel.parameters[index], *wider.getArg(index), data, true);
    return wider;
}

} // namespace ki::compiler
