#include "ki-emu/output.hpp"

#include "ki-emu/scalars.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"

#include <fmt/color.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cmath>

namespace ki::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 1;

void write(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

std::string painted(std::FILE* stream, fmt::terminal_color colour, const std::string& text) {
    return wants_colour(stream) ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : text;
}

/// Value by value, since a buffer may be as large as the memory. JSON has no numbers for NaN and infinity.
void write_values(const Buffer& buffer, Format format) {
    const std::uint64_t width = format == Format::Text ? scalars_in(buffer.layout()) : 1;
    write(stdout, "[");
    for (std::uint64_t i = 0; i < buffer.scalars(); ++i) {
        const Cell cell = buffer.cell(i);
        std::string text = format_scalar(cell.type, cell.get());
        if (format == Format::Json && !std::isfinite(scalar_value(cell.type, cell.get()))) text = '"' + text + '"';
        write(stdout, fmt::format("{}{}{}{}", i == 0 ? "" : ", ", width > 1 && i % width == 0 ? "(" : "", text,
                                  width > 1 && (i + 1) % width == 0 ? ")" : ""));
    }
    write(stdout, "]");
}

std::string checks_text(check::Selection checks) {
    if (checks.races && checks.uninit) return "all checks";
    if (checks.races == checks.uninit) return "not checked for races or uninitialised values";
    return checks.races ? "not checked for uninitialised values" : "not checked for races";
}

std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

} // namespace

bool wants_colour(std::FILE* stream) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(fileno(stream)) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string reports_text(const Result& result, bool colour) {
    std::string text;
    for (const report::Diagnostic& finding : result.findings) text += report::render_text(finding, colour) + "\n";
    if (result.stopped_at) text += report::render_text(*result.stopped_at, colour) + "\n";
    return text;
}

void write_text(const Result& result, std::uint64_t launches) {
    write(stderr, result.warnings);
    write(stdout, result.output);
    if (!result.output.empty() && !result.output.ends_with('\n')) write(stdout, "\n");
    for (const auto& [name, buffer] : result.printed) {
        write(stdout, name + " = ");
        write_values(*buffer, Format::Text);
        write(stdout, "\n");
    }
    write(stdout, reports_text(result, wants_colour(stdout)));
    if (!result.error.empty()) {
        std::fflush(stdout);
        write(stderr, painted(stderr, fmt::terminal_color::red, "error") + ": " + result.error + "\n");
        return;
    }
    const std::string verdict = result.findings.empty()
                                    ? painted(stdout, fmt::terminal_color::green, "clean")
                                    : painted(stdout, fmt::terminal_color::red,
                                              report::counted(result.findings.size() + result.omitted, "finding"));
    std::vector<std::string> hidden;
    if (result.omitted > 0) hidden.push_back(fmt::format("{} not shown", result.omitted));
    if (result.suppressed > 0) hidden.push_back(fmt::format("{} suppressed", result.suppressed));
    write(stdout,
          fmt::format("{}{}: {}; {}\n", verdict, hidden.empty() ? "" : fmt::format(" ({})", fmt::join(hidden, ", ")),
                      result.launch, checks_text(result.checks)));
    if (launches > 1)
        write(stdout, fmt::format("median of {} launches: {:.3f} ms\n", launches, 1000 * result.run_seconds));
}

void write_json(const Result& result) {
    write(stderr, result.warnings);
    const char* verdict = result.findings.empty() ? "clean" : "findings";
    Json object{{"version", json_version}, {"status", result.error.empty() ? verdict : "error"}};
    if (!result.error.empty()) object["error"] = result.error;
    if (result.stopped_at) object["stopped"] = report::render_json(*result.stopped_at);
    object["findings"] = Json::array();
    for (const report::Diagnostic& finding : result.findings)
        object["findings"].push_back(report::render_json(finding));
    object["suppressed"] = result.suppressed;
    object["omitted"] = result.omitted;
    object["output"] = result.output;
    object["seconds"] = {{"compile", result.compile_seconds}, {"run", result.run_seconds}};

    std::string text = dumped(object);
    text.back() = ',';
    write(stdout, text + R"("buffers":{)");
    for (const auto& entry : result.printed) {
        write(stdout, (&entry == result.printed.data() ? "" : ",") + dumped(entry.first) + ":");
        write_values(*entry.second, Format::Json);
    }
    write(stdout, "}}\n");
}

} // namespace ki::cli
