#include "reports/bug_report.hpp"

#include "reports/host_program.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ki::conformance {
namespace {

/// An indented block of Markdown, which no text can close.
std::string block(std::string_view text) {
    std::string result;
    for (const std::string_view line : support::lines_of(text.substr(0, text.find_last_not_of('\n') + 1)))
        result += fmt::format("    {}\n", line);
    return result;
}

std::string shape_of(const Reproducer& reproducer) {
    if (reproducer.launches == 0) return "It fails before any launch.";
    return fmt::format("It launches {} groups of {}.", fmt::join(reproducer.launch.groups(), " x "),
                       fmt::join(reproducer.launch.group_size, " x "));
}

} // namespace

std::filesystem::path write_report(const std::filesystem::path& folder, const BugReport& report) {
    const Device& device = report.device;
    std::filesystem::create_directories(folder);
    std::string text =
        fmt::format("# {}\n\n## The rule\n\n{} That is clause {} of ki-emu's suite, for {}.\n\n## What happens\n\n{}\n"
                    "## The kernel\n\n{}\n## To reproduce\n\n",
                    report.title, report.clause->rule, report.clause->number, device.dialect->title,
                    block(report.observed), block(report.kernel));
    if (report.reproducer) {
        const HostProgram host = host_program(
            *device.dialect,
            fmt::format("{}\nThe rule: {}\nSeen on {}", report.title, report.clause->rule, device.description),
            report.kernel, *report.reproducer);
        support::write_file(folder / host.file_name, host.text);
        text +=
            fmt::format("`{}` has the kernel with its macros and inputs, and exits with 0 if all is well. {}\n\n{}\n"
                        "Or, with ki-emu:\n\n",
                        host.file_name, shape_of(*report.reproducer), block(host.command));
    }
    text += fmt::format(
        "{}\n## Versions\n\n{}", block(report.rerun),
        block(fmt::format("{}\nki-emu {}, --backend {}", device.description, KI_EMU_VERSION, report.backend)));
    support::write_file(folder / "report.md", text);
    return folder / "report.md";
}

} // namespace ki::conformance
