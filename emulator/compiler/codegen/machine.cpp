#include "compiler/codegen/machine.hpp"

#include "compiler/versions/llvm.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/TargetSelect.h>

namespace ki::codegen {
namespace {

constexpr const char* triple = "x86_64-unknown-linux-gnu";

/// The code is vectors already, and has no calls, so most of LLVM's usual passes would only take time.
constexpr const char* passes =
    "function(sroa,early-cse,simplifycfg,{0},loop(loop-rotate,loop-unroll-full),sroa,early-cse<memssa>,"
    "correlated-propagation,{0},simplifycfg,loop-mssa(licm),gvn,dse,adce,{0},simplifycfg)";

template <class T> T checked(llvm::Expected<T> result) {
    if (!result) throw Unsupported(llvm::toString(result.takeError()));
    return std::move(*result);
}

/// Puts the sections one after another, and fills in their distances from each other.
Machine::Code link(const llvm::object::ObjectFile& object) {
    Machine::Code code;
    std::map<std::uint64_t, std::uint64_t> starts;
    for (const llvm::object::ELFSectionRef section : object.sections()) {
        if ((section.getFlags() & llvm::ELF::SHF_ALLOC) == 0) continue;
        code.bytes.resize(llvm::alignTo(code.bytes.size(), section.getAlignment()));
        starts[section.getIndex()] = code.bytes.size();
        code.bytes += checked(section.getContents());
    }
    const auto place_of = [&](const llvm::object::SymbolRef& symbol) {
        const llvm::object::section_iterator section = checked(symbol.getSection());
        if (section == object.section_end()) throw Unsupported("the code needs " + checked(symbol.getName()).str());
        return starts.at(section->getIndex()) + checked(symbol.getValue());
    };
    for (const llvm::object::SectionRef section : object.sections()) {
        for (const llvm::object::ELFRelocationRef relocation : section.relocations()) {
            if (relocation.getType() != llvm::ELF::R_X86_64_PC32 && relocation.getType() != llvm::ELF::R_X86_64_PLT32)
                throw Unsupported("the code needs a relocation of type " + std::to_string(relocation.getType()));
            const std::uint64_t place =
                starts.at(checked(section.getRelocatedSection())->getIndex()) + relocation.getOffset();
            llvm::support::endian::write32le(&code.bytes.at(place), place_of(*relocation.getSymbol()) +
                                                                        checked(relocation.getAddend()) - place);
        }
    }
    for (const llvm::object::SymbolRef symbol : object.symbols())
        if (checked(symbol.getType()) == llvm::object::SymbolRef::ST_Function)
            code.entries[checked(symbol.getName()).str()] = place_of(symbol);
    return code;
}

} // namespace

Machine::Machine(const ir::native::Request& request) {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    std::string error;
    const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(compiler::target_named(triple), error);
    if (target == nullptr) throw Unsupported(error);
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    m_target.reset(target->createTargetMachine(compiler::target_named(triple),
                                               request.register_size == 64 ? "x86-64-v4" : "x86-64-v3",
                                               request.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

void Machine::prepare(llvm::Module& module) const {
    module.setTargetTriple(compiler::target_named(triple));
    module.setDataLayout(m_target->createDataLayout());
}

void Machine::optimise(llvm::Module& module) const {
    llvm::LoopAnalysisManager of_loops;
    llvm::FunctionAnalysisManager of_functions;
    llvm::CGSCCAnalysisManager of_calls;
    llvm::ModuleAnalysisManager of_modules;
    llvm::PassBuilder builder(m_target.get());
    builder.registerModuleAnalyses(of_modules);
    builder.registerCGSCCAnalyses(of_calls);
    builder.registerFunctionAnalyses(of_functions);
    builder.registerLoopAnalyses(of_loops);
    builder.crossRegisterProxies(of_loops, of_functions, of_calls, of_modules);
    llvm::ModulePassManager pipeline;
    if (llvm::Error error = builder.parsePassPipeline(pipeline, fmt::format(passes, compiler::instcombine_once)))
        throw Unsupported(llvm::toString(std::move(error)));
    pipeline.run(module, of_modules);
}

Machine::Code Machine::assemble(llvm::Module& module) const {
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager pipeline;
    if (m_target->addPassesToEmitFile(pipeline, stream, nullptr, compiler::object_file))
        throw Unsupported("LLVM cannot write an object file");
    pipeline.run(module);
    return link(*checked(llvm::object::ObjectFile::createObjectFile({bytes, "kernel"})));
}

} // namespace ki::codegen
