// What `ki-emu debug` becomes. It is a program of its own so that an ordinary run loads no line editor.
#include "hosts/debug/adapter.hpp"
#include "ki-debug/terminal.hpp"
#include "ki-emu/command_line.hpp"
#include "ki-emu/output.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "session/files/load.hpp"
#include "session/run.hpp"

#include <fmt/format.h>

#include <iostream>

namespace {

using namespace ki;

/// All that a debug::Target refers to.
class Loaded {
public:
    explicit Loaded(const cli::Command& command)
        : m_options(options_of(command)), m_compilation(session::compile(m_options)),
          m_kernel(runtime::choose_kernel(m_compilation, m_options.kernel)),
          m_range(session::range_for(m_options, m_kernel)) {
        fmt::print(stderr, "{}", m_compilation.diagnostics);
        // Mistakes in the options should not wait for `run`.
        make_arguments();
    }

    debug::Target target() {
        return {m_compilation,
                {m_compilation.program, m_kernel, m_range, m_compilation.request.language},
                m_options,
                [this] {
                    if (std::exchange(m_are_used, true)) make_arguments();
                    return std::span<const runtime::Argument>(m_arguments->views);
                }};
    }

private:
    static session::Options options_of(const cli::Command& command) {
        if (command.paths[0].empty()) throw BadInput("FILE is required; see 'ki-emu debug --help'");
        for (const session::Given& option : command.given)
            if (!option.row->is_for(session::OptionRow::Debug))
                fmt::print(stderr, "note: {} has no effect in the debugger\n", option.row->name);
        session::Options options = session::load_options(command.paths[0], command.given);
        options.request.is_for_debugging = true;
        return options;
    }

    void make_arguments() { m_arguments.emplace(m_kernel, m_options); }

    session::Options m_options;
    ir::Compilation m_compilation;
    const ir::Kernel& m_kernel;
    ir::Range m_range;
    std::optional<session::Arguments> m_arguments;
    bool m_are_used = false;
};

session::ExitStatus execute(const std::vector<std::string>& words) {
    const cli::Command command = cli::parse_command(words);
    if (command.kind == cli::Command::Kind::Help) {
        fmt::print("{}", command.help);
        return session::clean;
    }
    if (command.kind != cli::Command::Kind::Debug) throw BadInput("this program is started as 'ki-emu debug'");
    std::optional<Loaded> loaded;
    if (command.is_for_editor) {
        std::cin.tie(nullptr);
        debug::serve_adapter(std::cin, std::cout, [&](const std::vector<std::string>& more) {
            std::vector<std::string> all = words;
            all.insert(all.end(), more.begin(), more.end());
            return loaded.emplace(cli::parse_command(all)).target();
        });
        return session::clean;
    }
    debug::Session session(loaded.emplace(command).target(), [](const std::string& text) { fmt::print("{}", text); });
    if (!debugger::converse(session)) return session::bad_input;
    return session.has_found_any() ? session::findings : session::clean;
}

} // namespace

int main(int argc, char** argv) {
    session::Result result;
    session::catch_errors(result, [&] { result.status = execute({argv + 1, argv + argc}); });
    if (result.error.empty()) return cli::flush_output(result.status);
    std::fputs(("error: " + result.error + "\n").c_str(), stderr);
    return result.status;
}
