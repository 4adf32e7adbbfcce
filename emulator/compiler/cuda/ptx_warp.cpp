// PTX's barriers, warp functions, control flow and special registers.
#include "compiler/cuda/passes.hpp"
#include "compiler/cuda/ptx.hpp"
#include "ir/cuda.hpp"
#include "support/error.hpp"

#include <llvm/IR/Module.h>

namespace ki::compiler::ptx {
namespace {

using llvm::StringRef;
using llvm::Value;

Value* ask(Instruction& in, StringRef builtin, llvm::ArrayRef<Value*> arguments = {}) {
    return in.call(builtin, arguments, in.builder.getInt32Ty());
}

Value* lane(Instruction& in) { return ask(in, "get_sub_group_local_id"); }

/// Returns the last operand. The forms without one relied on warps in lock step.
Value* take_mask(Instruction& in) {
    if (!in.take("sync")) throw Unsupported("it has no mask, which no device since Volta allows");
    return in.read(in.count() - 1, word);
}

void shuffle(Instruction& in) {
    auto& builder = in.builder;
    Value* mask = take_mask(in);
    const StringRef mode = in.take({"up", "down", "bfly", "idx"});
    Value* own = lane(in);
    Value* operand = builder.CreateAnd(in.read(2, word), 31);
    Value* control = in.read(3, word);
    Value* segment = builder.CreateAnd(builder.CreateLShr(control, 8), 31);
    Value* within = builder.CreateXor(segment, 31);
    Value* first = builder.CreateAnd(own, segment);
    Value* bound = builder.CreateOr(first, builder.CreateAnd(control, within));
    Value* source = builder.CreateOr(first, builder.CreateAnd(operand, within));
    if (mode == "up") source = builder.CreateSub(own, operand);
    if (mode == "down") source = builder.CreateAdd(own, operand);
    if (mode == "bfly") source = builder.CreateXor(own, operand);
    Value* is_inside = mode == "up" ? builder.CreateICmpSGE(source, bound) : builder.CreateICmpSLE(source, bound);
    const std::string name =
        mode == "idx" ? "__shfl_sync" : "__shfl_" + (mode == "bfly" ? "xor" : mode).str() + "_sync";
    in.write(in.call(name, {in.read(1), builder.CreateSelect(is_inside, source, own), mask}));
    in.write(is_inside, 1);
}

void vote(Instruction& in) {
    auto& builder = in.builder;
    Value* mask = take_mask(in);
    const StringRef mode = in.take({"all", "any", "uni", "ballot"});
    Value* truth = in.read(1, predicate);
    const auto ballot = [&](Value* own) { return ask(in, ("__" + mode + "_sync").str(), {own, mask}); };
    Value* result = mode == "all" ? builder.CreateIsNull(ballot(builder.CreateNot(truth))) : ballot(truth);
    if (mode == "uni") {
        Value* against = ballot(builder.CreateNot(truth));
        result = builder.CreateOr(builder.CreateIsNull(result), builder.CreateIsNull(against));
    }
    in.write(result);
}

void match(Instruction& in) {
    auto& builder = in.builder;
    Value* mask = take_mask(in);
    const StringRef mode = in.take({"any", "all"});
    const std::string name = ("__match_" + mode + "_sync").str();
    Value* alike = ask(in, name, {in.read(1), mask});
    if (mode == "any") return in.write(alike);
    Value* are_all = builder.CreateICmpEQ(alike, ask(in, name, {builder.getInt32(0), mask}));
    in.write(builder.CreateSelect(are_all, alike, builder.getInt32(0)));
    in.write(are_all, 1);
}

void reduce(Instruction& in) {
    Value* mask = take_mask(in);
    in.write(in.call("__reduce_" + in.take({"add", "min", "max", "and", "or", "xor"}) + "_sync", {in.read(1), mask},
                     nullptr, in.type().is_signed()));
}

void reduce_block(Instruction& in) {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(in.read(1, word));
    if (in.count() != 3 || !number || !number->isZero())
        throw Unsupported("a reduction at a barrier other than the block's");
    const StringRef operation = in.take({"popc", "and", "or"});
    in.write(ask(in, ("__syncthreads_" + (operation == "popc" ? "count" : operation)).str(),
                 {in.builder.CreateZExt(in.read(2, predicate), in.builder.getInt32Ty())}));
}

void barrier(Instruction& in) {
    auto& builder = in.builder;
    in.take("cta");
    const bool is_aligned = in.take("aligned") || in.name() == "bar";
    if (in.take("red")) return reduce_block(in);
    if (in.take("warp")) {
        in.call("__syncwarp", {take_mask(in)}, builder.getVoidTy());
        return;
    }
    in.call(in.take({"sync", "arrive"}) == "arrive" ? "__barrier_arrive" : named_barrier,
            {in.read(0, word), in.count() > 1 ? in.read(1, word) : builder.getInt32(0), builder.getInt1(is_aligned)},
            builder.getVoidTy());
}

/// What follows it is reached only through a label.
Row leaving(void (*terminate)(Instruction&)) {
    return {[terminate](Instruction& in) {
                in.take("uni");
                terminate(in);
                in.builder.SetInsertPoint(
                    llvm::BasicBlock::Create(in.builder.getContext(), "", in.builder.GetInsertBlock()->getParent()));
            },
            false};
}

/// Each thread has a clock of its own, which moves on when it is read.
Value* read_clock(Instruction& in) {
    constexpr std::uint64_t step = 1000;
    Value* clock = thread_variable(in.builder, "clock");
    Value* now = in.builder.CreateAdd(in.builder.CreateLoad(in.builder.getInt64Ty(), clock), in.builder.getInt64(step));
    in.builder.CreateStore(now, clock);
    return now;
}

/// Cooperative groups find the grid's barrier there. It is null unless the launch is cooperative.
Value* grid_address(Instruction& in) {
    auto& builder = in.builder;
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    llvm::Constant* state = module.getOrInsertGlobal(ir::grid_symbol, builder.getInt8Ty(), [&] {
        const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(ir::GridState) / 4>>(ir::GridState{});
        llvm::Constant* first = llvm::ConstantDataArray::get(module.getContext(), words);
        return new llvm::GlobalVariable(module, first->getType(), false, llvm::GlobalValue::InternalLinkage, first,
                                        ir::grid_symbol);
    });
    Value* is_cooperative =
        builder.CreateLoad(builder.getInt32Ty(), builder.CreateConstGEP1_64(builder.getInt8Ty(), state,
                                                                            offsetof(ir::GridState, is_cooperative)));
    return builder.CreateSelect(builder.CreateIsNull(is_cooperative), builder.getInt64(0),
                                builder.CreatePtrToInt(state, builder.getInt64Ty()));
}

Value* lane_mask(Instruction& in, StringRef relation) {
    auto& builder = in.builder;
    Value* own = builder.CreateShl(builder.getInt32(1), lane(in));
    if (relation == "eq") return own;
    Value* below = builder.CreateSub(own, builder.getInt32(1));
    if (relation == "le" || relation == "gt") below = builder.CreateOr(below, own);
    return relation.starts_with("l") ? below : builder.CreateNot(below);
}

} // namespace

Value* special_register(Instruction& in, StringRef name) {
    auto& builder = in.builder;
    const auto query = [&](const char* builtin, unsigned dimension) {
        return builder.CreateTrunc(in.call(builtin, {builder.getInt32(dimension)}, builder.getInt64Ty()),
                                   builder.getInt32Ty());
    };
    const auto [vector, component] = name.split('.');
    for (const auto& [own, builtin] : {std::pair("%tid", "get_local_id"),
                                       {"%ntid", "get_local_size"},
                                       {"%ctaid", "get_group_id"},
                                       {"%nctaid", "get_num_groups"}})
        if (vector == own && llvm::is_contained({"x", "y", "z"}, component)) return query(builtin, component[0] - 'x');
    if (name == "%laneid") return lane(in);
    if (name == "%warpid") return ask(in, "get_sub_group_id");
    if (name == "%nwarpid" || name == "%warpsize" || name == "WARP_SZ") return builder.getInt32(ir::warp_size);
    if (name == "%smid") return builder.CreateURem(query("get_group_id", 0), builder.getInt32(ir::multiprocessors));
    if (name == "%nsmid") return builder.getInt32(ir::multiprocessors);
    if (name == "%clock" || name == "%clock64" || name == "%globaltimer") return read_clock(in);
    if (name == "%envreg1") return builder.CreateLShr(grid_address(in), 32);
    if (name == "%envreg2") return grid_address(in);
    return name.consume_front("%lanemask_") ? lane_mask(in, name) : nullptr;
}

void add_warp_instructions(Table& table) {
    using In = Instruction&;
    table.insert({
        {"shfl", {shuffle, false}},
        {"vote", {vote, false}},
        {"match", {match, false}},
        {"redux", {reduce, false}},
        {"activemask", {[](In in) { in.write(ask(in, "__activemask")); }, false}},
        {"bar", {barrier, false}},
        {"barrier", {barrier, false}},
        {"bra", leaving([](In in) { in.builder.CreateBr(in.label(0)); })},
        {"trap", leaving([](In in) { in.builder.CreateUnreachable(); })},
        {"exit", {[](In in) { exit_thread(in.builder); }, false}},
        // These only pass time, or speak to a profiler.
        {"nanosleep", {[](In) {}}},
        {"pmevent", {[](In) {}}},
    });
}

} // namespace ki::compiler::ptx
