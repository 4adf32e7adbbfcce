#include "ki-emu/output.hpp"

#include "report/json.hpp"
#include "report/page.hpp"
#include "report/sarif.hpp"
#include "report/text.hpp"
#include "session/arguments/scalars.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/color.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace ki::cli {
namespace {

using Json = nlohmann::ordered_json;

void write(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

std::string painted(std::FILE* stream, fmt::terminal_color colour, const std::string& text) {
    return wants_colour(stream) ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : text;
}

/// Value by value, since a buffer may be as large as the memory. JSON has no numbers for NaN and infinity.
void write_values(const session::Buffer& buffer, Format format) {
    const std::uint64_t width = format == Format::Text ? session::scalars_in(buffer.layout()) : 1;
    write(stdout, "[");
    for (std::uint64_t i = 0; i < buffer.scalars(); ++i) {
        const session::Cell cell = buffer.cell(i);
        std::string text = ops::format_scalar(cell.type, cell.get());
        if (format == Format::Json && !std::isfinite(ops::scalar_value(cell.type, cell.get()))) text = '"' + text + '"';
        write(stdout, fmt::format("{}{}{}{}", i == 0 ? "" : ", ", width > 1 && i % width == 0 ? "(" : "", text,
                                  width > 1 && (i + 1) % width == 0 ? ")" : ""));
    }
    write(stdout, "]");
}

report::Summary summary_of(const Result& result) {
    report::Summary summary{
        .findings = result.findings, .error = result.error, .suppressed = result.suppressed, .omitted = result.omitted};
    if (result.stopped_at) summary.stops = {*result.stopped_at};
    if (result.profile) summary.profiles = {*result.profile};
    return summary;
}

} // namespace

ExitStatus flush_output(ExitStatus status) {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("error: cannot write to standard output");
    return session::bad_input;
}

std::string checks_text(check::Selection checks) {
    if (checks.races && checks.uninit) return "all checks";
    if (checks.races == checks.uninit) return "not checked for races or uninitialised values";
    return checks.races ? "not checked for uninitialised values" : "not checked for races";
}

std::string reports_text(const Result& result, bool colour) {
    std::string text;
    for (const findings::Diagnostic& finding : result.findings) text += report::render_text(finding, colour) + "\n";
    if (result.stopped_at) text += report::render_text(*result.stopped_at, colour) + "\n";
    return text;
}

std::string summary_line(std::FILE* stream, const Tally& tally, const std::string& if_none, const std::string& work,
                         check::Selection checks) {
    const std::string verdict = tally.shown == 0 ? painted(stream, fmt::terminal_color::green, if_none)
                                                 : painted(stream, fmt::terminal_color::red,
                                                           support::counted(tally.shown + tally.omitted, "finding"));
    std::vector<std::string> hidden;
    if (tally.omitted > 0) hidden.push_back(fmt::format("{} not shown", tally.omitted));
    if (tally.suppressed > 0) hidden.push_back(fmt::format("{} suppressed", tally.suppressed));
    return fmt::format("{}{}: {}; {}", verdict, hidden.empty() ? "" : fmt::format(" ({})", fmt::join(hidden, ", ")),
                       work, checks_text(checks));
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
    if (result.profile) write(stdout, report::render_text(*result.profile, wants_colour(stdout)) + "\n");
    write(stdout, reports_text(result, wants_colour(stdout)));
    if (!result.error.empty()) {
        std::fflush(stdout);
        write(stderr, painted(stderr, fmt::terminal_color::red, "error") + ": " + result.error + "\n");
        return;
    }
    write(stdout, summary_line(stdout, {result.findings.size(), result.omitted, result.suppressed}, "clean",
                               result.launch, result.checks) +
                      "\n");
    if (launches > 1)
        write(stdout, fmt::format("median of {} launches: {:.3f} ms\n", launches, 1000 * result.run_seconds));
}

void write_json(const Result& result) {
    write(stderr, result.warnings);
    Json object = report::render_verdict(summary_of(result));
    if (result.stopped_at) object["stopped"] = report::render_json(*result.stopped_at);
    object["output"] = result.output;
    object["seconds"] = {{"compile", result.compile_seconds}, {"run", result.run_seconds}};

    std::string text = report::json_text(object);
    text.back() = ',';
    write(stdout, text + R"("buffers":{)");
    for (const auto& entry : result.printed) {
        write(stdout, (&entry == result.printed.data() ? "" : ",") + report::json_text(entry.first) + ":");
        write_values(*entry.second, Format::Json);
    }
    write(stdout, "}}\n");
}

void write_sarif(const Result& result) {
    write(stderr, result.warnings);
    write(stdout, report::render_sarif(summary_of(result), KI_EMU_VERSION, {{"output", result.output}}) + "\n");
}

void write_page(const Result& result, const std::filesystem::path& path) {
    const std::string work = result.launch.empty() ? "" : result.launch + "; " + checks_text(result.checks);
    support::write_file(path, report::render_page(summary_of(result), work));
}

} // namespace ki::cli
