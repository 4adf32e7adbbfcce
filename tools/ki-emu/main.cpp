#include "exec/simd/isa.hpp"
#include "ir/disassemble.hpp"
#include "ir/features.hpp"
#include "ir/serialize.hpp"
#include "ki-emu/command_line.hpp"
#include "ki-emu/exec.hpp"
#include "ki-emu/output.hpp"
#include "ki-emu/suite.hpp"
#include "ki-emu/watch.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "session/files/load.hpp"
#include "support/error.hpp"
#include "support/install.hpp"

#include <fmt/ranges.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

namespace {

using namespace ki;

void show_bytecode(const session::Options& options) {
    const ir::Compilation compilation = session::compile(options);
    const ir::Program& program = compilation.program;
    fmt::print(stderr, "{}", compilation.diagnostics);
    if (!options.kernel.empty() || program.kernels.empty()) {
        fmt::print("{}", ir::disassemble(program, runtime::choose_kernel(compilation, options.kernel)));
        return;
    }
    for (const ir::Kernel& kernel : program.kernels)
        fmt::print("{}{}", &kernel == program.kernels.data() ? "" : "\n", ir::disassemble(program, kernel));
}

void show_info() {
    const auto row = [](const char* name, const auto& value) { fmt::print("{:<18}{}\n", name, value); };
    std::vector<std::string_view> available;
    for (const simd::Isa& isa : simd::instruction_sets())
        if (isa.is_available) available.push_back(isa.name);
    const runtime::Compiler compiler = runtime::Compiler::installed();
    row("ki-emu", KI_EMU_VERSION);
    row("language", "OpenCL C 1.0 to 3.0, CUDA and C++20, on Clang " KI_CLANG_VERSION);
    row("modules", fmt::format("SPIR-V 1.0 to 1.{}, and the IR of that LLVM or an earlier one", ir::newest_spirv));
    std::vector<std::string_view> built_ins;
    for (const tensors::BuiltInRow& built_in : tensors::built_in_rows) built_ins.push_back(built_in.name);
    row("built-in kernels", fmt::format("{}", fmt::join(built_ins, ", ")));
    row("bytecode", fmt::format("version {}", ir::format_version));
    row("engines", fmt::format("{}", fmt::join(runtime::engine_names, ", ")));
    row("instruction set", fmt::format("{} (available: {})", available[0], fmt::join(available, ", ")));
    row("threads", runtime::default_threads());
    row("group size", fmt::format("up to {}", ir::max_group_size));
    row("sub-group size", fmt::format("1 to {}; {} by default", ir::max_sub_group_size, ir::default_sub_group_size));
    row("local memory", fmt::format("{} KiB per group", runtime::max_local_size >> 10U));
    row("private memory", fmt::format("{} KiB per work-item", runtime::max_private_size >> 10U));
    row("compiler", compiler.program.string());
    row("OpenCL driver", support::installed_opencl_driver().string());
    row("cache", compiler.cache_folder.empty() ? "none" : compiler.cache_folder.string());
}

[[noreturn]] void become(const char* name, char** argv) {
    const std::filesystem::path program = support::installed_program(name);
    execv(program.c_str(), argv);
    throw Unsupported(fmt::format("cannot start '{}': {}; 'tools/dev build' builds it", program.string(),
                                  std::generic_category().message(errno)));
}

void write(const session::Result& result, session::Format format, std::uint64_t launches) {
    if (format == session::Format::Json) cli::write_json(result);
    else if (format == session::Format::Sarif) cli::write_sarif(result);
    else cli::write_text(result, launches);
}

/// `format` follows the options as far as they are understood.
session::ExitStatus execute(const cli::Command& command, session::Format& format, char** argv) {
    using Kind = cli::Command::Kind;
    spdlog::set_default_logger(spdlog::stderr_logger_mt("ki-emu"));
    spdlog::set_level(command.is_verbose ? spdlog::level::debug : spdlog::level::warn);
    switch (command.kind) {
    case Kind::Help: fmt::print("{}", command.help); break;
    case Kind::Info: show_info(); break;
    case Kind::Disasm: show_bytecode(session::load_options(command.paths[0], command.given)); break;
    case Kind::Debug: become("ki-debug", argv);
    case Kind::Exec: return static_cast<session::ExitStatus>(cli::execute_program(command.program, command.given));
    case Kind::Test: cli::catch_interrupts(); return cli::run_suite(command.paths, command.given);
    case Kind::BuiltIn: {
        const session::Result result = session::run_built_ins(command.built_in);
        write(result, format, 1);
        return result.status;
    }
    case Kind::Run: {
        const session::Options options = session::load_options(command.paths[0], command.given);
        format = options.format;
        cli::catch_interrupts();
        session::Result result = cli::run_watched(options);
        if (!options.report.empty()) session::catch_errors(result, [&] { cli::write_page(result, options.report); });
        write(result, format, options.repeat);
        return result.status;
    }
    }
    return session::clean;
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    session::Format format = cli::asked_format(words);
    session::Result result;
    session::catch_errors(result, [&] {
        if (!words.empty() && (words[0] == "conform" || words[0] == "fuzz")) become("ki-conform", argv);
        result.status = execute(cli::parse_command(words), format, argv);
    });
    if (!result.error.empty()) write(result, format, 0);
    return cli::flush_output(result.status);
}
