#include "ki-debug/terminal.hpp"

#include "report/text.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <iostream>

namespace ki::debugger {
namespace {

constexpr const char* prompt = "(ki) ";
constexpr int remembered_lines = 1000;

std::atomic<debug::Session*> interruptible = nullptr;

/// Without SA_RESTART, so that Ctrl-C also drops the line that is being typed.
void catch_interrupts(debug::Session* session) {
    struct sigaction action{};
    if (session == nullptr) action.sa_handler = SIG_DFL;
    else action.sa_handler = [](int) { interruptible.load()->interrupt(); };
    if (session != nullptr) interruptible = session;
    sigaction(SIGINT, &action, nullptr);
}

class LineEditor {
public:
    LineEditor() {
        std::setlocale(LC_CTYPE, "");
        m_editor.reset(el_init("ki-emu", stdin, stdout, stderr));
        history(m_history.get(), &m_event, H_SETSIZE, remembered_lines);
        history(m_history.get(), &m_event, H_SETUNIQUE, 1);
        el_set(m_editor.get(), EL_EDITOR, "emacs");
        el_set(m_editor.get(), EL_HIST, history, m_history.get());
        el_set(m_editor.get(), EL_PROMPT, +[](EditLine*) { return prompt; });
        el_set(m_editor.get(), EL_ADDFN, "complete", "Complete a command", &complete);
        el_set(m_editor.get(), EL_BIND, "^I", "complete", nullptr);
        el_set(m_editor.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
        el_source(m_editor.get(), nullptr);
    }

    /// Nothing at the end of the input.
    std::optional<std::string> read() {
        for (;; std::puts("")) {
            int count = 0;
            const char* line = el_gets(m_editor.get(), &count);
            if (line == nullptr && count < 0 && errno == EINTR) continue;
            if (line == nullptr) return std::nullopt;
            std::string trimmed(support::trim(line));
            if (!trimmed.empty()) history(m_history.get(), &m_event, H_ENTER, trimmed.c_str());
            return trimmed;
        }
    }

private:
    static unsigned char complete(EditLine* editor, int /*key*/) {
        const LineInfo& line = *el_line(editor);
        const std::string_view typed(line.buffer, line.cursor);
        std::vector<std::string_view> names = debug::Console::command_names();
        std::erase_if(names, [&](std::string_view name) { return !name.starts_with(typed); });
        if (names.size() != 1) return CC_ERROR;
        el_insertstr(editor, fmt::format("{} ", names[0].substr(typed.size())).c_str());
        return CC_REFRESH;
    }

    std::unique_ptr<History, void (*)(History*)> m_history{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> m_editor{nullptr, el_end};
    HistEvent m_event{};
};

/// Each command is shown, so that the output reads as a conversation.
std::optional<std::string> read_scripted() {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    for (std::string line; std::getline(std::cin, line);) {
        if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
        const std::string_view command = support::trim(line);
        if (command.empty() || command.starts_with('#')) continue;
        fmt::print("{}{}\n", prompt, report::printable(command));
        return std::string(command);
    }
    return std::nullopt;
}

} // namespace

bool converse(debug::Session& session) {
    debug::Console console(
        session, [](const std::string& text) { fmt::print("{}", text); }, report::wants_colour(stdout));
    std::optional<LineEditor> editor;
    if (isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
        fmt::print("Kernel {}. 'run' stops at the first finding, and 'help' lists the commands.\n",
                   session.subject().kernel.name);
        editor.emplace();
    }
    catch_interrupts(&session);
    bool have_succeeded = true;
    while (!console.has_quit()) {
        const std::optional<std::string> line = editor ? editor->read() : read_scripted();
        if (!line) break;
        std::fflush(stdout);
        try {
            console.execute(std::string(line->empty() ? console.repetition() : *line));
        } catch (const BadInput& error) {
            std::fflush(stdout);
            fmt::print(stderr, "error: {}\n", report::printable(error.what()));
            have_succeeded = editor.has_value();
        }
        std::fflush(stdout);
    }
    if (editor && !console.has_quit()) std::puts("quit");
    catch_interrupts(nullptr);
    return have_succeeded;
}

} // namespace ki::debugger
