// Checks a native kernel as bytecode, which is built from the file that has passed it to backend::kernel().
#include "hosts/cpp/bytecode.hpp"
#include "runtime/compiler.hpp"
#include "session/snapshot.hpp"
#include "support/files.hpp"
#include "support/install.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <regex>
#include <set>
#include <sstream>

namespace ki::detail {
namespace {

namespace fs = std::filesystem;

void tell_once(const origin& where, std::string_view reason) {
    static std::mutex mutex;
    static std::set<std::string> told;
    const std::string place = fmt::format("{}:{}", where.call.file_name(), where.call.line());
    const std::scoped_lock lock(mutex);
    if (told.insert(place).second)
        fmt::print(stderr,
                   "ki-emu: the kernel at {} gets only the native checks, which miss many faults: {}. "
                   "backend.native() asks for that\n",
                   place, reason);
}

void append_entries(std::vector<std::string>& list, const char* entries) {
    std::istringstream stream(entries == nullptr ? "" : entries);
    for (std::string entry; std::getline(stream, entry, '|');)
        if (!entry.empty()) list.push_back(entry);
}

/// Returns a macro that a file tests, and that -D may therefore have set; or nothing.
std::string configurable_macro(const std::string& text) {
    static const std::regex conditional(R"(^\s*#\s*(?:if|ifdef|ifndef|elif)\b([^/]*))");
    static const std::regex empty_definition(R"(^\s*#\s*define\s+(\w+)\s*$)");
    static const std::regex identifier(R"(\b(?!defined\b)[A-Za-z]\w*)");
    std::set<std::string> tested;
    for (const std::string_view view : support::lines_of(text)) {
        if (!support::trim(view).starts_with('#')) continue;
        const std::string line(view);
        // An include guard is defined as nothing.
        if (std::smatch match; std::regex_search(line, match, empty_definition)) tested.erase(match[1]);
        else if (std::regex_search(line, match, conditional))
            tested.insert(std::sregex_token_iterator(match[1].first, match[1].second, identifier), {});
    }
    return tested.empty() ? "" : *tested.begin();
}

/// Throws unless the source is what the program was built from.
ir::Compilation compile_unit(const configuration& backend, const ir::CompileRequest& request, bool knows_defines) {
    ir::Compilation compilation = runtime::Compiler::installed(backend.settings.uses_cache).attempt(request);
    if (compilation.status != ir::Compilation::Status::Compiled) {
        const std::vector<std::string_view> lines = support::lines_of(compilation.diagnostics);
        const auto error =
            std::ranges::find_if(lines, [](std::string_view line) { return line.find("error") != line.npos; });
        throw BadInput(fmt::format("Clang cannot compile its file ({})", error == lines.end() ? "" : *error));
    }
    for (const ir::SourceFile& file : compilation.program.files) {
        if (std::error_code error;
            fs::last_write_time(file.path, error) > fs::last_write_time(support::own_executable()))
            throw BadInput(fmt::format("'{}' is newer than the program", file.path));
        if (const std::string macro = knows_defines ? "" : configurable_macro(file.text); !macro.empty())
            throw BadInput(
                fmt::format("'{}' tests {}, and kernel() is not given the file's defines", file.path, macro));
    }
    return compilation;
}

/// One compilation serves all kernels of a file.
std::shared_ptr<const ir::Compilation> unit_of(const configuration& backend, const origin& where,
                                               const compile_options& options) {
    struct Unit {
        std::shared_ptr<const ir::Compilation> compilation;
        std::string failure;
    };
    static std::mutex mutex;
    static std::map<std::tuple<std::string, std::vector<std::string>, std::vector<std::string>>, Unit> units;
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = units.try_emplace({where.unit, options.defines, options.include_paths});
    Unit& unit = entry->second;
    try {
        if (is_new) {
            ir::CompileRequest request{.path = where.unit,
                                       .source = support::read_text(where.unit),
                                       .standard = where.standard > 202002L ? "c++23" : "c++20",
                                       .defines = options.defines,
                                       .include_paths = options.include_paths,
                                       .language = ir::Language::Cpp,
                                       .kernel = std::string(ir::native_kernels)};
            append_entries(request.defines, where.defines);
            append_entries(request.include_paths, where.include_paths);
            unit.compilation = std::make_shared<const ir::Compilation>(
                compile_unit(backend, request, where.defines != nullptr || !options.defines.empty()));
        }
    } catch (const std::runtime_error& error) {
        unit.failure = error.what();
    }
    if (!unit.compilation) throw BadInput(unit.failure);
    return unit.compilation;
}

/// Compilers differ in the point of a call that they give, so any within it will do.
bool is_made_at(const ir::Kernel& kernel, const std::source_location& call) {
    std::istringstream place(kernel.symbol);
    std::pair<unsigned, unsigned> first;
    std::pair<unsigned, unsigned> last;
    std::string file;
    std::getline(place >> first.first >> first.second >> last.first >> last.second >> std::ws, file);
    const std::pair<unsigned, unsigned> point(call.line(), call.column());
    return first <= point && point <= last && fs::path(file).filename() == fs::path(call.file_name()).filename();
}

/// Returns why a finding only shows that bytecode cannot do what the kernel does; or nothing.
std::string_view limit_in(const session::Report& report) {
    if (report.diagnostic.kind == findings::Kind::UnreachableCode) return "it throws, aborts or fails an assertion";
    const auto* access = report.record ? std::get_if<findings::BadAccess>(&report.record->detail) : nullptr;
    const bool is_in_host = access != nullptr && access->object == ir::none &&
                            static_cast<std::uint64_t>(access->offset) >= ir::null_page &&
                            static_cast<std::uint64_t>(access->offset) < ir::first_window;
    return is_in_host ? "it follows a pointer that leads into none of its buffers" : "";
}

} // namespace

std::shared_ptr<const bytecode> compile_origin(const configured& backend, const origin& where,
                                               const compile_options& options, bool is_compilable) try {
    if (!is_compilable)
        throw BadInput("it is generic, has captures, or takes more than pointers, views and plain values");
    const std::shared_ptr<const ir::Compilation> unit = unit_of(*backend, where, options);
    const std::vector<ir::Kernel>& kernels = unit->program.kernels;
    const auto is_meant = [&](const ir::Kernel& kernel) { return is_made_at(kernel, where.call); };
    if (std::ranges::count_if(kernels, is_meant) != 1) throw BadInput("that call does not name one function or lambda");
    return std::make_shared<const bytecode>(unit, *std::ranges::find_if(kernels, is_meant), backend);
} catch (const std::runtime_error& error) {
    tell_once(where, error.what());
    return nullptr;
}

std::optional<result> check_as_bytecode(const launch& launch, const bytecode& code, const origin& where,
                                        const std::vector<argument>* arguments) {
    const ir::Range range = cpp::throwing<std::invalid_argument>([&] { return cpp::make_range(launch, code.code); });
    try {
        if (arguments == nullptr) throw BadInput("an argument is no buffer, view or plain value");
        const bound_arguments bound(code, *arguments);
        if (bound.all.size() != code.code.parameters.size()) throw BadInput("it has default arguments");
        const session::Snapshot inputs(code.code, bound.all);
        session::Verdict verdict = code.launcher.launch({range, bound.all});
        for (const session::Report& report : verdict.reports) {
            if (limit_in(report).empty()) continue;
            inputs.restore();
            throw BadInput(std::string(limit_in(report)));
        }
        result found;
        cpp::add_verdict(found, std::move(verdict));
        if (found.is_clean()) inputs.restore();
        return found;
    } catch (const std::runtime_error& error) {
        tell_once(where, error.what());
        return std::nullopt;
    }
}

} // namespace ki::detail
