// The cases, the back ends that should pass them, and those that should not.
#include "backends/mutants.hpp"
#include "conformance/commands.hpp"
#include "protocol/messages.hpp"
#include "suite/catalog.hpp"
#include "suite/clauses.hpp"

#include <cmath>
#include <set>

namespace ki::test {

using namespace conformance;

TEST_CASE("the suite has enough distinct kernels, and cases for every clause") {
    std::set<std::string> ids;
    std::set<std::string> bodies;
    std::set<const Clause*> covered;
    for (const Case& each : all_cases()) {
        ids.insert(each.id);
        if (each.kernel != nullptr) bodies.insert(each.kernel->source(i32));
        covered.insert(clause_of(each.id));
    }
    CHECK(ids.size() == all_cases().size());
    CHECK(ids.size() >= 1000);
    CHECK(bodies.size() >= 100);
    CHECK(covered.size() == clauses.size());
    CHECK_FALSE(covered.contains(nullptr));
}

TEST_CASE("both engines pass every case, with every check on") {
    for (const char* backend : {"emu", "emu:fiber", "emu:4", "emu:64"}) {
        const Json report = conform({"--backend", backend, "--rounds", "2", "--patience", "20000"});
        INFO(backend << ": " << failures_in(report));
        CHECK(report["summary"]["passed"] == all_cases().size());
    }
}

TEST_CASE("the native route passes every case that has a kernel") {
    const Json report = conform({"--backend", "native", "--timeout", "120", "--rounds", "2", "--patience", "20000"});
    INFO(failures_in(report));
    CHECK(report["summary"]["passed"] == std::ranges::count(all_cases(), nullptr, &Case::tensors));
}

TEST_CASE("no case that a CUDA back end is given has a finding as CUDA") {
    const Json report = conform({"--backend", "emu:cuda", "--rounds", "2", "--patience", "20000"});
    INFO(failures_in(report));
    CHECK(report["summary"]["failed"] == 0);
    CHECK(report["summary"]["passed"] > 1200);
    for (const Json& each : report["backends"][0]["cases"])
        if (each["clause"] == "6.3") CHECK(each["message"] == "CUDA leaves the kernel undefined");
}

TEST_CASE("the example adapter passes what it has the features for") {
    const Json report =
        conform({"--backend", "exec:python3 '" KI_SOURCE_DIR "/examples/adapter.py'", "--shard", "1/5"});
    INFO(failures_in(report));
    CHECK(report["summary"]["failed"] == 0);
    CHECK(report["summary"]["passed"] > 100);
    CHECK(has(report.dump(), "the back end lacks the feature sub_groups"));
}

TEST_CASE("every case compiles for CUDA, or the missing toolkit is named") {
    const Json report = conform({"--backend", "cuda"});
    if (report.contains("error")) {
        CHECK(has(report["error"], "NVRTC"));
        return;
    }
    INFO(failures_in(report));
    CHECK(report["summary"]["failed"] == 0);
}

TEST_CASE("every mutant gives a wrong result in the clause that it breaks") {
    // Progress is a profile, with no wrong result.
    for (const Clause& clause : clauses)
        if (std::ranges::count(all_mutants(), clause.name, &Mutant::clause) == 0)
            CHECK(clause.name == "litmus/progress");
    for (const Mutant& mutant : all_mutants()) {
        const Json report = conform({"--backend", "mutant:" + mutant.name, mutant.clause});
        const std::string failures = failures_in(report);
        INFO(mutant.name << ": " << failures);
        CHECK(report["summary"]["failed"] > 0);
        CHECK_FALSE(has(failures, "does not compile"));
        CHECK_FALSE(has(failures, "a crash"));
    }
}

TEST_CASE("cases are chosen by id, clause and shard") {
    const auto count = [](const std::vector<std::string>& patterns, Shard shard = {}) {
        std::size_t cases = 0;
        for (const auto& list : choose_cases(patterns, shard)) cases += list.size();
        return cases;
    };
    CHECK(count({all_cases().front().id}) == 1);
    CHECK(count({"5.1"}) == count({"barrier/local"}));
    CHECK(count({"5"}) == count({"barrier/local", "barrier/global/"}));
    CHECK(count({"1"}) == count({"launch"}));
    CHECK(count({"shuffle/*/f16"}) < count({"*/f16"}));
    CHECK(count({}, {1, 3}) + count({}, {2, 3}) + count({}, {3, 3}) == all_cases().size());
    CHECK(count({}, {0, 3}) == count({}, {3, 3}));
    CHECK(has(error_of([&] { count({"barrier/loc"}); }), "no case matches 'barrier/loc'"));
}

TEST_CASE("floats are judged by their error bound") {
    const Real step = 0x1p-23L;
    CHECK(Value(1.0, 2).is_met_by(f32, 1 + (2 * step)));
    CHECK_FALSE(Value(1.5, 2).is_met_by(f32, 1.5 + (3 * step)));
    CHECK_FALSE(Value(1.5).is_met_by(f32, 1.5 + step));
    CHECK_FALSE(Value(1.5, 2).is_met_by(f32, NAN));
    CHECK(Value(257).is_met_by(u8, 1));
    CHECK(narrowed(f16, 2049) == 2048);
    CHECK(narrowed(f16, 2051) == 2052);
}

} // namespace ki::test
