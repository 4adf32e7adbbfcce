// A kernel of the suite, with the host code that judges it. Each of its types and shapes makes a case.
#pragma once

#include "protocol/backend.hpp"
#include "suite/values.hpp"

#include <functional>
#include <optional>

namespace ki::conformance {

class Run;

struct CaseSizes {
    Sizes extent;
    Sizes group_size;
    Launch::Unit unit = Launch::Unit::Groups;
};
using Shapes = std::vector<CaseSizes>;

/// A single item, an odd size, several sub-groups, a partial one, and more dimensions. None has as many groups as
/// items.
inline Shapes usual_shapes() { return {{{2}, {1}}, {{3}, {7}}, {{2}, {64}}, {{5}, {33}}, {{2, 3}, {5, 4}}}; }
/// For kernels with many types.
inline Shapes few_shapes() { return {{{3}, {7}}, {{2}, {80}}, {{1, 2, 2}, {3, 2, 4}}}; }

/// The length of a local array that has an element for each item.
inline constexpr unsigned max_items = 256;
/// The kernel's parameter `n`, which no compiler can know.
inline constexpr std::uint32_t n = 5;

enum class Inputs : std::uint8_t {
    Small, ///< Whole numbers of which a group's sum is exact in any type of 32 bits.
    AnyBits, ///< Over the whole range of an integer, and with every bit of a float's fraction.
};

/// The body is that of
///
///     KERNEL k(GLOBAL T *out, GLOBAL const T *in, GLOBAL T *cells, GLOBAL u32 *notes, u32 n)
///
/// and may use l, g and i, the linear ids of the item in its group, of the group, and of the item in the launch; L, the
/// size of the group; and `tile`, a local array of T. Each item has `width` elements of `out`, one of `in`, and one of
/// `cells`, which start as zero.
struct CaseKernel {
    std::string name; ///< Its clause's, and its own.
    std::string body;
    std::function<void(Run&)> judge;
    Types types{u32};
    Shapes shapes; ///< By default the usual ones, or few if there are several types.
    unsigned width = 1;
    Inputs inputs = Inputs::Small;
    std::string functions;
    std::string parameters; ///< Further ones, each after a comma.

    std::string source(Type type) const;
    /// The features that the source uses, and those of a shape.
    std::vector<std::string> needs(Type type, const CaseSizes& shape) const;
    bool is_defined_in(const Dialect& dialect) const {
        return dialect.has_ragged_loops || !name.starts_with("flow/ragged/");
    }
};
using Kernels = std::vector<CaseKernel>;

/// For the families under cases/.
void add_launch_kernels(Kernels& kernels);
void add_index_kernels(Kernels& kernels);
void add_local_kernels(Kernels& kernels);
void add_barrier_kernels(Kernels& kernels);
void add_flow_kernels(Kernels& kernels);
void add_divergence_kernels(Kernels& kernels);
void add_plain_kernels(Kernels& kernels);
void add_private_kernels(Kernels& kernels);
void add_padding_kernels(Kernels& kernels);
void add_atomic_kernels(Kernels& kernels);
void add_collective_kernels(Kernels& kernels);
void add_number_kernels(Kernels& kernels);
/// And those under litmus/.
void add_litmus_kernels(Kernels& kernels);
void add_progress_kernels(Kernels& kernels);

} // namespace ki::conformance
