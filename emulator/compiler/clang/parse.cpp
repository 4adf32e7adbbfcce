#include "compiler/clang/parse.hpp"

#include "compiler/versions/clang.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/install.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <set>

namespace ki::compiler {
namespace {

/// Notes every path on which the result depends.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    RecordingFileSystem(std::vector<ir::Dependency>& dependencies, std::vector<std::string> own_folders)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), m_dependencies(dependencies),
          m_own_folders(std::move(own_folders)) {}

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
        auto result = ProxyFileSystem::status(path);
        if (!result && !is_part_of_compiler(path.str())) note({.path = path.str()});
        return result;
    }

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        // This copy is read first, so an edit in between can only make a cache entry look stale.
        const auto found = status(path);
        if (found && is_part_of_compiler(path.str())) note(stamped(path.str()));
        else if (found && found->isRegularFile())
            if (const auto copy = getUnderlyingFS().getBufferForFile(path))
                note({path.str(), ir::Dependency::State::Read, (*copy)->getBuffer().str()});
        return ProxyFileSystem::openFileForRead(path);
    }

private:
    bool is_part_of_compiler(const std::string& path) const {
        return llvm::any_of(m_own_folders, [&](const std::string& folder) { return path.starts_with(folder); });
    }

    void note(ir::Dependency dependency) {
        if (m_seen.insert(dependency.path).second) m_dependencies.push_back(std::move(dependency));
    }

    std::vector<ir::Dependency>& m_dependencies;
    std::vector<std::string> m_own_folders;
    std::set<std::string> m_seen;
};

/// Notes the folders that Clang's driver lists to find the newest standard library.
class ListingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    explicit ListingFileSystem(std::vector<ir::Dependency>& dependencies)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), m_dependencies(dependencies) {}

    llvm::vfs::directory_iterator dir_begin(const llvm::Twine& folder, std::error_code& error) override {
        llvm::vfs::directory_iterator entries = ProxyFileSystem::dir_begin(folder, error);
        if (!error) m_dependencies.push_back(stamped(folder.str()));
        return entries;
    }

private:
    std::vector<ir::Dependency>& m_dependencies;
};

/// Prints diagnostics, and notices when the first error is about a feature that ki-emu lacks.
class Diagnostics : public clang::TextDiagnosticPrinter {
public:
    Diagnostics(llvm::raw_ostream& stream, clang::CompilerInstance& compiler, const ClangSetup& setup,
                std::string& lack)
        : TextDiagnosticPrinter(stream, diagnostic_options(compiler)), m_setup(setup), m_lack(lack) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
        if (level >= clang::DiagnosticsEngine::Error && getNumErrors() == 0) classify(info);
        TextDiagnosticPrinter::HandleDiagnostic(level, info);
    }

private:
    void classify(const clang::Diagnostic& info) {
        llvm::SmallString<128> message;
        info.FormatDiagnostic(message);
        if (m_setup.explain != nullptr) m_lack = m_setup.explain(message.str());
        const unsigned id = info.getID();
        if (id != clang::diag::err_undeclared_var_use && id != clang::diag::err_undeclared_var_use_suggest &&
            id != clang::diag::err_opencl_requires_extension && id != clang::diag::err_unknown_typename)
            return;
        if (const std::string_view feature =
                m_setup.lacks != nullptr ? m_setup.lacks(message.str().split('\'').second.split('\'').first) : "";
            !feature.empty())
            m_lack = "ki-emu does not support " + std::string(feature);
    }

    const ClangSetup& m_setup;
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

bool configure(clang::CompilerInstance& compiler, ir::Compilation& compilation, const ClangSetup& setup) {
    const std::vector<std::string> arguments = setup.arguments(compilation.request);
    std::vector<const char*> argv;
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());
    if (!setup.is_for_driver)
        return clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), argv, compiler.getDiagnostics());
    argv.push_back("-Qunused-arguments");
    const std::unique_ptr<clang::CompilerInvocation> invocation =
        clang::createInvocation(argv, {.Diags = &compiler.getDiagnostics(),
                                       .VFS = llvm::makeIntrusiveRefCnt<ListingFileSystem>(compilation.dependencies)});
    if (invocation) compiler.getInvocation() = *invocation;
    return invocation != nullptr;
}

bool run_clang(clang::FrontendAction& action, ir::Compilation& compilation, const ClangSetup& setup) {
    const ir::CompileRequest& request = compilation.request;
    compilation.diagnostics.clear();
    compilation.dependencies.clear();
    llvm::raw_string_ostream messages(compilation.diagnostics);
    std::string lack;
    clang::CompilerInstance compiler;
    compiler.setVerboseOutputStream(messages);
    create_diagnostics(compiler, new Diagnostics(messages, compiler, setup, lack));
    try {
        if (!configure(compiler, compilation, setup)) return false;
    } catch (const BadInput& error) {
        messages << error.what() << "\n";
        return false;
    }
    create_diagnostics(compiler, new Diagnostics(messages, compiler, setup, lack));
    place_macros_at_their_use(compiler);
    if (compiler.getLangOpts().OpenCL) preserve_vectors_of_three(compiler);
    compiler.getFrontendOpts().Inputs = {{request.path, compiler.getFrontendOpts().DashX}};
    provide(compiler, request.path, request.source + setup.suffix);
    // The standard library counts as part of the compiler.
    std::vector<std::string> own_folders{support::clang_headers()};
    for (const ir::SourceFile& file : setup.own_files) {
        provide(compiler, file.path, file.text);
        own_folders.push_back(llvm::sys::path::parent_path(file.path).str());
    }
    for (const auto& entry : compiler.getHeaderSearchOpts().UserEntries)
        if (entry.Path.find("/c++/") != std::string::npos || llvm::is_contained(setup.library_folders, entry.Path))
            own_folders.push_back(entry.Path);
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
        llvm::makeIntrusiveRefCnt<RecordingFileSystem>(compilation.dependencies, own_folders));
    const auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    files->pushOverlay(headers);
    for (const ir::SourceFile& header : request.headers)
        headers->addFile(header.path, 0, llvm::MemoryBuffer::getMemBufferCopy(header.text, header.path));
    create_file_manager(compiler, files);

    const bool succeeded = compiler.ExecuteAction(action);
    if (!lack.empty()) {
        compilation.status = ir::Compilation::Status::Unsupported;
        messages << lack << "\n";
    }
    return succeeded;
}

} // namespace

ir::Dependency stamped(const std::string& path) {
    return {path, ir::Dependency::State::Stamped, support::stamp_of(path)};
}

bool visit_syntax(ir::Compilation& compilation, const ClangSetup& setup, const TreeVisitor& visit) {
    Visiting<clang::SyntaxOnlyAction> action(visit);
    return run_clang(action, compilation, setup);
}

Parsed generate_code(llvm::LLVMContext& context, ir::Compilation& compilation, SourceIndex index,
                     const ClangSetup& setup,
                     const std::function<std::vector<KernelDeclaration>(clang::ASTContext&)>& find_kernels) {
    Parsed parsed{.index = std::move(index)};
    const auto read_tree = [&](clang::ASTContext& tree) {
        parsed.index.add(tree);
        parsed.kernels = find_kernels(tree);
    };
    Visiting<clang::EmitLLVMOnlyAction> action(read_tree, &context);
    if (run_clang(action, compilation, setup)) parsed.module = action.takeModule();
    return parsed;
}

} // namespace ki::compiler
