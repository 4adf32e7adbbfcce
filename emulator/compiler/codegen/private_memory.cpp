#include "compiler/codegen/private_memory.hpp"

namespace ki::codegen {

void PrivateMemory::begin_tile(std::size_t objects) {
    for (ir::ObjectId object = 0; object < objects; ++object) {
        const Frame::Private& own = m_frame.of_object(object);
        if (!own.is_on_stack || own.size == 0) continue;
        llvm::Type* const row = m_b.vector_of(m_b.getIntNTy(8 * own.granule));
        m_on_stack[object] = m_b.variable(llvm::ArrayType::get(row, own.size / own.granule / m_b.lanes()));
        m_b.CreateMemSetInline(m_on_stack[object], m_on_stack[object]->getAlign(), m_b.getInt8(0),
                               m_b.getInt64(own.size));
    }
}

Value* PrivateMemory::data_of(ir::ObjectId object) {
    const Frame::Private& own = m_frame.of_object(object);
    if (own.is_on_stack) return m_on_stack.at(object);
    return m_b.at(m_b.at(m_b.frame(), static_cast<std::int64_t>(own.offset)),
                  m_b.CreateMul(m_b.to_bits(m_b.tile, 64), m_b.getInt64(own.size)));
}

/// Unlike a masked store, a blend lets LLVM move the object into registers.
void PrivateMemory::store_row(Value* granules, Value* row) {
    if (!m_b.is_full())
        granules =
            m_b.CreateSelect(m_b.mask, granules, m_b.CreateAlignedLoad(granules->getType(), row, llvm::Align(1)));
    m_b.CreateAlignedStore(granules, row, llvm::Align(1));
}

void PrivateMemory::clear(ir::ObjectId object) {
    constexpr std::uint64_t max_unrolled_rows = 64;
    const Frame::Private& own = m_frame.of_object(object);
    const std::uint64_t row_size = std::uint64_t{own.granule} * m_b.lanes();
    Value* const zeros = llvm::Constant::getNullValue(m_b.vector_of(m_b.getIntNTy(8 * own.granule)));
    if (own.size <= max_unrolled_rows * row_size) {
        for (std::uint64_t offset = 0; offset < own.size; offset += row_size)
            store_row(zeros, m_b.at(data_of(object), static_cast<std::int64_t>(offset)));
        return;
    }
    llvm::BasicBlock* const before = m_b.GetInsertBlock();
    llvm::BasicBlock* const body = m_b.new_block();
    llvm::BasicBlock* const rest = m_b.new_block();
    m_b.CreateBr(body);
    m_b.SetInsertPoint(body);
    llvm::PHINode* const offset = m_b.CreatePHI(m_b.getInt64Ty(), 2);
    store_row(zeros, m_b.at(data_of(object), offset));
    Value* const next = m_b.CreateAdd(offset, m_b.getInt64(row_size));
    offset->addIncoming(m_b.getInt64(0), before);
    offset->addIncoming(next, body);
    m_b.CreateCondBr(m_b.CreateICmpULT(next, m_b.getInt64(own.size)), body, rest);
    m_b.SetInsertPoint(rest);
}

Value* PrivateMemory::row_at(const ir::Access& access, const Address& address, unsigned granules) {
    const unsigned granule = m_frame.of_object(access.object).granule;
    Value* const offset = m_b.CreateAdd(address.first_offset(64), m_b.getInt64(std::uint64_t{granules} * granule));
    return m_b.at(data_of(access.object), m_b.CreateMul(offset, m_b.getInt64(m_b.lanes())));
}

Place PrivateMemory::place_at(const ir::Access& access, const Address& address, unsigned granules) {
    const unsigned granule = m_frame.of_object(access.object).granule;
    Steps in_row(m_b.lanes());
    for (unsigned lane = 0; lane < m_b.lanes(); ++lane)
        in_row[lane] = ((std::int64_t{granules} * m_b.lanes()) + lane) * granule;
    Value* const rows = m_b.CreateMul(address.offsets(32), m_b.splat(m_b.getInt32(m_b.lanes())));
    return {.data = data_of(access.object), .offsets = m_b.CreateAdd(rows, m_b.steps(m_b.getInt32Ty(), in_row))};
}

Values PrivateMemory::load(const ir::Access& access, const Address& address, const std::vector<bool>& is_wanted) {
    const unsigned granule = m_frame.of_object(access.object).granule;
    const unsigned parts = access.component_size / granule;
    Values components(is_wanted.size());
    for (unsigned index = 0; index < components.size() * parts; ++index) {
        if (!is_wanted[index / parts]) continue;
        Value* part = address.is_uniform() ? m_b.CreateAlignedLoad(m_b.vector_of(m_b.getIntNTy(8 * granule)),
                                                                   row_at(access, address, index), llvm::Align(1))
                                           : emit_load(m_b, place_at(access, address, index), granule, {true})[0];
        part = m_b.to_bits(part, 8 * access.component_size);
        Value*& whole = components[index / parts];
        whole = whole == nullptr
                    ? part
                    : m_b.CreateOr(whole, m_b.CreateShl(part, std::uint64_t{8} * granule * (index % parts)));
    }
    return components;
}

void PrivateMemory::store(const ir::Access& access, const Address& address, const Values& components) {
    const unsigned granule = m_frame.of_object(access.object).granule;
    const unsigned parts = access.component_size / granule;
    for (unsigned index = 0; index < components.size() * parts; ++index) {
        Value* const part = m_b.to_bits(
            m_b.CreateLShr(components[index / parts], std::uint64_t{8} * granule * (index % parts)), 8 * granule);
        if (address.is_uniform()) store_row(part, row_at(access, address, index));
        else emit_store(m_b, place_at(access, address, index), {part});
    }
}

} // namespace ki::codegen
