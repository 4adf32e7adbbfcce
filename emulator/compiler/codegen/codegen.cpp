#include "compiler/codegen/codegen.hpp"

#include "compiler/codegen/machine.hpp"
#include "compiler/codegen/phase.hpp"
#include "compiler/codegen/unrolling.hpp"
#include "support/error.hpp"

#include <llvm/IR/Verifier.h>

namespace ki::codegen {
namespace {

/// LLVM's time grows faster than the code does, and a block is copied into each phase that reaches it.
constexpr unsigned max_instructions = 400'000;

llvm::Function& add_function(llvm::Module& module, std::size_t number, const ir::native::Request& request) {
    llvm::LLVMContext& context = module.getContext();
    llvm::Type* const pointer = llvm::PointerType::getUnqual(context);
    llvm::Function* const function =
        llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getInt32Ty(context), {pointer, pointer}, false),
                               llvm::Function::ExternalLinkage, "phase" + std::to_string(number), module);
    for (llvm::Argument& argument : function->args()) argument.addAttr(llvm::Attribute::NoAlias);
    function->setDoesNotThrow();
    function->addFnAttr("no-builtins");
    function->addFnAttr("no-jump-tables", "true");
    for (const char* const width : {"prefer-vector-width", "min-legal-vector-width"})
        function->addFnAttr(width, std::to_string(8 * request.register_size));
    return *function;
}

} // namespace

ir::native::Image generate(const ir::native::Request& request) {
    const Analysis analysis(request);
    Phases phases{analysis, Frame(analysis), choose_unrolled_loops(analysis), {0}};
    ir::native::Image image{
        .phases = {{}}, .private_size = phases.frame.private_size(), .frame_size = phases.frame.size()};
    for (ir::BlockId id = 0; id < request.kernel.blocks.size(); ++id) {
        const ir::Instruction* const barrier = group_barrier_of(request.kernel, id);
        if (barrier == nullptr || !analysis.flow.is_reached(id)) continue;
        phases.starts.push_back(id + 1);
        image.phases.push_back({.barrier = barrier->detail});
    }

    const Machine machine(request);
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    llvm::Module module("kernel", context);
    machine.prepare(module);
    unsigned instructions = 0;
    for (std::size_t number = 0; number < phases.starts.size(); ++number) {
        llvm::Function& function = add_function(module, number, request);
        emit_phase(function, phases, phases.starts[number]);
        instructions += function.getInstructionCount();
        if (instructions > max_instructions) throw Unsupported("the kernel is too long for native code");
    }
    if (llvm::verifyModule(module, &llvm::errs())) throw std::logic_error("the generated code is malformed");
    machine.optimise(module);
    Machine::Code code = machine.assemble(module);
    image.bytes = std::move(code.bytes);
    for (std::size_t number = 0; number < image.phases.size(); ++number)
        image.phases[number].entry = code.entries.at("phase" + std::to_string(number));
    return image;
}

} // namespace ki::codegen
