#include "compiler/clang/source_index.hpp"
#include "compiler/versions/llvm.hpp"
#include "support/text.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace ki::compiler {
namespace {

std::string normalized(llvm::StringRef path) {
    llvm::SmallString<256> result(path);
    llvm::sys::path::remove_dots(result);
    return result.str().str();
}

const clang::Expr* condition_of(const clang::Stmt& statement) {
    if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(&statement)) return loop->getCond();
    if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&statement)) return loop->getCond();
    if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(&statement)) return loop->getCond();
    if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&statement)) return choice->getCond();
    return nullptr;
}

/// Whether an expression is a number or a vector of the form `*(T*)p` or `((T*)p)[i]`.
bool is_through_cast(const clang::Expr& expression) {
    const clang::Expr* const bare = expression.IgnoreParens();
    const clang::Expr* pointer = nullptr;
    if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare)) pointer = subscript->getBase();
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare); unary && unary->getOpcode() == clang::UO_Deref)
        pointer = unary->getSubExpr();
    return pointer != nullptr && llvm::isa<clang::ExplicitCastExpr>(pointer->IgnoreParenImpCasts()) &&
           !bare->isInstantiationDependent() &&
           (bare->getType()->isArithmeticType() || bare->getType()->isVectorType());
}

} // namespace

class SourceIndex::Visitor {
public:
    Visitor(SourceIndex& index, clang::ASTContext& context)
        : m_index(index), m_context(context), m_sources(context.getSourceManager()) {
        file_number(m_sources.getMainFileID());
    }

    void visit_scope(const clang::DeclContext& scope) {
        for (const clang::Decl* declaration : scope.decls())
            if (!m_sources.isInSystemHeader(declaration->getLocation())) visit(*declaration);
    }

    /// Gives each stretch after a #line its text, at the lines that it claims.
    void finish() {
        std::map<clang::FileID, std::vector<std::string_view>> lines;
        for (const auto& [key, stretch] : m_stretches) {
            const auto& [file, path, shift] = key;
            if (!lines.contains(file)) lines[file] = support::lines_of(m_sources.getBufferData(file));
            // A comment before the first line may be about it.
            const std::int64_t first = std::max({std::int64_t{stretch.first} - 1, 1 - shift, std::int64_t{1}});
            std::string& text =
                m_index.m_files[stretch.number].text.assign(static_cast<std::size_t>(first + shift - 1), '\n');
            for (auto line = static_cast<std::size_t>(first);
                 line <= std::min<std::size_t>(stretch.last, lines[file].size()); ++line)
                text.append(lines[file][line - 1]).push_back('\n');
        }
    }

private:
    static constexpr unsigned max_presumed_line = 1U << 22U;

    /// The lines that one #line numbers count as a file of their own.
    struct Stretch {
        std::uint32_t number;
        std::uint32_t first;
        std::uint32_t last;
    };

    void visit(const clang::Decl& declaration) {
        if (declaration.getLocation().isInvalid()) return;
        if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
            add_variable(*variable);
            // Within a function, the initialiser is also a child of its statement.
            if (!variable->isLocalVarDecl()) visit(variable->getInit());
        } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
            for (const clang::ParmVarDecl* parameter : function->parameters()) add_variable(*parameter);
            if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(function))
                for (const clang::CXXCtorInitializer* initializer : constructor->inits()) visit(initializer->getInit());
            if (function->doesThisDeclarationHaveABody()) visit(function->getBody());
        } else if (const auto* generic = llvm::dyn_cast<clang::TemplateDecl>(&declaration)) {
            if (generic->getTemplatedDecl()) visit(*generic->getTemplatedDecl());
        } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
            visit_scope(*scope);
        }
    }

    void visit(const clang::Stmt* statement) {
        if (statement == nullptr) return;
        if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
            // A store is placed at its operator, and is about the left side.
            const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression->IgnoreParenImpCasts());
            const clang::Expr* shown = binary != nullptr && binary->isAssignmentOp() ? binary->getLHS() : expression;
            Entry* const entry = add_point(expression->getExprLoc(), shown->getSourceRange());
            if (entry != nullptr && is_through_cast(*shown)) {
                const clang::TypeInfoChars type = m_context.getTypeInfoInChars(shown->getType());
                entry->cast_size = static_cast<std::uint32_t>(type.Width.getQuantity());
                entry->cast_alignment = static_cast<std::uint32_t>(type.Align.getQuantity());
            }
            if (const auto* vector =
                    expression->getType().isNull() ? nullptr : expression->getType()->getAs<clang::VectorType>();
                entry != nullptr && vector != nullptr &&
                llvm::isa<clang::BinaryOperator, clang::UnaryOperator>(expression)) {
                entry->has_signed_vectors |= vector->getElementType()->isSignedIntegerType();
                entry->has_unsigned_vectors |= vector->getElementType()->isUnsignedIntegerType();
            }
            if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(expression))
                for (const clang::ParmVarDecl* parameter : lambda->getCallOperator()->parameters())
                    add_variable(*parameter);
            if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(expression)) visit(block->getBody());
        } else if (llvm::isa<clang::ReturnStmt>(statement)) {
            add_point(statement->getBeginLoc(), statement->getSourceRange(), true);
        } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
            for (const clang::Decl* declaration : declarations->decls()) visit(*declaration);
        } else if (llvm::isa<clang::CompoundStmt>(statement)) {
            add_point(statement->getEndLoc(), statement->getEndLoc());
        } else {
            const clang::Expr* condition = condition_of(*statement);
            add_point(statement->getBeginLoc(), condition ? condition->getSourceRange() : statement->getBeginLoc());
        }
        for (const clang::Stmt* child : statement->children()) visit(child);
    }

    std::uint32_t file_number(clang::FileID file) {
        const auto [entry, is_new] = m_numbers.try_emplace(file, m_index.m_files.size());
        if (is_new)
            m_index.m_files.push_back({normalized(m_sources.getBufferName(m_sources.getLocForStartOfFile(file))),
                                       m_sources.getBufferData(file).str()});
        return entry->second;
    }

    void renumber(Entry& entry, clang::FileID file, const clang::PresumedLoc& presumed) {
        const std::string path = normalized(presumed.getFilename());
        const std::int64_t shift = std::int64_t{presumed.getLine()} - entry.line;
        const auto [known, is_new] = m_stretches.try_emplace(
            {file, path, shift}, Stretch{static_cast<std::uint32_t>(m_index.m_files.size()), entry.line, entry.line});
        if (is_new) m_index.m_files.push_back({path});
        Stretch& stretch = known->second;
        stretch.first = std::min(stretch.first, entry.line);
        stretch.last = std::max(stretch.last, entry.line);
        entry.file = stretch.number;
        entry.line = presumed.getLine();
    }

    Entry entry_for(clang::SourceRange range) {
        const clang::CharSourceRange expanded = m_sources.getExpansionRange(range);
        const auto [file, begin] = m_sources.getDecomposedLoc(expanded.getBegin());
        const auto [last_file, last] = m_sources.getDecomposedLoc(expanded.getEnd());
        const unsigned end =
            last + clang::Lexer::MeasureTokenLength(expanded.getEnd(), m_sources, m_context.getLangOpts());
        const llvm::StringRef text = m_sources.getBufferData(file).slice(begin, last_file == file ? end : begin + 1);
        const auto length = std::max<std::size_t>(1, std::min(text.find_first_of("\r\n"), text.size()));
        Entry entry{0, m_sources.getLineNumber(file, begin), m_sources.getColumnNumber(file, begin),
                    static_cast<std::uint32_t>(length)};
        const clang::PresumedLoc presumed = m_sources.getPresumedLoc(expanded.getBegin());
        const bool is_renamed = presumed.isValid() && presumed.getFileID().isInvalid();
        if (presumed.isValid() && presumed.getLine() - 1 < max_presumed_line &&
            (is_renamed || presumed.getLine() != entry.line))
            renumber(entry, file, presumed);
        else entry.file = file_number(file);
        return entry;
    }

    Entry* add_point(clang::SourceLocation point, clang::SourceRange range, bool is_return = false) {
        const clang::PresumedLoc presumed = m_sources.getPresumedLoc(point);
        if (presumed.isInvalid() || range.isInvalid()) return nullptr;
        const auto [entry, is_new] = m_index.m_points.try_emplace(
            {normalized(presumed.getFilename()), presumed.getLine(), presumed.getColumn()});
        if (is_new) entry->second = entry_for(range);
        entry->second.is_return |= is_return;
        return &entry->second;
    }

    void add_variable(const clang::VarDecl& variable) {
        const clang::PresumedLoc presumed = m_sources.getPresumedLoc(variable.getLocation());
        if (presumed.isInvalid()) return;
        m_index.m_variables.try_emplace(
            {normalized(presumed.getFilename()), presumed.getLine(), variable.getNameAsString()},
            entry_for(variable.getLocation()));
        add_point(variable.getLocation(), variable.getLocation());
        if (const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(
                variable.getInit() ? variable.getInit()->IgnoreImplicit() : nullptr);
            call && !llvm::isa<clang::CXXOperatorCallExpr>(call))
            if (Entry* entry = add_point(call->getExprLoc(), call->getSourceRange()))
                entry->initializes = variable.getNameAsString();
    }

    SourceIndex& m_index;
    const clang::ASTContext& m_context;
    const clang::SourceManager& m_sources;
    std::map<clang::FileID, std::uint32_t> m_numbers;
    std::map<std::tuple<clang::FileID, std::string, std::int64_t>, Stretch> m_stretches;
};

class SourceIndex::ModuleVisitor {
public:
    ModuleVisitor(SourceIndex& index, Read read) : m_index(index), m_read(std::move(read)) {}

    void add(const llvm::DILocation* location) {
        for (; location != nullptr; location = location->getInlinedAt())
            if (location->getLine() != 0 && is_indexed(location->getFile()))
                m_index.m_points[{normalized(location->getFilename()), location->getLine(), location->getColumn()}] =
                    entry_at(*location->getFile(), location->getLine(), location->getColumn());
    }

    void add(const llvm::DIVariable& variable) {
        if (variable.getLine() != 0 && is_indexed(variable.getFile()))
            m_index.m_variables[{normalized(variable.getFilename()), variable.getLine(), variable.getName().str()}] =
                entry_at(*variable.getFile(), variable.getLine(), 0, variable.getName());
    }

private:
    struct File {
        std::uint32_t number = ir::none;
        std::string text;
        std::vector<std::string_view> lines;
    };

    static bool is_in_word(char letter) { return llvm::isAlnum(letter) || letter == '_' || letter == '%'; }

    bool is_indexed(const llvm::DIFile* description) {
        if (description == nullptr) return false;
        const auto [known, is_new] = m_files.try_emplace(description->getFilename().str());
        File& file = known->second;
        if (std::optional<ir::SourceFile> source = is_new ? m_read(*description) : std::nullopt) {
            file.number = static_cast<std::uint32_t>(m_index.m_files.size());
            file.text = m_index.m_files.emplace_back(std::move(*source)).text;
            file.lines = support::lines_of(file.text);
        }
        return file.number != ir::none;
    }

    /// Without a column, it is at `name` if the line has that word, or else at the line's start.
    Entry entry_at(const llvm::DIFile& description, unsigned line, unsigned column, llvm::StringRef name = {}) {
        const File& file = m_files.at(description.getFilename().str());
        const llvm::StringRef text = line <= file.lines.size() ? file.lines[line - 1] : "";
        const auto word_at = [&](std::size_t start) { return text.substr(start).take_while(is_in_word); };
        std::size_t start = column == 0 ? text.size() - text.ltrim().size() : column - 1;
        for (std::size_t at = name.empty() ? text.npos : text.find(name); at != text.npos; at = text.find(name, at + 1))
            if (word_at(at) == name && (at == 0 || !is_in_word(text[at - 1]))) start = at;
        return {file.number, line, static_cast<std::uint32_t>(start + 1),
                static_cast<std::uint32_t>(std::max<std::size_t>(word_at(start).size(), 1)),
                word_at(start) == "return"};
    }

    SourceIndex& m_index;
    Read m_read;
    std::map<std::string, File> m_files;
};

void SourceIndex::add(const llvm::Module& module, const Read& read) {
    ModuleVisitor visitor(*this, read);
    for (const llvm::Function& function : module) {
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            visitor.add(instruction.getDebugLoc());
            for (const DebugRecord* record : records_at(instruction)) {
                visitor.add(record->getDebugLoc());
                visitor.add(*record->getVariable());
            }
        }
    }
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> descriptions;
    for (const llvm::GlobalVariable& global : module.globals()) global.getDebugInfo(descriptions);
    for (const llvm::DIGlobalVariableExpression* description : descriptions) visitor.add(*description->getVariable());
}

bool SourceIndex::is_listed(const llvm::DILocation* location) const {
    const Entry* entry = find(location);
    return entry != nullptr && m_files[entry->file].is_listing;
}

void SourceIndex::add(clang::ASTContext& context) {
    Visitor visitor(*this, context);
    visitor.visit_scope(*context.getTranslationUnitDecl());
    visitor.finish();
}

const SourceIndex::Entry* SourceIndex::find(const llvm::DILocation* location) const {
    return location == nullptr ? nullptr
                               : find({location->getFilename().str(), location->getLine(), location->getColumn()});
}

const SourceIndex::Entry* SourceIndex::find(const Point& point) const {
    const auto& [path, line, column] = point;
    const std::string file = normalized(path);
    auto found = m_points.find({file, line, column});
    if (found == m_points.end()) found = m_points.lower_bound({file, line, 0});
    return found == m_points.end() || get<0>(found->first) != file || get<1>(found->first) != line ? nullptr
                                                                                                   : &found->second;
}

bool SourceIndex::covers(llvm::StringRef file) const {
    const auto found = m_points.lower_bound({normalized(file), 0, 0});
    return found != m_points.end() && get<0>(found->first) == normalized(file);
}

const SourceIndex::Entry* SourceIndex::find_variable(llvm::StringRef file, unsigned line, llvm::StringRef name) const {
    const auto found = m_variables.find({normalized(file), line, name.str()});
    return found == m_variables.end() ? nullptr : &found->second;
}

} // namespace ki::compiler
