// Atomics. Their order is open, so each judge asks only for what every order gives.
#include "suite/run.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::conformance {
namespace {

using Bits = std::uint64_t;

Bits bits_of(Real number) { return static_cast<Bits>(narrowed(u64, number)); }

struct Operation {
    const char* name;
    const char* macro;
    Real (*apply)(Real old, Real value);
    /// Makes each item's operand count.
    const char* operand = "in[i]";
    Real (*operand_of)(const Item&) = [](const Item& it) { return it.own(); };
};

Real one_bit(const Item& it) {
    return static_cast<Real>(Bits{1} << (bits_of(it.own()) % ((8U * it.run.type.size) - 1)));
}

const std::array<Operation, 7>& operations() {
    constexpr const char* bit = "(T)1 << (u64)in[i] % (8 * sizeof(T) - 1)";
    static const std::array<Operation, 7> rows{{
        {"add", "ATOMIC_ADD", [](Real a, Real b) -> Real { return bits_of(a) + bits_of(b); }},
        {"sub", "ATOMIC_SUB", [](Real a, Real b) -> Real { return bits_of(a) - bits_of(b); }},
        {"min", "ATOMIC_MIN", [](Real a, Real b) { return std::min(a, b); }},
        {"max", "ATOMIC_MAX", [](Real a, Real b) { return std::max(a, b); }},
        {"and", "ATOMIC_AND", [](Real a, Real b) -> Real { return bits_of(a) & bits_of(b); },
         "~((T)1 << (u64)in[i] % (8 * sizeof(T) - 1))", [](const Item& it) -> Real { return ~bits_of(one_bit(it)); }},
        {"or", "ATOMIC_OR", [](Real a, Real b) -> Real { return bits_of(a) | bits_of(b); }, bit, one_bit},
        {"xor", "ATOMIC_XOR", [](Real a, Real b) -> Real { return bits_of(a) ^ bits_of(b); }},
    }};
    return rows;
}

Real folded(const Run& run, const Operation& operation, Real value, Number first, Number end, Number step) {
    for (Number i = first; i < end; i += step)
        value = narrowed(run.type, operation.apply(value, narrowed(run.type, operation.operand_of(run.item(i)))));
    return value;
}

void add_updates(Kernels& kernels, const Operation& operation) {
    const Types types{i32, u32, i64, u64};
    const std::string name = operation.name;
    kernels.push_back({.name = "atomic/global/" + name,
                       .body = fmt::format("{}(cells + i % 3, {});", operation.macro, operation.operand),
                       .judge =
                           [&operation](Run& run) {
                               for (Number cell = 0; cell < 3; ++cell) run.cells.set(cell, run.in[run.items() + cell]);
                               run.launch();
                               for (Number cell = 0; cell < 3; ++cell)
                                   run.expect(run.cells, cell,
                                              folded(run, operation, run.in[run.items() + cell], cell, run.items(), 3));
                           },
                       .types = types,
                       .shapes = {{{3}, {7}}, {{37}, {80}}},
                       .inputs = Inputs::AnyBits});
    kernels.push_back(
        {.name = "atomic/local/" + name,
         .body =
             fmt::format("if (l == 0) tile[0] = in[i + 1];\nBARRIER();\n{}(tile, {});\nBARRIER();\nout[i] = tile[0];",
                         operation.macro, operation.operand),
         .judge = each([&operation](const Item& it) {
             return folded(it.run, operation, it.run.in[it.i - it.l + 1], it.i - it.l, it.i - it.l + it.items, 1);
         }),
         .types = types,
         .shapes = {{{3}, {7}}, {{2}, {80}}},
         .inputs = Inputs::AnyBits});
}

/// The results of the items from `first`, and `last`, are the numbers from 0 up in some order.
void expect_permutation(Run& run, Number first, Number count, Real last) {
    std::vector<Real> found{last};
    for (Number i = first; i < first + count; ++i) found.push_back(run.out[i]);
    std::ranges::sort(found);
    for (Number number = 0; number <= count; ++number) {
        if (found[number] == number) continue;
        run.fail(fmt::format("out[{}] to out[{}] and the final value are not 0 to {} in some order: sorted, they have "
                             "{:.0f} in place of {}",
                             first, first + count - 1, count, found[number], number));
        return;
    }
}

void one_chain(Run& run) {
    run.launch();
    expect_permutation(run, 0, run.items(), run.cells[0]);
}

} // namespace

void add_atomic_kernels(Kernels& kernels) {
    for (const Operation& operation : operations()) add_updates(kernels, operation);
    kernels.push_back({"atomic/local/histogram", R"(
        for (u32 bin = l; bin < 16; bin += L) tile[bin] = 0;
        BARRIER();
        ATOMIC_ADD(tile + in[i] % 16, 1u);
        BARRIER();
        for (u32 bin = l; bin < 16; bin += L) ATOMIC_ADD(cells + bin, tile[bin]);)",
                       [](Run& run) {
                           run.launch();
                           std::array<Number, 16> counts{};
                           for (Number i = 0; i < run.items(); ++i)
                               ++counts.at(static_cast<std::size_t>(run.in[i]) % counts.size());
                           for (std::size_t bin = 0; bin < counts.size(); ++bin)
                               run.expect(run.cells, bin, counts.at(bin));
                       }});

    const Types types{i32, u32, i64, u64};
    kernels.push_back({"atomic/old/tickets", "out[i] = ATOMIC_ADD(cells, (T)1);", one_chain, types});
    kernels.push_back({"atomic/old/exchange", "out[i] = ATOMIC_EXCHANGE(cells, (T)(i + 1));", one_chain, types});
    kernels.push_back({"atomic/old/local_tickets", R"(
        if (l == 0) tile[0] = 0;
        BARRIER();
        out[i] = ATOMIC_ADD(tile, (T)1);)",
                       [](Run& run) {
                           run.launch();
                           for (Number g = 0; g < run.groups; ++g)
                               expect_permutation(run, g * run.group_items, run.group_items, run.group_items);
                       }});
    kernels.push_back({"atomic/old/own_cell", R"(
        cells[i] = in[i];
        const T first = ATOMIC_MAX(cells + i, 20u);
        out[i] = 1000 * first + ATOMIC_SUB(cells + i, 1u);)",
                       each([](const Item& it) { return (1000 * it.own()) + std::max<Real>(it.own(), 20); })});

    kernels.push_back({"atomic/compare/one_winner", "out[i] = ATOMIC_CAS(cells, (T)0, (T)(i + 1));",
                       [](Run& run) {
                           run.launch();
                           if (run.cells[0] < 1 || run.cells[0] > run.items())
                               run.fail("no item's value is in cells[0]");
                           run.expect_each(
                               [&](const Item& it) { return Values{it.i + 1 == run.cells[0] ? 0 : run.cells[0]}; });
                       },
                       types});
    kernels.push_back({.name = "atomic/compare/all_bits",
                       .body = R"(
        cells[i] = in[i];
        ATOMIC_CAS(cells + i, l % 2 ? in[i] : in[i] ^ (T)1 << (8 * sizeof(T) - 2), (T)7);
        out[i] = cells[i];)",
                       .judge = each([](const Item& it) { return it.l % 2 == 1 ? 7 : it.own(); }),
                       .types = types,
                       .inputs = Inputs::AnyBits});
    kernels.push_back({"atomic/compare/retry", R"(
        T seen = 0, guess;
        do {
            guess = seen;
            seen = ATOMIC_CAS(cells, guess, guess + 1);
        } while (seen != guess);
        out[i] = seen;)",
                       one_chain});
}

} // namespace ki::conformance
