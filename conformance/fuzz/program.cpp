#include "fuzz/program.hpp"

#include "ir/program.hpp"
#include "preludes.hpp"
#include "reports/host_program.hpp"
#include "suite/language.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

namespace ki::conformance {
namespace {

void print(std::string& text, const Block& block, std::size_t indent) {
    for (const Statement& statement : block) {
        auto expression = statement.expressions.begin();
        auto inner = statement.blocks.begin();
        for (const std::string_view line : support::lines_of(statement.text)) {
            if (line == "$") {
                print(text, *inner++, indent + 4);
                continue;
            }
            text.append(indent, ' ');
            for (const char character : line) text += character == '@' ? *expression++ : std::string(1, character);
            text += '\n';
        }
    }
}

constexpr std::uint32_t argument_n = 3;

} // namespace

bool differs_between_items(const std::string& expression) {
    return std::ranges::any_of(std::array{"a", "b", "c", "l"},
                               [&](const char* name) { return mentions(expression, name); });
}

std::string Program::source() const {
    std::string text;
    print(text, body, 4);
    std::string result = "a";
    for (const char* variable : {"b", "c"})
        if (mentions(text, variable)) result = fmt::format("({}) * 31u + {}", result, variable);
    text += fmt::format("    out[g * L + l] = {};\n}}\n", result);

    const auto linear = [&](const char* id, const char* size) {
        return fmt::format(
            fmt::runtime(group_size.size() == 1 ? "{0}(0)" : "{0}(0) + {1}(0) * ({0}(1) + {1}(1) * {0}(2))"), id, size);
    };
    const std::vector<Declaration> declarations{
        {"own", "u32 own[4] = {l, 1, 2, 3};"},
        {"slots", "GLOBAL u32 *slots = scratch + g * L;"},
        {"a", "u32 a = l;"},
        {"b", "u32 b = l * 7u + g;"},
        {"c", "u32 c = 1;"},
        {"u", "u32 u = n;"},
        {"w", "u32 w = g;"},
        {"L", group_size.size() == 1 ? "const u32 L = LOCAL_SIZE(0);"
                                     : "const u32 L = LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2);"},
        {"g", "const u32 g = " + linear("GROUP_ID", "NUM_GROUPS") + ";"},
        {"l", "const u32 l = " + linear("LOCAL_ID", "LOCAL_SIZE") + ";"},
        {"agreed", "LOCAL_ARRAY(u32, agreed, 1);"},
        {"tile", "LOCAL_ARRAY(u32, tile, 64);"}};
    text = with_declarations(text, declarations, "    ");
    text.insert(0, "KERNEL k(GLOBAL u32 *out, GLOBAL u32 *scratch, u32 n) {\n");
    if (mentions(text, "pass_on"))
        text.insert(0, "FUNCTION u32 pass_on(LOCAL u32 *tile, u32 from, u32 to, u32 value) {\n    tile[to] = value;\n  "
                       "  BARRIER();\n    value = tile[from];\n    BARRIER();\n    return value;\n}\n\n");
    return text;
}

Reproducer Program::reproducer() const {
    const Array zeros(u32, product(groups) * product(group_size));
    return {{zeros, zeros},
            {Launch::Unit::Groups,
             groups,
             group_size,
             {{.number = 0}, {.number = 1}, {Argument::Kind::Value, 0, Array(u32, 1, argument_n).bytes}}},
            1};
}

std::vector<std::uint32_t> Program::run_on(Backend& backend) const {
    const Reproducer run = reproducer();
    backend.compile(backend.device().prelude + source());
    for (std::size_t i = 0; i < run.buffers.size(); ++i) backend.write(i, run.buffers[i].bytes);
    backend.launch(run.launch);
    const std::string bytes = backend.read(0);
    std::vector<std::uint32_t> results(run.buffers[0].size());
    std::memcpy(results.data(), bytes.data(), std::min(bytes.size(), run.buffers[0].bytes.size()));
    return results;
}

std::string Program::as_opencl(const std::string& about, const std::vector<std::uint32_t>& results) const {
    std::string text;
    for (const std::string_view line : support::lines_of(about)) text += fmt::format("// {}\n", line);
    text += fmt::format("// run: --groups {} --group-size {} --arg out=zeros:{} --arg scratch=zeros:{} --arg n={}\n// "
                        "result: out={}\n\n",
                        fmt::join(groups, ","), fmt::join(group_size, ","), results.size(), results.size(), argument_n,
                        fmt::join(results, ","));
    return text + with_prelude(opencl_prelude, source());
}

} // namespace ki::conformance
