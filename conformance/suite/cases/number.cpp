// Printing, and floats of each size.
#include "suite/run.hpp"

#include "ir/program.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ki::conformance {
namespace {

/// Each line starts with its item's `i`.
CaseKernel printing(const std::string& name, const std::string& body, std::string (*expected)(const Item&)) {
    const auto judge = [expected](Run& run) {
        run.launch();
        std::size_t size = 0;
        for (Number i = 0; i < run.items(); ++i) {
            std::string own;
            for (const std::string_view line : support::lines_of(run.output))
                if (line.starts_with(fmt::format("{} ", i))) own += fmt::format("{}\n", line);
            const std::string wanted = expected(run.item(i));
            if (own != wanted) run.fail(fmt::format("item {} has printed {:?}, expected {:?}", i, own, wanted));
            size += wanted.size();
        }
        if (run.output.size() != size)
            run.fail(fmt::format("the output has {} bytes, expected {}", run.output.size(), size));
    };
    return {"print/lines/" + name, body, judge, {i32}, {{{1}, {1}}, {{3}, {7}}, {{2, 2}, {3, 4}}}};
}

struct Formula {
    const char* name;
    const char* code; ///< Of x and y, which are between 0.5 and 8.5.
    Real (*value)(Real x, Real y);
    double ulps = 0;
    double ulps_in_double = 0;
};

/// Rounding twice, first to Real, can be off by a little more than half.
constexpr double rounded = 0.501;

constexpr std::array arithmetic{
    Formula{"add", "x + y", [](Real x, Real y) { return x + y; }},
    Formula{"subtract", "x - y", [](Real x, Real y) { return x - y; }},
    Formula{"multiply", "x * y", [](Real x, Real y) { return x * y; }, 0, rounded},
    Formula{"compare", "x < y ? y : -x", [](Real x, Real y) { return x < y ? y : -x; }},
    Formula{"to_integer", "(T)(i32)(-x * (T)4)", [](Real x, Real) { return std::trunc(-x * 4); }},
};

constexpr std::array functions{
    Formula{"divide", "x / y", [](Real x, Real y) { return x / y; }, 2.5, rounded},
    Formula{"sqrt", "sqrt(x)", [](Real x, Real) { return std::sqrt(x); }, 3, rounded},
    Formula{"exp", "exp(x)", [](Real x, Real) { return std::exp(x); }, 3, 3},
    Formula{"log", "log(x)", [](Real x, Real) { return std::log(x); }, 3, 3},
    Formula{"sin", "sin(x)", [](Real x, Real) { return std::sin(x); }, 4, 4},
    Formula{"whole_numbers", "100 * floor(-x) + 10 * ceil(x) + rint(y)",
            [](Real x, Real y) { return (100 * std::floor(-x)) + (10 * std::ceil(x)) + std::rint(y); }},
};

void add_formula(Kernels& kernels, const std::string& clause, Type type, const Formula& formula) {
    kernels.push_back({.name = clause + formula.name,
                       .body = fmt::format("const T x = in[i], y = in[i + 1];\nout[i] = {};", formula.code),
                       .judge = each([&formula](const Item& it) {
                           return Value(formula.value(it.own(), it.run.in[it.i + 1]),
                                        it.run.type == f64 ? formula.ulps_in_double : formula.ulps);
                       }),
                       .types = {type},
                       .shapes = {{{3}, {7}}, {{5}, {200}}},
                       .inputs = Inputs::AnyBits});
}

} // namespace

void add_number_kernels(Kernels& kernels) {
    kernels.push_back(
        printing("numbers", R"(PRINT("%u %d %x %.2f\n", i, in[i], 255u + l, in[i] * 0.25f);)", [](const Item& it) {
            return fmt::format("{} {:.0f} {:x} {:.2f}\n", it.i, it.own(), 255 + it.l, it.own() / 4);
        }));
    kernels.push_back(
        printing("text", R"(if (l % 2 == 0) PRINT("%u %s %c 100%%\n", i, "word", 'a' + l);)", [](const Item& it) {
            return it.l % 2 == 0 ? fmt::format("{} word {} 100%\n", it.i, static_cast<char>('a' + it.l)) : "";
        }));
    kernels.push_back(
        printing("in_order", R"(
        for (u32 j = 0; j < n - 3; j++) {
            PRINT("%u before %u\n", i, j);
            BARRIER();
        }
        PRINT("%u after\n", i);)",
                 [](const Item& it) { return fmt::format("{0} before 0\n{0} before 1\n{0} after\n", it.i); }));

    for (const auto& [clause, type] : {std::pair("float/half/", f16), {"float/single/", f32}, {"float/double/", f64}})
        for (const Formula& formula : arithmetic) add_formula(kernels, clause, type, formula);
    for (const auto& [clause, type] : {std::pair("float/single/", f32), {"float/double/", f64}}) {
        for (const Formula& formula : functions) add_formula(kernels, clause, type, formula);
        // (1 + e)(1 - e) - 1 is -e * e, of which a rounded product leaves nothing.
        kernels.push_back({clause + std::string("fused"),
                           R"(
            const T e = (T)(1 + l) * (T)(sizeof(T) == 4 ? 0x1p-20f : 0x1p-40f);
            out[i] = fma(1 + e, 1 - e, (T)-1);)",
                           each([](const Item& it) {
                               return -std::ldexp(static_cast<Real>((1 + it.l) * (1 + it.l)),
                                                  it.run.type == f32 ? -40 : -80);
                           }),
                           {type},
                           {{{2}, {8}}}});
    }
    kernels.push_back({.name = "float/half/from_float",
                       .body = "out[i] = (T)((f32)in[i] * (f32)in[i + 1]);",
                       .judge = each([](const Item& it) { return it.own() * it.run.in[it.i + 1]; }),
                       .types = {f16},
                       .inputs = Inputs::AnyBits});
    kernels.push_back({.name = "float/double/through_float",
                       .body = "out[i] = (f32)in[i];",
                       .judge = each([](const Item& it) { return narrowed(f32, it.own()); }),
                       .types = {f64},
                       .inputs = Inputs::AnyBits});
}

} // namespace ki::conformance
