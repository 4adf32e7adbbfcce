// `ki-emu fuzz`.
#include "fuzz/causes.hpp"
#include "support.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <ranges>

namespace ki::test {
namespace {

using conformance::Construct;

nlohmann::json fuzz(const std::string& backend, const std::string& count, const Folder& folder,
                    const std::string& timeout = "30") {
    return nlohmann::json::parse(ki_emu({"fuzz", "--backend", backend, "--count", count, "--out", folder.path(),
                                         "--timeout", timeout, "--format", "json"})
                                     .output);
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
    CHECK(fuzz("emu:cuda", "20", folder)["summary"]["passed"] == 20);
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

TEST_CASE("a dialect without ragged loops is given none") {
    const auto count = [](const conformance::Dialect& dialect) {
        return std::ranges::count_if(std::views::iota(0, 100), [&](int seed) {
            return has(conformance::generate_program(seed, dialect).source(), " % 3u; k");
        });
    };
    CHECK(count(conformance::opencl_3_dialect) > 0);
    CHECK(count(conformance::cuda_dialect) == 0);
}

TEST_CASE("faults of one defect are one cause, and those of another are a second") {
    std::vector<conformance::Fault> faults;
    for (const auto& [kind, message, construct, is_nested] :
         {std::tuple("mismatch", "", Construct::Switch, true),
          {"mismatch", "", Construct::Switch, false},
          {"mismatch", "", Construct::Loop, false},
          {"hang", "", Construct::Loop, false},
          {"crash", "Aborted\n/tmp/a.cc:12: no block 7", Construct::Loop, false},
          {"crash", "Aborted\n/tmp/b.cc:12: no block 9", Construct::Switch, false},
          {"crash", "Aborted\nno value", Construct::Switch, false}}) {
        conformance::Block body{{"$", {}, {{{"BARRIER();"}}}, construct}};
        if (is_nested) body = {{"$", {}, {body}, Construct::If}};
        faults.push_back({.seed = faults.size(), .kind = kind, .message = message, .program = {{1}, {2}, body}});
    }
    std::vector<std::string> causes;
    for (const conformance::Cause& cause : conformance::group_by_cause(faults)) {
        causes.push_back(std::string(cause.clause->number) + " " + cause.title);
        for (const conformance::Fault* fault : cause.faults) causes.back() += " " + std::to_string(fault->seed);
    }
    CHECK(causes == std::vector<std::string>{
                        "6.1 Wrong values with a barrier in a switch 1 0",
                        "6.2 Wrong values with a barrier in a loop 2", "6.2 A hang with a barrier in a loop 3",
                        "6.2 A crash with a barrier in a loop 4 5", "6.1 A crash with a barrier in a switch 6"});
}

TEST_CASE("a hang is reduced") {
    const Folder folder;
    const std::string server = std::filesystem::path(KI_EMU_PROGRAM).replace_filename("ki-conform");
    const std::string script = folder.write("backend.sh", R"(while IFS= read -r line; do
    case $line in *'"op":"compile"'*'switch ('*) sleep 1000;; esac
    printf '%s\n' "$line"
done | )" + support::shell_word(server) + " serve emu");
    const nlohmann::json tally = fuzz("exec:sh " + support::shell_word(script), "2", folder, "1");
    REQUIRE(tally["causes"].size() == 1);
    CHECK(tally["causes"][0]["title"] == "A hang with a switch without a barrier");
    for (const nlohmann::json& fault : tally["faults"]) CHECK(fault["lines"] < 20);
}

} // namespace ki::test
