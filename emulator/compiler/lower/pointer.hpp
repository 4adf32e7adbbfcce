// Pointers while a kernel is lowered: an object and a sum, kept symbolic until an access needs them.
#pragma once

#include "compiler/lower/number.hpp"

#include <vector>

namespace ki::compiler {

struct Pointer {
    struct Term {
        Number index; ///< 32 or 64 bits wide.
        std::int64_t scale = 1;
        std::uint32_t limit = 0; ///< As in ir::IndexTerm.
    };

    Builder* builder = nullptr;
    ir::ObjectId object = ir::none;
    Number base; ///< The object's address, if there is an object.
    std::int64_t displacement = 0;
    std::vector<Term> terms;

    static Pointer from_address(Number address);

    Pointer plus(std::int64_t bytes) const;
    /// `index` is widened by its own signedness.
    Pointer plus(Number index, std::int64_t scale, std::uint32_t limit = 0) const;
    /// The sum alone.
    Number offset() const;
    Number address() const;
};

struct AccessRules {
    std::uint64_t alignment = 1;
    bool is_volatile = false;
    bool is_async = false;
    ir::Ordering ordering;
};

Numbers load(const Pointer& pointer, NumberType type, unsigned count, AccessRules rules);
void store(const Pointer& pointer, const Numbers& values, AccessRules rules);
/// `operands` are the value, and for a compare-exchange the expected value. Returns the old value.
Number atomic(const Pointer& pointer, ir::AtomicOp op, const Numbers& operands, ir::Ordering ordering);

} // namespace ki::compiler
