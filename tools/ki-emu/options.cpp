#include "ki-emu/options.hpp"

#include "ir/error.hpp"
#include "ki-emu/scalars.hpp"
#include "ki-emu/sim.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "runtime/driver_options.hpp"
#include "runtime/files.hpp"
#include "runtime/launch_file.hpp"
#include "runtime/suppressions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::cli {
namespace {

namespace fs = std::filesystem;
using Scope = OptionRow::Scope;
using Unit = runtime::Shape::Unit;
using Text = const std::string&;
using Folder = const fs::path&;
using runtime::parse_amount;
using runtime::parse_between;
using runtime::parse_choice;

constexpr std::uint64_t max_repeat = 1'000'000;
constexpr std::uint64_t max_schedules = 10'000;

std::vector<std::uint64_t> parse_sizes(std::string_view text, bool may_be_empty = false) {
    std::vector<std::uint64_t> sizes;
    for (const std::string_view part : split(text, ',')) sizes.push_back(parse_count(part));
    if (sizes.size() > 3) throw BadInput(fmt::format("a launch has at most 3 dimensions, not {}", sizes.size()));
    if (!may_be_empty && std::ranges::count(sizes, 0) != 0) throw BadInput("each size must be at least 1");
    return sizes;
}

Assignment parse_assignment(std::string_view text) {
    const std::size_t equals = text.find('=');
    Assignment result{std::string(trim(text.substr(0, equals))),
                      std::string(equals == text.npos ? "" : trim(text.substr(equals + 1)))};
    if (result.name.empty() || result.value.empty()) throw BadInput("it must have the form NAME=VALUE");
    return result;
}

/// A path follows an @.
std::string with_folder(const std::string& spec, Folder folder) {
    const std::size_t mark = spec.find('@');
    return mark == spec.npos ? spec : spec.substr(0, mark + 1) + (folder / spec.substr(mark + 1)).string();
}

template <Unit unit> void set_extent(Options& options, Text value, Folder /*folder*/) {
    options.shape.unit = unit;
    options.shape.extent = parse_sizes(value, unit == Unit::Problem);
}

void set_sub_group_sizes(Options& options, Text value, Folder /*folder*/) {
    std::vector<std::uint32_t> sizes;
    for (const std::string_view part : split(value == "all" ? "32,64,16,8,4,2,1" : std::string_view(value), ',')) {
        runtime::check_sub_group_size(parse_count(part));
        if (std::ranges::count(sizes, parse_count(part)) == 0)
            sizes.push_back(static_cast<std::uint32_t>(parse_count(part)));
    }
    options.shape.sub_group_size = sizes[0];
    options.has_sub_group_size = true;
    options.more_sub_group_sizes.assign(sizes.begin() + 1, sizes.end());
}

void add_saved(Options& options, Text value, Folder folder) {
    Assignment& target = options.saved.emplace_back(parse_assignment(value));
    target.value = folder / target.value;
}

void add_trait(Options& options, Text value, Folder folder) {
    Assignment& trait = options.traits.emplace_back(parse_assignment(value));
    trait.value = with_folder(trait.value, folder);
}

void add_header(Options& options, Text value, Folder folder) {
    Assignment& header = options.headers.emplace_back(parse_assignment(value));
    header.name = folder / header.name;
    options.request.headers.push_back({header.value, runtime::read_file(header.name, runtime::max_source_size)});
}

void add_linked(Options& options, Text value, Folder folder) {
    if (const std::string path = folder / value; std::ranges::count(options.linked, path) == 0)
        options.linked.push_back(path);
}

void add_specialization(Options& options, Text value, Folder /*folder*/) {
    const Assignment given = parse_assignment(value);
    options.request.specializations.push_back(
        {static_cast<std::uint32_t>(parse_between(given.name, 0, UINT32_MAX)), given.value});
}

/// A capture's options are in a file of text, which names its module so.
void set_module(Options& options, Text value, Folder folder) {
    const ir::CompileRequest module = runtime::read_request(folder / value);
    if (!ir::is_module(module.language)) throw BadInput("the file is no module");
    options.request.path = module.path;
    options.request.source = module.source;
    options.request.language = module.language;
}

void add_suppressions(Options& options, Text value, Folder folder) {
    for (report::Suppression& rule : runtime::read_suppressions(folder / value))
        options.suppressions.push_back(std::move(rule));
}

void set_report(Options& options, Text value, Folder folder) {
    options.report = runtime::page_path(folder / value);
    options.settings.is_traced = true;
}

constexpr std::array table{
    OptionRow{"--kernel", "NAME", Scope::Compile,
              "The kernel, if FILE has several; in C++ also an instance such as scale<float>",
              [](Options& o, Text v, Folder) { o.kernel = v; }},
    OptionRow{"-D", "NAME[=VALUE]", Scope::Compile, "Define a macro",
              [](Options& o, Text v, Folder) { o.request.defines.push_back(v); }},
    OptionRow{"-I", "FOLDER", Scope::Compile, "Look for includes there",
              [](Options& o, Text v, Folder f) { o.request.include_paths.push_back(f / v); }},
    OptionRow{"--std", "VERSION", Scope::Compile, "CL1.0 to CL3.0 (the default); for C++, c++20 (the default) or c++23",
              [](Options& o, Text v, Folder) { o.request.standard = v; }},
    OptionRow{"--build-option", "OPTION", Scope::Compile, "-cl-single-precision-constant, -w or -Werror",
              [](Options& o, Text v, Folder) {
                  o.request.flags.emplace_back(ir::compiler_flags.at(runtime::position_among(v, ir::compiler_flags)));
              }},
    OptionRow{"--link", "FILE", Scope::Compile,
              "Link a module, or a source of OpenCL C with the options of its own comments", add_linked},
    OptionRow{"--spec-const", "ID=VALUE", Scope::Compile, "Set a specialisation constant of SPIR-V",
              add_specialization},
    OptionRow{"--module", "FILE", Scope::Compile, "Run this module; the first file then holds only options",
              set_module},
    OptionRow{"--type", "NAME=TYPE", Scope::Compile,
              "The type of a module's parameter or of its elements, such as uint or float4",
              [](Options& o, Text v, Folder) { o.types.push_back(parse_assignment(v)); }},
    OptionRow{"--header", "FILE=PATH", Scope::Compile, "Read FILE where the compiler looks for PATH", add_header},
    OptionRow{"--no-cache", nullptr, Scope::Compile, "Neither read nor write the bytecode cache",
              [](Options& o, Text, Folder) { o.use_cache = false; }},

    OptionRow{"--group-size", "X[,Y[,Z]]", Scope::Run, "Work-items per group; chosen for you if left out",
              [](Options& o, Text v, Folder) { o.shape.group_size = parse_sizes(v); }},
    OptionRow{"--groups", "X[,Y[,Z]]", Scope::Run, "Number of groups; 1 by default", set_extent<Unit::Groups>},
    OptionRow{"--global-size", "X[,Y[,Z]]", Scope::Run,
              "Instead: all work-items; a remainder makes a smaller last group", set_extent<Unit::Items>},
    OptionRow{"--ndrange", "X[,Y[,Z]]", Scope::Run, "Instead: a problem size, padded to whole groups",
              set_extent<Unit::Problem>},
    OptionRow{"--global-offset", "X[,Y[,Z]]", Scope::Run, "The global id of the first work-item",
              [](Options& o, Text v, Folder) { o.shape.offset = parse_sizes(v, true); }},
    OptionRow{"--padding", "masked|exit|run", Scope::Run,
              "Padding items do nothing yet count as present at barriers; leave at once; or run",
              [](Options& o, Text v, Folder) { o.shape.padding = parse_choice<ir::Padding>(v, padding_names); }},
    OptionRow{"--sub-group-size", "N[,N...]|all", Scope::Execute,
              "A power of two up to 64; 32 by default. With several, each must give the result of the first",
              set_sub_group_sizes},
    OptionRow{"--arg", "NAME=SPEC", Scope::Run,
              "One per parameter, by name or position: a value, or zeros:N, iota:N, fill:V:N, random:N, uninit:N, "
              "1,2,3, @FILE.npy, @FILE.bin, local:N, null, alias:NAME, image:ORDER:TYPE:SIZE",
              [](Options& o, Text v, Folder f) { o.arguments.push_back(parse_spec(v, f)); }},
    OptionRow{"--buffer", "NAME=TRAIT", Scope::Run,
              "More about a buffer: read-only, write-only, bytes:N, start:N or undefined:@FILE", add_trait},
    OptionRow{"--print", "NAME", Scope::Run, "Show a buffer after the run",
              [](Options& o, Text v, Folder) { o.printed.push_back(v); }},
    OptionRow{"--save", "NAME=FILE", Scope::Run, "Store a buffer as .npy, or raw if FILE ends in .bin", add_saved},
    OptionRow{"--expect", "NAME=SPEC", Scope::Run, "Compare a buffer after the run",
              [](Options& o, Text v, Folder f) { o.expected.push_back(parse_spec(v, f)); }},
    OptionRow{"--rtol", "X", Scope::Execute, "Relative tolerance of expected values; 0 by default",
              [](Options& o, Text v, Folder) { o.rtol = parse_amount(v); }},
    OptionRow{"--atol", "X", Scope::Execute, "Absolute tolerance of expected values; 0 by default",
              [](Options& o, Text v, Folder) { o.atol = parse_amount(v); }},

    OptionRow{"--engine", "simd|fiber", Scope::Execute, "The fast engine or the reference",
              [](Options& o, Text v, Folder) {
                  o.settings.engine = parse_choice<runtime::EngineKind>(v, runtime::engine_names);
              }},
    OptionRow{"--isa", "NAME", Scope::Execute, "The SIMD engine's instruction set; see 'ki-emu info'",
              [](Options& o, Text v, Folder) { o.settings.isa = v; }},
    OptionRow{"--check", "basic|races|uninit|all", Scope::Execute,
              "A comma list; all by default. Divergence, bounds, alignment and deadlock are always checked",
              [](Options& o, Text v, Folder) { o.settings.checks = runtime::parse_checks(v); }},
    OptionRow{"--claims", "verify|replace|ignore", Scope::Execute,
              "For a kernel that claims to equal a built-in; verify by default",
              [](Options& o, Text v, Folder) {
                  o.settings.claims = runtime::parse_choice<runtime::Claims>(v, runtime::claims_names);
              }},
    OptionRow{"--suppress", "RULE", Scope::Execute,
              "Accept findings: KIND [kernel=NAME] [object=NAME] [at=FILE[:LINE]]",
              [](Options& o, Text v, Folder) { o.suppressions.push_back(report::parse_suppression(v)); }},
    OptionRow{"--suppressions", "FILE", Scope::Execute, "A file of such rules", add_suppressions},
    OptionRow{"--max-findings", "N", Scope::Run, "Show no more findings than this",
              [](Options& o, Text v, Folder) { o.max_findings = parse_between(v, 1, UINT32_MAX); }},
    OptionRow{"--threads", "N", Scope::Execute, "Host threads; all by default",
              [](Options& o, Text v, Folder) {
                  o.settings.threads = static_cast<unsigned>(parse_between(v, 1, runtime::max_threads));
              }},
    OptionRow{"--seed", "N", Scope::Execute,
              "Shuffles the order of groups and items, and seeds random:N; 0, the default, keeps them in order",
              [](Options& o, Text v, Folder) { o.settings.seed = parse_count(v); }},
    OptionRow{"--data-seed", "N", Scope::Execute, "Seeds random:N in place of --seed",
              [](Options& o, Text v, Folder) { o.data_seed = parse_count(v); }},
    OptionRow{"--schedules", "N", Scope::Execute,
              "Try this many seeds on the same data; each must give the result of the first",
              [](Options& o, Text v, Folder) { o.schedules = parse_between(v, 1, max_schedules); }},
    OptionRow{"--timeout", "SECONDS", Scope::Execute, "Stop after this long, and say where the items were",
              [](Options& o, Text v, Folder) { o.timeout = parse_amount(v); }},
    OptionRow{"--repeat", "N", Scope::Run, "Launch N times from the same inputs, and report the median time",
              [](Options& o, Text v, Folder) { o.repeat = parse_between(v, 1, max_repeat); }},
    OptionRow{"--format", "text|json|sarif", Scope::Run, "The form of standard output",
              [](Options& o, Text v, Folder) { o.format = parse_format(v); }},
    OptionRow{"--report", "FILE.html", Scope::Run, "Also write a page that shows the findings and the profile",
              set_report},
    OptionRow{"--profile", nullptr, Scope::Run,
              "Count instructions, active lanes, barriers and bytes for each source line",
              [](Options& o, Text, Folder) { o.settings.is_profiled = true; }},
};

} // namespace

Format parse_format(std::string_view text) { return parse_choice<Format>(text, format_names); }

Assignment parse_spec(std::string_view text, Folder folder) {
    Assignment assignment = parse_assignment(text);
    assignment.value = with_folder(assignment.value, folder);
    return assignment;
}

void apply_options(Options& options, const std::vector<Given>& given_options, Folder folder) {
    const Given* extent = nullptr;
    for (const Given& given : given_options) {
        const std::string_view name = given.row->name;
        if (name == "--groups" || name == "--global-size" || name == "--ndrange") {
            if (extent != nullptr && extent->row != given.row)
                throw BadInput(fmt::format("give {} or {}, not both", extent->row->name, name));
            extent = &given;
        }
        with_context(fmt::format("{} {}: ", name, given.value),
                     [&] { given.row->apply(options, given.value, folder); });
    }
}

ir::Range range_for(const Options& options, const ir::Kernel& kernel) {
    runtime::Shape shape = options.shape;
    if (!options.has_sub_group_size && kernel.required_sub_group_size != 0)
        shape.sub_group_size = kernel.required_sub_group_size;
    return runtime::make_range(shape, kernel.required_group_size);
}

std::span<const OptionRow> option_table() { return table; }

std::vector<std::string> annotations(std::string_view source, std::string_view key) {
    std::vector<std::string> texts;
    for (std::string_view line : ir::lines_of(source)) {
        line = trim(line);
        if (!line.starts_with("//") && !line.starts_with(';')) continue;
        line = trim(line.substr(line[0] == ';' ? 1 : 2));
        if (line.starts_with(key) && line.substr(key.size()).starts_with(':'))
            texts.emplace_back(trim(line.substr(key.size() + 1)));
    }
    return texts;
}

namespace {

Given captured(const runtime::CapturedOption& option) {
    const auto* row =
        std::ranges::find(table, option.first, [](const OptionRow& any) { return std::string_view(any.name); });
    if (row == table.end()) throw BadInput(fmt::format("'{}' is no option", option.first));
    return {row, option.second};
}

bool is_text(const ir::CompileRequest& request) {
    return request.language != ir::Language::Spirv && request.source.find('\0') == std::string::npos;
}

Options load_source(const std::string& path) {
    Options options{.request = runtime::read_request(path)};
    // A module may hold the source that it was made from, comments and all.
    const std::string text = options.comments = is_text(options.request) ? options.request.source : "";
    const fs::path folder = fs::path(path).parent_path();
    const auto capture = with_context(fmt::format("in '{}': ", path), [&] {
        const auto all = runtime::captured_options(text);
        for (const runtime::CapturedOption& option : all.value_or(std::vector<runtime::CapturedOption>{}))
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

} // namespace

Options load_options(const std::string& path, const std::vector<Given>& given) {
    Options options = runtime::extension_of(path) == ".sim" ? load_sim(path) : load_source(source_in(path));

    // The comment's arguments are for the kernel that it names.
    const auto names_other_kernel = [&](const Given& option) {
        return option.row->name == std::string_view("--kernel") && !options.kernel.empty() &&
               option.value != options.kernel;
    };
    if (std::ranges::any_of(given, names_other_kernel)) {
        options.arguments = options.types = options.traits = options.saved = options.expected = {};
        options.printed.clear();
    }
    apply_options(options, given, {});
    for (const std::string& other : options.linked) options.request.linked.push_back(load_source(other).request);
    const ir::Language language = options.request.language;
    if (language == ir::Language::Cpp && !(options.linked.empty() && options.request.flags.empty()))
        throw BadInput("--link and --build-option are not for C++");
    if (language != ir::Language::Spirv && language != ir::Language::SpirvAssembly &&
        !options.request.specializations.empty())
        throw BadInput("--spec-const is for SPIR-V");
    // A macro that is defined again keeps its last value, without a warning.
    std::vector<std::string>& defines = options.request.defines;
    const auto macro = [](const std::string& define) { return define.substr(0, define.find('=')); };
    for (auto define = defines.begin(); define != defines.end();)
        define =
            std::ranges::count(define, defines.end(), macro(*define), macro) > 1 ? defines.erase(define) : define + 1;
    return options;
}

} // namespace ki::cli
