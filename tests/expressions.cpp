#include "expressions.hpp"

#include "session/arguments/scalars.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace ki::test {
namespace {

std::string source_for(const std::vector<Expression>& expressions, const std::string& type) {
    std::string source = fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void each(global ulong *out, global const ulong *in) {{
    size_t i = get_global_id(0), n = get_global_size(0);
    {0} x = *(global {0} *)&in[i], y = *(global {0} *)&in[n + i], z = *(global {0} *)&in[2 * n + i], whole;
    int other;
)",
                                     type);
    for (std::size_t i = 0; i < expressions.size(); ++i)
        source += fmt::format("    *(global {} *)&out[{} * n + i] = {};\n", expressions[i].result_type, i,
                              expressions[i].text);
    return source + "}\n";
}

} // namespace

ir::Scalar scalar_named(const std::string& name) {
    using Kind = ir::Scalar::Kind;
    for (const Kind kind : {Kind::Signed, Kind::Unsigned, Kind::Float})
        for (const std::uint8_t size : {1, 2, 4, 8})
            if (ir::name(ir::Scalar{kind, size}) == name) return {kind, size};
    throw std::invalid_argument(name);
}

std::array<Column, 3> make_inputs(const Column& special, std::size_t random_count) {
    std::mt19937_64 random(special.size());
    std::array<Column, 3> inputs;
    for (std::size_t i = 0; i < special.size() * special.size(); ++i) {
        inputs[0].push_back(special[i / special.size()]);
        inputs[1].push_back(special[i % special.size()]);
        inputs[2].push_back(special[random() % special.size()]);
    }
    for (Column& column : inputs)
        for (std::size_t i = 0; i < random_count; ++i) column.push_back(random());
    return inputs;
}

std::vector<Column> evaluate(const std::vector<Expression>& expressions, const std::string& type,
                             const std::array<Column, 3>& inputs) {
    const std::size_t count = inputs[0].size();
    const Folder folder;
    std::string bytes;
    for (const Column& column : inputs) bytes.append(reinterpret_cast<const char*>(column.data()), 8 * count);
    const std::string options =
        fmt::format(R"(--global-size {} --group-size 100 --arg out=zeros:{} --arg "in=@{}" --print out)", count,
                    count * expressions.size(), folder.write("in.bin", bytes));
    std::vector<Column> results;
    std::vector<runtime::Settings> engines = all_settings();
    std::ranges::copy(native_settings(), std::back_inserter(engines));
    for (const runtime::Settings& settings : engines) {
        const session::Result result = run(source_for(expressions, type),
                                           options + " --suppress division-by-zero --suppress division-overflow "
                                                     "--suppress signed-overflow --suppress invalid-conversion",
                                           settings);
        REQUIRE(result.error == std::string());
        REQUIRE(result.findings.empty());
        const auto* out = reinterpret_cast<const std::uint64_t*>(result.printed[0].second->bytes().data());
        for (std::size_t e = 0; e < expressions.size(); ++e, out += count) {
            if (results.size() == e) results.emplace_back(out, out + count);
            const ir::Scalar scalar = scalar_named(expressions[e].result_type);
            const auto same = [&](std::uint64_t a, std::uint64_t b) {
                return a == b || (std::isnan(ops::scalar_value(scalar, a)) && std::isnan(ops::scalar_value(scalar, b)));
            };
            INFO(expressions[e].text << " for " << type << " on " << describe(settings));
            CHECK(std::equal(out, out + count, results[e].begin(), same));
        }
    }
    return results;
}

} // namespace ki::test
