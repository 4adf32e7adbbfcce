#include "ki-emu/suite.hpp"

#include "ki-emu/output.hpp"
#include "ki-emu/watch.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/scalars.hpp"
#include "session/files/load.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace ki::cli {
namespace {

namespace fs = std::filesystem;

constexpr double default_timeout = 60;

std::string kinds_text(const std::set<std::string>& kinds) {
    return kinds.empty() ? "clean" : fmt::format("{}", fmt::join(kinds, ", "));
}

bool is_case(const fs::directory_entry& entry) {
    const std::string extension = entry.path().extension();
    const auto has_it = [&](const ir::LanguageRow& row) { return !row.is_binary && row.extensions[0] == extension; };
    if (!entry.is_regular_file() || (extension != ".launch" && std::ranges::none_of(ir::languages, has_it)))
        return false;
    const std::string source = support::read_text(entry.path());
    return !session::annotations(source, "run").empty() || !session::annotations(source, "expect").empty();
}

} // namespace

session::Options load_case(const std::string& path, const std::vector<session::Given>& given) {
    session::Options options = session::load_options(path, given);
    for (const std::string& line : session::annotations(options.comments, "result"))
        options.expected.push_back(with_context(
            "in a '// result:' comment: ", [&] { return session::parse_spec(line, fs::path(path).parent_path()); }));
    if (options.timeout == 0) options.timeout = default_timeout;
    return options;
}

std::string judge_case(std::string_view source, const session::Result& result) {
    if (!result.error.empty()) return result.error;
    std::set<std::string> expected;
    for (const std::string& line : session::annotations(source, "expect"))
        for (const std::string_view kind : support::split(line, ','))
            if (kind != "clean") expected.emplace(kind);
    std::set<std::string> found;
    std::set<std::uint32_t> named;
    for (const findings::Diagnostic& finding : result.findings) {
        found.emplace(name(finding.kind));
        for (const findings::Label& label : finding.labels) named.insert(label.line);
    }
    if (found != expected) return fmt::format("expected {}, got {}", kinds_text(expected), kinds_text(found));

    std::set<std::uint32_t> marked;
    const std::vector<std::string_view> lines = support::lines_of(source);
    for (std::uint32_t line = 1; line <= lines.size(); ++line)
        if (lines[line - 1].find("//~") != std::string_view::npos) marked.insert(line);
    if (marked.empty() || std::ranges::any_of(marked, [&](std::uint32_t line) { return named.contains(line); }))
        return "";
    return fmt::format("no report names a line marked //~ ({})", fmt::join(marked, ", "));
}

std::vector<std::string> find_cases(const std::vector<std::string>& paths) {
    std::vector<std::string> cases;
    for (const std::string& path : paths) {
        if (!fs::is_directory(path)) {
            support::open_for_reading(path);
            cases.push_back(path);
            continue;
        }
        std::set<std::string> found;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path))
            if (is_case(entry)) found.insert(entry.path());
        if (found.empty())
            throw BadInput(fmt::format("'{}' holds no kernel with a '// run:' or '// expect:' comment", path));
        cases.insert(cases.end(), found.begin(), found.end());
    }
    return cases;
}

session::ExitStatus run_suite(const std::vector<std::string>& paths, const std::vector<session::Given>& given) {
    session::Options chosen;
    apply_options(chosen, given, {});
    std::vector engines{runtime::EngineKind::Simd, runtime::EngineKind::Fiber};
    if (std::ranges::any_of(given, [](const session::Given& option) { return option.row->name == "--engine"; }))
        engines = {chosen.settings.engine};

    const bool colour = wants_colour(stdout);
    std::size_t passed = 0;
    std::size_t failed = 0;
    for (const std::string& path : find_cases(paths)) {
        for (const runtime::EngineKind engine : engines) {
            session::Options options;
            session::Result result;
            session::catch_errors(result, [&] {
                options = load_case(path, given);
                options.settings.engine = engine;
                result = run_watched(options);
            });
            if (result.status == session::interrupted) return session::interrupted;
            const std::string problem = judge_case(options.comments, result);
            const auto style = colour ? fmt::fg(problem.empty() ? fmt::terminal_color::green : fmt::terminal_color::red)
                                      : fmt::text_style{};
            fmt::print("{} {} on {}\n", fmt::format(style, "{}", problem.empty() ? "ok  " : "FAIL"), path,
                       name(engine));
            if (!problem.empty()) fmt::print("{}\n{}", problem, reports_text(result, colour));
            ++(problem.empty() ? passed : failed);
        }
    }
    fmt::print("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? session::clean : session::findings;
}

} // namespace ki::cli
