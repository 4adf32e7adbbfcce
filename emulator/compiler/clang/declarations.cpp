#include "compiler/clang/declarations.hpp"

#include "compiler/versions/clang.hpp"
#include "ir/image.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

namespace ki::compiler {
namespace {

bool is_named(clang::QualType type, llvm::StringRef name) {
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return record && record->getQualifiedNameAsString() == name;
}

class Describer {
public:
    explicit Describer(const clang::ASTContext& context) : m_context(context) {}

    ir::Parameter describe(const clang::ParmVarDecl& parameter) const {
        ir::Parameter result{.name = parameter.getNameAsString(), .declaration = spelling(parameter)};
        clang::QualType type = parameter.getType().getNonReferenceType();
        const auto* instance =
            llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
        if (const bool is_local = is_named(type, "ki::local_view"); is_local || is_named(type, "ki::view")) {
            result.space = is_local ? ir::Space::Local : ir::Space::Global;
            result.rank =
                is_local ? 1 : static_cast<std::uint8_t>(instance->getTemplateArgs()[1].getAsIntegral().getZExtValue());
            type = instance->getTemplateArgs()[0].getAsType();
        } else if (type->isImageType()) {
            result.kind = ir::Parameter::Kind::Image;
            result.space = ir::Space::Global;
            const std::string name = type.getCanonicalType().getAsString();
            for (std::size_t i = 0; i < ir::image_shapes.size(); ++i)
                if (name.ends_with(ir::image_shapes[i].type_name)) result.image_shape = static_cast<std::uint8_t>(i);
            type = m_context.UnsignedCharTy;
        } else if (type->isPipeType()) {
            result.kind = ir::Parameter::Kind::Pipe;
            result.space = ir::Space::Global;
            type = m_context.UnsignedCharTy;
        } else if (type->isQueueT()) {
            result.kind = ir::Parameter::Kind::Queue;
            type = m_context.UnsignedLongTy;
        } else if (type->isSamplerT()) {
            result.kind = ir::Parameter::Kind::Sampler;
            type = m_context.UnsignedIntTy;
        } else if (type->isPointerType()) {
            type = type->getPointeeType();
            result.space = space_of(type);
        }
        if (type->isIncompleteType() || type->isFunctionType() || size_of(type) == 0) type = m_context.UnsignedCharTy;
        result.layout.size = size_of(type);
        add_fields(result.layout, type, 0);
        return result;
    }

private:
    static ir::Space space_of(clang::QualType type) {
        if (type.getAddressSpace() == clang::LangAS::opencl_local) return ir::Space::Local;
        return type.getAddressSpace() == clang::LangAS::opencl_constant ? ir::Space::Constant : ir::Space::Global;
    }

    std::string spelling(const clang::ParmVarDecl& parameter) const {
        std::string text;
        llvm::raw_string_ostream stream(text);
        parameter.getType().print(stream, m_context.getPrintingPolicy(), parameter.getName());
        static const std::regex implied("__private ?");
        static const std::regex space("((?:const |volatile )*)__(global|local|constant) ");
        return std::regex_replace(std::regex_replace(text, implied, ""), space, "$2 $1");
    }

    std::uint32_t size_of(clang::QualType type) const {
        return static_cast<std::uint32_t>(m_context.getTypeSizeInChars(type).getQuantity());
    }

    ir::Scalar scalar_of(clang::QualType type) const {
        using Kind = ir::Scalar::Kind;
        const Kind integer = type->isSignedIntegerOrEnumerationType() ? Kind::Signed : Kind::Unsigned;
        return {type->isRealFloatingType() ? Kind::Float : integer,
                static_cast<std::uint8_t>(std::min(size_of(type), 8U))};
    }

    void add_fields(ir::Layout& layout, clang::QualType type, std::uint32_t offset) const {
        if (const auto* atomic = type->getAs<clang::AtomicType>()) type = atomic->getValueType();
        if (is_named(type, "ki::half") || is_named(type, "__half")) {
            layout.add({ir::Scalar::Kind::Float, 2}, offset, 1);
        } else if (const auto* vector = type->getAs<clang::VectorType>()) {
            layout.add(scalar_of(vector->getElementType()), offset, vector->getNumElements());
        } else if (const auto* array = m_context.getAsConstantArrayType(type)) {
            const std::uint32_t stride = size_of(array->getElementType());
            for (std::uint32_t i = 0; i < array->getSize().getZExtValue(); ++i)
                add_fields(layout, array->getElementType(), offset + (i * stride));
        } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
            if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record))
                for (const clang::CXXBaseSpecifier& base : derived->bases())
                    if (!base.isVirtual())
                        add_fields(layout, base.getType(),
                                   offset + static_cast<std::uint32_t>(
                                                m_context.getASTRecordLayout(record)
                                                    .getBaseClassOffset(base.getType()->getAsCXXRecordDecl())
                                                    .getQuantity()));
            for (const clang::FieldDecl* field : record->fields()) {
                if (!field->isBitField())
                    add_fields(layout, field->getType(),
                               offset + static_cast<std::uint32_t>(m_context.getFieldOffset(field) / 8));
                if (record->isUnion()) break;
            }
        } else if (!type->isIncompleteType()) {
            layout.add(scalar_of(type), offset, 1);
        }
    }

    const clang::ASTContext& m_context;
};

std::string attributes_of(const clang::FunctionDecl& function) {
    std::vector<std::string> all;
    const auto add_sizes = [&](const auto* sizes) {
        if (sizes)
            all.push_back(fmt::format("{}({})", sizes->getSpelling(),
                                      fmt::join(sizes_in(*sizes, function.getASTContext()), ",")));
    };
    add_sizes(function.getAttr<clang::ReqdWorkGroupSizeAttr>());
    add_sizes(function.getAttr<clang::WorkGroupSizeHintAttr>());
    if (const auto* hint = function.getAttr<clang::VecTypeHintAttr>())
        all.push_back("vec_type_hint(" + hint->getTypeHint().getAsString() + ")");
    if (const auto* size = function.getAttr<clang::OpenCLIntelReqdSubGroupSizeAttr>())
        all.push_back(fmt::format("{}({})", size->getSpelling(), size->getSubGroupSize()));
    return fmt::format("{}", fmt::join(all, " "));
}

/// The function that an expression of a function or lambda stands for.
const clang::FunctionDecl* function_of(const clang::Expr& expression) {
    if (const clang::CXXRecordDecl* closure = expression.getType()->getAsCXXRecordDecl())
        return closure->getLambdaCallOperator();
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression.IgnoreParenImpCasts());
    return name ? llvm::dyn_cast<clang::FunctionDecl>(name->getDecl()) : nullptr;
}

const clang::FunctionDecl* entered_by(const clang::FunctionDecl& entry) {
    const auto& statement = *llvm::cast<clang::Expr>(llvm::cast<clang::CompoundStmt>(entry.getBody())->body_front());
    const clang::FunctionDecl* function =
        function_of(*llvm::cast<clang::CallExpr>(statement.IgnoreImplicit())->getArg(0));
    return function ? function->getDefinition() : nullptr;
}

void find_cuda_kernels(const clang::DeclContext& scope, std::vector<const clang::FunctionDecl*>& kernels) {
    const auto add = [&](const clang::FunctionDecl* function) {
        if (function && function->hasAttr<clang::CUDAGlobalAttr>() && function->doesThisDeclarationHaveABody() &&
            !llvm::is_contained(kernels, function))
            kernels.push_back(function);
    };
    for (const clang::Decl* declaration : scope.decls()) {
        if (declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation())) continue;
        if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
            find_cuda_kernels(*llvm::cast<clang::DeclContext>(declaration), kernels);
        if (const auto* generic = llvm::dyn_cast<clang::FunctionTemplateDecl>(declaration))
            llvm::for_each(generic->specializations(), add);
        add(llvm::dyn_cast<clang::FunctionDecl>(declaration));
    }
}

void find_candidates(const clang::DeclContext& scope, const clang::SourceManager& sources,
                     std::vector<std::string>& names) {
    for (const clang::Decl* declaration : scope.decls()) {
        if (!sources.isInMainFile(declaration->getLocation())) continue;
        if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
            find_candidates(*llvm::cast<clang::DeclContext>(declaration), sources, names);
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration))
            if (const clang::CXXRecordDecl* closure = variable->getType()->getAsCXXRecordDecl())
                function = closure->getLambdaCallOperator();
        const auto is_output = [](const clang::ParmVarDecl* parameter) {
            return parameter->getType()->isReferenceType() &&
                   !parameter->getType().getNonReferenceType().isConstQualified();
        };
        if (!function || !function->doesThisDeclarationHaveABody() ||
            function->getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate ||
            !function->getReturnType()->isVoidType() || declaration->isReferenced() ||
            declaration->getDeclContext()->isRecord() || llvm::any_of(function->parameters(), is_output))
            continue;
        clang::PrintingPolicy policy = declaration->getASTContext().getPrintingPolicy();
        policy.SuppressUnwrittenScope = true;
        llvm::raw_string_ostream stream(names.emplace_back());
        llvm::cast<clang::NamedDecl>(declaration)->printQualifiedName(stream, policy);
    }
}

} // namespace

std::vector<KernelDeclaration> declared_cuda_kernels(clang::ASTContext& context, const std::string& wanted) {
    std::vector<const clang::FunctionDecl*> functions;
    if (const auto entry = context.getTranslationUnitDecl()->lookup(&context.Idents.get(entry_prefix));
        !entry.empty()) {
        const clang::FunctionDecl* function = function_of(*llvm::cast<clang::VarDecl>(entry.front())->getInit());
        if (function && function->getDefinition() && function->hasAttr<clang::CUDAGlobalAttr>())
            functions.push_back(function->getDefinition());
    }
    const bool is_named_instance = !functions.empty();
    if (!is_named_instance) find_cuda_kernels(*context.getTranslationUnitDecl(), functions);

    std::vector<KernelDeclaration> kernels;
    clang::ASTNameGenerator symbols(context);
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    for (const clang::FunctionDecl* function : functions) {
        std::string name;
        llvm::raw_string_ostream stream(name);
        function->getNameForDiagnostic(stream, policy, true);
        kernels.emplace_back(declare_kernel(*function, is_named_instance ? wanted : name)).symbol =
            symbols.getName(function);
        kernels.back().kernel.symbol = kernels.back().symbol;
    }
    // A template's name alone stands for its one instance.
    const auto is_wanted = [&](const KernelDeclaration& any) {
        return any.symbol == wanted || any.kernel.name == wanted || any.kernel.name.starts_with(wanted + "<");
    };
    if (std::ranges::count_if(kernels, is_wanted) != 1) return kernels;
    std::erase_if(kernels, std::not_fn(is_wanted));
    kernels[0].kernel.symbol = wanted;
    return kernels;
}

KernelDeclaration declare_kernel(const clang::FunctionDecl& function, const std::string& name) {
    const clang::ASTContext& context = function.getASTContext();
    ir::Kernel kernel{.name = name, .symbol = name, .attributes = attributes_of(function)};
    for (const auto* annotation : function.specific_attrs<clang::AnnotateAttr>())
        if (llvm::StringRef text = annotation->getAnnotation(); text.consume_front("equals ")) kernel.equal_to = text;
    for (const clang::ParmVarDecl* parameter : function.parameters())
        kernel.parameters.push_back(Describer(context).describe(*parameter));
    if (const auto* size = function.getAttr<clang::ReqdWorkGroupSizeAttr>())
        kernel.required_group_size = sizes_in(*size, context);
    if (const auto* size = function.getAttr<clang::OpenCLIntelReqdSubGroupSizeAttr>())
        kernel.required_sub_group_size = size->getSubGroupSize();
    const clang::PresumedLoc end = context.getSourceManager().getPresumedLoc(function.getEndLoc());
    return {"", std::move(kernel), {end.getFilename(), end.getLine(), end.getColumn()}};
}

std::vector<KernelDeclaration> declared_kernels(clang::ASTContext& context, const std::vector<std::string>& names) {
    std::vector<KernelDeclaration> kernels;
    clang::ASTNameGenerator symbols(context);
    const auto add = [&](const clang::FunctionDecl& symbol, const clang::FunctionDecl& function,
                         const std::string& name) {
        kernels.emplace_back(declare_kernel(function, name)).symbol = symbols.getName(&symbol);
    };
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function && function->hasAttr<KernelAttribute>() && function->doesThisDeclarationHaveABody())
            add(*function, *function, function->getNameAsString());
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto& entry = *llvm::cast<clang::FunctionDecl>(
            context.getTranslationUnitDecl()->lookup(&context.Idents.get(entry_prefix + std::to_string(i))).front());
        if (const clang::FunctionDecl* function = entered_by(entry)) add(entry, *function, names[i]);
    }
    return kernels;
}

std::vector<std::string> cpp_kernel_candidates(clang::ASTContext& context) {
    std::vector<std::string> names;
    find_candidates(*context.getTranslationUnitDecl(), context.getSourceManager(), names);
    // An overloaded name does not say which function is meant.
    std::erase_if(names, [all = names](const std::string& name) { return std::ranges::count(all, name) > 1; });
    return names;
}

} // namespace ki::compiler
