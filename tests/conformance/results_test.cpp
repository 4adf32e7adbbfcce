// What `ki-emu conform` says, and how it copes with back ends that misbehave.
#include "conformance/commands.hpp"
#include "protocol/messages.hpp"
#include "results/expectations.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace ki::test {
namespace {

using namespace conformance;

constexpr const char* broken = "mutant:global-ids-from-one";

/// The emulator, except that `action` takes the place of the first launch of all.
std::string misbehaving(const Folder& folder, const std::string& action) {
    const std::string server = std::filesystem::path(KI_EMU_PROGRAM).replace_filename("ki-conform");
    const std::string script = fmt::format(R"sh(exec 3>&1
while IFS= read -r line; do
    case $line in *'"op":"launch"'*) if mkdir "$0.once" 2>/dev/null; then {}; fi;; esac
    printf '%s\n' "$line"
done | {} serve emu)sh",
                                           action, support::shell_word(server));
    return "exec:sh " + support::shell_word(folder.write("backend.sh", script));
}

std::string refusal_of(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "conform");
    const support::ProcessResult result = ki_emu(arguments);
    CHECK(result.exit_status > 1);
    return result.errors;
}

} // namespace

TEST_CASE("a failed case shows its clause, wrong elements, kernel and a command that reruns it") {
    const support::ProcessResult result = ki_emu({"conform", "--backend", broken, "3.1"});
    CHECK(result.exit_status == 1);
    for (const char* part :
         {"FAIL index/ids/", "clause 3.1: Ids count from 0", ", expected ", "item ", "| KERNEL k(",
          "rerun: ki-emu conform --backend mutant:global-ids-from-one index/ids/", "3.1   index/ids"})
        CHECK((has(result.output, part) ? part : result.output) == part);
    const std::string failures = failures_in(conform({"--backend", broken, "3.1"}));
    const Json again = conform({"--backend", broken, failures.substr(0, failures.find(':'))});
    CHECK(again["summary"] == Json({{"passed", 0}, {"failed", 1}, {"skipped", 0}, {"expected_failures", 0}}));
}

TEST_CASE("a crash, hang or garbled reply fails one case, and the run goes on") {
    const std::vector<std::pair<std::string, std::string>> faults{
        {"echo dying >&2; kill -KILL 0", "a crash during 'launch': it ended with the signal 'Killed'\ndying"},
        {"sleep 1000", "a hang during 'launch': no answer in 5 s"},
        {"echo nonsense >&3; continue", "a malformed reply during 'launch'"}};
    for (const auto& [action, message] : faults) {
        const Folder folder;
        const Json report = conform({"--backend", misbehaving(folder, action), "--timeout", "5", "--jobs", "1", "3.3"});
        INFO(failures_in(report));
        CHECK(has(failures_in(report), message));
        CHECK(report["summary"]["failed"] == 1);
        CHECK(report["summary"]["passed"] == 3);
    }
}

TEST_CASE("expected failures do not fail a run") {
    const Folder folder;
    const std::string file = folder.path("expected.txt");
    const Json first = conform({"--backend", broken, "3", "--write-expected-failures", file});
    const Json second = conform({"--backend", broken, "3", "--expected-failures", file});
    CHECK(first["status"] == "failed");
    CHECK(second["status"] == "passed");
    CHECK(second["summary"]["expected_failures"] == first["summary"]["failed"]);
    const support::ProcessResult fixed = ki_emu({"conform", "--backend", "emu", "3", "--expected-failures", file});
    CHECK(fixed.exit_status == 0);
    CHECK(has(fixed.output, "passed: though listed as expected to fail"));

    folder.write("expected.txt", "\xEF\xBB\xBFversion 1\r\n\r\nindex  # all of them\r\n");
    CHECK(conform({"--backend", broken, "3", "--expected-failures", file})["summary"] == second["summary"]);
    CHECK(has(error_of([] { parse_expectations("version 2\n"); }), "version"));
}

TEST_CASE("the expected failures of other runtimes name cases that exist") {
    for (const auto& file : std::filesystem::directory_iterator(KI_SOURCE_DIR "/conformance/expected")) {
        std::vector<std::string> arguments = parse_expectations(support::read_file(file.path(), 1U << 20U));
        arguments.emplace_back("--list");
        CHECK(conform(arguments).value("error", "").empty());
    }
}

TEST_CASE("shards merge into the results of a whole run") {
    const Folder folder;
    for (const char* shard : {"1", "2"})
        conform({"--backend", broken, "3", "--shard", shard + std::string("/2"), "--json", folder.path(shard)});
    const Json merged = conform({"--merge", folder.path("1"), "--merge", folder.path("2")});
    CHECK(merged["backends"][0]["clauses"] == conform({"--backend", broken, "3"})["backends"][0]["clauses"]);
}

TEST_CASE("results of version 1 are read") {
    std::vector<Report> reports;
    merge_json(reports, R"({"version": 1, "backends": [{"backend": "b", "description": "d", "cases": [
        {"id": "flow/loops/a/u32/2-of-4", "status": "expected_failure", "message": "m", "kernel": "k"}]}]})");
    CHECK(reports.at(0).counts()[Status::ExpectedFailure] == 1);
    CHECK(reports.at(0).cases.at(0).message == "m");
}

TEST_CASE("what a back end says stays text in XML and HTML") {
    const std::string hostile = "</script><b a=\"1\">&\x01\xFF";
    const std::vector<Report> reports{
        {"exec:" + hostile, hostile, {{"flow/loops/a/u32/2-of-4", Status::Failed, hostile, hostile}}},
        {"emu", "", {{"flow/loops/a/u32/2-of-4", Status::Skipped, hostile}}}};
    for (const std::string& text : {render_junit(reports), render_html(reports)}) {
        CHECK(has(text, "&#60;/script&#62;&#60;b a=&#34;1&#34;&#62;&#38;"));
        CHECK_FALSE(has(text, "<b a"));
        CHECK(text.find_first_of("\x01\xFF") == std::string::npos);
    }
    const support::ProcessResult parsed =
        support::run({.command = {"python3", "-c",
                                  "import sys, xml.etree.ElementTree as E; print(E.parse(sys.stdin).getroot().tag)"},
                      .input = render_junit(reports)});
    CHECK(parsed.output == "testsuites\n");
}

TEST_CASE("mistakes in the options of conform are named") {
    const Folder folder;
    CHECK(has(refusal_of({}), "--backend is missing"));
    CHECK(has(refusal_of({"--backend", "gpu"}), "'gpu' is no back end"));
    CHECK(has(refusal_of({"--backend", "mutant:none"}), "barrier-does-nothing"));
    CHECK(has(refusal_of({"--backend", "opencl:no such platform"}), "does not start"));
    CHECK(has(refusal_of({"--backend", "exec:echo '{\"version\": 9}'; cat"}), "protocol version 9"));
    CHECK(has(refusal_of({"--backend", "emu", "--shard", "4/3"}), "--shard takes I/N"));
    CHECK(has(refusal_of({"--backend", "emu", "--json", folder.path("no/such.json")}), folder.path("no")));
    CHECK(has(refusal_of({"--merge", folder.write("a.json", "[1]")}), "it is not the JSON of ki-emu conform"));
}

} // namespace ki::test
