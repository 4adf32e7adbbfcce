#include "frontend/parse.hpp"

#include "frontend/dialect.hpp"
#include "ir/error.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <set>

namespace ki::frontend {
namespace {

/// Notes every path on which the result depends.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    explicit RecordingFileSystem(std::vector<ir::Dependency>& dependencies)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), m_dependencies(dependencies) {}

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
        const bool is_ours = dependency.path.starts_with(KI_CLANG_INCLUDE_DIR);
        if (!is_ours && m_seen.insert(dependency.path).second) m_dependencies.push_back(std::move(dependency));
    }

    std::vector<ir::Dependency>& m_dependencies;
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

class TreeReader : public clang::ASTConsumer {
public:
    explicit TreeReader(Parsed& parsed) : m_parsed(parsed) {}

    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (context.getDiagnostics().hasErrorOccurred()) return;
        m_parsed.index.add(context);
        m_parsed.kernels = declared_kernels(context);
    }

private:
    Parsed& m_parsed;
};

class Action : public clang::EmitLLVMOnlyAction {
public:
    Action(llvm::LLVMContext& context, Parsed& parsed) : EmitLLVMOnlyAction(&context), m_parsed(parsed) {}

protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef file) override {
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<TreeReader>(m_parsed));
        consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

private:
    Parsed& m_parsed;
};

void provide(clang::CompilerInstance& compiler, const std::string& path, const std::string& text) {
    compiler.getPreprocessorOpts().addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
}

} // namespace

Parsed parse(llvm::LLVMContext& context, ir::Compilation& compilation) {
    const ir::CompileRequest& request = compilation.request;
    std::vector<std::string> arguments;
    try {
        arguments = clang_arguments(request);
    } catch (const BadInput& error) {
        compilation.diagnostics = std::string(error.what()) + "\n";
        return {};
    }
    std::vector<const char*> argv;
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());

    llvm::raw_string_ostream messages(compilation.diagnostics);
    std::string lack;
    clang::CompilerInstance compiler;
    compiler.setVerboseOutputStream(messages);
    compiler.createDiagnostics(new Diagnostics(messages, &compiler.getDiagnosticOpts(), lack));
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), argv, compiler.getDiagnostics()))
        return {};
    compiler.createDiagnostics(new Diagnostics(messages, &compiler.getDiagnosticOpts(), lack));
    compiler.getFrontendOpts().Inputs = {{request.path, compiler.getFrontendOpts().DashX}};
    provide(compiler, request.path, request.source);
    provide(compiler, prelude_path, prelude());
    compiler.createFileManager(llvm::makeIntrusiveRefCnt<RecordingFileSystem>(compilation.dependencies));

    Parsed parsed;
    Action action(context, parsed);
    if (compiler.ExecuteAction(action)) parsed.module = action.takeModule();
    std::erase_if(compilation.dependencies, [](const ir::Dependency& dependency) {
        return llvm::StringRef(prelude_path).starts_with(dependency.path);
    });
    if (!lack.empty()) {
        compilation.status = ir::Compilation::Status::Unsupported;
        messages << "ki-emu does not support " << lack << "\n";
    }
    return parsed;
}

} // namespace ki::frontend
