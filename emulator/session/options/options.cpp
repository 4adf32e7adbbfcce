// Sets options from each place that they come from, by their table.
#include "session/options/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::session {

ir::Range range_for(const Options& options, const ir::Kernel& kernel) {
    runtime::LaunchSizes sizes = options.sizes;
    sizes.sub_group_size = options.sub_group_size(kernel.required_sub_group_size);
    return runtime::make_range(sizes, kernel.required_group_size);
}

std::string OptionRow::variable() const {
    std::string text = "KI_EMU";
    for (const char letter : name.substr(1)) text += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
    return text;
}

void apply_options(Options& options, const std::vector<Given>& given_options, const std::filesystem::path& folder) {
    const Given* extent = nullptr;
    for (const Given& given : given_options) {
        const std::string_view name = given.row->name;
        if (name == "--groups" || name == "--global-size" || name == "--ndrange") {
            if (extent != nullptr && extent->row != given.row)
                throw BadInput(fmt::format("give {} or {}, not both", extent->row->name, name));
            extent = &given;
        }
        with_context(fmt::format("{} {}: ", name, given.value), [&] { given.row->set(options, given.value, folder); });
    }
}

Options options_from_environment() {
    Options options;
    for (const OptionRow& row : option_table()) {
        const char* text = row.is_for(OptionRow::Driver) ? std::getenv(row.variable().c_str()) : nullptr;
        if (text == nullptr) continue;
        for (const std::string_view value :
             (row.form & OptionRow::List) != 0 ? support::split(text, '\n') : std::vector<std::string_view>{text})
            if (!value.empty())
                with_context(fmt::format("{}={}: ", row.variable(), value),
                             [&] { row.set(options, std::string(value), {}); });
    }
    if (const char* folder = std::getenv(results_variable)) options.results = folder;
    return options;
}

Options options_from_fields(const backend_options& fields) {
    Options options;
    for (const OptionRow& row : option_table())
        for (const std::string& value : row.field.get == nullptr ? Values() : row.field.get(fields))
            with_context(fmt::format("{} = {}: ", row.field.names, value), [&] { row.set(options, value, {}); });
    return options;
}

std::vector<Given> options_to_repeat(Options options, const ir::Range& range) {
    const auto listed = [&](const ir::Index& size) {
        return std::vector(size.begin(), size.begin() + range.dimensions);
    };
    runtime::LaunchSizes& sizes = options.sizes;
    if (sizes.unit == runtime::LaunchSizes::Unit::Groups) sizes.extent = listed(range.groups());
    else if (sizes.extent.empty()) sizes.extent = listed(range.global_size);
    sizes.group_size = listed(range.group_size);
    if (range.offset == ir::Index{}) sizes.offset.clear();
    else sizes.offset = listed(range.offset);
    std::vector<Given> given;
    for (const OptionRow& row : option_table())
        for (std::string& value : row.get == nullptr ? Values() : row.get(options))
            given.push_back({&row, std::move(value)});
    return given;
}

} // namespace ki::session
