#include "compiler/passes/passes.hpp"
#include "ir/image.hpp"
#include "support/error.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

constexpr const char* sampler_literal = "__translate_sampler_initializer";

Type* plain_type(Type* type) {
    if (!type->isTargetExtTy()) return type;
    if (type->getTargetExtName() == "spirv.Image" || type->getTargetExtName() == "spirv.Pipe")
        return PointerType::get(type->getContext(), global_space);
    return type->getTargetExtName() == "spirv.Sampler" ? Type::getInt32Ty(type->getContext()) : type;
}

constexpr const char* block_prefix = "intel_sub_group_block_";

bool is_image_builtin(StringRef name) {
    return name.starts_with("read_image") || name.starts_with("write_image") || name.starts_with("get_image_");
}

class Expansion {
public:
    explicit Expansion(CallInst& call) : m_call(call), m_builder(&call), m_image(call.getArgOperand(0)) {
        // SPIR-V's operands of an image type: first its Dim, and third whether it has layers.
        const auto* type = cast<TargetExtType>(call.getFunctionType()->getParamType(0));
        if (type->getNumIntParameters() < 3 || (type->getIntParameter(0) > 2 && type->getIntParameter(0) != 5))
            throw Unsupported("ki-emu does not support images of this shape");
        constexpr unsigned buffer = 5;
        m_dimensions = type->getIntParameter(0) == buffer ? 1 : type->getIntParameter(0) + 1;
        m_axes = m_dimensions + type->getIntParameter(2);
    }

    Value* run(StringRef name) {
        if (name.consume_front("get_image_")) return query(name);
        if (name.starts_with(block_prefix)) return transfer_block();
        Value* const dimensions = m_builder.getInt32(m_dimensions);
        check_format(name);
        if (name.starts_with("write_")) {
            Value* colour = m_call.getArgOperand(2);
            if (colour->getType()->getScalarType()->isHalfTy())
                colour = m_builder.CreateFPExt(colour, four(m_builder.getFloatTy()));
            return library("ki_image_write",
                           {m_image, coordinates(1), m_builder.CreateBitCast(colour, four(m_builder.getInt32Ty()))});
        }
        Value* const at = coordinates(m_call.arg_size() - 1);
        if (m_call.arg_size() == 3) check_sampler(m_call.getArgOperand(1), at->getType()->isFPOrFPVectorTy());
        if (at->getType()->isFPOrFPVectorTy()) check_finite(at);
        Value* const bits = library(
            at->getType()->isFPOrFPVectorTy() ? "ki_image_sample" : "ki_image_fetch",
            {m_image, dimensions, m_call.arg_size() == 3 ? m_call.getArgOperand(1) : m_builder.getInt32(0), at});
        if (m_call.getType()->isIntOrIntVectorTy()) return bits;
        return m_builder.CreateFPTrunc(m_builder.CreateBitCast(bits, four(m_builder.getFloatTy())), m_call.getType());
    }

private:
    static Type* four(Type* type) { return FixedVectorType::get(type, 4); }

    Value* library(const char* name, ArrayRef<Value*> arguments) {
        return m_builder.CreateCall(m_call.getModule()->getFunction(name), arguments);
    }

    /// As a vector of four, with zeros beyond the image's axes.
    Value* coordinates(unsigned argument) {
        Value* const given = m_call.getArgOperand(argument);
        Value* all = Constant::getNullValue(four(given->getType()->getScalarType()));
        for (unsigned axis = 0; axis < m_axes; ++axis)
            all = m_builder.CreateInsertElement(all, m_axes == 1 ? given : m_builder.CreateExtractElement(given, axis),
                                                axis);
        return all;
    }

    template <class Field> Value* wide_field(Field which) {
        return library("ki_builtin_image_field", {m_image, m_builder.getInt32(static_cast<unsigned>(which))});
    }

    template <class Field> Value* field(Field which) {
        return m_builder.CreateTrunc(wide_field(which), m_call.getType()->getScalarType());
    }

    /// Each function is defined only for the channel types that its name stands for. SPIR-V's name no sign.
    void check_format(StringRef name) {
        using Kind = ir::Scalar::Kind;
        const auto has = [&](ir::ImageField which, auto value) {
            return m_builder.CreateICmpEQ(wide_field(which), m_builder.getInt64(static_cast<std::uint64_t>(value)));
        };
        const llvm::Type* const colour =
            (name.starts_with("write_") ? m_call.getArgOperand(2) : &m_call)->getType()->getScalarType();
        Value* const is_normalized = has(ir::ImageField::IsNormalized, 1);
        Value* fits = m_builder.CreateOr(is_normalized, has(ir::ImageField::ChannelKind, Kind::Float));
        char letter = 'f';
        if (colour->isHalfTy()) {
            letter = 'h';
            fits = m_builder.CreateAnd(fits, m_builder.CreateNot(has(ir::ImageField::ChannelSize, 4)));
        } else if (colour->isIntegerTy()) {
            letter = name.ends_with("ui") ? 'u' : 'i';
            fits = m_builder.CreateNot(fits);
            if (name.ends_with("i"))
                fits = m_builder.CreateAnd(
                    fits, has(ir::ImageField::ChannelKind, letter == 'u' ? Kind::Unsigned : Kind::Signed));
        }
        require(m_builder, ir::Rule::ImageFunction, fits, wide_field(ir::ImageField::Type), m_builder.getInt32(letter),
                m_image);
    }

    /// Each component is a further row.
    Value* transfer_block() {
        const bool writes = m_call.arg_size() == 3;
        Type* const type = writes ? m_call.getArgOperand(2)->getType() : m_call.getType();
        const auto* vector = dyn_cast<FixedVectorType>(type);
        Value* const size = m_builder.getInt32(type->getScalarSizeInBits() / 8);
        Value* result = Constant::getNullValue(type);
        for (unsigned row = 0; row < (vector ? vector->getNumElements() : 1); ++row) {
            Value* const at = m_builder.CreateAdd(
                coordinates(1), ConstantDataVector::get(m_call.getContext(), ArrayRef<std::uint32_t>{0, row, 0, 0}));
            if (writes) {
                Value* const data = m_call.getArgOperand(2);
                result = library("ki_image_block_write",
                                 {m_image, at, size,
                                  m_builder.CreateZExt(vector ? m_builder.CreateExtractElement(data, row) : data,
                                                       m_builder.getInt64Ty())});
                continue;
            }
            Value* const part =
                m_builder.CreateTrunc(library("ki_image_block_read", {m_image, at, size}), type->getScalarType());
            result = vector ? m_builder.CreateInsertElement(result, part, row) : part;
        }
        return result;
    }

    void check_finite(Value* coordinates) {
        Value* holds = m_builder.getTrue();
        for (unsigned axis = 0; axis < m_axes; ++axis) {
            Value* const size =
                m_builder.CreateUnaryIntrinsic(Intrinsic::fabs, m_builder.CreateExtractElement(coordinates, axis));
            holds = m_builder.CreateAnd(m_builder.CreateFCmpOLT(size, ConstantFP::getInfinity(size->getType())), holds);
        }
        require(m_builder, ir::Rule::FiniteCoordinates, holds, nullptr, nullptr, m_image);
    }

    void check_sampler(Value* sampler, bool has_float_coordinates) {
        const auto lacks = [&](std::string_view name) {
            const ir::SamplerFlag& flag = *std::ranges::find(ir::sampler_flags, name, &ir::SamplerFlag::name);
            return m_builder.CreateICmpNE(m_builder.CreateAnd(sampler, flag.mask), m_builder.getInt32(flag.bits));
        };
        const auto check = [&](ir::Rule rule, Value* holds) {
            require(m_builder, rule, holds, sampler, nullptr, m_image);
        };
        Value* const does_not_repeat = m_builder.CreateAnd(lacks("repeat"), lacks("mirrored_repeat"));
        if (!has_float_coordinates) {
            check(ir::Rule::WholeCoordinates,
                  m_builder.CreateAnd({does_not_repeat, lacks("normalized"), lacks("linear")}));
            return;
        }
        check(ir::Rule::RepeatedAddresses, m_builder.CreateOr(does_not_repeat, lacks("unnormalized")));
        if (m_call.getType()->isIntOrIntVectorTy()) check(ir::Rule::IntegerFilter, lacks("linear"));
    }

    Value* query(StringRef name) {
        using enum ir::ImageField;
        constexpr std::array<std::pair<const char*, ir::ImageField>, 5> plain{{{"width", Width},
                                                                               {"height", Height},
                                                                               {"depth", Depth},
                                                                               {"channel_order", Order},
                                                                               {"channel_data_type", Type}}};
        for (const auto& [known, which] : plain)
            if (name == known) return field(which);
        if (name == "array_size") return field(m_dimensions);
        if (name != "dim") throw Unsupported("ki-emu does not support the built-in 'get_image_" + name.str() + "'");
        Value* sizes = Constant::getNullValue(m_call.getType());
        for (unsigned axis = 0; axis < m_dimensions; ++axis)
            sizes = m_builder.CreateInsertElement(sizes, field(axis), axis);
        return sizes;
    }

    CallInst& m_call;
    IRBuilder<> m_builder;
    Value* m_image;
    unsigned m_dimensions = 0;
    unsigned m_axes = 0;
};

} // namespace

bool uses_images(const Module& module) {
    return any_of(module, [](const Function& function) {
        return any_of(function.users(), [](const User* user) {
            const std::string name = isa<Instruction>(user) ? builtin_called(*cast<Instruction>(user)) : "";
            return is_image_builtin(name) ||
                   (name.starts_with(block_prefix) && user->getOperand(0)->getType()->isTargetExtTy());
        });
    });
}

void expand_images(Function& function) {
    for (Argument& argument : function.args()) argument.mutateType(plain_type(argument.getType()));
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function)) {
        instruction.mutateType(plain_type(instruction.getType()));
        if (auto* variable = dyn_cast<AllocaInst>(&instruction))
            variable->setAllocatedType(plain_type(variable->getAllocatedType()));
        if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getFunctionType()->getNumParams() > 0) {
            Type* first = call->getFunctionType()->getParamType(0);
            if (plain_type(first) != first || call->getCalledOperand()->getName() == sampler_literal)
                calls.push_back(call);
            else if (is_image_builtin(builtin_called(*call)))
                throw Unsupported("ki-emu does not support images in the IR of LLVM before 17; use SPIR-V");
        }
    }
    for (CallInst* call : calls) {
        const std::string name = builtin_called(*call);
        const bool is_cast = name == sampler_literal || name == "ki_pipe_read" || name == "ki_pipe_write";
        if (!is_cast && !is_image_builtin(name) && !name.starts_with(block_prefix)) continue;
        call->replaceAllUsesWith(is_cast ? call->getArgOperand(0) : Expansion(*call).run(name));
        call->eraseFromParent();
    }
    if (!calls.empty()) inline_calls(function);
}

} // namespace ki::compiler
