#include "report/profile.hpp"

#include "report/phrases.hpp"

#include <fmt/color.h>

#include <algorithm>
#include <functional>

namespace ki::report {
namespace {

constexpr std::size_t max_source_width = 80;

struct Column {
    std::array<std::string, 2> heading; ///< On two lines.
    std::function<std::string(const Work&)> cell;
    std::size_t width = 0;
};

std::string bytes_text(std::uint64_t bytes) {
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
    if (bytes < 1024) return bytes == 0 ? "" : fmt::format("{} B", bytes);
    auto amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{:.1f} {}", amount, units.at(unit));
}

/// Columns that would be empty are left out.
std::vector<Column> columns_of(const Profile& profile) {
    // Rounded down, so that 100% means all.
    const auto percent = [](const Work& work) {
        return fmt::format("{}%", static_cast<int>(100 * work.active_share()));
    };
    const Work total = profile.total();
    std::vector<Column> columns{
        {{"", "instructions"}, [](const Work& work) { return std::to_string(work.instructions); }}};
    if (profile.has_lanes && total.lanes != 0) columns.push_back({{"lanes", "active"}, percent});
    columns.push_back(
        {{"", "barriers"}, [](const Work& work) { return work.barriers == 0 ? "" : std::to_string(work.barriers); }});
    for (std::size_t space = 0; space < ir::space_names.size(); ++space) {
        const std::string name(ir::space_names.at(space));
        columns.push_back({{name, "read"}, [space](const Work& work) { return bytes_text(work.read[space]); }});
        columns.push_back({{name, "written"}, [space](const Work& work) { return bytes_text(work.written[space]); }});
    }
    std::erase_if(columns, [&](const Column& column) { return column.cell(total).empty(); });
    for (Column& column : columns) {
        column.width = std::max({column.heading[0].size(), column.heading[1].size(), column.cell(total).size()});
        for (const Profile::File& file : profile.files)
            for (const auto& [line, work] : file.lines) column.width = std::max(column.width, column.cell(work).size());
    }
    return columns;
}

} // namespace

Work Profile::total() const {
    Work sum;
    for (const File& file : files)
        for (const auto& [line, work] : file.lines) sum.add(work);
    return sum;
}

Profile make_profile(const Subject& subject, std::span<const Work> by_site, bool has_lanes,
                     std::span<const findings::Obstacle> obstacles) {
    std::map<std::uint32_t, Profile::File> files;
    // Also the files that this launch did not get to, so that all launches of a kernel have the same.
    for (const ir::Site& site : subject.kernel.sites)
        if (!files.contains(site.file)) files[site.file].source = subject.program.files[site.file];
    files.try_emplace(ir::none);
    for (std::size_t id = 0; id < by_site.size(); ++id) {
        if (by_site[id].instructions == 0) continue;
        if (id == subject.kernel.sites.size()) files[ir::none].lines[0].add(by_site[id]);
        else files[subject.kernel.sites[id].file].lines[subject.kernel.sites[id].line].add(by_site[id]);
    }
    Profile profile{.kernel = subject.kernel.name, .has_lanes = has_lanes};
    for (auto& [id, file] : files) profile.files.push_back(std::move(file));
    for (const auto& [site, what] : obstacles) {
        std::string text(what);
        if (site != ir::none)
            text += fmt::format(" at {}:{}", subject.program.files[subject.kernel.sites[site].file].path,
                                subject.kernel.sites[site].line);
        if (std::ranges::count(profile.no_native_code_for, text) == 0) profile.no_native_code_for.push_back(text);
    }
    return profile;
}

void add_profile(std::vector<Profile>& profiles, Profile profile) {
    const auto same = std::ranges::find_if(profiles, [&](const Profile& other) {
        return other.kernel == profile.kernel &&
               std::ranges::equal(other.files, profile.files, {}, &Profile::File::source, &Profile::File::source);
    });
    if (same == profiles.end()) {
        profiles.push_back(std::move(profile));
        return;
    }
    same->launches += profile.launches;
    same->has_lanes &= profile.has_lanes;
    for (std::size_t i = 0; i < profile.files.size(); ++i)
        for (const auto& [line, work] : profile.files[i].lines) same->files[i].lines[line].add(work);
}

std::string render_text(const Profile& profile, bool colour) {
    const std::vector<Column> columns = columns_of(profile);
    const auto row = [&](const std::function<std::string(const Column&)>& cell, const std::string& line,
                         const std::string& source) {
        std::string text;
        for (const Column& column : columns) text += fmt::format("{:>{}}  ", cell(column), column.width);
        text += fmt::format("{:>5}{}{}", line, source.empty() ? "" : " | ", source);
        return text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
    };
    const auto heading = [](std::size_t part) {
        return [part](const Column& column) { return column.heading.at(part); };
    };
    const auto cells = [](const Work& work) { return [&work](const Column& column) { return column.cell(work); }; };
    const auto bold = [&](const std::string& text) {
        return colour ? fmt::format(fmt::emphasis::bold, "{}", text) : text;
    };

    std::string text = bold(fmt::format("profile of kernel {}{}\n", profile.kernel,
                                        profile.launches == 1 ? "" : fmt::format(", {} launches", profile.launches)));
    for (const auto& [source, work_by_line] : profile.files) {
        if (!work_by_line.empty()) text += bold(row(heading(0), "", "") + row(heading(1), "line", source.path));
        const std::vector<std::string_view> lines = support::lines_of(source.text);
        for (const auto& [line, work] : work_by_line)
            text += row(cells(work), line == 0 ? "none" : std::to_string(line),
                        line - 1 < lines.size() ? shortened(lines[line - 1], max_source_width) : "");
    }
    text += bold(row(cells(profile.total()), "total", ""));
    for (const std::string& obstacle : profile.no_native_code_for) text += "no native code for " + obstacle + "\n";
    return profile.has_lanes ? text : text + std::string(why_no_lanes) + "\n";
}

} // namespace ki::report
