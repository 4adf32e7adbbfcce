// Proves that each item has bytes of a buffer to itself, so that no access to it can race.
#pragma once

#include "exec/native/program.hpp"

namespace ki::native {

/// Holds each value that is a linear function of the ids, modulo 2^32, for the inputs of one launch. That is enough for
/// an access within its bounds, since objects are smaller.
class Ownership {
public:
    Ownership(const Program& program, const ir::Range& range, std::span<const std::uint64_t> inputs);

    struct Use {
        std::uint32_t access = 0;
        std::uint64_t start = 0; ///< Where its parameter points, from a place that all uses share.
    };
    bool keeps_items_apart(std::span<const Use> uses) const;

private:
    static constexpr std::size_t ids = 6;
    struct Form {
        std::uint64_t constant = 0; ///< It has all its bits if there are no factors.
        std::array<std::uint32_t, ids> factors{}; ///< Of the local ids, and then of the group's.

        bool is_constant() const { return factors == std::array<std::uint32_t, ids>{}; }
        Form plus(const Form& other, std::uint64_t times) const;
    };

    std::optional<Form> form_of(const ir::Instruction& instruction) const;

    const Program& m_program;
    std::array<std::uint64_t, ids> m_counts{};
    std::vector<std::optional<Form>> m_forms;
};

} // namespace ki::native
