// The docs say what the tables of options and kinds say. KI_UPDATE_REPORTS=1 rewrites the table of docs/options.md.
#include "findings/kind.hpp"
#include "support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

namespace ki::test {
namespace {

using session::OptionRow;

std::string markdown_row(const OptionRow& row) {
    std::vector<std::string_view> users;
    for (const auto& [user, name] : {std::pair(OptionRow::Run, "run"),
                                     {OptionRow::Test, "test"},
                                     {OptionRow::Debug, "debug"},
                                     {OptionRow::Disasm, "disasm"},
                                     {OptionRow::Exec, "exec"}})
        if (row.is_for(user)) users.emplace_back(name);
    const auto code = [](const char* text) {
        return text == nullptr ? "" : "`" + std::regex_replace(text, std::regex(", "), "`, `") + "`";
    };
    const std::string usage = fmt::format("`{}{}{}`", row.name, row.value_name == nullptr ? "" : " ",
                                          row.value_name == nullptr ? "" : row.value_name);
    const auto escaped = [](const std::string& text) { return std::regex_replace(text, std::regex("[|<]"), "\\$&"); };
    return fmt::format("| {} | {} | {} | {} |\n", escaped(usage), escaped(row.help), fmt::join(users, ", "),
                       code(row.field.names));
}

} // namespace

TEST_CASE("docs/options.md has the table of options") {
    const std::string path = KI_SOURCE_DIR "/docs/options.md";
    const std::string page = support::read_text(path);
    std::string table = "| Option | Meaning | Commands | In C++ |\n|---|---|---|---|\n";
    const std::size_t start = page.find(table);
    REQUIRE(start != std::string::npos);
    for (const OptionRow& row : session::option_table()) table += markdown_row(row);
    const std::string current = page.substr(0, start) + table + page.substr(page.find("\n\n", start) + 1);
    CHECK(pinned_text(path, current) == current);
}

TEST_CASE("docs/checks.md names each kind of finding and each variant") {
    const std::string page = support::read_text(KI_SOURCE_DIR "/docs/checks.md");
    for (const findings::KindRow& row : findings::fault_kinds) {
        CHECK(has(page, fmt::format("`{}`", row.name)));
        for (const std::string_view variant : row.variants)
            CHECK((variant.empty() || has(page, fmt::format("`{}`", variant))));
    }
}

TEST_CASE("the options that repeat a launch read back as they were written") {
    const std::string given = "--kernel k -D A=1 -I a --std CL1.2 --build-option=-w --spec-const 3=4 --type 0=uint "
                              "--ndrange 9,3 --padding exit "
                              "--sub-group-size 8,4 --group-size 4,1 --global-offset 1,0 --arg n=1 --buffer "
                              "p=read-only --expect p=1 --rtol 0.5 "
                              "--atol 2 --print p --seed 3 --data-seed 0 --schedules 2 --threads 1 --claims ignore "
                              "--check uninit --engine fiber";
    const session::Options options = options_for("", given);
    std::vector<std::string> words;
    for (const auto& [row, value] : options_to_repeat(options, range_for(options, {})))
        words.push_back(fmt::format("{}{}{}", row->name, value[0] == '-' ? '=' : ' ', value));
    CHECK(fmt::to_string(fmt::join(words, " ")) == given);
    CHECK(session::options_to_repeat({}, {}).size() == 2);
}

} // namespace ki::test
