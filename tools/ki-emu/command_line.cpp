#include "ki-emu/command_line.hpp"

#include "session/options/parser.hpp"
#include "support/error.hpp"

#include <CLI/CLI.hpp>

namespace ki::cli {
namespace {

using session::OptionRow;

constexpr const char* file_help = "OpenCL C; CUDA if it ends in .cu; C++ if in .cpp, .cc, .cxx or .hpp; SPIR-V; LLVM "
                                  "IR; a capture; or Oclgrind's .sim";

void add_built_in_options(CLI::App& app, session::BuiltInRequest& request) {
    const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* type, const char* help) {
        app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
    };
    app.add_option("NAME", request.names,
                   "gemm, matmul, leaky_relu, convert or set_rows; then leaky_relu or convert, on its result")
        ->required();
    add_list("--arg", request.arguments, "NAME=@FILE.npy", "An input");
    add_list("--type", request.types, "NAME=TYPE", "The type of a result, or that which an input's bits have");
    add_list("--save", request.saved, "NAME=FILE.npy", "Store a tensor");
    add_list("--print", request.printed, "NAME", "Show a tensor");
    add_list("--expect", request.expected, "NAME=@FILE.npy",
             "Compare a result, within the error that its sums may have");
    app.add_flag("--trans-a", request.trans_a, "Transpose a");
    app.add_flag("--trans-b", request.trans_b, "Transpose b");
    app.add_option("--alpha", request.alpha, "Of gemm; 1 by default")->type_name("NUMBER");
    app.add_option("--beta", request.beta, "Of gemm; 0 by default")->type_name("NUMBER");
    app.add_option("--coefficient", request.coefficient, "Of leaky_relu; 0.01 by default")->type_name("NUMBER");
    app.add_option("--max-error", request.max_error, "Keep the first result within this of the exact one")
        ->type_name("ULP");
    app.add_flag("--reference", request.uses_reference, "Compute the definitions themselves, slowly");
    app.add_option("--threads", request.threads, "Host threads; all by default")
        ->check(CLI::Range(1U, runtime::max_threads));
    app.add_option_function<std::string>(
           "--format",
           [](const std::string& value) {
               with_context("--format " + value + ": ", [&] { return session::parse_format(value); });
           },
           "Of standard output")
        ->type_name("text|json|sarif");
    app.footer("Operands: gemm a b c_in c_out; matmul a b c; leaky_relu in out; convert src dst;\nset_rows data_in "
               "rows indices data_out. The last of each is its result.");
}

/// Takes away the words from the program's name on, which are not ours to parse.
std::vector<std::string> take_program(std::vector<std::string>& words) {
    if (words.empty() || words[0] != "exec") return {};
    auto word = words.begin() + 1;
    for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
        const auto takes_value = [&](const OptionRow& row) { return row.name == *word && row.value_name != nullptr; };
        if (word + 1 != words.end() && std::ranges::any_of(session::option_table(), takes_value)) ++word;
    }
    std::vector<std::string> program(word + (word != words.end() && *word == "--" ? 1 : 0), words.end());
    words.erase(word, words.end());
    return program;
}

} // namespace

Command parse_command(std::vector<std::string> words) {
    Command command;
    CLI::App app("Runs GPU kernels on the CPU, and finds divergent barriers, races and bad accesses.", "ki-emu");
    app.set_version_flag("--version", "ki-emu " KI_EMU_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 clean, 1 findings, 2 bad input, 3 a limit or something unsupported.");
    const auto add_command = [&](const char* name, const char* help, Command::Kind kind) {
        CLI::App* sub = app.add_subcommand(name, help)->callback([&command, kind] { command.kind = kind; });
        sub->add_flag("-v,--verbose", command.is_verbose, "Log what happens to standard error");
        return sub;
    };
    std::string file;
    CLI::App* run = add_command("run", "Run a kernel and check it; a '// run: OPTIONS' comment in FILE gives defaults",
                                Command::Kind::Run);
    run->add_option("FILE", file, file_help)->required();
    session::add_options(*run, OptionRow::Run, command.given);
    CLI::App* exec =
        add_command("exec", "Run an OpenCL program, or one that ki-nvcc has built, and check all that it launches",
                    Command::Kind::Exec);
    session::add_options(*exec, OptionRow::Exec, command.given);
    exec->add_option("PROGRAM", command.program, "The program and its arguments, after --");
    exec->footer("The driver reads these options from the environment too, as in KI_EMU_MAX_FINDINGS=5.");
    command.program = take_program(words);
    CLI::App* test = add_command("test", "Run annotated kernels as a test suite, on both engines", Command::Kind::Test);
    test->add_option("PATH", command.paths, "Kernels, or folders of them")->required();
    session::add_options(*test, OptionRow::Test, command.given);
    CLI::App* disasm = add_command("disasm", "Show a file's bytecode", Command::Kind::Disasm);
    disasm->add_option("FILE", file, file_help)->required();
    session::add_options(*disasm, OptionRow::Disasm, command.given);
    CLI::App* debug =
        add_command("debug", "Step through the work-items of a group, and ask why they parted", Command::Kind::Debug);
    debug->add_option("FILE", file, file_help);
    debug->add_flag("--dap", command.is_for_editor,
                    "Speak the Debug Adapter Protocol, whose launch request may give FILE and more options");
    session::add_options(*debug, OptionRow::Run, command.given);
    debug->footer("Commands come from the terminal or from standard input; 'help' lists them.");
    add_built_in_options(
        *add_command("built-in", "Run built-in kernels, such as matmul, on .npy files", Command::Kind::BuiltIn),
        command.built_in);
    app.add_subcommand("conform", conform_help);
    app.add_subcommand("fuzz", fuzz_help);
    add_command("info", "Show the device, instruction sets and versions", Command::Kind::Info);

    try {
        std::reverse(words.begin(), words.end());
        app.parse(words);
    } catch (const CLI::Success& request) {
        std::ostringstream text;
        app.exit(request, text, text);
        return {.help = text.str()};
    } catch (const CLI::ParseError& error) {
        const std::vector<CLI::App*> chosen = app.get_subcommands();
        throw BadInput(error.what() +
                       ("; see 'ki-emu " + (chosen.empty() ? "" : chosen[0]->get_name() + " ") + "--help'"));
    }
    if (command.kind == Command::Kind::Help) throw BadInput("a command is missing\n" + app.help());
    if (command.kind == Command::Kind::Exec && command.program.empty())
        throw BadInput("the program is missing; see 'ki-emu exec --help'");
    if (command.kind != Command::Kind::Test) command.paths = {file};
    return command;
}

session::Format asked_format(const std::vector<std::string>& words) {
    for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
        const std::string option = i > 0 && words[i - 1] == "--format" ? "--format=" + words[i] : words[i];
        if (option == "--format=json") return session::Format::Json;
        if (option == "--format=sarif") return session::Format::Sarif;
    }
    return session::Format::Text;
}

} // namespace ki::cli
