#include "ki-emu/replay.hpp"

#include "ki-emu/sim.hpp"
#include "runtime/process.hpp"
#include "runtime/sizes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ki::cli {

using runtime::shell_word;

std::string replay_command(const Options& options, const ir::Range& range, const std::vector<Assignment>& arguments) {
    std::string command =
        "ki-emu run " + shell_word(options.sim_path.empty() ? options.request.path : options.sim_path);
    const auto add = [&](const char* name, const std::string& value) {
        if (!value.empty()) command += fmt::format(" {} {}", name, shell_word(value));
    };
    const auto unless_zero = [](auto number) { return number == 0 ? std::string() : fmt::format("{}", number); };

    add("--kernel", options.kernel);
    for (const std::string& define : options.request.defines) add("-D", define);
    for (const std::string& path : options.request.include_paths) add("-I", path);
    add("--std", options.request.standard);
    for (const std::string& flag : options.request.flags) command += " --build-option=" + flag;
    for (const std::string& path : options.linked) add("--link", path);
    for (const ir::Specialization& constant : options.request.specializations)
        add("--spec-const", fmt::format("{}={}", constant.id, constant.value));
    for (const Assignment& type : options.types) add("--type", type.name + "=" + type.value);
    for (const Assignment& header : options.headers) add("--header", header.name + "=" + header.value);
    using Unit = runtime::Shape::Unit;
    const runtime::Shape& shape = options.shape;
    if (shape.unit == Unit::Groups) add("--groups", runtime::sizes_text(range, range.groups()));
    else
        add(shape.unit == Unit::Items ? "--global-size" : "--ndrange", fmt::format("{}", fmt::join(shape.extent, ",")));
    if (shape.padding != runtime::Shape{}.padding)
        add("--padding", std::string(padding_names.at(static_cast<std::size_t>(shape.padding))));
    if (shape.sub_group_size != runtime::Shape{}.sub_group_size)
        add("--sub-group-size", std::to_string(shape.sub_group_size));
    add("--group-size", runtime::sizes_text(range, range.group_size));
    if (range.offset != ir::Index{}) add("--global-offset", runtime::sizes_text(range, range.offset));
    for (const Assignment& argument : arguments)
        if (!argument.name.empty() && !argument.value.starts_with(sim_spec_mark))
            add("--arg", argument.name + "=" + argument.value);
    for (const Assignment& trait : options.traits) add("--buffer", trait.name + "=" + trait.value);
    for (const Assignment& expected : options.expected) add("--expect", expected.name + "=" + expected.value);
    add("--rtol", unless_zero(options.rtol));
    add("--atol", unless_zero(options.atol));
    for (const std::string& name : options.printed) add("--print", name);
    add("--seed", unless_zero(options.settings.seed));
    if (options.seed_of_data() != options.settings.seed) add("--data-seed", std::to_string(options.seed_of_data()));
    if (options.settings.threads == 1 && options.settings.seed != 0) add("--threads", "1");
    if (options.settings.claims != runtime::Settings{}.claims)
        add("--claims", std::string(runtime::claims_names.at(static_cast<std::size_t>(options.settings.claims))));
    if (const check::Selection checks = options.settings.checks; checks != check::Selection{})
        add("--check", checks.races ? "races" : (checks.uninit ? "uninit" : "basic"));
    if (options.settings.engine != runtime::Settings{}.engine)
        add("--engine", std::string(name(options.settings.engine)));
    return command;
}

} // namespace ki::cli
