#include "compiler/clang/native_kernels.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <set>

namespace ki::compiler {
namespace {

std::string position(llvm::StringRef file, unsigned line, unsigned column) {
    return fmt::format("{}:{}:{}", llvm::sys::path::filename(file).str(), line, column);
}

const clang::FunctionDecl* function_passed_by(const clang::CXXMemberCallExpr& call) {
    const clang::Expr* argument = call.getArg(0)->IgnoreParenImpCasts();
    if (const clang::CXXRecordDecl* closure = argument->getType()->getAsCXXRecordDecl())
        return closure->isGenericLambda() ? nullptr : closure->getLambdaCallOperator();
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(argument);
        unary != nullptr && unary->getOpcode() == clang::UO_AddrOf)
        argument = unary->getSubExpr()->IgnoreParens();
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(argument);
    const auto* function = name == nullptr ? nullptr : llvm::dyn_cast<clang::FunctionDecl>(name->getDecl());
    return function == nullptr ? nullptr : function->getDefinition();
}

class CallFinder {
public:
    explicit CallFinder(const clang::ASTContext& context) : m_sources(context.getSourceManager()) {}

    void visit(const clang::Decl& declaration) {
        if (const auto* generic = llvm::dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
            for (const clang::FunctionDecl* instance : generic->specializations()) visit(*instance);
        } else if (const auto* type = llvm::dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
            for (const clang::Decl* instance : type->specializations()) visit(*instance);
        } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
            visit(variable->getInit());
        } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
            if (function->doesThisDeclarationHaveABody()) visit(function->getBody());
        } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
            for (const clang::Decl* member : scope->decls())
                if (!m_sources.isInSystemHeader(member->getLocation())) visit(*member);
        }
    }

    std::vector<KernelDeclaration> take_kernels() { return std::move(m_kernels); }

private:
    void visit(const clang::Stmt* statement) {
        if (statement == nullptr) return;
        for (const clang::Stmt* child : statement->children()) visit(child);
        if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(statement); lambda && lambda->isGenericLambda())
            visit(*lambda->getDependentCallOperator());
        const auto* call = llvm::dyn_cast<clang::CXXMemberCallExpr>(statement);
        const clang::CXXMethodDecl* method = call == nullptr ? nullptr : call->getMethodDecl();
        if (method == nullptr || method->getQualifiedNameAsString() != "ki::backend::kernel") return;
        const clang::FunctionDecl* function = function_passed_by(*call);
        if (function == nullptr || !m_seen.insert(call->getExprLoc()).second) return;
        const bool is_lambda = llvm::isa<clang::CXXMethodDecl>(function) && function->isOverloadedOperator();
        KernelDeclaration& declared =
            m_kernels.emplace_back(declare_kernel(*function, is_lambda ? "lambda" : function->getNameAsString()));
        const clang::PresumedLoc point = m_sources.getPresumedLoc(call->getExprLoc());
        declared.symbol = position(point.getFilename(), point.getLine(), point.getColumn());
        const clang::CharSourceRange range = m_sources.getExpansionRange(call->getSourceRange());
        const clang::PresumedLoc first = m_sources.getPresumedLoc(range.getBegin());
        const clang::PresumedLoc last = m_sources.getPresumedLoc(range.getEnd());
        declared.kernel.symbol = fmt::format("{} {} {} {} {}", first.getLine(), first.getColumn(), last.getLine(),
                                             last.getColumn(), first.getFilename());
    }

    const clang::SourceManager& m_sources;
    std::set<clang::SourceLocation> m_seen;
    std::vector<KernelDeclaration> m_kernels;
};

struct Call {
    llvm::Function* enter = nullptr;
    llvm::Constant* address = nullptr;
};

/// Each instance of backend::kernel() calls its own instance of enter_kernel().
std::multimap<std::string, Call> calls_in(llvm::Module& module) {
    std::multimap<std::string, Call> calls;
    for (llvm::Function& enter : module) {
        if (enter.getSubprogram() == nullptr || !enter.getSubprogram()->getName().starts_with("enter_kernel<"))
            continue;
        for (llvm::User* user : llvm::cast<llvm::Instruction>(enter.user_back())->getFunction()->users()) {
            auto* call = llvm::dyn_cast<llvm::CallBase>(user);
            const llvm::DILocation* location = call == nullptr ? nullptr : call->getDebugLoc().get();
            if (location == nullptr) continue;
            Call found{&enter, llvm::Constant::getNullValue(enter.getArg(0)->getType())};
            for (llvm::Value* argument : call->args())
                if (auto* function = llvm::dyn_cast<llvm::Function>(argument)) found.address = function;
            calls.emplace(position(location->getFilename(), location->getLine(), location->getColumn()), found);
        }
    }
    return calls;
}

} // namespace

std::vector<KernelDeclaration> declared_native_kernels(clang::ASTContext& context) {
    CallFinder finder(context);
    finder.visit(*context.getTranslationUnitDecl());
    return finder.take_kernels();
}

void add_native_entries(Parsed& parsed) {
    const std::multimap<std::string, Call> calls = calls_in(*parsed.module);
    for (KernelDeclaration& declared : parsed.kernels) {
        if (calls.count(declared.symbol) != 1) continue;
        const Call& call = calls.find(declared.symbol)->second;
        llvm::ValueToValueMapTy arguments;
        arguments[call.enter->getArg(0)] = call.address;
        llvm::CloneFunction(call.enter, arguments)->setName(declared.symbol);
    }
}

} // namespace ki::compiler
