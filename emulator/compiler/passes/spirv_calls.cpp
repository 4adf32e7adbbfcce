// Turns the calls and variables that stand for SPIR-V's instructions and built-ins into OpenCL's built-ins. A call that
// has no counterpart stays, and is refused if a kernel reaches it.
#include "compiler/passes/passes.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <spirv/unified1/spirv.hpp>

#include <map>

namespace ki::compiler {
namespace {

using namespace llvm;

struct Renamed {
    const char* builtin;
    bool is_signed = false;
};
using Names = std::map<StringRef, Renamed>;

const Names variables{
    {"GlobalInvocationId", {"get_global_id"}},
    {"LocalInvocationId", {"get_local_id"}},
    {"WorkgroupId", {"get_group_id"}},
    {"GlobalSize", {"get_global_size"}},
    {"GlobalOffset", {"get_global_offset"}},
    {"WorkgroupSize", {"get_local_size"}},
    {"EnqueuedWorkgroupSize", {"get_enqueued_local_size"}},
    {"NumWorkgroups", {"get_num_groups"}},
    {"WorkDim", {"get_work_dim"}},
    {"GlobalLinearId", {"get_global_linear_id"}},
    {"LocalInvocationIndex", {"get_local_linear_id"}},
    {"SubgroupId", {"get_sub_group_id"}},
    {"SubgroupSize", {"get_sub_group_size"}},
    {"SubgroupMaxSize", {"get_max_sub_group_size"}},
    {"NumSubgroups", {"get_num_sub_groups"}},
    {"NumEnqueuedSubgroups", {"get_enqueued_num_sub_groups"}},
    {"SubgroupLocalInvocationId", {"get_sub_group_local_id"}},
    {"SubgroupEqMask", {"get_sub_group_eq_mask"}},
    {"SubgroupGeMask", {"get_sub_group_ge_mask"}},
    {"SubgroupGtMask", {"get_sub_group_gt_mask"}},
    {"SubgroupLeMask", {"get_sub_group_le_mask"}},
    {"SubgroupLtMask", {"get_sub_group_lt_mask"}},
};

/// These take their operands as they are.
const Names plain{
    {"Dot", {"dot"}},
    {"Any", {"any"}},
    {"All", {"all"}},
    {"IsNan", {"isnan"}},
    {"IsInf", {"isinf"}},
    {"IsFinite", {"isfinite"}},
    {"IsNormal", {"isnormal"}},
    {"SignBitSet", {"signbit"}},
    {"LessOrGreater", {"islessgreater"}},
    {"Ordered", {"isordered"}},
    {"Unordered", {"isunordered"}},
    {"BitCount", {"popcount"}},
    {"BitReverse", {"bitreverse"}},
    {"IAddCarry", {"add_with_carry"}},
    {"ISubBorrow", {"subtract_with_borrow"}},
    {"UMulExtended", {"multiply_extended"}},
    {"SMulExtended", {"multiply_extended", true}},
    {"SubgroupShuffleINTEL", {"intel_sub_group_shuffle"}},
    {"SubgroupShuffleDownINTEL", {"intel_sub_group_shuffle_down"}},
    {"SubgroupShuffleUpINTEL", {"intel_sub_group_shuffle_up"}},
    {"SubgroupShuffleXorINTEL", {"intel_sub_group_shuffle_xor"}},
    {"SubgroupBlockReadINTEL", {"intel_sub_group_block_read"}},
    {"SubgroupBlockWriteINTEL", {"intel_sub_group_block_write"}},
    {"SubgroupImageBlockReadINTEL", {"intel_sub_group_block_read"}},
    {"SubgroupImageBlockWriteINTEL", {"intel_sub_group_block_write"}},
    {"ocl_fclamp", {"clamp"}},
    {"ocl_fmax_common", {"max"}},
    {"ocl_fmin_common", {"min"}},
};

/// The sign is the operand's, and the name tells the result's.
const Names conversions{
    {"ConvertFToU", {"convert_uint"}},        {"ConvertFToS", {"convert_int"}},
    {"ConvertSToF", {"convert_float", true}}, {"ConvertUToF", {"convert_float"}},
    {"UConvert", {"convert_uint"}},           {"SConvert", {"convert_int", true}},
    {"FConvert", {"convert_float"}},          {"SatConvertSToU", {"convert_uint", true}},
    {"SatConvertUToS", {"convert_int"}},
};

const Names atomics{
    {"Load", {"load"}},
    {"Store", {"store"}},
    {"Exchange", {"exchange"}},
    {"IIncrement", {"fetch_add"}},
    {"IDecrement", {"fetch_sub"}},
    {"IAdd", {"fetch_add"}},
    {"ISub", {"fetch_sub"}},
    {"SMin", {"fetch_min", true}},
    {"UMin", {"fetch_min"}},
    {"SMax", {"fetch_max", true}},
    {"UMax", {"fetch_max"}},
    {"And", {"fetch_and"}},
    {"Or", {"fetch_or"}},
    {"Xor", {"fetch_xor"}},
    {"FAddEXT", {"fetch_add"}},
    {"FMinEXT", {"fetch_min"}},
    {"FMaxEXT", {"fetch_max"}},
    {"FlagTestAndSet", {"flag_test_and_set"}},
    {"FlagClear", {"flag_clear"}},
};

const Names combinations{
    {"IAdd", {"add"}},
    {"FAdd", {"add"}},
    {"IMul", {"mul"}},
    {"FMul", {"mul"}},
    {"SMin", {"min", true}},
    {"UMin", {"min"}},
    {"FMin", {"min"}},
    {"SMax", {"max", true}},
    {"UMax", {"max"}},
    {"FMax", {"max"}},
    {"BitwiseAnd", {"and"}},
    {"BitwiseOr", {"or"}},
    {"BitwiseXor", {"xor"}},
    {"LogicalAnd", {"logical_and"}},
    {"LogicalOr", {"logical_or"}},
    {"LogicalXor", {"logical_xor"}},
};

const Names non_uniform{
    {"Elect", {"elect"}},
    {"All", {"non_uniform_all"}},
    {"Any", {"non_uniform_any"}},
    {"AllEqual", {"non_uniform_all_equal"}},
    {"Broadcast", {"non_uniform_broadcast"}},
    {"BroadcastFirst", {"broadcast_first"}},
    {"Ballot", {"ballot"}},
    {"InverseBallot", {"inverse_ballot"}},
    {"BallotBitExtract", {"ballot_bit_extract"}},
    {"BallotFindLSB", {"ballot_find_lsb"}},
    {"BallotFindMSB", {"ballot_find_msb"}},
    {"Shuffle", {"shuffle"}},
    {"ShuffleXor", {"shuffle_xor"}},
    {"ShuffleUp", {"shuffle_up"}},
    {"ShuffleDown", {"shuffle_down"}},
};

const Renamed* find_in(const Names& names, StringRef name) {
    const auto found = names.find(name);
    return found == names.end() ? nullptr : &found->second;
}

/// OpenCL's built-ins take and give truth values as integers.
Value* call_builtin(IRBuilder<>& builder, const Twine& name, Type* type, SmallVector<Value*> arguments,
                    bool is_signed = false) {
    const auto as_integers = [&](Type* any) { return any->isIntOrIntVectorTy(1) ? any->getWithNewBitWidth(32) : any; };
    for (Value*& argument : arguments)
        if (argument->getType()->isIntOrIntVectorTy(1))
            argument = builder.CreateSExt(argument, as_integers(argument->getType()));
    CallInst* call = builder.CreateCall(
        overload(*builder.GetInsertBlock()->getModule(), intrinsic_prefix + name.str(), as_integers(type), arguments),
        arguments);
    if (is_signed) call->setMetadata(signed_marker, MDNode::get(builder.getContext(), {}));
    return type->isIntOrIntVectorTy(1) ? builder.CreateIsNotNull(call) : call;
}

/// Each function returns null if the call is malformed or has no counterpart.
class Rewrite {
public:
    explicit Rewrite(CallInst& call) : m_call(call), m_builder(&call), m_type(call.getType()) {}

    /// `suffix` is what follows the first underscore, as in ConvertFToS_Rint_sat_rte.
    Value* run(StringRef whole) {
        auto [name, suffix] = whole.split('_');
        if (const Renamed* row = find_in(plain, name == "ocl" ? whole : name))
            return make(row->builtin, from(0), row->is_signed);
        if (const Renamed* row = find_in(conversions, name)) {
            const StringRef rounding = whole.substr(std::min(whole.size(), whole.find("_rt")));
            return make(Twine(row->builtin) + (name.starts_with("Sat") || suffix.contains("sat") ? "_sat" : "") +
                            rounding,
                        from(0), row->is_signed);
        }
        if (name == "ocl") return extended(suffix.split("_R").first);
        if (name.consume_front("BuiltIn"))
            return find_in(variables, name) ? make(variables.at(name).builtin, from(0)) : nullptr;
        if (name.consume_front("Atomic")) return atomic(name);
        if (name.consume_front("GroupNonUniform")) return among_active(name);
        if (name.consume_front("Group")) return in_group(name);
        if (name.consume_front("Image")) return image(name);
        return other(name);
    }

private:
    bool has(unsigned count) const { return m_call.arg_size() >= count; }
    Value* at(unsigned index) const { return m_call.getArgOperand(index); }
    SmallVector<Value*> from(unsigned first, unsigned left_out = 0) const {
        return {m_call.arg_begin() + first, m_call.arg_end() - left_out};
    }
    std::uint64_t literal(unsigned index) const {
        const auto* number = has(index + 1) ? dyn_cast<ConstantInt>(at(index)) : nullptr;
        return number ? number->getLimitedValue() : UINT64_MAX;
    }
    Value* make(const Twine& name, SmallVector<Value*> arguments, bool is_signed = false) {
        return call_builtin(m_builder, name, m_type, std::move(arguments), is_signed);
    }

    Value* word(unsigned index) { return m_builder.CreateZExtOrTrunc(at(index), m_builder.getInt32Ty()); }

    /// These three give OpenCL C's numbers. Their operands need not be constants.
    Value* scope(unsigned index) {
        constexpr std::uint32_t by_scope = 0x04123;
        return m_builder.CreateAnd(m_builder.CreateLShr(m_builder.getInt32(by_scope),
                                                        m_builder.CreateShl(m_builder.CreateAnd(word(index), 7), 2)),
                                   7);
    }
    Value* order(unsigned index) {
        Value* result = m_builder.getInt32(0);
        std::uint32_t number = 2;
        for (const std::uint32_t bit :
             {spv::MemorySemanticsAcquireMask, spv::MemorySemanticsReleaseMask, spv::MemorySemanticsAcquireReleaseMask,
              spv::MemorySemanticsSequentiallyConsistentMask})
            result = m_builder.CreateSelect(m_builder.CreateIsNotNull(m_builder.CreateAnd(word(index), bit)),
                                            m_builder.getInt32(number++), result);
        return result;
    }
    /// Relaxed semantics order no memory, whichever they name.
    Value* flags(unsigned index) {
        Value* const named =
            m_builder.CreateAnd(m_builder.CreateLShr(word(index), spv::MemorySemanticsWorkgroupMemoryShift), 3);
        Value* const images =
            m_builder.CreateAnd(m_builder.CreateLShr(word(index), spv::MemorySemanticsImageMemoryShift - 2), 4);
        return m_builder.CreateSelect(m_builder.CreateIsNotNull(order(index)), m_builder.CreateOr(named, images),
                                      m_builder.getInt32(0));
    }

    /// The start of the names for the execution scope, which is the first operand.
    const char* group_prefix() const {
        if (literal(0) == spv::ScopeSubgroup) return "sub_group_";
        return literal(0) == spv::ScopeWorkgroup ? "work_group_" : nullptr;
    }

    Value* extended(StringRef name) {
        if (name.starts_with("vload") && has(2))
            return make(name.contains("a_half") ? "vloada_half" : name.rtrim('n'), {at(0), at(1)});
        if (name.starts_with("vstore") && has(3)) {
            constexpr std::array modes{"_rte", "_rtz", "_rtp", "_rtn"};
            const bool is_rounded = name.consume_back("_r") && literal(3) < modes.size();
            return make(name.rtrim('n') + (is_rounded ? modes.at(literal(3)) : ""), {at(0), at(1), at(2)});
        }
        const bool is_unsigned = name.consume_front("u_");
        name.consume_front("s_");
        return make(name, from(0), !is_unsigned);
    }

    Value* atomic(StringRef name) {
        if (name.starts_with("CompareExchange") && has(6))
            return make("compare_exchange", {at(0), at(5), at(4), order(2), order(3), scope(1)});
        const Renamed* row = find_in(atomics, name);
        if (!row || !has(3)) return nullptr;
        SmallVector<Value*> arguments{at(0)};
        if (has(4)) arguments.push_back(at(3));
        if (name.ends_with("crement")) arguments.push_back(ConstantInt::get(m_type, 1));
        arguments.append({order(2), scope(1)});
        return make(Twine("atomic_") + row->builtin + "_explicit", arguments, row->is_signed);
    }

    /// A reduction or scan, by the group operation in the second operand.
    Value* combine(const Twine& prefix, const Renamed& row) {
        constexpr std::array forms{"reduce_", "scan_inclusive_", "scan_exclusive_"};
        return literal(1) < forms.size() && has(3)
                   ? make(prefix + forms.at(literal(1)) + row.builtin, {at(2)}, row.is_signed)
                   : nullptr;
    }

    Value* among_active(StringRef name) {
        if (literal(0) != spv::ScopeSubgroup) return nullptr;
        if (const Renamed* row = find_in(non_uniform, name)) return make(Twine("sub_group_") + row->builtin, from(1));
        if (name == "RotateKHR") return make(has(4) ? "sub_group_clustered_rotate" : "sub_group_rotate", from(1));
        if (constexpr std::array counts{"bit_count", "inclusive_scan", "exclusive_scan"}; name == "BallotBitCount")
            return literal(1) < counts.size() ? make(Twine("sub_group_ballot_") + counts.at(literal(1)), from(2))
                                              : nullptr;
        const Renamed* row = find_in(combinations, name);
        if (row && literal(1) == spv::GroupOperationClusteredReduce && has(4))
            return make(Twine("sub_group_clustered_reduce_") + row->builtin, from(2), row->is_signed);
        return row ? combine("sub_group_non_uniform_", *row) : nullptr;
    }

    Value* in_group(StringRef name) {
        const char* const prefix = group_prefix();
        if (!prefix) return nullptr;
        if (name == "All" || name == "Any") return make(prefix + name.lower(), from(1));
        if (name == "Broadcast" && has(3)) {
            SmallVector<Value*> arguments{at(1), at(2)};
            if (const auto* ids = dyn_cast<FixedVectorType>(at(2)->getType())) {
                arguments.pop_back();
                for (unsigned d = 0; d < ids->getNumElements(); ++d)
                    arguments.push_back(m_builder.CreateExtractElement(at(2), d));
            }
            return make(Twine(prefix) + "broadcast", arguments);
        }
        if (const Renamed* row = find_in(combinations, name)) return combine(prefix, *row);
        if (literal(0) != spv::ScopeWorkgroup) return nullptr;
        if (name == "WaitEvents" && has(3)) return make("wait_group_events", {word(1), at(2)});
        if (name != "AsyncCopy" || !has(6) || !m_call.hasMetadata(element_marker)) return nullptr;
        const auto size = [&](unsigned index) { return m_builder.CreateZExt(at(index), m_builder.getInt64Ty()); };
        Value* copy = literal(4) == 1 ? make("async_work_group_copy", {at(1), at(2), size(3), at(5)})
                                      : make("async_work_group_strided_copy", {at(1), at(2), size(3), size(4), at(5)});
        cast<CallInst>(copy)->setMetadata(element_marker, m_call.getMetadata(element_marker));
        return copy;
    }

    Value* image_size(const TargetExtType& shape) {
        const unsigned dimensions = shape.getIntParameter(0) == spv::DimBuffer ? 1 : shape.getIntParameter(0) + 1;
        const auto along = [&](unsigned axis) {
            constexpr std::array names{"width", "height", "depth"};
            return call_builtin(m_builder,
                                Twine("get_image_") + (axis < std::min(dimensions, 3U) ? names.at(axis) : "array_size"),
                                m_type->getScalarType(), {at(0)});
        };
        if (!m_type->isVectorTy()) return along(0);
        Value* sizes = Constant::getNullValue(m_type);
        for (unsigned axis = 0; axis < cast<FixedVectorType>(m_type)->getNumElements(); ++axis)
            sizes = m_builder.CreateInsertElement(sizes, along(axis), axis);
        return sizes;
    }

    Value* image(StringRef name) {
        if (!has(1)) return nullptr;
        if (auto* pair = dyn_cast<CallInst>(at(0)); pair && builtin_called(*pair).starts_with("__spirv_SampledImage")) {
            if (name.empty()) return pair->getArgOperand(0);
            return name == "SampleExplicitLod" && has(2)
                       ? make("read_image", {pair->getArgOperand(0), pair->getArgOperand(1), at(1)})
                       : nullptr;
        }
        const auto* shape = dyn_cast<TargetExtType>(at(0)->getType());
        if (!shape || shape->getName() != "spirv.Image") return nullptr;
        if (name == "Read" && has(2)) return make("read_image", {at(0), at(1)});
        if (name == "Write" && has(3)) return make("write_image", {at(0), at(1), at(2)});
        if (name.starts_with("QuerySize")) return image_size(*shape);
        // SPIR-V counts from OpenCL's first constant of each kind.
        constexpr std::uint32_t first_order = 0x10b0;
        constexpr std::uint32_t first_type = 0x10d0;
        if (name != "QueryOrder" && name != "QueryFormat") return nullptr;
        const bool is_order = name == "QueryOrder";
        return m_builder.CreateSub(make(is_order ? "get_image_channel_order" : "get_image_channel_data_type", {at(0)}),
                                   ConstantInt::get(m_type, is_order ? first_order : first_type));
    }

    Value* other(StringRef name) {
        if (name == "ControlBarrier" && has(3) && group_prefix())
            return make(Twine(group_prefix()) + "barrier", {flags(2), scope(1)});
        if (name == "MemoryBarrier" && has(2)) return make("atomic_work_item_fence", {flags(1), order(1), scope(0)});
        if (name == "GenericPtrMemSemantics" && has(1))
            return m_builder.CreateShl(make("get_fence", {at(0)}), spv::MemorySemanticsWorkgroupMemoryShift);
        if (name != "GenericCastToPtrExplicit" || !has(1) || !m_type->isPointerTy()) return nullptr;
        const unsigned space = m_type->getPointerAddressSpace();
        return make(space == global_space ? "__to_global" : (space == local_space ? "__to_local" : "__to_private"),
                    {at(0)});
    }

    CallInst& m_call;
    IRBuilder<> m_builder;
    Type* m_type;
};

/// Each function that uses a built-in variable gets a private copy, which then lives in registers.
void replace_variable(GlobalVariable& variable, const Renamed& row) {
    Constant* const itself = &variable;
    convertUsersOfConstantsToInstructions(itself);
    std::map<Function*, Value*> copies;
    for (Use& use : make_early_inc_range(variable.uses())) {
        auto* user = dyn_cast<Instruction>(use.getUser());
        if (!user) continue;
        Value*& copy = copies[user->getFunction()];
        if (!copy) {
            BasicBlock& entry = user->getFunction()->getEntryBlock();
            IRBuilder<> builder(&entry, entry.begin());
            Type* const type = variable.getValueType();
            AllocaInst* const storage = builder.CreateAlloca(type);
            builder.SetInsertPointPastAllocas(entry.getParent());
            const bool has_dimensions =
                (type->isVectorTy() || type->isArrayTy()) && !StringRef(row.builtin).ends_with("mask");
            Type* const part = has_dimensions ? type->getContainedType(0) : type;
            const std::uint64_t parts = entry.getModule()->getDataLayout().getTypeStoreSize(type) /
                                        entry.getModule()->getDataLayout().getTypeStoreSize(part);
            for (unsigned d = 0; d < std::min<std::uint64_t>(parts, 3); ++d) {
                SmallVector<Value*> arguments(has_dimensions ? 1 : 0, builder.getInt32(d));
                builder.CreateStore(call_builtin(builder, row.builtin, part, arguments),
                                    builder.CreateConstGEP1_32(part, storage, d));
            }
            copy = builder.CreateAddrSpaceCast(storage, variable.getType());
        }
        use.set(copy);
    }
}

} // namespace

FunctionCallee overload(Module& module, const std::string& name, Type* result, ArrayRef<Value*> arguments) {
    auto* type = FunctionType::get(result, map_to_vector(arguments, [](Value* any) { return any->getType(); }), false);
    for (unsigned number = 0;; ++number)
        if (const std::string symbol = name + "." + std::to_string(number);
            !module.getFunction(symbol) || module.getFunction(symbol)->getFunctionType() == type)
            return module.getOrInsertFunction(symbol, type);
}

void rewrite_spirv_calls(Module& module) {
    for (GlobalVariable& variable : module.globals()) {
        StringRef name = variable.getName().split('.').first;
        name.consume_back("KHR");
        if (const Renamed* row = name.consume_front("__spirv_BuiltIn") ? find_in(variables, name) : nullptr;
            row && variable.getValueType()->isSized() && !variable.getValueType()->isEmptyTy())
            replace_variable(variable, *row);
    }
    std::vector<CallInst*> calls;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (builtin_called(instruction).starts_with(spirv_prefix) && isa<CallInst>(instruction))
                calls.push_back(cast<CallInst>(&instruction));
    // A sampled image is passed over by its users, which follow it.
    for (CallInst* call : reverse(calls)) {
        const std::string name = builtin_called(*call).substr(StringRef(spirv_prefix).size());
        Value* const result = Rewrite(*call).run(name);
        if (result && !call->getType()->isVoidTy()) call->replaceAllUsesWith(result);
        if (result || (name.starts_with("SampledImage") && call->use_empty())) call->eraseFromParent();
    }
}

} // namespace ki::compiler
