// `ki-emu fuzz`.
#include "fuzz/program.hpp"
#include "support.hpp"

#include <nlohmann/json.hpp>

namespace ki::test {
namespace {

nlohmann::json fuzz(const std::string& backend, const std::string& count, const Folder& folder) {
    return nlohmann::json::parse(
        ki_emu({"fuzz", "--backend", backend, "--count", count, "--out", folder.path(), "--format", "json"}).output);
}

} // namespace

TEST_CASE("a seed decides a fuzzed kernel") {
    CHECK(conformance::generate_program(7).source() == conformance::generate_program(7).source());
    CHECK(conformance::generate_program(7).source() != conformance::generate_program(8).source());
}

TEST_CASE("fuzzed kernels are well defined, and agree between the engines and the native route") {
    const Folder folder;
    CHECK(fuzz("emu:fiber", "300", folder)["summary"]["passed"] == 300);
    CHECK(fuzz("native", "10", folder)["summary"]["passed"] == 10);
}

TEST_CASE("a fault is reduced to a small kernel that the emulator runs without a finding") {
    const Folder folder;
    const nlohmann::json tally = fuzz("mutant:barrier-lost-in-branches", "8", folder);
    REQUIRE_FALSE(tally["faults"].empty());
    for (const nlohmann::json& fault : tally["faults"]) {
        CHECK(fault["kind"] == "mismatch");
        CHECK(fault["lines"] < 25);
        const support::ProcessResult rerun = ki_emu({"run", fault["file"]});
        INFO(rerun.errors);
        CHECK(rerun.exit_status == 0);
    }
}

} // namespace ki::test
