#include "compiler/lower/lower.hpp"

#include "compiler/lower/block_order.hpp"
#include "compiler/lower/calls.hpp"
#include "compiler/lower/notes.hpp"
#include "compiler/passes/passes.hpp"
#include "support/error.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ki::compiler {
namespace {

using namespace llvm;

class Lowering {
public:
    Lowering(Function& function, const SourceIndex& index, ir::Kernel& kernel)
        : m_function(function), m_layout(function.getParent()->getDataLayout()), m_index(index), m_kernel(kernel),
          m_order(order_blocks(function)), m_builder(kernel, m_order.places), m_sites(index, kernel),
          m_objects(function, m_builder, m_sites), m_values(m_layout, m_builder, m_objects) {}

    void run(const SourceIndex::Entry* end, bool is_for_debugging) {
        m_end = end;
        std::optional<Notes> notes;
        if (is_for_debugging) notes.emplace(m_index, m_sites, m_builder, m_values);
        for (const llvm::Argument& argument : m_function.args()) lower(argument);
        for (ir::BlockId id = 0; id < m_order.blocks.size(); ++id) {
            m_builder.enter(id);
            if (notes) notes->enter(*m_order.blocks[id]);
            for (const Instruction& instruction : *m_order.blocks[id]) {
                if (instruction.isDebugOrPseudoInst()) continue;
                const ir::SiteId site = m_sites.of(instruction.getDebugLoc());
                m_builder.set_site(site);
                try {
                    if (notes) notes->precede(instruction);
                    if (instruction.isTerminator()) m_kernel.blocks[id].terminator = terminator(instruction, id, site);
                    else lower(instruction, id);
                } catch (const Unsupported& lack) {
                    throw Unsupported(m_sites.prefix(site) + lack.what());
                }
            }
        }
    }

private:
    void lower(const llvm::Argument& argument) {
        if (argument.getType()->isPointerTy()) {
            // Even an unused buffer is an object: a pointer read from memory may lead to it.
            m_objects.start_of(argument);
            return;
        }
        Numbers components;
        for_each_piece(argument.getType(), 0, [&](std::uint64_t offset, NumberType type, unsigned count) {
            const NumberType stored = type.is_bool() ? byte : type;
            for (unsigned i = 0; i < count; ++i, offset += type.bytes()) {
                const ir::Preset preset{.kind = ir::Preset::Kind::Argument,
                                        .parameter = argument.getArgNo(),
                                        .offset = static_cast<std::uint32_t>(offset),
                                        .size = static_cast<std::uint8_t>(type.bytes())};
                components.push_back(convert({&m_builder, m_builder.preset(stored.registers(), preset), stored}, type));
            }
        });
        m_values.define(argument, std::move(components));
    }

    void lower(const Instruction& instruction, ir::BlockId block) {
        if (isa<AllocaInst>(instruction) || is_note(instruction)) return;
        if (isa<PHINode>(instruction)) {
            Numbers parameters;
            for (const NumberType type : scalars_of(instruction.getType()))
                parameters.push_back({&m_builder, m_builder.parameter(block, type.registers()), type});
            m_values.receive(instruction, std::move(parameters));
        } else if (instruction.isAtomic()) {
            m_values.define(instruction, lower_atomic(instruction, m_builder, m_values));
        } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
            lower(*load);
        } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
            lower(*store);
        } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
            m_values.define(instruction, lower_call(*call, m_builder, m_values));

        } else if (!unwritten_source(instruction)) {
            m_values.compute(cast<Operator>(instruction));
        }
    }

    /// The marker that a pointer leads to, if it does.
    const GlobalVariable* unwritten_source(const Value& pointer) const {
        const auto* origin = dyn_cast_or_null<GlobalVariable>(m_objects.origin(pointer));
        return origin && origin->getName().starts_with(unwritten_marker) ? origin : nullptr;
    }

    ir::Variable describe(const GlobalVariable& unwritten) {
        const auto* variable = cast_or_null<DILocalVariable>(unwritten.getMetadata(unwritten_marker));
        if (!variable) return {};
        const Type* type = unwritten.getValueType();
        return {variable->getName().str(), m_sites.of(*variable), type->isSingleValueType() && !type->isVectorTy()};
    }

    template <class Access> static AccessRules rules_of(const Access& instruction, std::uint64_t offset) {
        return {commonAlignment(instruction.getAlign(), offset).value(), instruction.isVolatile(),
                instruction.hasMetadata(async_marker)};
    }

    /// Calls `visit(offset, type, count)` for each scalar or vector in a type.
    template <class Visit> void for_each_piece(Type* type, std::uint64_t offset, const Visit& visit) {
        if (auto* record = dyn_cast<StructType>(type)) {
            for (unsigned i = 0; i < record->getNumElements(); ++i)
                for_each_piece(record->getElementType(i),
                               offset + m_layout.getStructLayout(record)->getElementOffset(i), visit);
        } else if (type->isArrayTy()) {
            Type* element = type->getArrayElementType();
            for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i)
                for_each_piece(element, offset + (i * m_layout.getTypeAllocSize(element)), visit);
        } else {
            const std::vector<NumberType> scalars = scalars_of(type);
            for (std::size_t done = 0; done < scalars.size(); done += ir::max_components)
                visit(offset + (done * scalars[0].bytes()), scalars[0],
                      static_cast<unsigned>(std::min<std::size_t>(scalars.size() - done, ir::max_components)));
        }
    }

    /// An integer of an odd width goes to memory as bytes.
    static bool is_odd(NumberType type) { return type.bits < 8 || !std::has_single_bit(type.bits); }
    static constexpr NumberType byte{NumberType::Kind::Unsigned, 8};

    void lower(const LoadInst& instruction) {
        if (const GlobalVariable* source = unwritten_source(*instruction.getPointerOperand())) {
            m_values.define(instruction, m_values.unwritten(instruction.getType(), describe(*source)));
            return;
        }
        const Pointer start = m_values.pointer(*instruction.getPointerOperand());
        Numbers loaded;
        for_each_piece(instruction.getType(), 0, [&](std::uint64_t offset, NumberType type, unsigned count) {
            const Pointer pointer = start.plus(static_cast<std::int64_t>(offset));
            const AccessRules rules = rules_of(instruction, offset);
            if (!is_odd(type)) append_range(loaded, load(pointer, type, count, rules));
            else append_range(loaded, repack(load(pointer, byte, ((type.bits * count) + 7) / 8, rules), {count, type}));
        });
        m_values.define(instruction, std::move(loaded));
    }

    void lower(const StoreInst& instruction) {
        const Pointer start = m_values.pointer(*instruction.getPointerOperand());
        const Numbers values = m_values.numbers(*instruction.getValueOperand());
        auto next = values.begin();
        for_each_piece(instruction.getValueOperand()->getType(), 0,
                       [&](std::uint64_t offset, NumberType type, unsigned count) {
                           Numbers piece(next, next + count);
                           next += count;
                           if (is_odd(type)) piece = repack(piece, {((type.bits * count) + 7) / 8, byte});
                           store(start.plus(static_cast<std::int64_t>(offset)), piece, rules_of(instruction, offset));
                       });
    }

    ir::Terminator terminator(const Instruction& instruction, ir::BlockId id, ir::SiteId site) {
        using Kind = ir::Terminator::Kind;
        ir::Terminator result{.site = site};
        if (isa<ReturnInst>(instruction)) {
            const SourceIndex::Entry* statement = m_index.find(instruction.getDebugLoc());
            result.kind = statement && statement->is_return ? Kind::Return : Kind::End;
            if (result.site == ir::none && m_end) result.site = m_sites.of(*m_end);
            return result;
        }
        if (isa<UnreachableInst>(instruction)) {
            result.kind = Kind::Unreachable;
            return result;
        }
        const auto* branch = dyn_cast<BranchInst>(&instruction);
        if (!branch) throw Unsupported(std::string("ki-emu does not support '") + instruction.getOpcodeName() + "'");
        result.kind = Kind::Jump;
        if (branch->isConditional()) {
            result.kind = branch->hasMetadata(case_marker) ? Kind::Case : Kind::Branch;
            result.condition = m_values.numbers(*branch->getCondition())[0].id;
            result.decides_barrier = m_order.decides_barrier[id];
            result.rejoin = m_order.rejoin[id];
        }
        for (const BasicBlock* target : successors(branch)) {
            ir::Edge& edge = result.edges.emplace_back(m_order.ids.at(target));
            for (const PHINode& phi : target->phis())
                for (const Number argument :
                     m_values.passed_to(phi, *phi.getIncomingValueForBlock(branch->getParent())))
                    edge.arguments.push_back(argument.id);
        }
        return result;
    }

    Function& m_function;
    const DataLayout& m_layout;
    const SourceIndex& m_index;
    ir::Kernel& m_kernel;
    BlockOrder m_order;
    Builder m_builder;
    Sites m_sites;
    Objects m_objects;
    Values m_values;
    const SourceIndex::Entry* m_end = nullptr;
};

} // namespace

void lower(Function& function, const SourceIndex& index, const SourceIndex::Entry* end, bool is_for_debugging,
           ir::Kernel& kernel) {
    Lowering(function, index, kernel).run(end, is_for_debugging);
}

} // namespace ki::compiler
