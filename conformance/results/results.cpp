// The counts, and JSON.
#include "results/results.hpp"

#include "protocol/messages.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <map>

namespace ki::conformance {
namespace {

Json summary_of(const Counts& counts) {
    return {{"passed", counts[Status::Passed]},
            {"failed", counts[Status::Failed]},
            {"skipped", counts[Status::Skipped]},
            {"expected_failures", counts[Status::ExpectedFailure]}};
}

Json json_for(const Report& report) {
    Json by_clause = Json::array();
    for (const Clause& clause : clauses)
        if (report.counts(&clause).total() > 0)
            by_clause.push_back({{"number", clause.number},
                                 {"name", clause.name},
                                 {"rule", clause.rule},
                                 {"summary", summary_of(report.counts(&clause))}});
    Json cases = Json::array();
    for (const CaseResult& result : report.cases) {
        Json& entry = cases.emplace_back(Json{{"id", result.id},
                                              {"clause", clause_of(result.id)->number},
                                              {"status", status_names.at(static_cast<std::size_t>(result.status))},
                                              {"seconds", result.seconds}});
        if (!result.message.empty()) entry["message"] = result.message;
        for (const Outcome& outcome : result.outcomes)
            entry["outcomes"].push_back({{"outcome", outcome.text},
                                         {"kind", outcome_kind_names.at(static_cast<std::size_t>(outcome.kind))},
                                         {"count", outcome.count}});
        if (!result.source.empty()) entry.update({{"kernel", result.source}, {"rerun", report.rerun_command(result)}});
    }
    Json stress;
    for (const StressOption& option : stress_options) stress[option.name + 2] = report.stress.*option.member;
    return {{"backend", report.backend}, {"description", report.description},
            {"stress", stress},          {"summary", summary_of(report.counts())},
            {"clauses", by_clause},      {"cases", cases}};
}

CaseResult result_in(const Json& entry) {
    const auto* status = std::ranges::find(status_names, entry.at("status").get<std::string>());
    const std::string id = entry.at("id");
    if (status == status_names.end() || clause_of(id) == nullptr)
        throw BadInput("the case '" + id + "' has an unknown clause or status");
    CaseResult result{id, static_cast<Status>(status - status_names.begin()), entry.value("message", ""),
                      entry.value("kernel", ""), entry.value("seconds", 0.0)};
    for (const Json& outcome : entry.value("outcomes", Json::array()))
        result.outcomes.push_back(
            {outcome.at("outcome"),
             support::parse_choice<Outcome::Kind>(outcome.at("kind").get<std::string>(), outcome_kind_names),
             outcome.at("count")});
    return result;
}

} // namespace

Counts Report::counts(const Clause* clause) const {
    Counts counts;
    for (const CaseResult& result : cases)
        if (clause == nullptr || (result.id.starts_with(clause->name) && clause_of(result.id) == clause))
            counts.add(result.status);
    return counts;
}

std::string Report::rerun_command(const CaseResult& result) const {
    std::string command =
        fmt::format("ki-emu conform --backend {} {}", support::shell_word(backend), support::shell_word(result.id));
    for (const StressOption& option : stress_options)
        if (result.id.starts_with("litmus/") && stress.*option.member != Stress{}.*option.member)
            command += fmt::format(" {} {}", option.name, stress.*option.member);
    return command;
}

std::vector<std::pair<const CaseResult*, std::size_t>> Report::failed_kernels() const {
    std::vector<std::pair<const CaseResult*, std::size_t>> kernels;
    std::map<std::string, std::size_t> places;
    for (const CaseResult& result : cases) {
        if (result.status != Status::Failed) continue;
        const auto [place, is_new] = places.try_emplace(result.kernel(), kernels.size());
        if (is_new) kernels.emplace_back(&result, 0);
        ++kernels[place->second].second;
    }
    return kernels;
}

std::string render_json(Reports reports, const std::string& error) {
    Counts all;
    Json backends = Json::array();
    for (const Report& report : reports) {
        for (const CaseResult& result : report.cases) all.add(result.status);
        backends.push_back(json_for(report));
    }
    Json object{{"version", results_version},
                {"status", all[Status::Failed] > 0 ? "failed" : "passed"},
                {"summary", summary_of(all)},
                {"backends", backends}};
    if (!error.empty()) object.update({{"status", "error"}, {"error", error}});
    return dumped(object) + "\n";
}

void merge_json(std::vector<Report>& reports, std::string_view text) {
    try {
        const Json object = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
            if (depth > 32) throw BadInput("it is nested too deeply for results");
            return true;
        });
        if (object.at("version") != results_version)
            throw BadInput(
                fmt::format("it has version {}, and this ki-emu reads {}", dumped(object["version"]), results_version));
        if (object.contains("error")) throw BadInput("its run did not finish: " + dumped(object["error"]));
        for (const Json& entry : object.at("backends")) {
            auto report = std::ranges::find(reports, entry.at("backend").get<std::string>(), &Report::backend);
            if (report == reports.end())
                report = reports.insert(report, {entry["backend"], entry.at("description"), {}});
            for (const StressOption& option : stress_options)
                if (entry.contains("stress")) entry["stress"].at(option.name + 2).get_to(report->stress.*option.member);
            for (const Json& each : entry.at("cases"))
                if (CaseResult result = result_in(each);
                    std::ranges::count(report->cases, result.id, &CaseResult::id) == 0)
                    report->cases.push_back(std::move(result));
            std::ranges::stable_sort(report->cases, {}, [](const CaseResult& result) { return clause_of(result.id); });
        }
    } catch (const Json::exception& error) {
        throw BadInput(std::string("it is not the JSON of ki-emu conform: ") + error.what());
    }
}

} // namespace ki::conformance
