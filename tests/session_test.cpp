// What the session does for every host: confirming races, variations, and the floating-point environment.
#include "support.hpp"

#include <fmt/format.h>
#include <ki/ki.hpp>

#include <bit>
#include <cfenv>
#include <numeric>
#include <random>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ki::test {
namespace {

compiled_kernel opencl(const backend_options& options, const std::string& source) {
    return backend(options).compile_source(source, {}, language::opencl);
}

std::string everything(const session::Result& result) {
    std::string text = result.error + cli::reports_text(result, false);
    for (const auto& [name, buffer] : result.printed)
        text += fmt::format(
            "{} {}\n", name,
            support::checksum({reinterpret_cast<const char*>(buffer->bytes().data()), buffer->bytes().size()}));
    return text;
}

} // namespace

TEST_CASE("a race between groups gives the report and the buffers of one thread, whatever the launch has overwritten") {
    constexpr std::array statements{"data[i] += 3;",
                                    "data[data[i] % n] ^= i;",
                                    "part[i % 4096] = data[i] + 1;",
                                    "atomic_add(&sums[data[i] % n], i);",
                                    "if (atomic_cmpxchg(&sums[i % 64], 0, 1) == 0) data[i] = 7;",
                                    "if (fresh[i]) data[i] = 0; fresh[i] = 1;",
                                    "fresh[(i * 5) % n] = fresh[(i * 5) % n] + 1;",
                                    "vstore4(vload4(i / 4, data) + 1, i / 4, data);",
                                    "*(i % 2 ? data + i : fresh + i) = i;"};
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    for (std::uint32_t seed = first; seed < first + setting("KI_SEEDS", 25); ++seed) {
        std::mt19937 random(seed);
        std::string source =
            "kernel void k(global uint *data, global uint *part, global uint *sums, global uint *fresh, "
            "global uint *flag) {\nuint i = get_global_id(0), n = get_global_size(0);\n";
        for (int count = 0; count < 3; ++count)
            source += statements.at(random() % statements.size()) + std::string("\n");
        source += "if (get_local_id(0) == 0) *flag += 1;\n}";
        // Small buffers are saved whole, and large ones page by page.
        const unsigned items = seed % 3 == 0 ? 8192 : 32768;
        const std::string options =
            fmt::format("--global-size {0} --group-size 64 --arg data=random:{0} --arg part={1} --arg sums=zeros:{0} "
                        "--arg fresh=uninit:{0} --arg flag=0 --print data --print sums --print fresh --print flag",
                        items, seed % 2 == 0 ? "alias:data:8192:16384" : "zeros:4096");
        INFO(source << "\n// run: " << options);
        const runtime::EngineKind engine = seed % 5 == 0 ? runtime::EngineKind::Fiber : runtime::EngineKind::Simd;
        const std::string reference = everything(run(source, options, {engine, "", 1}));
        REQUIRE(has(reference, "data-race"));
        REQUIRE(everything(run(source, options, {engine, "", 4})) == reference);
    }
}

TEST_CASE("a race that only a later launch has is confirmed too, whether an argument or the data brings it") {
    constexpr int items = 65536;
    for (const std::string period : {"n", "*limit"}) {
        const std::string source = "kernel void k(global int *out, global const int *limit, int n) {\n"
                                   "out[get_global_id(0) % " +
                                   period + "] += 1;\n}";
        const auto last_of = [&](unsigned threads, std::initializer_list<int> periods) {
            const compiled_kernel kernel = opencl({.threads = threads}, source);
            result found;
            for (const int n : periods) {
                buffer<int> out(items);
                found = kernel.check(grid{items / 64, 64}, out, buffer<int>{n}, n);
                CHECK(std::accumulate(out.begin(), out.end(), 0) == items);
            }
            return found.report();
        };
        CHECK(last_of(8, {items, items}).empty());
        CHECK(last_of(8, {items, items, 640}) == last_of(1, {640}));
    }
}

TEST_CASE("the C++ API tries schedules and sub-group sizes, and keeps the first result") {
    const std::string tickets =
        "kernel void k(global int *next, global int *order) { order[atomic_inc(next)] = get_group_id(0); }";
    buffer<int> next{0};
    buffer<int> order(6);
    const result found = opencl({.schedules = 4}, tickets).check(grid{6, 1}, next, order);
    REQUIRE(found.findings.size() == 1);
    CHECK(found.has("schedule-dependent-result"));
    CHECK(next[0] == 6);
    CHECK(order.elements() == std::vector{0, 1, 2, 3, 4, 5});

    const std::string width = "kernel void k(global float *out) { *out = 100 + get_max_sub_group_size(); }";
    buffer<float> out(1);
    CHECK(opencl({.more_sub_group_sizes = {16}}, width).check(grid{1, 1}, out).has("sub-group-dependent-result"));
    CHECK(opencl({.more_sub_group_sizes = {16}, .rtol = 0.2}, width).check(grid{1, 1}, out).is_clean());
    CHECK(out[0] == 132);
    CHECK_THROWS_AS(backend({.schedules = 2}).native([] {})(grid{1, 1}), std::invalid_argument);
    CHECK(has(error_of([] { backend({.isa = "mmx"}); }), "isa = mmx: "));
}

TEST_CASE("the C++ API has a time-out and a profile") {
    buffer<long> out(1);
    const result stopped =
        opencl({.timeout = 0.2}, "kernel void k(global long *out) { for (ulong i = 1; i != 0; i++) *out = i; }")
            .check(grid{1, 1}, out);
    REQUIRE(stopped.has("timeout"));
    CHECK(stopped.findings[0].message.starts_with("timed out after 0.2 s with item 0 of group (0,0,0) in a loop"));
    CHECK(has(opencl({.profile = true}, "kernel void k(global long *out) { *out = 1; }").check(grid{1, 1}, out).profile,
              "profile of kernel k"));
}

TEST_CASE("the host's floating-point environment does not reach a kernel of the C++ API") {
    const backend device({.threads = 3});
    const compiled_kernel compiled = device.compile_source("kernel void k(global float *x, float tiny) { size_t i = 2 "
                                                           "* get_global_id(0); x[i] *= tiny; x[i + 1] += tiny; }",
                                                           {}, language::opencl);
    const auto native = device.native([](view<float> x, float tiny) {
        x[2 * get_global_id().x] *= tiny;
        x[(2 * get_global_id().x) + 1] += tiny;
    });
    constexpr std::size_t items = 1U << 16U;
    std::array outputs{buffer<float>(std::vector(2 * items, 0.5F)), buffer<float>(std::vector(2 * items, 0.5F))};

    std::fesetround(FE_UPWARD);
#ifdef __x86_64__
    // This is what linking with -ffast-math does at the start of a program.
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    compiled(grid{items / 64, 64}, outputs[0], 0x1p-140);
    native(grid{items / 64, 64}, outputs[1], 0x1p-140F);
    const int rounding = std::fegetround();
    std::fesetenv(FE_DFL_ENV);

    CHECK(rounding == FE_UPWARD);
    for (const buffer<float>& output : outputs) {
        CHECK(std::ranges::count(output, 0x1p-141F) == items);
        CHECK(std::ranges::count(output, 0.5F) == items);
    }
}

} // namespace ki::test
