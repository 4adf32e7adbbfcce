// Reads the table's options from a command line, or from a comment that holds one.
#pragma once

#include "session/options/table.hpp"

namespace CLI {
class App;
}

namespace ki::session {

/// Gives `app` the options of any of `users`. Parsing appends to `given`.
void add_options(CLI::App& app, unsigned users, std::vector<Given>& given);

/// Parses options of `ki-emu run` from one line of text.
std::vector<Given> parse_options(const std::string& line);

} // namespace ki::session
