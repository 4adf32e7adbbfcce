// The C++ API. Kernels run natively, and as bytecode on both engines.
#include "../examples/cpp/kernels.hpp"
#include "api_kernels.hpp"
#include "support.hpp"

#include <atomic>
#include <numeric>

namespace ki::test {
namespace {

/// Calls `test(kernel)` for each route.
template <class Function, class Test>
void on_every_route(Function function, const char* file, const std::string& name, unsigned sub_group_size,
                    const Test& test) {
    INFO(name << " with sub-groups of " << sub_group_size);
    test(backend({.sub_group_size = sub_group_size}).native(function));
    for (const engine_kind engine : {engine_kind::simd, engine_kind::fiber}) {
        INFO("as bytecode, on engine " << static_cast<int>(engine));
        test(backend({sub_group_size, 0, engine}).compile_file(std::string(KI_SOURCE_DIR) + file, {.kernel = name}));
    }
}

#define KI_EXAMPLE(name, size, ...) on_every_route(name, "/examples/cpp/kernels.hpp", #name, size, __VA_ARGS__)
#define KI_KERNEL(name, size, ...)                                                                                     \
    on_every_route(kernels::name, "/tests/api_kernels.hpp", "kernels::" #name, size, __VA_ARGS__)

constexpr std::array sub_group_sizes{1U, 8U, 32U, 64U};

template <class T, std::size_t Rank> buffer<T, Rank> scrambled(buffer<T, Rank> memory, std::size_t limit) {
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<T>(i * 7919 % limit);
    return memory;
}

} // namespace

TEST_CASE("the matrix examples give the same results by every route") {
    const auto a = scrambled(buffer<float, 2>(13, 11), 17);
    const auto b = scrambled(buffer<float, 2>(11, 19), 5);
    buffer<float, 2> product(13, 19);
    buffer<float, 2> flipped(11, 13);
    for (std::size_t i = 0; i < 13; ++i) {
        for (std::size_t k = 0; k < 11; ++k) {
            flipped(k, i) = a(i, k);
            for (std::size_t j = 0; j < 19; ++j) product(i, j) += a(i, k) * b(k, j);
        }
    }
    for (const unsigned size : sub_group_sizes) {
        KI_EXAMPLE(transpose, size, [&](const auto& kernel) {
            buffer<float, 2> out(11, 13);
            kernel(ndrange{{13, 11}, {4, 4}}, out, a);
            CHECK(out.elements() == flipped.elements());
        });
        const auto multiply = [&](padding mode) {
            return [&, mode](const auto& kernel) {
                buffer<float, 2> out(13, 19);
                kernel.with_group_size({tile, tile})(ndrange{.size = out.extents(), .padding = mode}, out, a, b);
                CHECK(out.elements() == product.elements());
            };
        };
        KI_EXAMPLE(matmul, size, multiply(padding::masked));
        KI_EXAMPLE(tiled_matmul, size, multiply(padding::run));
    }
}

TEST_CASE("the list examples give the same results by every route") {
    const auto values = scrambled(buffer<int>(333), 50);
    std::vector<int> counts(50);
    for (const int value : values) ++counts[value];
    std::vector<int> medians;
    for (std::size_t i = 0; i < 333; ++i) {
        std::array window{values[i % 100 == 0 ? i : i - 1], values[i], values[i % 100 == 99 || i == 332 ? i : i + 1]};
        std::ranges::sort(window);
        medians.push_back(window[1]);
    }
    for (const unsigned size : sub_group_sizes) {
        KI_EXAMPLE(copy<int>, size, [&](const auto& kernel) {
            buffer<int> out(333);
            kernel(ndrange{333, 100}, out, values);
            CHECK(out.elements() == values.elements());
        });
        KI_EXAMPLE(histogram, size, [&](const auto& kernel) {
            buffer<int> bins(50);
            kernel(ndrange{333, 6, padding::run}, bins, values, local<int>{6});
            CHECK(bins.elements() == counts);
        });
        KI_EXAMPLE(shuffle_sum, size, [&](const auto& kernel) {
            buffer<int> total(1);
            kernel(ndrange{333, 100, padding::run}, total, values);
            CHECK(total[0] == std::accumulate(values.begin(), values.end(), 0));
        });
        KI_EXAMPLE(median_of_three, size, [&](const auto& kernel) {
            buffer<int> data = values;
            kernel(ndrange{333, 100}, data);
            CHECK(data.elements() == medians);
            CHECK(kernel.check(ndrange{333, 100, padding::exit}, data).has("barrier-divergence"));
        });
    }
}

TEST_CASE("the queries and indices are right in every rank") {
    KI_KERNEL(queries, 8, [](const auto& kernel) {
        buffer<std::size_t> out(23);
        kernel(grid{{2, 3, 4}, {5, 3, 2}}, out);
        CHECK(out.elements() ==
              std::vector<std::size_t>{9, 8, 7, 4, 2, 1, 1, 2, 3, 10, 9, 8, 5, 3, 2, 2, 3, 4, 3, 5, 6, 8, 4});
    });
    const auto numbers_its_problem = [](const auto& out, const sizes& group_size) {
        return [=](const auto& kernel) {
            auto result = out;
            std::vector<int> expected(out.size());
            std::iota(expected.begin(), expected.end(), 0);
            kernel(ndrange{out.extents(), group_size}, result);
            CHECK(result.elements() == expected);
        };
    };
    KI_KERNEL(indices<1>, 32, numbers_its_problem(buffer<int>(2500), {}));
    KI_KERNEL(indices<3>, 32, numbers_its_problem(buffer<int, 3>(5, 7, 3), {4, 2}));
    KI_KERNEL(indices<5>, 32, numbers_its_problem(buffer<int, 5>(3, 2, 5, 1, 3), {2, 2, 3, 1, 2}));
    KI_KERNEL(indices<2>, 32, numbers_its_problem(buffer<int, 2>(4, 0), {}));
}

TEST_CASE("reductions keep the order of the items, and leave out masked padding") {
    constexpr std::size_t width = 13;
    constexpr std::size_t height = 12;
    for (const unsigned size : sub_group_sizes) {
        // Groups are 10 by 7.
        const auto rank = [](std::size_t x, std::size_t y) { return (x % 10) + (10 * (y % 7)); };
        buffer<unsigned, 3> expected(5, width, height);
        for (std::size_t own = 0; own < width * height; ++own) {
            const std::size_t x = own % width;
            const std::size_t y = own / width;
            for (std::size_t other = 0; other < width * height; ++other) {
                const std::size_t u = other % width;
                const std::size_t v = other / width;
                if (u / 10 != x / 10 || v / 7 != y / 7) continue;
                const bool shares_sub_group = rank(u, v) / size == rank(x, y) / size;
                const std::array counts{true, true, shares_sub_group, shares_sub_group && other <= own,
                                        shares_sub_group && other < own};
                for (std::size_t i = 0; i < counts.size(); ++i)
                    if (counts[i]) expected(i, x, y) = (3 * expected(i, x, y)) + static_cast<unsigned>(u + (100 * v));
            }
        }
        KI_KERNEL(reductions, size, [&](const auto& kernel) {
            buffer<unsigned, 3> out(5, width, height);
            kernel(ndrange{{width, height}, {10, 7}}, out);
            CHECK(out.elements() == expected.elements());
        });
    }
}

TEST_CASE("shuffles and votes work in a partial sub-group") {
    KI_KERNEL(shuffles, 4, [](const auto& kernel) {
        buffer<long, 2> out(7, 5);
        kernel(grid{1, 7}, out);
        CHECK(out.elements() == std::vector<long>{1, 1, 1, 1, 5, 5, 5, 1, 2, 3, 3,    5,    6,    6,    0,   0,   2,  2,
                                                  4, 4, 6, 2, 3, 0, 1, 6, 5, 4, 1010, 1010, 1010, 1010, 102, 102, 102});
    });
}

TEST_CASE("atomics work, and an item may wait for another") {
    KI_KERNEL(atomics, 32, [](const auto& kernel) {
        buffer<int> ints(7);
        buffer<float> floats(2);
        buffer<unsigned long> lock(1);
        kernel(grid{3, 10}, ints, floats, lock);
        CHECK(ints.elements() == std::vector{-435, -24, 31, 60, 1, 1, 1});
        CHECK(floats.elements() == std::vector{15.0F, 29.0F});
    });
}

TEST_CASE("a lambda uses the standard library, halves and printing") {
    KI_KERNEL(library, 32, [](const auto& kernel) {
        buffer<float> out(2);
        buffer<half> halves(2);
        const result outcome = kernel.check(grid{1, 2}, out, halves, kernels::settings{16, {30, 10, 20}}, true);
        CHECK(outcome.report() + outcome.output == "item 0 true -0\nitem 1 true -0.5\n");
        CHECK(out.elements() == std::vector{-58.0F, -63.0F});
        CHECK((halves[0] == 2048 && halves[1] == 2050));
    });
}

TEST_CASE("findings come back as values or as an exception, with positions and calls") {
    KI_KERNEL(early_return, 32, [](const auto& kernel) {
        CHECK(kernel.check(grid{2, 8}, 8U).is_clean());
        CHECK_THROWS_AS(kernel(grid{2, 8}, 13U), findings_error);
        const result outcome = kernel.check(grid{2, 8}, 13U);
        INFO(outcome.report());
        REQUIRE(outcome.findings.size() == 1);
        CHECK(outcome.findings[0].message ==
              "5 of 8 work-items in group (1,0,0) wait at a barrier that the other 3 never reach");
        CHECK(outcome.findings[0].locations[0].file.ends_with("api_kernels.hpp"));
        CHECK((has(outcome.report(), "ki::barrier();") && has(outcome.report(), "publish")));
    });
    const auto reports = [](const char* kind, const char* words) {
        return [=](const auto& kernel) {
            buffer<int, 2> out(7, 2);
            const result outcome = kernel.check(grid{1, 8}, out);
            INFO(outcome.report());
            CHECK((outcome.findings.size() == 1 && outcome.has(kind) && has(outcome.report(), words)));
        };
    };
    KI_KERNEL(ragged_shuffle, 4,
              reports("collective-divergence",
                      "3 of 4 work-items in sub-group 0 of group (0,0,0) wait at a call of shfl_down"));
    KI_KERNEL(varying_offset, 4, reports("collective-divergence", "pass different arguments"));
    KI_KERNEL(past_the_row, 4, reports("out-of-bounds", "index 7 in a dimension"));
}

TEST_CASE("races through views are found by every route") {
    KI_KERNEL(reverse_in_tile, 4, [](const auto& kernel) {
        buffer<int> out(16);
        CHECK(kernel.check(grid{2, 8}, out, true).report().empty());
        const result outcome = kernel.check(grid{2, 8}, out, false);
        INFO(outcome.report());
        REQUIRE(outcome.findings.size() == 1);
        CHECK((outcome.has("data-race") && outcome.findings[0].count == 2));
        CHECK((has(outcome.findings[0].message, "item 0 writes index 0 of") &&
               has(outcome.findings[0].message, "which item 7 reads")));
        CHECK((has(outcome.report(), "tile[7 - i]") && has(outcome.report(), "put ki::barrier() between")));
    });
    KI_KERNEL(members, 4, [](const auto& kernel) {
        buffer<kernels::pair> out(64);
        CHECK(kernel.check(grid{2, 64}, out).report().empty());
        buffer<kernels::pair> fresh(64);
        CHECK(kernel.check(grid{3, 64}, fresh).has("data-race"));
    });
    KI_KERNEL(add_under_lock, 4, [](const auto& kernel) {
        buffer<int> cells(3);
        CHECK(kernel.check(grid{6, 20}, cells, true).report().empty());
        CHECK(cells.elements() == std::vector{0, 120, 120});
        CHECK(kernel.check(grid{1, 2}, cells, false).has("data-race"));
    });
}

TEST_CASE("a back end's checks can be switched off, and findings suppressed") {
    const auto is_clean = [](const backend_options& options) {
        buffer<int> out(8);
        return backend(options).native(kernels::reverse_in_tile).check(grid{1, 8}, out, false).is_clean();
    };
    CHECK(!is_clean({.sub_group_size = 4}));
    CHECK(!is_clean({.sub_group_size = 4, .seed = 7}));
    CHECK(is_clean({.sub_group_size = 4, .check_races = false}));
    CHECK(is_clean({.sub_group_size = 4, .suppress = {"data-race at=api_kernels.hpp"}}));
    CHECK_THROWS_AS(backend({.suppress = {"races"}}), std::invalid_argument);
}

TEST_CASE("what a buffer has defined lasts from launch to launch") {
    const auto compile = [](const char* body) {
        return backend().compile_source(
            std::string("kernel void k(global int *to, global const int *from) { size_t i = get_global_id(0); ") +
                body + " }",
            {}, language::opencl);
    };
    const auto copy = compile("to[i] = from[i];");
    const auto use = compile("to[i] = from[i] + 1;");
    auto partial = buffer<int>::uninitialized(100);
    buffer<int> copied(100);
    buffer<int> out(100);
    CHECK(use.check(grid{1, 1}, out, partial).has("uninitialized-read"));
    copy(grid{1, 98}, partial, out);
    partial[98] = 0;
    copy(grid{1, 100}, copied, partial);
    CHECK(use.check(grid{1, 99}, out, copied).is_clean());
    CHECK(use.check(grid{1, 100}, out, copied).has("uninitialized-read"));
    std::ranges::fill(copied, 0);
    CHECK(use.check(grid{1, 100}, out, copied).is_clean());
}

TEST_CASE("a buffer that is passed twice races with itself") {
    const auto shift = backend().compile_source(
        "kernel void k(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0) + 1]; }",
        {}, language::opencl);
    buffer<int> data(9);
    CHECK(shift.check(grid{1, 8}, buffer<int>(8), data).is_clean());
    CHECK(shift.check(grid{1, 8}, data, data).has("data-race"));
}

TEST_CASE("native items unwind after a divergence or an exception") {
    std::atomic<int> alive = 0;
    const auto kernel = backend().native([&](bool throws) {
        ++alive;
        const std::shared_ptr<void> guard(nullptr, [&](void*) { --alive; });
        if (get_local_id().x != 40) barrier();
        else if (throws) throw std::domain_error("item 40");
    });
    CHECK(kernel.check(grid{5, 64}, false).findings.at(0).count == 5);
    CHECK(alive == 0);
    CHECK_THROWS_AS(kernel(grid{5, 64}, true), std::domain_error);
    CHECK(alive == 0);
    CHECK(error_of([] { barrier(); }) == "ki::barrier was called outside a kernel");
    CHECK(error_of([] { get_global_id(); }) == "ki::get_global_id was called outside a kernel");
}

TEST_CASE("wrong launches and arguments throw") {
    const backend device;
    const auto native = device.native([] {});
    CHECK(device.kernel_max_work_group_size(native) == device.max_work_group_size());
    CHECK(device.kernel_max_work_group_size(native, 1) == 1);
    CHECK((device.multiprocessor_count() > 0 && device.sub_group_size() == 32));
    CHECK((device.supports_shuffle<half>() && !device.supports_shuffle<std::string>()));
    CHECK_THROWS_AS(native(grid{{1, 1, 1, 1}, 1}), std::invalid_argument);
    CHECK_THROWS_AS(native(grid{1, 1025}), std::invalid_argument);
    CHECK_THROWS_AS(native(grid{1, 0}), std::invalid_argument);
    CHECK_THROWS_AS(native(grid{-1, 1}), std::invalid_argument);
    CHECK_THROWS_AS(native(ndrange{8, {2, 2}}), std::invalid_argument);
    CHECK_THROWS_AS(native.with_group_size(4)(ndrange{8, 2}), std::invalid_argument);
    CHECK_THROWS_AS(backend({.sub_group_size = 3}), std::invalid_argument);
    CHECK_THROWS_AS((buffer<int, 2>(2, 2)(2, 0)), std::out_of_range);
    CHECK_THROWS_AS(device.compile_source("void k() { nonsense; }"), compile_error);

    const auto compiled =
        device.compile_source("kernel void k(global int *p, uchar n) { *p = n; }", {}, language::opencl);
    buffer<int> out(1);
    compiled(grid{}, out, 200);
    CHECK(out[0] == 200);
    CHECK(compiled.check(grid{}, std::as_const(out), 1).has("read-only-write"));
    CHECK(has(error_of([&] { compiled(grid{}, out, 256); }), "'uchar n': the value does not fit"));
    CHECK(has(error_of([&] { compiled(grid{}, buffer<float>(1), 1); }), "elements of another type"));
    CHECK(has(error_of([&] { compiled(grid{}, out); }), "takes 2 arguments, not 1"));
}

} // namespace ki::test
