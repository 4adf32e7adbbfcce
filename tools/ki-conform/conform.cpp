#include "ki-conform/commands.hpp"
#include "ki-emu/watch.hpp"
#include "protocol/messages.hpp"
#include "reports/bug_report.hpp"
#include "results/expectations.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/scalars.hpp"
#include "suite/runner.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ki::conformance {
namespace {

using Lists = std::vector<std::vector<const Case*>>;

Shard parse_shard(const std::string& text) {
    const std::vector<std::string_view> parts = support::split(text, '/');
    const Shard shard = with_context("--shard: ", [&] {
        return parts.size() == 2 ? Shard{support::parse_count(parts[0]), support::parse_count(parts[1])} : Shard{0, 0};
    });
    if (shard.count == 0 || shard.index > shard.count)
        throw BadInput("--shard takes I/N, with I from 1 to N or from 0 to N - 1");
    return shard;
}

template <class Parse> auto parse_file(const std::string& path, Parse parse) {
    const std::string text = support::read_text(path);
    return with_context("in '" + path + "': ", [&] { return parse(text); });
}

void list(const Lists& lists, bool is_json) {
    Json ids = Json::array();

    for (const auto& cases : lists) {
        for (const Case* each : cases) {

            if (is_json)
                ids.push_back({{"id", each->id}, {"clause", clause_of(each->id)->number}, {"kernel", each->source()}});
            else fmt::print("{}\n", each->id);
        }
    }
    if (is_json) fmt::print("{}\n", dumped({{"version", results_version}, {"cases", ids}}));
}

std::string rendered(Reports reports, const std::string& format) {
    if (format == "json") return render_json(reports, cli::was_interrupted() ? "interrupted" : "");
    if (format == "junit") return render_junit(reports);
    return format == "html" ? render_html(reports) : render_text(reports);
}

Report run_with_progress(const Connection& connection, const Lists& lists, const ConformOptions& options) {
    std::size_t total = 0;
    for (const auto& cases : lists) total += cases.size();
    Counts counts;
    Progress progress;
    return run_cases(connection, lists, options.jobs, options.stress, [&](const CaseResult& result) {
        counts.add(result.status);
        progress.show(
            fmt::format("{} of {} cases, {} failed: {}", counts.total(), total, counts.failures(), result.id));
    });
}

void write_reports(const std::filesystem::path& folder, const Report& report) {
    for (const auto& [result, count] : report.failed_kernels()) {
        std::string name = result->kernel();
        std::ranges::replace(name, '/', '-');
        write_report(folder / name, {result->kernel() + " fails",
                                     report.backend,
                                     {.description = report.description, .dialect = report.dialect},
                                     clause_of(result->id),
                                     result->message,
                                     result->source,
                                     result->reproducer,
                                     report.rerun_command(*result)});
    }
}

} // namespace

session::ExitStatus conform(const ConformOptions& options) {
    const bool is_json = options.format == "json";
    const Lists lists = choose_cases(options.patterns, parse_shard(options.shard));
    if (options.lists) {
        list(lists, is_json);
        return session::clean;
    }

    // Mistakes in the options should not cost a long run.
    std::vector<Report> earlier;
    for (const std::string& path : options.merged)
        parse_file(path, [&](const std::string& text) { merge_json(earlier, text); });
    std::vector<Connection> connections;
    for (const std::string& backend : options.backends) {
        connections.push_back(options.connect(backend));
        if (std::ranges::count(options.backends, backend) + std::ranges::count(earlier, backend, &Report::backend) > 1)
            throw BadInput(fmt::format("the back end '{}' is given twice", backend));
    }
    const std::size_t count = earlier.size() + connections.size();
    if (count == 0) throw BadInput("--backend is missing; try --backend emu");
    if (options.expected_failures.size() > count)
        throw BadInput("there are more files of expected failures than back ends");
    if (!options.expectations_file.empty() && count > 1)
        throw BadInput("--write-expected-failures is for one back end");
    if (!options.reports_folder.empty() && (count > 1 || connections.empty()))
        throw BadInput("--reports is for one back end, which is run");
    std::vector<std::vector<std::string>> expected;
    for (const std::string& path : options.expected_failures) expected.push_back(parse_file(path, parse_expectations));
    for (const std::string& path :
         {options.json_file, options.junit_file, options.html_file, options.expectations_file})
        if (!path.empty()) support::check_folder_of(path);
    if (!options.reports_folder.empty()) std::filesystem::create_directories(options.reports_folder);

    std::vector<Report> reports;
    for (const Connection& connection : connections)
        if (!cli::was_interrupted()) reports.push_back(run_with_progress(connection, lists, options));
    reports.insert(reports.end(), earlier.begin(), earlier.end());
    for (std::size_t i = 0; i < std::min(expected.size(), reports.size()); ++i)
        apply_expectations(reports[i], expected[i]);

    const std::string text = rendered(reports, options.format);
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (cli::was_interrupted()) return session::interrupted;
    if (!options.json_file.empty()) support::write_file(options.json_file, render_json(reports));
    if (!options.junit_file.empty()) support::write_file(options.junit_file, render_junit(reports));
    if (!options.html_file.empty()) support::write_file(options.html_file, render_html(reports));
    if (!options.reports_folder.empty()) write_reports(options.reports_folder, reports[0]);
    if (!options.expectations_file.empty())
        support::write_file(options.expectations_file, render_expectations(reports[0]));
    return std::ranges::any_of(reports, [](const Report& report) { return report.counts()[Status::Failed] > 0; })
               ? session::findings
               : session::clean;
}

} // namespace ki::conformance
