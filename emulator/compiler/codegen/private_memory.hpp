// The private objects of a tile. An access at one offset in all lanes moves whole vectors.
#pragma once

#include "compiler/codegen/address.hpp"
#include "compiler/codegen/frame.hpp"

namespace ki::codegen {

class PrivateMemory {
public:
    PrivateMemory(Builder& builder, const Frame& frame) : m_b(builder), m_frame(frame) {}

    /// Zeroes the objects on the stack. The runtime zeroes those in the frame.
    void begin_tile(std::size_t objects);
    /// Zeroes the copies of the active lanes.
    void clear(ir::ObjectId object);

    /// Components are as for emit_load().
    Values load(const ir::Access& access, const Address& address, const std::vector<bool>& is_wanted);
    void store(const ir::Access& access, const Address& address, const Values& components);

private:
    Value* data_of(ir::ObjectId object);
    /// The granules that lie so many after the first of the access.
    Value* row_at(const ir::Access& access, const Address& address, unsigned granules);
    Place place_at(const ir::Access& access, const Address& address, unsigned granules);
    void store_row(Value* granules, Value* row);

    Builder& m_b;
    const Frame& m_frame;
    std::map<ir::ObjectId, llvm::AllocaInst*> m_on_stack;
};

} // namespace ki::codegen
