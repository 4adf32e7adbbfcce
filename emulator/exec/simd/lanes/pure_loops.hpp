// Runs the meaning of a pure operation over lanes.
#pragma once

#include "exec/simd/lanes/shortcuts.hpp"

namespace ki::simd::KI_ISA {

template <class T, bool is_uniform> class Source {
public:
    explicit Source(const void* lanes) : m_lanes(static_cast<const T*>(lanes)) {}
    T lane(std::size_t index) const { return m_lanes[index]; }
    Vector<T> batch(std::size_t block, unsigned offset) const {
        return Vector<T>::load_unaligned(m_lanes + block + offset);
    }

private:
    const T* m_lanes;
};

template <class T> class Source<T, true> {
public:
    explicit Source(const void* value) { std::memcpy(&m_value, value, sizeof m_value); }
    T lane(std::size_t /*index*/) const { return m_value; }
    Vector<T> batch(std::size_t /*block*/, unsigned /*offset*/) const { return Vector<T>(m_value); }

private:
    T m_value{};
};

/// The condition of a select between values of type T.
template <class T> class Condition {
public:
    explicit Condition(const void* bits) : m_bits(static_cast<const std::byte*>(bits)) {}
    Truths<T> batch(std::size_t block, unsigned offset) const {
        std::uint16_t bits = 0;
        std::memcpy(&bits, m_bits + (block / 8), sizeof bits);
        return from_bits<T>(bits, offset);
    }

private:
    const std::byte* m_bits;
};

/// Calls `visit(word, bits)` with the truth of `test(block, offset)` for each word of the lanes from `begin` to `end`.
template <class T, class Test, class Visit>
void test_lanes(std::size_t begin, std::size_t end, Test test, Visit visit) {
    const auto block_bits = [&](std::size_t block) {
        std::uint64_t bits = 0;
#pragma GCC unroll 8
        for (unsigned offset = 0; offset < block_lanes; offset += Vector<T>::size)
            bits |= to_bits<T>(test(block, offset)) << offset;
        return bits;
    };
    for (std::size_t block = begin; block < end;) {
        const std::size_t word = block / word_lanes;
        std::uint64_t bits = 0;
        if (block % word_lanes == 0 && block + word_lanes <= end) {
#pragma GCC unroll 4
            for (unsigned offset = 0; offset < word_lanes; offset += block_lanes)
                bits |= block_bits(block + offset) << offset;
            block += word_lanes;
        } else {
            for (; block < end && block / word_lanes == word; block += block_lanes)
                bits |= block_bits(block) << (block % word_lanes);
        }
        visit(word, bits);
    }
}

template <ir::Op op, ir::Type type, class... Sources>
void run_over_lanes(void* result, std::size_t begin, std::size_t end, const Sources... sources) {
    using Meaning = ops::Meaning<op>;
    using T = ops::Operand<op, type, ir::arity(op) - 1>;
    using Result = ops::Result<op, type>;
    if constexpr (std::is_same_v<Result, bool>) {
        const auto prepared = [](const Vector<T>& lanes) {
            if constexpr (op == ir::Op::LtU || op == ir::Op::LeU) return comparable(lanes);
            else return lanes;
        };
        test_lanes<typename std::invoke_result_t<decltype(prepared), Vector<T>>::value_type>(
            begin, end,
            [&](std::size_t block, unsigned offset) {
                return Meaning::apply(prepared(sources.batch(block, offset))...);
            },
            [&](std::size_t word, std::uint64_t bits) { static_cast<std::uint64_t*>(result)[word] = bits; });
    } else if constexpr (has_batch_math<op> || (Meaning::traits & ops::Batched) != 0) {
        using Function = std::conditional_t<has_batch_math<op>, BatchMath<op>, Meaning>;
#pragma GCC unroll 2
        for (std::size_t block = begin; block < end; block += block_lanes)
#pragma GCC unroll 8
            for (unsigned offset = 0; offset < block_lanes; offset += Vector<T>::size)
                Function::apply(sources.batch(block, offset)...)
                    .store_unaligned(static_cast<T*>(result) + block + offset);
    } else {
#pragma GCC unroll 2
        for (std::size_t block = begin; block < end; block += block_lanes) {
            if constexpr (has_shortcut<op, type>)
                if (Shortcut<op, type>::apply(static_cast<Result*>(result) + block, block, sources...)) continue;
#pragma omp simd
            for (std::size_t lane = 0; lane < block_lanes; ++lane)
                static_cast<Result*>(result)[block + lane] =
                    static_cast<Result>(Meaning::apply(sources.lane(block + lane)...));
        }
    }
}

template <ir::Op op, ir::Type type, unsigned uniform, std::size_t index> auto source(const void* operand) {
    if constexpr (ir::operand_type(op, type, index) == ir::Type::Bool) return Condition<ops::Result<op, type>>(operand);
    else return Source < ops::Operand<op, type, index>, ((uniform >> index) & 1U) != 0 > (operand);
}

template <ir::Op op, ir::Type type, unsigned uniform>
[[gnu::flatten]] void pure_kernel(void* result, const void* a, const void* b, const void* c, std::uint32_t begin,
                                  std::uint32_t end) {
    if constexpr (type == ir::Type::Bool) {
        const auto word_of = [](const void* operand, bool is_uniform, std::size_t word) {
            const auto* words = static_cast<const std::uint64_t*>(operand);
            return is_uniform ? 0 - words[0] : words[word];
        };
        for (std::size_t word = begin / word_lanes; word * word_lanes < end; ++word)
            static_cast<std::uint64_t*>(result)[word] =
                ops::Meaning<op>::apply(word_of(a, (uniform & 1U) != 0, word), word_of(b, (uniform & 2U) != 0, word));
    } else {
        const std::array operands{a, b, c};
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            run_over_lanes<op, type>(result, begin, end, source<op, type, uniform, index>(operands[index])...);
        }(std::make_index_sequence<ir::arity(op)>{});
    }
}

/// With all operands uniform, or a select's condition, no lanes are computed.
template <ir::Op op, ir::Type type, unsigned uniform> constexpr PureKernel pure_variant() {
    if constexpr (uniform + 1 >= 1U << ir::arity(op) || (op == ir::Op::Select && (uniform & 1U) != 0)) return nullptr;
    else return &pure_kernel<op, type, uniform>;
}

template <ir::Op op, ir::Type type, unsigned uniform>
[[gnu::flatten]] void tile_kernel(void* result, const void* a, const void* b, const void* c, const Tile& given) {
    const Tile tile = given;
    const auto all_rows = [&]<std::size_t... index>(auto length, std::index_sequence<index...>) {
        std::array operands{static_cast<const std::byte*>(a), static_cast<const std::byte*>(b),
                            static_cast<const std::byte*>(c)};
        auto* row = static_cast<ops::Result<op, type>*>(result);
#pragma GCC unroll 2
        for (std::uint32_t left = tile.count; left > 0; --left, row += length) {
            run_over_lanes<op, type>(row, 0, length, source<op, type, uniform, index>(operands[index])...);
            ((operands[index] += tile.row_steps[index]), ...);
        }
    };
    constexpr auto indices = std::make_index_sequence<ir::arity(op)>{};
    if (tile.length == block_lanes) all_rows(std::integral_constant<std::size_t, block_lanes>{}, indices);
    else all_rows(std::size_t{tile.length}, indices);
}

template <ir::Op op, ir::Type type, unsigned uniform> constexpr TileKernel tile_variant() {
    constexpr bool is_common = op == ir::Op::Add || op == ir::Op::Sub || op == ir::Op::Mul || op == ir::Op::Fma;
    if constexpr (is_common && type != ir::Type::I64 && uniform < 1U << ir::arity(op))
        return &tile_kernel<op, type, uniform>;
    else return nullptr;
}

/// The sums stay in registers from term to term.
template <class T, unsigned uniform>
[[gnu::flatten]] void chain_kernel(void* result, const void* a, const void* b, const void* c, const Tile& given) {
    using Left = Source<T, (uniform & 1U) != 0>;
    using Right = Source<T, (uniform & 2U) != 0>;
    constexpr unsigned parts = block_lanes / Vector<T>::size;
    const Tile tile = given;
    for (std::int64_t row = 0; row < tile.count; ++row) {
        const auto row_of = [&](const void* operand, unsigned i) {
            return static_cast<const std::byte*>(operand) + (row * tile.row_steps[i]);
        };
        for (std::size_t block = 0; block < tile.length; block += block_lanes) {
            std::array<Vector<T>, parts> sums;
#pragma GCC unroll 4
            for (unsigned i = 0; i < parts; ++i)
                sums[i] = Source<T, false>(row_of(c, 2)).batch(block, i * Vector<T>::size);
            const std::byte* left = row_of(a, 0);
            const std::byte* right = row_of(b, 1);
#pragma GCC unroll 4
            for (std::uint32_t term = 0; term < tile.terms;
                 ++term, left += tile.term_steps[0], right += tile.term_steps[1])
#pragma GCC unroll 4
                for (unsigned i = 0; i < parts; ++i)
                    sums[i] = fused_multiply_add(Left(left).batch(block, i * Vector<T>::size),
                                                 Right(right).batch(block, i * Vector<T>::size), sums[i]);
#pragma GCC unroll 4
            for (unsigned i = 0; i < parts; ++i)
                sums[i].store_unaligned(static_cast<T*>(result) + (row * tile.length) + block + (i * Vector<T>::size));
        }
    }
}

} // namespace ki::simd::KI_ISA
