#include "runtime/driver_options.hpp"

#include "ir/error.hpp"
#include "runtime/device.hpp"
#include "runtime/files.hpp"
#include "runtime/suppressions.hpp"
#include "runtime/words.hpp"
#include "simd/isa.hpp"

#include <fmt/format.h>

namespace ki::runtime {
namespace {

using Row = DriverOptionRow;
using Options = DriverOptions;
using Text = std::string_view;

bool is_on(Text value) { return parse_between(value, 0, 1) == 1; }

/// The program may change its folder.
std::filesystem::path output_path(Text value) {
    check_folder_of(value);
    return std::filesystem::absolute(value);
}

constexpr std::array table{
    Row{"--check", "basic|races|uninit|all", "A comma list; all by default",
        [](Options& o, Text v) { o.settings.checks = parse_checks(v); }},
    Row{"--engine", "simd|fiber", "The fast engine or the reference",
        [](Options& o, Text v) { o.settings.engine = parse_choice<EngineKind>(v, engine_names); }},
    Row{"--isa", "NAME", "The SIMD engine's instruction set; see 'ki-emu info'",
        [](Options& o, Text v) { simd::choose_isa(o.settings.isa = v); }},
    Row{"--threads", "N", "Host threads; all by default",
        [](Options& o, Text v) { o.settings.threads = static_cast<unsigned>(parse_between(v, 1, max_threads)); }},
    Row{"--seed", "N", "Shuffles the order of groups and items",
        [](Options& o, Text v) { o.settings.seed = parse_count(v); }},
    Row{"--timeout", "SECONDS", "Stop a launch after this long, and say where the items were",
        [](Options& o, Text v) { o.timeout = parse_amount(v); }},
    Row{"--claims", "verify|replace|ignore", "For a kernel that claims to equal a built-in; verify by default",
        [](Options& o, Text v) { o.settings.claims = parse_choice<Claims>(v, claims_names); }},
    Row{"--no-fusion", nullptr, "Fuse no built-ins in command buffers",
        [](Options& o, Text v) { o.fuses = !is_on(v); }},
    Row{"--no-cache", nullptr, "Neither read nor write the bytecode cache",
        [](Options& o, Text v) { o.use_cache = !is_on(v); }},

    Row{"--suppress", "RULE", "Accept findings: KIND [kernel=NAME] [object=NAME] [at=FILE[:LINE]]",
        [](Options& o, Text v) { o.suppressions.push_back(report::parse_suppression(v)); }, Row::List},
    Row{"--suppressions", "FILE", "A file of such rules",
        [](Options& o, Text v) { std::ranges::move(read_suppressions(v), std::back_inserter(o.suppressions)); },
        Row::PathList},
    Row{"--max-findings", "N", "Show no more findings than this",
        [](Options& o, Text v) { o.max_findings = parse_between(v, 1, UINT32_MAX); }},
    Row{"--explain", nullptr, "Say in words why a call of the API fails, and what is fused",
        [](Options& o, Text v) { o.explains_errors = is_on(v); }},
    Row{"--log", "FILE", "Append reports to this file, in place of standard error",
        [](Options& o, Text v) { o.log = output_path(v); }, Row::Path},
    Row{"--json", "FILE", "Also write the findings as JSON", [](Options& o, Text v) { o.json = output_path(v); },
        Row::Path},
    Row{"--report", "FILE.html", "Also write a page that shows the findings and the profile",
        [](Options& o, Text v) {
            o.report = page_path(v);
            o.settings.is_traced = true;
        },
        Row::Path},
    Row{"--profile", nullptr, "Count instructions, active lanes, barriers and bytes for each source line",
        [](Options& o, Text v) { o.settings.is_profiled = is_on(v); }},
    Row{"--capture", "FOLDER", "Save each launch that has a new finding, for 'ki-emu run'",
        [](Options& o, Text v) { o.capture = std::filesystem::absolute(v); }, Row::Path},

    Row{"--device-type", "gpu|cpu|accelerator", "What the device calls itself; gpu by default",
        [](Options& o, Text v) {
            o.device_type = parse_choice<DeviceType>(v, std::array<Text, 3>{"gpu", "cpu", "accelerator"});
        }},
    Row{"--sub-group-size", "N", "A power of two up to 64; 32 by default",
        [](Options& o, Text v) {
            check_sub_group_size(parse_count(v));
            o.sub_group_size = static_cast<std::uint32_t>(parse_count(v));
        }},
    Row{"--max-group-size", "N", "The most work-items in a group; 1024 by default",
        [](Options& o, Text v) { o.max_group_size = parse_between(v, 1, ir::max_group_size); }},
    Row{"--local-memory", "BYTES", "Per group; 65536 by default",
        [](Options& o, Text v) { o.local_memory = parse_between(v, 1024, max_local_size); }},
    Row{"--global-memory", "BYTES", "A buffer may have a quarter of it; 4 GiB by default",
        [](Options& o, Text v) { o.global_memory = parse_between(v, 1U << 20U, 4 * max_buffer_size); }},
};

} // namespace

std::string DriverOptionRow::variable() const {
    std::string text = "KI_EMU";
    for (const char letter : Text(name).substr(1)) text += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
    return text;
}

/// A kernel or a program that is named here by mistake is not overwritten.
std::filesystem::path page_path(const std::filesystem::path& path) {
    if (extension_of(path) != ".html" && extension_of(path) != ".htm") throw BadInput("the name must end in .html");
    return output_path(path.native());
}

std::span<const DriverOptionRow> driver_option_table() { return table; }

DriverOptions driver_options_from_environment() {
    Options options;
    for (const Row& row : table) {
        const char* text = std::getenv(row.variable().c_str());
        if (text == nullptr) continue;
        for (const Text value : row.is_list() ? split(text, '\n') : std::vector<Text>{text})
            if (!value.empty())
                with_context(fmt::format("{}={}: ", row.variable(), value), [&] { row.apply(options, value); });
    }
    if (const char* folder = std::getenv(results_variable)) options.results = folder;
    return options;
}

} // namespace ki::runtime
