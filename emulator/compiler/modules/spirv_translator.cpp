// The functions and entry points of a module.
#include "compiler/modules/spirv_translator.hpp"

#include "compiler/versions/llvm.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

namespace ki::compiler {
namespace spirv {
namespace {

using llvm::dyn_cast;
using llvm::Function;

/// Producers make the entry point a wrapper, and the kernel a function of the same name.
Function* unwrapped(Function* entry, const std::string& symbol) {
    for (llvm::Instruction& instruction : llvm::instructions(*entry)) {
        const auto* call = dyn_cast<llvm::CallInst>(&instruction);
        Function* callee = call ? call->getCalledFunction() : nullptr;
        if (callee && callee != entry && !callee->empty() && callee->getFunctionType() == entry->getFunctionType() &&
            (callee->getName() == symbol || callee->getName() == "__clang_ocl_kern_imp_" + symbol))
            return callee;
    }
    return entry;
}

} // namespace

Translator::Translator(const ir::CompileRequest& request, const Binary& binary, ReadModule& result)
    : m_request(request), m_binary(binary), m_result(result), m_module(*result.module),
      m_context(m_module.getContext()), m_builder(m_context), m_positions(m_module),
      m_debug(binary, m_positions, result.files) {
    result.files[request.path] = {request.path, binary.listing().str(), true};
}

void Translator::misused(Id id) {
    throw BadInput(fmt::format("the SPIR-V module is not valid: %{} is used as something that it is not", id));
}

llvm::Type* Translator::type(Id id) const {
    llvm::Type* found = m_types.lookup(id);
    if (!found) misused(id);
    return found;
}

llvm::Type* Translator::pointee(Id pointer) const {
    const Instruction& its_type = m_binary.definition(m_binary.definition(pointer).type);
    if (its_type.op != spv::OpTypePointer) misused(pointer);
    return type(its_type[1])->isSized() ? type(its_type[1]) : llvm::Type::getInt8Ty(m_context);
}

llvm::Value* Translator::value(Id id) {
    if (llvm::Value* found = m_values.lookup(id)) return found;
    const Instruction& sampler = m_binary.definition(id);
    if (sampler.op != spv::OpConstantSampler) misused(id);
    // As OpenCL C numbers the modes.
    const std::uint32_t bits = (sampler[0] << 1U) | sampler[1] | ((sampler[2] + 1) << 4U);
    return m_builder.CreateCall(
        m_module.getOrInsertFunction("__translate_sampler_initializer", type(sampler.type), m_builder.getInt32Ty()),
        {m_builder.getInt32(bits)});
}

Position Translator::listed(const Instruction& instruction) {
    return {m_positions.file(m_request.path), instruction.line, instruction.column};
}

/// Clang names a parameter's variable x.addr, and an array in local memory kernel.tile.
std::string Translator::variable_name(const Instruction& variable) const {
    const std::string whole = m_binary.name_of(variable.result);
    llvm::StringRef name = whole;
    name.consume_back(".addr");
    if (const llvm::StringRef last = name.rsplit('.').second;
        !last.empty() && llvm::isAlpha(last[0]) && variable[0] != spv::StorageClassFunction && name[0] != '.')
        name = last;
    return name.empty() ? variable.result_name.str() : name.str();
}

void Translator::declare_function(Instructions function) {
    const Instruction& head = function.front();
    auto* signature = dyn_cast<llvm::FunctionType>(type(head[1]));
    if (!signature) misused(head[1]);
    Function* declared = Function::Create(signature, Function::InternalLinkage, "", m_module);
    declared->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    link(*declared, head.result);
    m_values[head.result] = declared;

    std::vector<EntryPoint::Hints>& hints = m_hints[declared];
    for (const Instruction& instruction : function) {
        if (instruction.op == spv::OpLabel)
            m_values[instruction.result] = llvm::BasicBlock::Create(m_context, "", declared);
        if (instruction.op != spv::OpFunctionParameter) continue;
        llvm::Argument* argument = declared->getArg(hints.size());
        m_values[instruction.result] = argument;
        const auto has = [&](spv::FunctionParameterAttribute attribute) {
            return m_binary.decoration(instruction.result, spv::DecorationFuncParamAttr, attribute) != nullptr;
        };
        llvm::Type* element = argument->getType()->isPointerTy() ? pointee(instruction.result) : nullptr;
        if (element && has(spv::FunctionParameterAttributeByVal)) {
            argument->addAttr(llvm::Attribute::getWithByValType(m_context, element));
            argument->addAttr(
                llvm::Attribute::getWithAlignment(m_context, m_module.getDataLayout().getABITypeAlign(element)));
        }
        if (argument->getType()->isPointerTy() &&
            (has(spv::FunctionParameterAttributeNoAlias) ||
             m_binary.decoration(instruction.result, spv::DecorationRestrict) != nullptr))
            argument->addAttr(llvm::Attribute::NoAlias);
        if (element && element->isIntegerTy(8) && m_binary.guesses_pointees()) element = nullptr;
        hints.push_back(
            {m_binary.name_of(instruction.result), element, has(spv::FunctionParameterAttributeZext) ? "uint" : ""});
    }
    if (declared->empty()) declared->setLinkage(Function::ExternalLinkage);
}

void Translator::complete_phi(const Instruction& instruction) {
    auto* phi = value_as<llvm::PHINode>(instruction.result);
    llvm::DenseMap<const llvm::Value*, llvm::Value*> incoming;
    for (std::size_t i = 0; i < instruction.operands.size(); i += 2) {
        auto* from = value_as<llvm::BasicBlock>(instruction[i + 1]);
        m_builder.SetInsertPoint(from->getTerminator());
        incoming[from] = value(instruction[i]);
    }
    // LLVM wants an entry for each edge.
    for (llvm::BasicBlock* from : llvm::predecessors(phi->getParent()))
        phi->addIncoming(incoming.contains(from) ? incoming[from] : llvm::PoisonValue::get(phi->getType()), from);
}

void Translator::define_function(Instructions instructions) {
    auto* function = value_as<Function>(instructions.front().result);
    if (function->empty()) return;
    const bool has_lines =
        llvm::any_of(instructions, [&](const Instruction& any) { return m_debug.position_set_by(any); });
    const std::string name = m_binary.name_of(instructions.front().result);
    m_positions.enter(*function, name.empty() && !function->hasName()
                                     ? instructions.front().result_name.str()
                                     : plain_name(name.empty() ? function->getName() : name));

    // Each with the block and the instruction, if any, after which its life starts.
    llvm::MapVector<Id, std::tuple<DebugInfo::Variable, llvm::BasicBlock*, llvm::Instruction*>> variables;
    std::vector<EntryPoint::Hints>& hints = m_hints[function];
    std::vector<bool> is_described(hints.size());
    Position position;
    m_builder.ClearInsertionPoint();
    for (const Instruction& instruction : instructions.drop_front().drop_back()) {
        position = has_lines ? m_debug.position_set_by(instruction).value_or(position) : listed(instruction);
        llvm::BasicBlock* const block = m_builder.GetInsertBlock();
        if (const auto variable = m_debug.variable_in(instruction); variable && block && !block->getTerminator()) {
            if (const unsigned index = variable->argument - 1; index < hints.size() && !is_described[index]) {
                hints[index] = {variable->name, hints[index].pointee, variable->type_name};
                is_described[index] = true;
            }
            variables[variable->storage] = {*variable, block, block->empty() ? nullptr : &block->back()};
        }
        if (instruction.op == spv::OpLabel) m_builder.SetInsertPoint(value_as<llvm::BasicBlock>(instruction.result));
        if (instruction.is_debug || instruction.op == spv::OpLabel || instruction.op == spv::OpFunctionParameter)
            continue;
        m_builder.SetCurrentDebugLocation(m_positions.at(position));
        if (llvm::Value* result = translate(instruction); instruction.result != 0)
            m_values[instruction.result] = result;
        if (instruction.op == spv::OpVariable)
            variables[instruction.result] = {
                {variable_name(instruction), has_lines ? Position{} : position}, block, nullptr};
    }
    for (const Instruction& instruction : instructions)
        if (instruction.op == spv::OpPhi) complete_phi(instruction);
    for (const auto& [id, birth] : variables) {
        const auto& [variable, block, after] = birth;
        auto* storage = llvm::dyn_cast_or_null<llvm::AllocaInst>(m_binary.find(id) ? m_values.lookup(id) : nullptr);
        if (!storage || storage->getFunction() != function) continue;
        const bool is_first = !after || llvm::isa<llvm::AllocaInst, llvm::PHINode>(after);
        m_positions.declare(*storage, variable.name, variable.position,
                            is_first ? *block->getFirstNonPHIOrDbgOrAlloca() : *after->getNextNode(),
                            variable.argument <= hints.size() ? variable.argument : 0);
    }
}

void Translator::add_entry(const Instruction& entry) {
    EntryPoint& point = m_result.entries.emplace_back(EntryPoint{.symbol = entry.string_at(2)});
    point.function = unwrapped(value_as<Function>(entry[1]), point.symbol);
    point.parameters = m_hints.at(point.function);
    for (llvm::Argument& argument : point.function->args())
        if (argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == 0 &&
            !argument.hasByValAttr())
            argument.addAttr(llvm::Attribute::getWithByValType(
                m_context, point.parameters[argument.getArgNo()].pointee ? point.parameters[argument.getArgNo()].pointee
                                                                         : m_builder.getInt8Ty()));
    for (const Instruction& mode : m_binary.instructions()) {
        if (mode.op == spv::OpFunction) break;
        if ((mode.op != spv::OpExecutionMode && mode.op != spv::OpExecutionModeId) || mode[0] != entry[1]) continue;
        switch (mode[1]) {
        case spv::ExecutionModeLocalSize: point.group_size = {mode[2], mode[3], mode[4]}; break;
        case spv::ExecutionModeLocalSizeId:
            for (unsigned d = 0; d < 3; ++d)
                point.group_size.at(d) = value_as<llvm::ConstantInt>(mode[2 + d])->getLimitedValue(UINT32_MAX);
            break;
        case spv::ExecutionModeSubgroupSize: point.sub_group_size = mode[2]; break;
        case spv::ExecutionModeLocalSizeHint:
        case spv::ExecutionModeLocalSizeHintId:
        case spv::ExecutionModeVecTypeHint:
        case spv::ExecutionModeContractionOff:
        case spv::ExecutionModeDenormPreserve:
        case spv::ExecutionModeSignedZeroInfNanPreserve:
        case spv::ExecutionModeRoundingModeRTE: break;
        default: throw Unsupported("ki-emu does not support '" + mode.text.str() + "'");
        }
    }
}

void Translator::run() {
    Instructions rest = m_binary.instructions();
    std::vector<Instructions> functions;
    for (; !rest.empty(); rest = rest.drop_front()) {
        if (rest.front().op != spv::OpFunction) {
            declare(rest.front());
            continue;
        }
        const std::size_t length =
            rest.take_while([](const Instruction& any) { return any.op != spv::OpFunctionEnd; }).size();
        declare_function(functions.emplace_back(rest.take_front(length + 1)));
        rest = rest.drop_front(length);
    }
    for (const Instructions function : functions) define_function(function);
    for (const Instruction& instruction : m_binary.instructions())
        if (instruction.op == spv::OpEntryPoint) add_entry(instruction);
    for (const ir::Specialization& given : m_request.specializations)
        if (std::ranges::count(m_result.specializable, given.id, &ir::Compilation::Specializable::id) == 0)
            throw BadInput(fmt::format("the module has no specialisation constant with the id {}", given.id));
}

} // namespace spirv

ReadModule read_spirv(llvm::LLVMContext& context, const ir::CompileRequest& request) {
    const spirv::Binary binary(request);
    ReadModule read{std::make_unique<llvm::Module>(request.path, context)};
    read.module->setTargetTriple(target_named(spir_triple));
    read.module->setDataLayout(spir_layout);
    spirv::Translator(request, binary, read).run();
    // SPIRV-Tools leaves some of the rules for kernels unchecked.
    std::string problem;
    llvm::raw_string_ostream stream(problem);
    if (bool has_odd_debug_info = false; llvm::verifyModule(*read.module, &stream, &has_odd_debug_info))
        throw BadInput("the SPIR-V module is not valid: " + problem);
    return read;
}

} // namespace ki::compiler
