// The debugger's commands, with the habits of gdb.
#pragma once

#include "hosts/debug/session.hpp"

namespace ki::debug {

class Console {
public:
    Console(Session& session, std::function<void(const std::string&)> write, bool colour)
        : m_session(session), m_write(std::move(write)), m_colour(colour) {}

    /// Returns the stop, if the command has moved. Throws BadInput.
    std::optional<Stop> execute(std::string_view line);
    /// What an empty line means in a terminal after the last command; it may be nothing.
    const std::string& repetition() const { return m_repetition; }
    bool has_quit() const { return m_has_quit; }

    /// All that is to say of a stop, but for the place.
    std::string describe(const Stop& stop) const;
    static std::vector<std::string_view> command_names();

private:
    struct Row;
    static std::span<const Row> table();

    void show(Stop stop);
    void show_place(bool with_heading);
    std::string frame_text(std::size_t frame);

    void add_breakpoint(const std::string& argument, bool is_temporary);
    void watch(const std::string& argument);
    void remove(const std::string& argument);
    void info(const std::string& argument);
    void move(Session::Motion motion, const std::string& count);
    void back(const std::string& argument);
    void backtrace();
    void select_frame(std::size_t frame);
    void list(const std::string& argument);
    void print(const std::string& argument);
    void item(const std::string& argument);
    void group(const std::string& argument);
    void help(const std::string& argument);

    Session& m_session;
    std::function<void(const std::string&)> m_write;
    bool m_colour;
    std::optional<Stop> m_stop;
    std::string m_repetition;
    std::string m_heading; ///< The group, item and function that were last named.
    std::optional<std::pair<std::uint32_t, std::uint32_t>> m_unlisted; ///< The file and line where `list` goes on.
    bool m_has_quit = false;
};

} // namespace ki::debug
