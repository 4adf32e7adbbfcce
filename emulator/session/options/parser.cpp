#include "session/options/parser.hpp"

#include "support/error.hpp"

#include <CLI/CLI.hpp>

namespace ki::session {

void add_options(CLI::App& app, unsigned users, std::vector<Given>& given) {
    for (const OptionRow& row : option_table()) {
        if (!row.is_for(users)) continue;
        const auto note = [&given, &row](const std::string& value) { given.push_back({&row, value}); };
        const std::string name(row.name);
        if (row.value_name == nullptr) app.add_flag_callback(name, [note] { note("1"); }, row.help);
        else app.add_option_function<std::string>(name, note, row.help)->type_name(row.value_name)->trigger_on_parse();
    }
}

std::vector<Given> parse_options(const std::string& line) {
    std::vector<Given> given;
    CLI::App app;
    app.set_help_flag();
    add_options(app, OptionRow::Run, given);
    try {
        app.parse(line);
    } catch (const CLI::ParseError& error) {
        throw BadInput(error.what());
    }
    return given;
}

} // namespace ki::session
