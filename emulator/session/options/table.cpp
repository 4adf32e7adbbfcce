#include "session/options/table.hpp"

#include "exec/simd/isa.hpp"
#include "runtime/compiler.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::session {
namespace {

namespace fs = std::filesystem;
using Unit = runtime::LaunchSizes::Unit;
using Text = const std::string&;
using Folder = const fs::path&;
using Current = const Options&;
using Fields = const backend_options&;
using support::parse_amount;
using support::parse_between;
using support::parse_choice;
using support::parse_count;
using support::split;
using support::trim;
using enum OptionRow::User;
using enum OptionRow::Form;

constexpr unsigned compiling = Disasm | Test | Run | Debug;
constexpr unsigned launching = Run | Debug;
constexpr unsigned driving = Exec | Driver;
constexpr unsigned checking = Test | Run | driving;

constexpr std::uint64_t max_repeat = 1'000'000;
constexpr std::uint64_t max_schedules = 10'000;

constexpr std::array<std::string_view, 3> padding_names{"masked", "exit", "run"};
constexpr std::array<std::string_view, 3> format_names{"text", "json", "sarif"};
constexpr std::array<std::string_view, 3> claims_names{"verify", "replace", "ignore"};
constexpr std::array<std::string_view, 3> device_type_names{"gpu", "cpu", "accelerator"};

// ---- Reading values

bool is_on(Text value) { return parse_between(value, 0, 1) == 1; }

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
    options.sizes.unit = unit;
    options.sizes.extent = parse_sizes(value, unit == Unit::Problem);
}

void set_sub_group_sizes(Options& options, Text value, Folder /*folder*/) {
    std::vector<std::uint32_t>& sizes = options.sub_group_sizes = {};
    const auto add = [&](std::uint64_t size) {
        runtime::check_sub_group_size(size);
        if (std::ranges::count(sizes, size) == 0) sizes.push_back(static_cast<std::uint32_t>(size));
    };
    if (value != "all") {
        for (const std::string_view part : split(value, ',')) add(parse_count(part));
        return;
    }
    add(ir::default_sub_group_size);
    for (std::uint32_t size = ir::max_sub_group_size; size > 0; size /= 2) add(size);
}

void set_device(Options& options, Text value, Folder /*folder*/) {
    std::vector<std::string_view> names;
    for (const DeviceProfile& profile : device_profiles) names.push_back(profile.name);
    options.device = &device_profiles.at(support::position_among(value, names));
    options.max_group_size = options.device->max_group_size;
    options.local_memory = options.device->local_memory;
}

void set_checks(Options& options, Text value, Folder /*folder*/) {
    check::Selection& checks = options.settings.checks = {false, false};
    for (const std::string_view check : split(value, ',')) {
        if (check != "basic" && check != "races" && check != "uninit" && check != "all")
            throw BadInput(fmt::format("'{}' is no check; use basic, races, uninit or all", check));
        checks.races |= check == "races" || check == "all";
        checks.uninit |= check == "uninit" || check == "all";
    }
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
    options.request.headers.push_back({header.value, support::read_file(header.name, support::max_text_size)});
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
    if (!ir::is_module(module.language) && !ir::row(module.language).is_binary) throw BadInput("the file is no module");
    options.module = options.request.path = module.path;
    options.request.source = module.source;
    options.request.language = module.language;
}

void add_suppressions(Options& options, Text value, Folder folder) {
    std::ranges::move(findings::read_suppressions(folder / value), std::back_inserter(options.suppressions));
}

/// It is made absolute, since a host program may change its folder.
fs::path output_path(Folder path) {
    support::check_folder_of(path);
    return fs::absolute(path);
}

void set_report(Options& options, Text value, Folder folder) {
    // A kernel or a program that is named here by mistake is not overwritten.
    if (support::extension_of(value) != ".html" && support::extension_of(value) != ".htm")
        throw BadInput("the name must end in .html");
    options.report = output_path(folder / value);
    options.settings.keeps_history = true;
}

// ---- Writing values

template <class T> Values values_of(const T& value) { return {fmt::format("{}", value)}; }
Values values_of(bool value) { return {value ? "1" : "0"}; }
Values values_of(const Values& values) { return values; }
Values values_of(ir::Padding padding) { return values_of(padding_names.at(static_cast<std::size_t>(padding))); }
Values values_of(claims mode) { return values_of(claims_names.at(static_cast<std::size_t>(mode))); }
Values values_of(runtime::EngineKind engine) { return values_of(name(engine)); }
Values values_of(engine_kind engine) { return values_of(static_cast<runtime::EngineKind>(engine)); }

template <std::integral Number> Values values_of(const std::vector<Number>& numbers) {
    return values_of(fmt::to_string(fmt::join(numbers, ",")));
}

Values values_of(check::Selection checks) {
    if (checks.races == checks.uninit) return {checks.races ? "all" : "basic"};
    return {checks.races ? "races" : "uninit"};
}

Values values_of(const std::vector<Assignment>& assignments) {
    Values values;
    for (const auto& [name, value] : assignments) values.push_back(name + "=" + value);
    return values;
}

Values specializations_of(Current options) {
    Values values;
    for (const auto& [id, value] : options.request.specializations) values.push_back(fmt::format("{}={}", id, value));
    return values;
}

template <Unit unit> Values extent_of(Current options) {
    return options.sizes.unit == unit ? values_of(options.sizes.extent) : Values();
}

Values sub_group_sizes_of(Fields fields) {
    std::vector sizes = fields.more_sub_group_sizes;
    sizes.insert(sizes.begin(), fields.sub_group_size);
    return sizes == std::vector{ir::default_sub_group_size} ? Values() : values_of(sizes);
}

template <class T> Values unless(const T& value, const T& usual) {
    return values_of(value) == values_of(usual) ? Values() : values_of(value);
}

#define KI_GET(member) [](Current o) { return unless(o.member, Options().member); }
#define KI_FIELD(member) {#member, [](Fields f) { return unless(f.member, backend_options().member); }}

std::vector<OptionRow> make_table() {
    return {
        {"--kernel", "NAME", compiling, "The kernel, if FILE has several; in C++ also an instance such as scale<float>",
         [](Options& o, Text v, Folder) { o.kernel = v; }, KI_GET(kernel)},
        {"-D", "NAME[=VALUE]", compiling, "Define a macro",
         [](Options& o, Text v, Folder) { o.request.defines.push_back(v); }, KI_GET(request.defines)},
        {"-I", "FOLDER", compiling, "Look for includes there",
         [](Options& o, Text v, Folder f) { o.request.include_paths.push_back(f / v); }, KI_GET(request.include_paths)},
        {"--std", "VERSION", compiling,
         "CL1.0 to CL3.0 (the default); for C++, c++20 (the default) or c++23; for CUDA, c++17 (the default) or "
         "another",
         [](Options& o, Text v, Folder) { o.request.standard = v; }, KI_GET(request.standard)},
        {"--build-option", "OPTION", compiling, "-cl-single-precision-constant, -w or -Werror",
         [](Options& o, Text v, Folder) {
             o.request.flags.emplace_back(ir::compiler_flags.at(support::position_among(v, ir::compiler_flags)));
         },
         KI_GET(request.flags)},
        {"--link", "FILE", compiling, "Link a module, or a source of OpenCL C with the options of its own comments",
         add_linked, KI_GET(linked)},
        {"--spec-const", "ID=VALUE", compiling, "Set a specialisation constant of SPIR-V", add_specialization,
         specializations_of},
        {"--module", "FILE", compiling, "Run this module; the first file then holds only options", set_module,
         KI_GET(module)},
        {"--type", "NAME=TYPE", compiling,
         "The type of a module's parameter or of its elements, such as uint or float4",
         [](Options& o, Text v, Folder) { o.types.push_back(parse_assignment(v)); }, KI_GET(types)},
        {"--header", "FILE=PATH", compiling, "Read FILE where the compiler looks for PATH", add_header,
         KI_GET(headers)},
        {"--no-cache", nullptr, compiling | driving, "Neither read nor write the cache of compiled kernels",
         [](Options& o, Text v, Folder) { o.settings.uses_cache = !is_on(v); }, nullptr, KI_FIELD(no_cache)},

        {"--groups", "X[,Y[,Z]]", launching, "Number of groups; 1 by default", set_extent<Unit::Groups>,
         extent_of<Unit::Groups>},
        {"--global-size", "X[,Y[,Z]]", launching, "Instead: all work-items; a remainder makes a smaller last group",
         set_extent<Unit::Items>, extent_of<Unit::Items>},
        {"--ndrange", "X[,Y[,Z]]", launching, "Instead: a problem size, padded to whole groups",
         set_extent<Unit::Problem>, extent_of<Unit::Problem>},
        {"--padding", "masked|exit|run", launching,
         "Padding items do nothing yet count as present at barriers (the default); leave at once; or run",
         [](Options& o, Text v, Folder) { o.sizes.padding = parse_choice<ir::Padding>(v, padding_names); },
         KI_GET(sizes.padding)},
        {"--sub-group-size",
         "N[,N...]|all",
         checking | Debug,
         fmt::format("A power of two up to {}; by default the kernel's required size, or {}. With several, each must "
                     "give the result of the first",
                     ir::max_sub_group_size, ir::default_sub_group_size),
         set_sub_group_sizes,
         KI_GET(sub_group_sizes),
         {"sub_group_size, more_sub_group_sizes", sub_group_sizes_of}},
        {"--group-size", "X[,Y[,Z]]", launching, "Work-items per group; chosen for you if left out",
         [](Options& o, Text v, Folder) { o.sizes.group_size = parse_sizes(v); }, KI_GET(sizes.group_size)},
        {"--shared-memory", "BYTES", launching, "The dynamic shared memory of a CUDA kernel; 0 by default",
         [](Options& o, Text v, Folder) { o.shared_memory = parse_between(v, 0, runtime::max_local_size); },
         KI_GET(shared_memory)},
        {"--global-offset", "X[,Y[,Z]]", launching, "The global id of the first work-item",
         [](Options& o, Text v, Folder) { o.sizes.offset = parse_sizes(v, true); }, KI_GET(sizes.offset)},
        {"--arg", "NAME=SPEC", launching,
         "One per parameter, by name or position: a value, or zeros:N, iota:N, fill:V:N, random:N, uninit:N, "
         "1,2,3, @FILE.npy, @FILE.bin, local:N, null, alias:NAME, image:ORDER:TYPE:SIZE",
         [](Options& o, Text v, Folder f) { o.arguments.push_back(parse_spec(v, f)); }, KI_GET(arguments)},
        {"--buffer", "NAME=TRAIT", launching,
         "More about a buffer: read-only, write-only, bytes:N, start:N or undefined:@FILE", add_trait, KI_GET(traits)},
        {"--expect", "NAME=SPEC", Run, "Compare a buffer after the run",
         [](Options& o, Text v, Folder f) { o.expected.push_back(parse_spec(v, f)); }, KI_GET(expected)},
        {"--rtol", "X", checking, "Relative tolerance of compared values; 0 by default",
         [](Options& o, Text v, Folder) { o.rtol = parse_amount(v); }, KI_GET(rtol), KI_FIELD(rtol)},
        {"--atol", "X", checking, "Absolute tolerance of compared values; 0 by default",
         [](Options& o, Text v, Folder) { o.atol = parse_amount(v); }, KI_GET(atol), KI_FIELD(atol)},
        {"--print", "NAME", Run, "Show a buffer after the run",
         [](Options& o, Text v, Folder) { o.printed.push_back(v); }, KI_GET(printed)},
        {"--save", "NAME=FILE", Run, "Store a buffer as .npy, or raw if FILE ends in .bin", add_saved},

        {"--seed", "N", checking | Debug,
         "Shuffles the order of groups and items, and seeds random:N; 0, the default, keeps them in order",
         [](Options& o, Text v, Folder) { o.settings.seed = parse_count(v); }, KI_GET(settings.seed), KI_FIELD(seed)},
        {"--data-seed", "N", Test | launching, "Seeds random:N in place of --seed",
         [](Options& o, Text v, Folder) { o.data_seed = parse_count(v); },
         [](Current o) { return unless(o.seed_of_data(), o.settings.seed); }},
        {"--schedules", "N", checking,
         "Try N seeds from --seed on, with the same data and one thread; each must give the result of the first",
         [](Options& o, Text v, Folder) { o.schedules = parse_between(v, 1, max_schedules); }, KI_GET(schedules),
         KI_FIELD(schedules)},
        {"--threads", "N", checking, "Host threads; by default all, or one for a brief launch",
         [](Options& o, Text v, Folder) {
             o.settings.threads = static_cast<unsigned>(parse_between(v, 1, runtime::max_threads));
         },
         // On one thread, a seed gives one order of atomics.
         [](Current o) { return o.settings.threads == 1 && o.settings.seed != 0 ? Values{"1"} : Values(); },
         KI_FIELD(threads)},
        {"--claims", "verify|replace|ignore", checking,
         "For a kernel that claims to equal a built-in; verify by default",
         [](Options& o, Text v, Folder) { o.claims = parse_choice<claims>(v, claims_names); }, KI_GET(claims),
         KI_FIELD(claims)},
        {"--check",
         "basic|races|uninit|all",
         checking | Debug,
         "A comma list; all by default. Divergence, bounds, alignment and deadlock are always checked",
         set_checks,
         KI_GET(settings.checks),
         {"check_races, check_uninitialized",
          [](Fields f) { return values_of(check::Selection{f.check_races, f.check_uninitialized}); }}},
        {"--engine", "auto|native|simd|fiber", checking,
         "Interpret until native code would pay (the default); generate it at once; only interpret; or use the "
         "reference",
         [](Options& o, Text v, Folder) {
             o.settings.engine = parse_choice<runtime::EngineKind>(v, runtime::engine_names);
         },
         KI_GET(settings.engine), KI_FIELD(engine)},
        {"--isa", "NAME", checking | Debug,
         "The instruction set of the SIMD engine and native code: auto (the default), avx512, avx2 or baseline",
         [](Options& o, Text v, Folder) { simd::choose_isa(o.settings.isa = v); }, nullptr, KI_FIELD(isa)},
        {"--no-race-elision", nullptr, checking,
         "Repeat in every group the race checks that the SIMD engine has proved needless",
         [](Options& o, Text v, Folder) { o.settings.elides_race_checks = !is_on(v); }},
        {"--leaks", nullptr, driving, "Report the objects that the program has not released when it exits",
         [](Options& o, Text v, Folder) { o.reports_leaks = is_on(v); }},
        {"--no-fusion", nullptr, driving, "Fuse no built-ins in command buffers",
         [](Options& o, Text v, Folder) { o.fuses = !is_on(v); }},
        {"--timeout", "SECONDS", checking | Debug, "Stop after this long, and say where the items were",
         [](Options& o, Text v, Folder) { o.timeout = parse_amount(v); }, nullptr, KI_FIELD(timeout)},
        {"--repeat", "N", Run, "Launch N times from the same inputs, and report the median time",
         [](Options& o, Text v, Folder) { o.repeat = parse_between(v, 1, max_repeat); }},

        {"--suppress", "RULE", checking | Debug, "Accept findings: KIND [kernel=NAME] [object=NAME] [at=FILE[:LINE]]",
         [](Options& o, Text v, Folder) { o.suppressions.push_back(findings::parse_suppression(v)); }, nullptr,
         KI_FIELD(suppress), List},
        {"--suppressions", "FILE", checking | Debug, "A file of such rules", add_suppressions, nullptr,
         KI_FIELD(suppressions_file), List | Path},
        {"--max-findings", "N", Run | driving, "Show no more findings than this; the exit status stays the same",
         [](Options& o, Text v, Folder) { o.max_findings = parse_between(v, 1, UINT32_MAX); }},
        {"--format", "text|json|sarif", Run | Exec, "The form of standard output; text by default",
         [](Options& o, Text v, Folder) { o.format = parse_format(v); }},
        {"--report",
         "FILE.html",
         Run | driving,
         "Also write a page that shows the findings and the profile",
         set_report,
         nullptr,
         {},
         Path},
        {"--profile", nullptr, Run | driving,
         "Count instructions, active lanes, barriers and bytes for each source line",
         [](Options& o, Text v, Folder) { o.settings.is_profiled = is_on(v); }, nullptr, KI_FIELD(profile)},
        {"--explain", nullptr, driving, "Say in words why a call of the API fails, and what is fused",
         [](Options& o, Text v, Folder) { o.explains_errors = is_on(v); }},
        {"--log",
         "FILE",
         driving,
         "Append reports to this file, in place of standard error",
         [](Options& o, Text v, Folder f) { o.log = output_path(f / v); },
         nullptr,
         {},
         Path},
        {"--json",
         "FILE",
         driving,
         "Also write the findings as JSON",
         [](Options& o, Text v, Folder f) { o.json = output_path(f / v); },
         nullptr,
         {},
         Path},
        {"--capture",
         "FOLDER",
         driving,
         "Save each launch that has a new finding, for 'ki-emu run'",
         [](Options& o, Text v, Folder f) { o.capture = fs::absolute(f / v); },
         nullptr,
         {},
         Path},

        {"--device", "nvidia|amd|intel|apple|mali", checking | Debug,
         "Take the sub-group size and the limits on groups and local memory from such a GPU", set_device,
         [](Current o) { return o.device != nullptr ? values_of(o.device->name) : Values(); }},
        {"--device-type", "gpu|cpu|accelerator", driving, "What the device calls itself; gpu by default",
         [](Options& o, Text v, Folder) { o.device_type = parse_choice<DeviceType>(v, device_type_names); }},
        {"--max-group-size", "N", driving,
         fmt::format("The most work-items in a group; {} by default", Options().max_group_size),
         [](Options& o, Text v, Folder) { o.max_group_size = parse_between(v, 1, ir::max_group_size); }},
        {"--local-memory", "BYTES", driving, fmt::format("Per group; {} by default", Options().local_memory),
         [](Options& o, Text v, Folder) { o.local_memory = parse_between(v, 1024, runtime::max_local_size); }},
        {"--global-memory", "BYTES", driving,
         fmt::format("A buffer may have a quarter of it, and the sum is not held to it; {} GiB by default",
                     Options().global_memory >> 30U),
         [](Options& o, Text v, Folder) {
             o.global_memory = parse_between(v, 1U << 20U, 4 * runtime::max_buffer_size);
         }},
    };
}

} // namespace

Format parse_format(std::string_view text) { return parse_choice<Format>(text, format_names); }

Assignment parse_spec(std::string_view text, Folder folder) {
    Assignment assignment = parse_assignment(text);
    assignment.value = with_folder(assignment.value, folder);
    return assignment;
}

std::span<const OptionRow> option_table() {
    // It is never destroyed, since a host may call the driver while it exits.
    static const auto* const table = new std::vector(make_table());
    return *table;
}

} // namespace ki::session
