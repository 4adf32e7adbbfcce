// --format sarif
#include "support.hpp"

#include <nlohmann/json.hpp>

using namespace ki::test;

namespace {

using Json = nlohmann::json;

Json run_in(const ki::support::ProcessResult& result, int exit_status) {
    CHECK(result.exit_status == exit_status);
    const Json log = Json::parse(result.output);
    CHECK(log.at("version") == "2.1.0");
    return log.at("runs").at(0);
}

Json sarif_of(std::vector<std::string> words, int exit_status) {
    words.insert(words.begin(), {"run", "--format", "sarif"});
    return run_in(ki_emu(words), exit_status);
}

} // namespace

TEST_CASE("SARIF has the fault as a result's location, and the other labels as related ones") {
    const auto in_source_folder = ki::support::run(
        {.command = {"env", "-C", KI_SOURCE_DIR, KI_EMU_PROGRAM, "run", "examples/early_return.cl", "--format=sarif"}});
    Json run = run_in(in_source_folder, 1);
    REQUIRE(run["results"].size() == 1);
    Json result = run["results"][0];
    CHECK(result["ruleId"] == "barrier-divergence");
    CHECK(run["tool"]["driver"]["rules"][result["ruleIndex"].get<std::size_t>()]["id"] == "barrier-divergence");
    Json place = result["locations"][0]["physicalLocation"];
    CHECK(place["artifactLocation"]["uri"] == "examples/early_return.cl");
    CHECK(run["originalUriBaseIds"].contains(place["artifactLocation"]["uriBaseId"]));
    CHECK(place["region"] == Json{{"startLine", 12}, {"startColumn", 5}, {"endColumn", 33}});
    REQUIRE(result["relatedLocations"].size() == 2);
    CHECK(result["relatedLocations"][0]["message"]["text"] == "items 5-7 left the kernel");
    CHECK(run["invocations"][0]["executionSuccessful"] == true);

    CHECK(sarif_of({KI_SOURCE_DIR "/examples/reduce.cl"}, 0)["results"] == Json::array());
    CHECK_FALSE(sarif_of({"no such file.cl"}, 2).contains("results"));
}

TEST_CASE("SARIF encodes its URIs, and counts columns in UTF-16") {
    const Folder folder;
    const std::string path = folder.write("a#1%.cl", "kernel void k(global int *a) {\n/*é😀\xff*/ a[9] = 1;\n}");
    Json run = sarif_of({path, "--group-size", "1", "--arg", "a=zeros:1"}, 1);
    CHECK(run["columnKind"] == "utf16CodeUnits");
    Json place = run["results"][0]["locations"][0]["physicalLocation"];
    const std::string uri = place["artifactLocation"]["uri"];
    CHECK(has(uri, "ki-emu%20t%C3%A9st%20"));
    CHECK(uri.ends_with("/a%231%25.cl"));
    CHECK(place["region"]["startColumn"] == 10);
}

TEST_CASE("SARIF has errors and time-outs as notifications") {
    const auto failure_in = [](Json run) {
        CHECK(run["invocations"][0]["executionSuccessful"] == false);
        REQUIRE(run["invocations"][0]["toolExecutionNotifications"].size() == 1);
        return run["invocations"][0]["toolExecutionNotifications"][0];
    };
    CHECK(has(failure_in(sarif_of({"missing{0}.cl"}, 2))["message"]["text"], "missing{{0}}.cl"));
    CHECK(has(failure_in(sarif_of({"a.cl", "--no-such-option"}, 2))["message"]["text"], "--no-such-option"));

    const Folder folder;
    const std::string path =
        folder.write("k.cl", "kernel void k(global uint *a) {\n    for (uint i = 0; i != 1; i += 2) a[0] = i;\n}");
    // The first run leaves the time-out nothing to compile.
    ki_emu({"disasm", path});
    Json stop = failure_in(sarif_of({path, "--group-size", "1", "--arg", "a=0", "--timeout", "1"}, 3));
    CHECK(has(stop["message"]["text"], "timed out"));
    CHECK(stop["locations"][0]["physicalLocation"]["region"]["startLine"] == 2);
}
