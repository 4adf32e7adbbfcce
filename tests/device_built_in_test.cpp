// Built-in kernels that a kernel calls.
#include "exec/engine/schedule.hpp"
#include "ki/ki.hpp"
#include "ki/tensor.hpp"
#include "support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ki::test {
namespace {

std::string kernel_with(const std::string& parameters, const std::string& body) {
    return "#include <ki_built_ins.h>\nkernel void k(" + parameters + ") {\n" + body + "\n}\n";
}

/// A GEMM of random sizes on matrices with gaps, by the host and by a kernel.
template <class Factor, class Sum>
void compare_with_host(const char* factor_name, const char* sum_name, std::uint64_t seed) {
    engine::Random random(seed);
    const auto filled = [&]<class T>(T, std::size_t count) {
        std::vector<T> values(count);
        for (T& value : values)
            value = static_cast<T>((static_cast<double>(random.below(2001)) - 1000) / (std::is_integral_v<T> ? 9 : 7));
        return values;
    };
    constexpr std::uint64_t pitch = 11;
    const std::uint64_t m = 1 + random.below(9);
    const std::uint64_t n = 1 + random.below(9);
    const std::uint64_t k = 1 + random.below(9);
    const product_options options{(seed & 1U) != 0, (seed & 2U) != 0,
                                  std::is_integral_v<Sum> ? std::nullopt : std::optional(0.5)};
    const buffer<Factor> a(filled(Factor{}, pitch * pitch));
    const buffer<Factor> b(filled(Factor{}, pitch * pitch));
    const std::vector<Sum> before = filled(Sum{}, pitch * pitch);
    buffer<Sum> c(before);
    const auto matrix = [&](const tensor& whole, std::uint64_t rows, std::uint64_t columns, bool is_transposed) {
        return whole.reshaped({is_transposed ? columns : rows, is_transposed ? rows : columns}, {pitch, 1});
    };
    gemm(-3, matrix(a, m, k, options.trans_a), matrix(b, k, n, options.trans_b), 2, matrix(c, m, n, false),
         matrix(c, m, n, false), options)(backend());

    const auto listed = [](const auto& values) {
        std::vector<double> numbers(values.begin(), values.end());
        return fmt::to_string(fmt::join(numbers, ","));
    };
    const std::string arguments = fmt::format(" --arg a={} --arg b={} --arg c={} --expect c={}", listed(a.elements()),
                                              listed(b.elements()), listed(before), listed(c.elements()));
    std::vector<runtime::Settings> every = all_settings();
    std::ranges::copy(native_settings(), std::back_inserter(every));
    for (const auto& [name, shape] :
         {std::pair("ki_gemm", "--groups 1 --group-size 1"), {"ki_work_group_gemm", "--groups 1,1 --group-size 5,3"}}) {
        const std::string source =
            kernel_with(fmt::format("global const {0} *a, constant {0} *b, global {1} *c", factor_name, sum_name),
                        fmt::format("{0}({1}, {2}, {3}, {4}, -3, a, {5}, b, {5}, 2, c, {5}, c, {5});", name, seed & 3U,
                                    m, n, k, pitch));
        for (const runtime::Settings& settings : every) {
            const session::Result result = run(source, shape + arguments, settings);
            INFO(source << describe(settings) << result.error << cli::reports_text(result, false));
            CHECK(result.status == session::clean);
        }
    }
}

} // namespace

TEST_CASE("a kernel that calls a built-in product gets the host call's result") {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        compare_with_host<float, float>("float", "float", seed);
        compare_with_host<std::int8_t, std::int32_t>("char", "int", seed + 4);
    }
}

} // namespace ki::test
