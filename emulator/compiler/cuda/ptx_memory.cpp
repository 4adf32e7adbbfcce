// PTX's loads, stores, atomics and fences. Every address is generic, whichever state space it is said to be in.
#include "compiler/cuda/passes.hpp"
#include "compiler/cuda/ptx.hpp"
#include "ir/signature.hpp"
#include "support/error.hpp"

namespace ki::compiler::ptx {
namespace {

using llvm::AtomicOrdering;
using llvm::StringRef;
using llvm::Value;

ir::Space take_space(Instruction& in) {
    const StringRef name = in.take({"global", "shared", "shared::cta", "local", "const"});
    if (name.starts_with("shared")) return ir::Space::Local;
    if (name == "local") return ir::Space::Private;
    return name == "const" ? ir::Space::Constant : ir::Space::Global;
}

void take_hints(Instruction& in) {
    take_space(in);
    in.ignore("L1");
    in.ignore("L2");
}

llvm::SyncScope::ID take_scope(Instruction& in) {
    return in.builder.getContext().getOrInsertSyncScopeID(in.take({"cta", "gpu", "gl", "sys"}) == "cta" ? "workgroup"
                                                                                                        : "device");
}

AtomicOrdering take_order(Instruction& in, AtomicOrdering otherwise) {
    using enum AtomicOrdering;
    for (const auto& [name, order] : {std::pair("relaxed", Monotonic),
                                      {"acquire", Acquire},
                                      {"release", Release},
                                      {"acq_rel", AcquireRelease},
                                      {"sc", SequentiallyConsistent}})
        if (in.take(name)) return order;
    return otherwise;
}

/// What the modifiers of a load or store say.
struct Access {
    explicit Access(Instruction& in) : element(in.type().kind == Type::Kind::Bfloat ? in.type().as_bits() : in.type()) {
        take_hints(in);
        in.take("nc");
        // Code older than the memory model polls past the first cache.
        is_volatile = !in.take({"volatile", "cg", "cv", "wt", "mmio"}).empty();
        in.take({"weak", "ca", "cs", "lu", "wb"});
        order = take_order(in, AtomicOrdering::NotAtomic);
        scope = take_scope(in);
        if (const StringRef width = in.take({"v2", "v4", "v8"}); !width.empty()) count = width[1] - '0';
        type = count == 1 ? in.llvm_type(element) : llvm::FixedVectorType::get(in.llvm_type(element), count);
        alignment = llvm::Align(std::max(element.as_bits().bits * count / 8, 1U));
    }

    Type element;
    unsigned count = 1;
    llvm::Type* type;
    llvm::Align alignment;
    bool is_volatile;
    AtomicOrdering order;
    llvm::SyncScope::ID scope;
};

void load(Instruction& in) {
    const Access access(in);
    llvm::LoadInst* loaded =
        in.builder.CreateAlignedLoad(access.type, in.address(1), access.alignment, access.is_volatile);
    for (unsigned i = 0; i < access.count; ++i)
        in.write(access.count == 1 ? loaded : in.builder.CreateExtractElement(loaded, i), i,
                 access.element.is_signed());
    if (access.order != AtomicOrdering::NotAtomic) make_atomic(*loaded, access.order, access.scope);
}

void store(Instruction& in) {
    const Access access(in);
    Value* value = access.count == 1 ? in.read(1, access.element) : llvm::Constant::getNullValue(access.type);
    for (unsigned i = 0; access.count > 1 && i < access.count; ++i)
        value = in.builder.CreateInsertElement(value, in.read(1, access.element, i), i);
    llvm::StoreInst* stored = in.builder.CreateAlignedStore(value, in.address(0), access.alignment, access.is_volatile);
    if (access.order != AtomicOrdering::NotAtomic) make_atomic(*stored, access.order, access.scope);
}

/// The engines have no atomic addition of halves, so it is a loop.
Value* add_halves(Instruction& in, Value* pointer, Value* addend, AtomicOrdering order, llvm::SyncScope::ID scope) {
    auto& builder = in.builder;
    llvm::BasicBlock* before = builder.GetInsertBlock();
    llvm::BasicBlock* loop = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
    llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
    builder.CreateBr(loop);
    builder.SetInsertPoint(loop);
    llvm::PHINode* expected = builder.CreatePHI(addend->getType(), 2);
    Value* sum = for_each_packed(in, in.type(), {expected, addend},
                                 [&](llvm::ArrayRef<Value*> x) { return builder.CreateFAdd(x[0], x[1]); });
    Value* outcome = builder.CreateAtomicCmpXchg(pointer, expected, sum, {}, order, AtomicOrdering::Monotonic, scope);
    expected->addIncoming(llvm::Constant::getNullValue(addend->getType()), before);
    expected->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
    builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, loop);
    builder.SetInsertPoint(after);
    return expected;
}

llvm::AtomicRMWInst::BinOp operation_named(StringRef name, Type type) {
    using enum llvm::AtomicRMWInst::BinOp;
    if (type.is_float() && name == "add") return FAdd;
    const std::map<StringRef, llvm::AtomicRMWInst::BinOp> rows{{"add", Add},
                                                               {"and", And},
                                                               {"or", Or},
                                                               {"xor", Xor},
                                                               {"exch", Xchg},
                                                               {"inc", UIncWrap},
                                                               {"dec", UDecWrap},
                                                               {"min", type.is_signed() ? Min : UMin},
                                                               {"max", type.is_signed() ? Max : UMax}};
    if (!rows.contains(name) || type.is_float()) throw Unsupported("its operation");
    return rows.at(name);
}

/// `red` is `atom` without a result.
void update(Instruction& in) {
    const std::size_t first = in.name() == "atom" ? 1 : 0;
    const Type type = in.type();
    take_hints(in);
    in.take("noftz");
    const AtomicOrdering order = take_order(in, AtomicOrdering::Monotonic);
    const llvm::SyncScope::ID scope = take_scope(in);
    const StringRef name = in.take({"add", "and", "or", "xor", "exch", "inc", "dec", "min", "max", "cas"});
    Value* pointer = in.address(first);
    Value* old = nullptr;
    if (name == "cas")
        old = in.builder.CreateExtractValue(
            in.builder.CreateAtomicCmpXchg(pointer, in.read(first + 1, type.as_bits()),
                                           in.read(first + 2, type.as_bits()), {}, order,
                                           llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order), scope),
            0);
    else if (name == "add" && type.is_float() && type.bits == 16)
        old = add_halves(in, pointer, in.read(first + 1, type.as_bits()), order, scope);
    else old = in.builder.CreateAtomicRMW(operation_named(name, type), pointer, in.read(first + 1), {}, order, scope);
    if (first == 1) in.write(old);
}

void fence(Instruction& in) {
    const AtomicOrdering order =
        take_order(in, in.name() == "membar" ? AtomicOrdering::SequentiallyConsistent : AtomicOrdering::AcquireRelease);
    in.builder.CreateFence(order, take_scope(in));
}

void convert_address(Instruction& in) {
    in.take("to");
    take_space(in);
    in.write(in.address(1));
}

void test_space(Instruction& in) {
    in.write(in.call("lies_in", {in.address(1), in.builder.getInt32(static_cast<unsigned>(take_space(in)))},
                     in.builder.getInt1Ty()));
}

} // namespace

void add_memory_instructions(Table& table) {
    table.insert({
        {"ld", {load, false}},
        {"ldu", {load, false}},
        {"st", {store, false}},
        {"atom", {update, false}},
        {"red", {update, false}},
        {"fence", {fence, false}},
        {"membar", {fence, false}},
        {"cvta", {convert_address}},
        {"isspacep", {test_space}},
        {"prefetch", {take_hints}},
        {"prefetchu", {take_hints}},
    });
}

} // namespace ki::compiler::ptx
