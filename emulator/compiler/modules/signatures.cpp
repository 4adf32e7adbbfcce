// The signatures of a module's kernels.
#include "compiler/modules/modules.hpp"
#include "compiler/passes/passes.hpp"
#include "ir/image.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace ki::compiler {
namespace {

using namespace llvm;

/// Its parameters are those of SPIR-V's OpTypeImage.
void describe_image(const TargetExtType& type, ir::Parameter& parameter) {
    const auto operand = [&](unsigned index) {
        return index < type.getNumIntParameters() ? type.getIntParameter(index) : 0;
    };
    constexpr unsigned buffer = 5;
    constexpr std::array accesses{"read_only", "write_only", "read_write"};
    parameter.kind = ir::Parameter::Kind::Image;
    parameter.space = ir::Space::Global;
    parameter.layout = *ir::layout_named("uchar");
    parameter.type_name =
        fmt::format("image{}{}{}{}_t", operand(0) == buffer ? "1d_buffer" : fmt::format("{}d", operand(0) + 1),
                    operand(2) == 1 ? "_array" : "", operand(3) == 1 ? "_msaa" : "", operand(1) == 1 ? "_depth" : "");
    parameter.access = accesses.at(std::min<std::size_t>(operand(6), accesses.size() - 1));
    for (std::size_t i = 0; i < ir::image_shapes.size(); ++i)
        if (parameter.type_name == ir::image_shapes[i].type_name) parameter.image_shape = static_cast<std::uint8_t>(i);
    parameter.declaration = parameter.access + " " + parameter.type_name;
}

/// Returns whether the type behind it has to be told from its use.
bool describe(Argument& argument, const EntryPoint::Hints& hints, ir::Parameter& parameter) {
    Type* type = argument.getType();
    const auto* opaque = dyn_cast<TargetExtType>(type);
    if (opaque && opaque->getName() == "spirv.Image") {
        describe_image(*opaque, parameter);
        return false;
    }
    const std::optional<ir::Layout> named = ir::layout_named(hints.type_name);
    parameter.layout = named.value_or(ir::Layout{1, {{{ir::Scalar::Kind::Signed, 1, true}}}});
    if (opaque && opaque->getName() == "spirv.Sampler") {
        parameter.kind = ir::Parameter::Kind::Sampler;
        parameter.layout = *ir::layout_named("uint");
        parameter.declaration = parameter.type_name = "sampler_t";
        return false;
    }
    if (argument.hasByValAttr()) {
        type = argument.getParamByValType();
        if (!argument.getParamAlign())
            argument.addAttr(Attribute::getWithAlignment(
                type->getContext(), argument.getParent()->getParent()->getDataLayout().getABITypeAlign(type)));
    } else if (type->isPointerTy()) {
        parameter.space = space_numbered(type->getPointerAddressSpace());
        if (argument.hasNoAliasAttr()) parameter.qualifiers = "restrict";
        type = hints.pointee;
    }
    set_type(parameter, type, argument.getParent()->getParent()->getDataLayout());
    return type == nullptr && !named;
}

} // namespace

KernelDeclaration declare_kernel(const EntryPoint& entry) {
    KernelDeclaration declared{entry.function->getName().str(),
                               {.name = entry.symbol,
                                .symbol = entry.symbol,
                                .required_group_size = entry.group_size,
                                .required_sub_group_size = entry.sub_group_size}};
    std::vector<ir::Parameter>& parameters = declared.kernel.parameters;
    for (Argument& argument : entry.function->args()) {
        const EntryPoint::Hints& hints = entry.parameters.at(argument.getArgNo());
        // Julia adds the type to a name.
        const std::string name = StringRef(hints.name).split("::").first.str();
        const bool is_usable = !name.empty() && !isDigit(name[0]) && name.find('=') == std::string::npos &&
                               std::ranges::count(parameters, name, &ir::Parameter::name) == 0;
        ir::Parameter parameter{.name = is_usable ? name : std::to_string(argument.getArgNo())};
        if (describe(argument, hints, parameter)) declared.untyped.push_back(argument.getArgNo());
        parameters.push_back(std::move(parameter));
    }
    return declared;
}

} // namespace ki::compiler
