// The suite's cases of the memory model.
#include "conformance/commands.hpp"
#include "protocol/messages.hpp"
#include "suite/litmus/tests.hpp"

namespace ki::test {

using namespace conformance;
using litmus::Result;

TEST_CASE("the model of the litmus tests gives the verdicts of C++20") {
    const auto verdict = [](const std::string& name, const Result& result) -> std::string {
        const std::vector<litmus::NamedTest> tests = litmus::all_tests();
        const auto test = std::ranges::find(tests, name, &litmus::NamedTest::name);
        REQUIRE(test != tests.end());
        const litmus::Allowed allowed = litmus::allowed_results(test->test);
        REQUIRE(allowed.all.begin()->size() == result.size());
        if (allowed.sequential.contains(result)) return "sequential";
        return allowed.all.contains(result) ? "weak" : "forbidden";
    };
    const std::vector<std::tuple<std::string, Result, std::string>> rows{
        {"message-passing/relaxed", {0, 1, 1, 1}, "sequential"},
        {"message-passing/relaxed", {1, 0, 1, 1}, "weak"},
        {"message-passing/relaxed", {1, 2, 1, 1}, "forbidden"},
        {"message-passing/release_acquire", {1, 0, 1, 1}, "forbidden"},
        {"message-passing/fences", {1, 0, 1, 1}, "forbidden"},
        {"message-passing/fences", {0, 0, 1, 1}, "sequential"},
        {"message-passing/plain_data", {1, 0, 1, 1}, "forbidden"},
        {"message-passing/plain_data", {0, 1, 1, 1}, "sequential"},
        {"message-passing/through_an_update", {1, 3, 0, 1, 3}, "forbidden"},
        {"message-passing/through_an_update", {0, 2, 0, 1, 1}, "sequential"},
        {"message-passing/through_a_third_item", {1, 1, 0, 1, 1}, "forbidden"},
        {"message-passing/load_buffering", {1, 1, 1, 1}, "forbidden"},
        {"coherence/read_read", {1, 0, 1, 0}, "forbidden"},
        {"coherence/read_write", {2, 2, 0}, "forbidden"},
        {"coherence/read_write", {2, 1, 0}, "sequential"},
        {"coherence/write_read", {2, 1, 0}, "forbidden"},
        {"coherence/write_write", {2, 1, 2, 0}, "forbidden"},
        {"coherence/write_write", {0, 0, 1, 0}, "forbidden"},
        {"atomicity/two_updates", {0, 0, 2, 0}, "forbidden"},
        {"atomicity/two_updates", {2, 0, 3, 0}, "sequential"},
        {"atomicity/update_and_store", {0, 1, 1, 0}, "forbidden"},
        {"barrier/store_load", {1, 0, 1, 1}, "forbidden"},
        {"barrier/load_store", {0, 1, 1, 1}, "forbidden"},
        {"barrier/store_store", {1, 2}, "forbidden"},
        {"barrier/store_store", {2, 2}, "sequential"},
        {"total-order/store_buffering_relaxed", {0, 0, 1, 1}, "weak"},
        {"total-order/store_buffering", {0, 0, 1, 1}, "forbidden"},
        {"total-order/store_buffering_fences", {0, 0, 1, 1}, "forbidden"},
        {"total-order/store_buffering_fences", {1, 1, 1, 1}, "sequential"},
        {"total-order/two_readers_acquire", {1, 0, 1, 0, 1, 1}, "weak"},
        {"total-order/two_readers", {1, 0, 1, 0, 1, 1}, "forbidden"}};
    for (const auto& [name, result, expected] : rows) {
        INFO(name);
        CHECK(verdict(name, result) == expected);
    }
}

TEST_CASE("weak outcomes are counted, and survive a merge") {
    const Folder folder;
    const std::string file = folder.path("first.json");
    const Json report = conform({"--backend", "emu", "litmus/*/*relaxed", "--rounds", "3", "--sets", "4", "--stride",
                                 "5", "--noise", "3", "--json", file});
    CHECK(report["summary"]["passed"] == 6);
    for (const Json& each : report["backends"][0]["cases"]) {
        std::map<std::string, std::uint64_t> counts;
        for (const Json& outcome : each["outcomes"]) counts[outcome["kind"]] += outcome["count"].get<std::uint64_t>();
        INFO(each.dump());
        CHECK(counts["weak"] > 0);
        CHECK(counts["weak"] + counts["sequential"] == 3 * 4 * 32);
    }
    CHECK(conform({"--merge", file}) == report);
    CHECK(has(ki_emu({"conform", "--merge", file}).output,
              " of 384  litmus/message-passing/relaxed/group-local: r0=1 r1=0"));
}

TEST_CASE("a dropped fence gives a forbidden outcome, and the command that reruns it keeps the stress") {
    const Json report = conform({"--backend", "mutant:fence-dropped", "litmus/*/fences", "--rounds", "3"});
    CHECK(report["summary"]["failed"] == 3);
    const Json& first = report["backends"][0]["cases"][0];
    CHECK(has(first["message"], "the forbidden outcome r0=1 r1=0 in "));
    CHECK(first["rerun"].get<std::string>().ends_with(" --rounds 3"));
}

TEST_CASE("a wait that stalls is in the profile of progress, and is no failure") {
    const support::ProcessResult result =
        ki_emu({"conform", "--backend", "emu", "litmus/progress", "--patience", "100000"});
    CHECK(result.exit_status == 0);
    CHECK(has(result.output, "ends    each group waits for those that have started before it"));
    CHECK(has(result.output, "stalls  16,384 groups wait for each other"));
}

} // namespace ki::test
