#include "compiler/codegen/accesses.hpp"

#include "compiler/codegen/atomics.hpp"

namespace ki::codegen {
namespace {

using ir::Op;
using ir::native::Context;
using ir::native::Region;
using ir::native::Service;

class AccessEmitter {
public:
    AccessEmitter(Builder& builder, const Analysis& analysis, Registers& registers, const ir::Instruction& instruction)
        : m_b(builder), m_kernel(analysis.kernel), m_registers(registers), m_instruction(instruction),
          m_access(m_kernel.accesses[instruction.detail]), m_flags(analysis.request.access_flags[instruction.detail]),
          m_object(m_access.object == ir::none ? nullptr : &m_kernel.objects[m_access.object]) {
        for (const ir::ValueId operand : instruction.operands) {
            if (m_indices.size() < m_access.terms.size()) m_indices.push_back(registers.get(operand));
            else m_values.push_back(builder.to_bits(registers.vector(operand), 8 * m_access.component_size));
        }
        for (const ir::ValueId result : instruction.results) m_is_wanted.push_back(result != ir::none);
    }

    void emit(PrivateMemory& private_memory) {
        if (m_object == nullptr) resolve();
        const bool has_constant_size = m_object != nullptr && m_object->parameter == ir::none;
        Value* const size = has_constant_size ? m_b.getInt64(m_object->size) : region(offsetof(Region, size));
        Value* start = m_b.getInt64(0);
        if (m_object == nullptr) start = m_b.CreateNeg(region(offsetof(Region, address)));
        else if (!has_constant_size) start = region(offsetof(Region, start));

        const Address address(m_b, m_access, m_indices, start);
        Value* const active = m_b.mask;
        if (is_clipped()) m_b.mask = m_b.CreateAnd(m_b.CreateFreeze(address.is_each_inside(size)), active);
        else if ((m_flags & ir::native::is_in_bounds) == 0) address.require_inside(size);
        if ((m_flags & ir::native::is_watched) != 0) watch(address);
        if (m_instruction.op != Op::Load || std::ranges::count(m_is_wanted, true) != 0)
            set_results(make(address, size, private_memory));
        m_b.mask = active;
    }

private:
    bool is_clipped() const { return (m_flags & ir::native::is_clipped) != 0; }

    /// Returns what is loaded.
    Values make(const Address& address, Value* size, PrivateMemory& private_memory) {
        if (m_object == nullptr || m_object->space != ir::Space::Private) {
            const Place place = address.place_in(region(offsetof(Region, data)), size);
            return is_clipped() ? transfer_clipped(address, place) : transfer(address, place);
        }
        if (m_instruction.op == Op::Load) return private_memory.load(m_access, address, m_is_wanted);
        private_memory.store(m_access, address, m_values);
        return {};
    }

    Value* region(std::size_t field) {
        llvm::Type* const type = field == offsetof(Region, data) ? m_b.getPtrTy() : m_b.type_of(ir::Type::I64);
        if (m_object == nullptr) return m_b.CreateLoad(type, m_b.at(m_region, static_cast<std::int64_t>(field)));
        return m_b.table_entry(offsetof(Context, regions), (m_access.object * sizeof(Region)) + field, type);
    }

    /// The first active lane names the object. A lane that points into another is out of its bounds.
    void resolve() {
        const Address address(m_b, m_access, m_indices, m_b.getInt64(0));
        Value* const first = address.is_uniform() ? address.first_offset(64) : m_b.first_active(address.offsets(64));
        m_region = m_b.CreateIntToPtr(m_b.call(Service::Resolve, m_instruction.detail, first), m_b.getPtrTy());
    }

    void watch(const Address& address) {
        Value* const from = m_b.table_entry(offsetof(Context, watched_from),
                                            m_instruction.detail * sizeof(std::uint32_t), m_b.getInt32Ty());
        Value* const offsets = address.offsets(32);
        m_b.only_if(
            m_b.CreateNot(m_b.holds(m_b.CreateICmpULT(offsets, m_b.splat(from)))),
            [&] {
                m_b.CreateAlignedStore(offsets, m_b.operand_slot(0), llvm::Align(64));
                if (m_object == nullptr) m_b.CreateStore(m_region, m_b.operand_slot(1));
                for (std::size_t i = 0; (m_flags & ir::native::shows_values) != 0 && i < m_values.size(); ++i)
                    m_b.CreateAlignedStore(m_b.to_bits(m_values[i], 64), m_b.operand_slot(2 + i), llvm::Align(64));
                m_b.call(Service::Watch, m_instruction.detail, m_b.bits_of(m_b.mask));
            },
            true);
    }

    Values transfer(const Address& address, const Place& place) {
        if (m_instruction.op == Op::Atomic) {
            const bool is_contended = m_object == nullptr || m_object->space != ir::Space::Local;
            return {emit_atomic(m_b, place,
                                {m_access.atomic, m_values.front(), m_values.back(), m_is_wanted[0], is_contended,
                                 address.is_uniform()})};
        }
        if (address.is_uniform()) return transfer_scalars(m_b.at(place.data, m_b.to_bits(place.first, 64)));
        if (m_instruction.op == Op::Load) return emit_load(m_b, place, m_access.component_size, m_is_wanted);
        emit_store(m_b, place, m_values);
        return {};
    }

    Values transfer_clipped(const Address& address, const Place& place) {
        llvm::Type* type = m_b.getIntNTy(8 * m_access.component_size);
        if (!address.is_uniform()) type = m_b.vector_of(type);
        Value* const zero = llvm::Constant::getNullValue(type);
        const auto inside = [&] {
            Values loaded = transfer(address, place);
            for (Value*& component : loaded)
                if (component != nullptr && !address.is_uniform())
                    component = m_b.CreateSelect(m_b.mask, component, zero);
            return loaded;
        };
        return m_b.choose(m_b.any(m_b.mask), inside, [&] { return Values(m_is_wanted.size(), zero); });
    }

    Values transfer_scalars(Value* first) {
        const unsigned size = m_access.component_size;
        Values loaded(m_is_wanted.size());
        for (std::int64_t i = 0; i < m_access.components; ++i) {
            if (m_instruction.op == Op::Load) {
                if (m_is_wanted[i])
                    loaded[i] = m_b.CreateAlignedLoad(m_b.getIntNTy(8 * size), m_b.at(first, i * size), llvm::Align(1));
                continue;
            }
            Value* const idle = m_b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, m_b.bits_of(m_b.mask), m_b.getTrue());
            m_b.CreateAlignedStore(m_b.CreateExtractElement(m_values[i], m_b.CreateSub(m_b.getInt64(63), idle)),
                                   m_b.at(first, i * size), llvm::Align(1));
        }
        return loaded;
    }

    void set_results(const Values& components) {
        for (std::size_t i = 0; i < m_instruction.results.size(); ++i)
            if (const ir::ValueId result = m_instruction.results[i]; result != ir::none)
                m_registers.set(result, m_b.from_bits(components[i], m_kernel.value_types[result]));
    }

    Builder& m_b;
    const ir::Kernel& m_kernel;
    Registers& m_registers;
    const ir::Instruction& m_instruction;
    const ir::Access& m_access;
    unsigned m_flags;
    const ir::Object* m_object; ///< Null if only the run can tell.
    Value* m_region = nullptr;
    std::vector<Operand> m_indices;
    Values m_values;
    std::vector<bool> m_is_wanted;
};

} // namespace

void emit_access(Builder& builder, const Analysis& analysis, Registers& registers, PrivateMemory& private_memory,
                 const ir::Instruction& instruction) {
    AccessEmitter(builder, analysis, registers, instruction).emit(private_memory);
}

} // namespace ki::codegen
