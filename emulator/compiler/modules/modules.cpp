#include "compiler/modules/modules.hpp"

#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Kernels whose plain names clash keep their symbols.
void name_kernels(std::vector<KernelDeclaration>& kernels) {
    StringMap<unsigned> uses;
    for (const KernelDeclaration& declared : kernels) ++uses[plain_name(declared.kernel.symbol)];
    for (KernelDeclaration& declared : kernels)
        if (const std::string name = plain_name(declared.kernel.symbol); uses[name] == 1) declared.kernel.name = name;
}

} // namespace

std::string read_named(const DIFile& file, std::vector<ir::Dependency>& dependencies) {
    constexpr std::uint64_t max_size = std::uint64_t{64} << 20U;
    const std::string path = std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
    std::uint64_t size = 0;
    if (!sys::fs::exists(path)) dependencies.push_back({path});
    if (!sys::fs::is_regular_file(path) || sys::fs::file_size(path, size) || size > max_size) return "";
    const auto buffer = MemoryBuffer::getFile(path);
    if (!buffer) return "";
    const StringRef text = (*buffer)->getBuffer();
    dependencies.push_back({path, ir::Dependency::State::Read, text.str()});
    const auto sum = file.getChecksum();
    const bool has_changed =
        sum && sum->Kind == DIFile::CSK_MD5 && sum->Value != MD5::hash(arrayRefFromStringRef(text)).digest();
    return has_changed ? "" : text.str();
}

std::string plain_name(StringRef symbol) {
    symbol.consume_front("__clang_ocl_kern_imp_");
    // Julia's parameter types do not always demangle.
    StringRef rest = symbol;
    if (unsigned length = 0; rest.consume_front("_Z") && !rest.consumeInteger(10, length) && length <= rest.size())
        return rest.take_front(length).str();
    ItaniumPartialDemangler demangler;
    std::string text = symbol.str();
    if (demangler.partialDemangle(text.c_str()) || !demangler.isFunction()) return text;
    const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), std::free);
    return name.get();
}

Parsed parse_module(LLVMContext& context, ir::Compilation& compilation, SourceIndex index, ModuleReader reader) {
    const ir::CompileRequest& request = compilation.request;
    try {
        ReadModule read = reader(context, request);
        append_range(compilation.specializable, read.specializable);
        index.add(*read.module, [&](const DIFile& file) {
            const auto own = read.files.find(file.getFilename().str());
            if (own != read.files.end()) return own->second;
            return ir::SourceFile{file.getFilename().str(), file.getSource()
                                                                ? file.getSource()->str()
                                                                : read_named(file, compilation.dependencies)};
        });
        Parsed parsed{.index = std::move(index)};
        for (const EntryPoint& entry : read.entries) {
            // It must outlast the linking of other units.
            if (entry.function->hasLocalLinkage() || !entry.function->hasName()) {
                entry.function->setName("ki.entry." + entry.symbol);
                entry.function->setLinkage(GlobalValue::ExternalLinkage);
            }
            parsed.kernels.push_back(declare_kernel(entry));
        }
        name_kernels(parsed.kernels);
        rewrite_spirv_calls(*read.module);
        parsed.module = std::move(read.module);
        return parsed;
    } catch (const BadInput& error) {
        compilation.diagnostics = error.what() + std::string("\n");
    } catch (const Unsupported& lack) {
        compilation.diagnostics = lack.what() + std::string("\n");
        compilation.status = ir::Compilation::Status::Unsupported;
    }
    return {};
}

} // namespace ki::compiler
