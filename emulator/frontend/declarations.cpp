#include "frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

#include <regex>

namespace ki::frontend {
namespace {

void add_scalars(ir::Layout& layout, ir::Scalar scalar, std::uint32_t offset, std::uint32_t count) {
    if (!layout.fields.empty()) {
        ir::Field& last = layout.fields.back();
        if (last.scalar == scalar && last.offset + (last.count * scalar.size) == offset) {
            last.count += count;
            return;
        }
    }
    layout.fields.push_back({scalar, offset, count});
}

class Describer {
public:
    explicit Describer(const clang::ASTContext& context) : m_context(context) {}

    ir::Parameter describe(const clang::ParmVarDecl& parameter) const {
        ir::Parameter result{.name = parameter.getNameAsString(), .declaration = spelling(parameter)};
        clang::QualType type = parameter.getType();
        if (type->isPointerType()) {
            type = type->getPointeeType();
            result.space = space_of(type);
        }
        if (type->isIncompleteType() || size_of(type) == 0) type = m_context.UnsignedCharTy;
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
        if (const auto* vector = type->getAs<clang::VectorType>()) {
            add_scalars(layout, scalar_of(vector->getElementType()), offset, vector->getNumElements());
        } else if (const auto* array = m_context.getAsConstantArrayType(type)) {
            const std::uint32_t stride = size_of(array->getElementType());
            for (std::uint32_t i = 0; i < array->getZExtSize(); ++i)
                add_fields(layout, array->getElementType(), offset + (i * stride));
        } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
            for (const clang::FieldDecl* field : record->fields()) {
                if (!field->isBitField())
                    add_fields(layout, field->getType(),
                               offset + static_cast<std::uint32_t>(m_context.getFieldOffset(field) / 8));
                if (record->isUnion()) break;
            }
        } else if (!type->isIncompleteType()) {
            add_scalars(layout, scalar_of(type), offset, 1);
        }
    }

    const clang::ASTContext& m_context;
};

} // namespace

std::vector<KernelDeclaration> declared_kernels(clang::ASTContext& context) {
    std::vector<KernelDeclaration> kernels;
    clang::ASTNameGenerator symbols(context);
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (!function || !function->hasAttr<clang::OpenCLKernelAttr>() || !function->doesThisDeclarationHaveABody())
            continue;
        ir::Kernel kernel{.name = function->getNameAsString()};
        for (const clang::ParmVarDecl* parameter : function->parameters())
            kernel.parameters.push_back(Describer(context).describe(*parameter));
        if (const auto* size = function->getAttr<clang::ReqdWorkGroupSizeAttr>())
            kernel.required_group_size = {size->getXDim(), size->getYDim(), size->getZDim()};
        kernels.push_back({symbols.getName(function), std::move(kernel)});
    }
    return kernels;
}

} // namespace ki::frontend
