#include "frontend/parse.hpp"

#include "frontend/cpp_dialect.hpp"
#include "frontend/dialect.hpp"
#include "frontend/modules/modules.hpp"
#include "frontend/passes/passes.hpp"
#include "images.hpp"
#include "ir/error.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

#include <set>

namespace ki::frontend {
namespace {

/// Notes every path on which the result depends.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    RecordingFileSystem(std::vector<ir::Dependency>& dependencies, std::vector<std::string> own_folders)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), m_dependencies(dependencies),
          m_own_folders(std::move(own_folders)) {}

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
        auto result = ProxyFileSystem::status(path);
        if (!result) note({.path = path.str()});
        return result;
    }

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        // This copy is read first, so an edit in between can only make a cache entry look stale.
        const auto found = status(path);
        if (found && found->isRegularFile())
            if (const auto copy = getUnderlyingFS().getBufferForFile(path))
                note({path.str(), ir::Dependency::State::Read, (*copy)->getBuffer().str()});
        return ProxyFileSystem::openFileForRead(path);
    }

private:
    void note(ir::Dependency dependency) {
        const bool is_ours =
            llvm::any_of(m_own_folders, [&](const std::string& folder) { return dependency.path.starts_with(folder); });
        if (!is_ours && m_seen.insert(dependency.path).second) m_dependencies.push_back(std::move(dependency));
    }

    std::vector<ir::Dependency>& m_dependencies;
    std::vector<std::string> m_own_folders;
    std::set<std::string> m_seen;
};

/// Prints diagnostics, and notices when the first error is about a feature that ki-emu lacks.
class Diagnostics : public clang::TextDiagnosticPrinter {
public:
    Diagnostics(llvm::raw_ostream& stream, clang::DiagnosticOptions* options, std::string& lack)
        : TextDiagnosticPrinter(stream, options), m_lack(lack) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
        if (level >= clang::DiagnosticsEngine::Error && getNumErrors() == 0) classify(info);
        TextDiagnosticPrinter::HandleDiagnostic(level, info);
    }

private:
    void classify(const clang::Diagnostic& info) {
        const unsigned id = info.getID();
        if (id != clang::diag::err_undeclared_var_use && id != clang::diag::err_undeclared_var_use_suggest &&
            id != clang::diag::err_opencl_requires_extension && id != clang::diag::err_unknown_typename)
            return;
        llvm::SmallString<128> message;
        info.FormatDiagnostic(message);
        m_lack = missing_feature(message.str().split('\'').second.split('\'').first);
    }

    std::string& m_lack;
};

using TreeVisitor = std::function<void(clang::ASTContext&)>;

class TreeReader : public clang::ASTConsumer {
public:
    explicit TreeReader(TreeVisitor visit) : m_visit(std::move(visit)) {}

    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (!context.getDiagnostics().hasErrorOccurred()) m_visit(context);
    }

private:
    TreeVisitor m_visit;
};

/// One of Clang's actions, which also shows the syntax tree to a visitor.
template <class Base> class Visiting : public Base {
public:
    template <class... Arguments>
    explicit Visiting(TreeVisitor visit, Arguments... arguments) : Base(arguments...), m_visit(std::move(visit)) {}

protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef file) override {
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<TreeReader>(m_visit));
        consumers.push_back(Base::CreateASTConsumer(compiler, file));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

private:
    TreeVisitor m_visit;
};

void provide(clang::CompilerInstance& compiler, const std::string& path, const std::string& text) {
    compiler.getPreprocessorOpts().addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

bool configure(clang::CompilerInstance& compiler, const ir::CompileRequest& request) {
    const bool is_cpp = request.language == ir::Language::Cpp;
    const std::vector<std::string> arguments = is_cpp ? cpp_driver_arguments(request) : clang_arguments(request);
    std::vector<const char*> argv;
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());
    if (!is_cpp)
        return clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), argv, compiler.getDiagnostics());
    std::shared_ptr<clang::CompilerInvocation> invocation =
        clang::createInvocation(argv, {.Diags = &compiler.getDiagnostics()});
    if (invocation) compiler.setInvocation(invocation);
    return invocation != nullptr;
}

/// Replaces the compilation's diagnostics and dependencies. `suffix` follows the source.
bool run_clang(clang::FrontendAction& action, ir::Compilation& compilation, const std::string& suffix) {
    const ir::CompileRequest& request = compilation.request;
    compilation.diagnostics.clear();
    compilation.dependencies.clear();
    llvm::raw_string_ostream messages(compilation.diagnostics);
    std::string lack;
    clang::CompilerInstance compiler;
    compiler.setVerboseOutputStream(messages);
    compiler.createDiagnostics(new Diagnostics(messages, &compiler.getDiagnosticOpts(), lack));
    try {
        if (!configure(compiler, request)) return false;
    } catch (const BadInput& error) {
        messages << error.what() << "\n";
        return false;
    }
    compiler.createDiagnostics(new Diagnostics(messages, &compiler.getDiagnosticOpts(), lack));
    compiler.getFrontendOpts().Inputs = {{request.path, compiler.getFrontendOpts().DashX}};
    provide(compiler, request.path, request.source + suffix);
    provide(compiler, prelude_path, prelude());
    // The standard library counts as part of the compiler.
    std::vector<std::string> own_folders{KI_CLANG_INCLUDE_DIR, llvm::sys::path::parent_path(prelude_path).str()};
    for (const auto& entry : compiler.getHeaderSearchOpts().UserEntries)
        if (entry.Path.find("/c++/") != std::string::npos) own_folders.push_back(entry.Path);
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
        llvm::makeIntrusiveRefCnt<RecordingFileSystem>(compilation.dependencies, own_folders));
    const auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    files->pushOverlay(headers);
    for (const ir::SourceFile& header : request.headers)
        headers->addFile(header.path, 0, llvm::MemoryBuffer::getMemBufferCopy(header.text, header.path));
    compiler.createFileManager(files);

    const bool succeeded = compiler.ExecuteAction(action);
    if (!lack.empty() && request.language == ir::Language::OpenCl) {
        compilation.status = ir::Compilation::Status::Unsupported;
        messages << "ki-emu does not support " << lack << "\n";
    }
    return succeeded;
}

Parsed parse_unit(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index) {
    const ir::CompileRequest& request = compilation.request;
    if (ir::is_module(request.language)) return parse_module(context, compilation, std::move(index));
    const bool is_cpp = request.language == ir::Language::Cpp;
    std::vector<std::string> names;
    if (is_cpp && !request.kernel.empty()) {
        names = {request.kernel};
    } else if (is_cpp) {
        Visiting<clang::SyntaxOnlyAction> search([&](clang::ASTContext& tree) { names = cpp_kernel_candidates(tree); });
        if (!run_clang(search, compilation, "")) return {};
    }
    Parsed parsed{.index = std::move(index)};
    const auto read_tree = [&](clang::ASTContext& tree) {
        parsed.index.add(tree);
        parsed.kernels = declared_kernels(tree, names);
    };
    Visiting<clang::EmitLLVMOnlyAction> action(read_tree, &context);
    if (run_clang(action, compilation, is_cpp ? cpp_entries(names) : "")) parsed.module = action.takeModule();
    return parsed;
}

bool link(llvm::Module& module, std::unique_ptr<llvm::Module> unit, std::string& diagnostics) {
    module.getContext().setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* info, void* text) {
            llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
            llvm::DiagnosticPrinterRawOStream printer(stream);
            info->print(printer);
            stream << "\n";
        },
        &diagnostics);
    return unit != nullptr && !llvm::Linker::linkModules(module, std::move(unit));
}

/// Without positions of its own, its code counts as the user's call.
std::unique_ptr<llvm::Module> parse_image_library(llvm::LLVMContext& context) {
    ir::Compilation library{.request = {.path = "/<ki-emu>/images.cl", .source = image_library}};
    std::unique_ptr<llvm::Module> module = parse_unit(context, library, {}).module;
    if (module == nullptr) throw std::logic_error(library.diagnostics);
    llvm::StripDebugInfo(*module);
    return module;
}

} // namespace

Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation) {
    Parsed parsed = parse_unit(context, compilation, {});
    for (const ir::CompileRequest& request : compilation.request.linked) {
        if (parsed.module == nullptr) break;
        ir::Compilation unit{.request = request};
        Parsed more = parse_unit(context, unit, std::move(parsed.index));
        compilation.status = unit.status;
        compilation.diagnostics += unit.diagnostics;
        llvm::append_range(compilation.dependencies, unit.dependencies);
        llvm::append_range(parsed.kernels, more.kernels);
        parsed.index = std::move(more.index);
        if (!link(*parsed.module, std::move(more.module), compilation.diagnostics)) return {};
    }
    if (parsed.module != nullptr && uses_images(*parsed.module) &&
        !link(*parsed.module, parse_image_library(context), compilation.diagnostics))
        return {};
    return parsed;
}

} // namespace ki::frontend
