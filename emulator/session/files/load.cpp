#include "session/files/load.hpp"

#include "runtime/compiler.hpp"
#include "session/files/capture_format.hpp"
#include "session/files/sim.hpp"
#include "session/options/parser.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ki::session {

namespace fs = std::filesystem;

std::vector<std::string> annotations(std::string_view source, std::string_view key) {
    std::vector<std::string> texts;
    for (std::string_view line : support::lines_of(source)) {
        line = support::trim(line);
        if (!line.starts_with("//") && !line.starts_with(';')) continue;
        line = support::trim(line.substr(line[0] == ';' ? 1 : 2));
        if (line.starts_with(key) && line.substr(key.size()).starts_with(':'))
            texts.emplace_back(support::trim(line.substr(key.size() + 1)));
    }
    return texts;
}

namespace {

Given captured(const CapturedOption& option) {
    const auto row = std::ranges::find(option_table(), option.first, &OptionRow::name);
    if (row == option_table().end() || !row->is_for(OptionRow::Run))
        throw BadInput(fmt::format("'{}' is no option", option.first));
    return {&*row, row->value_name == nullptr && option.second.empty() ? "1" : option.second};
}

bool is_text(const ir::CompileRequest& request) {
    return !ir::row(request.language).is_binary && request.source.find('\0') == std::string::npos;
}

Options load_source(const std::string& path) {
    Options options{.request = runtime::read_request(path)};
    // A module may hold the source that it was made from, comments and all.
    const std::string text = options.comments = is_text(options.request) ? options.request.source : "";
    const fs::path folder = fs::path(path).parent_path();
    const auto capture = with_context(fmt::format("in '{}': ", path), [&] {
        const auto all = captured_options(text);
        for (const CapturedOption& option : all.value_or(std::vector<CapturedOption>{}))
            apply_options(options, {captured(option)}, folder);
        return all;
    });
    if (capture) return options;
    for (const std::string& line : annotations(text, "run"))
        with_context(fmt::format("in the '// run:' comment of '{}': ", path),
                     [&] { apply_options(options, parse_options(line), folder); });
    return options;
}

/// A capture's folder stands for its first source.
std::string source_in(const fs::path& path) {
    for (const char* name : {"program.cl", "program-1.cl", "program.launch", "program-1.launch"})
        if (fs::is_directory(path) && fs::exists(path / name)) return path / name;
    return path;
}

Options with_given(Options options, const std::vector<Given>& given) {
    // The comment's arguments are for the kernel that it names.
    const auto names_other_kernel = [&](const Given& option) {
        return option.row->name == "--kernel" && !options.kernel.empty() && option.value != options.kernel;
    };
    if (std::ranges::any_of(given, names_other_kernel)) {
        options.arguments = options.types = options.traits = options.saved = options.expected = {};
        options.printed.clear();
    }
    apply_options(options, given, {});
    for (const std::string& other : options.linked) options.request.linked.push_back(load_source(other).request);
    const ir::LanguageRow& language = ir::row(options.request.language);
    if (!language.links && !(options.linked.empty() && options.request.flags.empty()))
        throw BadInput(fmt::format("--link and --build-option are not for {}", language.name));
    if (!language.has_specializations && !options.request.specializations.empty())
        throw BadInput("--spec-const is for SPIR-V");
    // A macro that is defined again keeps its last value, without a warning.
    std::vector<std::string>& defines = options.request.defines;
    const auto macro = [](const std::string& define) { return define.substr(0, define.find('=')); };
    for (auto define = defines.begin(); define != defines.end();)
        define =
            std::ranges::count(define, defines.end(), macro(*define), macro) > 1 ? defines.erase(define) : define + 1;
    return options;
}

} // namespace

Options load_options(const std::string& path, const std::vector<Given>& given) {
    return with_given(support::extension_of(path) == ".sim" ? load_sim(path) : load_source(source_in(path)), given);
}

Options options_for_source(ir::CompileRequest request, const std::vector<Given>& given) {
    return with_given({.request = std::move(request)}, given);
}

} // namespace ki::session
