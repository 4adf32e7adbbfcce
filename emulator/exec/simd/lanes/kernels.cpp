// Built once per instruction set, with KI_ISA as the namespace. Every kernel is flattened: a helper that stayed a
// function could be merged by the linker with its twin from another instruction set.
#include "exec/simd/lanes/kernels.hpp"

#include "exec/simd/lanes/memory_loops.hpp"
#include "exec/simd/lanes/pure_loops.hpp"

namespace ki::simd::KI_ISA {
namespace {

template <class Stored>
constexpr MemoryKernels memory_kernels{load_rows<Stored>, store_rows<Stored>, gather<Stored>, scatter<Stored>};

template <class Lane>
constexpr WidthKernels width_kernels{fill<Lane>, expand<Lane>, to_offsets<Lane>, accumulate<Lane>};

template <ir::Op op, ir::Type type, unsigned... uniform>
constexpr PureVariants variants(std::integer_sequence<unsigned, uniform...> /*all*/) {
    return {{pure_variant<op, type, uniform>()...}, {tile_variant<op, type, uniform>()...}};
}

} // namespace

extern const Kernels kernels;
constexpr Kernels kernels{
    ir::PureTable<PureVariants>::build([]<ir::Op op, ir::Type type> {
        return variants<op, type>(std::make_integer_sequence<unsigned, 1U << ir::max_arity>{});
    }),
    {memory_kernels<std::uint8_t>, memory_kernels<std::uint16_t>, memory_kernels<std::uint32_t>,
     memory_kernels<std::uint64_t>},
    {width_kernels<std::uint32_t>, width_kernels<std::uint64_t>},
#if defined(__FMA__) || defined(__aarch64__)
    {{chain_kernel<float, 0>, chain_kernel<float, 1>, chain_kernel<float, 2>, chain_kernel<float, 3>},
     {chain_kernel<double, 0>, chain_kernel<double, 1>, chain_kernel<double, 2>, chain_kernel<double, 3>}},
#else
    {},
#endif
    interleave,
};

} // namespace ki::simd::KI_ISA
