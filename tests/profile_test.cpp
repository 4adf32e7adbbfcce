// --profile, on kernels whose work can be counted by hand.
#include "support.hpp"

#include "report/json.hpp"

#include <nlohmann/json.hpp>

using namespace ki;
using namespace ki::test;

namespace {

using Json = nlohmann::ordered_json;

const std::string halving = R"(kernel void k(global int *sums, global const int *in) {
    local int partial[64];
    int lid = get_local_id(0);
    partial[lid] = in[get_global_id(0)];
    for (int stride = 32; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] += partial[lid + stride];
    }
    if (lid == 0)
        atomic_add(sums, partial[0]);
})";
const std::string halving_options = "--groups 10 --group-size 64 --arg sums=0 --arg in=fill:1:640 --print sums";

Json profile_of(const std::string& source, const std::string& options, const runtime::Settings& settings = {}) {
    const session::Result result = run(source, options + " --profile", settings);
    REQUIRE(result.error == "");
    return report::render_json(result.profile.value());
}

Json line_of(const Json& profile, int number) {
    for (const Json& line : profile["lines"])
        if (line["line"] == number) return line;
    return nullptr;
}

} // namespace

TEST_CASE("a profile counts barriers and bytes by line, alike on all engines and with any checks") {
    const Json reference = profile_of(halving, halving_options + " --check basic");
    for (const runtime::Settings& settings : all_settings()) {
        INFO(describe(settings));
        const Json profile = profile_of(halving, halving_options, settings);
        CHECK(line_of(profile, 4)["read"]["global"] == 640 * 4);
        CHECK(line_of(profile, 4)["written"]["local"] == 640 * 4);
        CHECK(line_of(profile, 6)["barriers"] == 640 * 6);
        CHECK(line_of(profile, 8)["read"]["local"] == 10 * 63 * 8);
        CHECK(line_of(profile, 11)["read"]["global"] == 10 * 4);
        CHECK(line_of(profile, 11)["written"]["global"] == 10 * 4);
        CHECK(profile["total"]["instructions"] == reference["total"]["instructions"]);
        CHECK(printed(run(halving, halving_options + " --profile", settings)) == "640");
    }
    CHECK(!run(halving, halving_options).profile);
}

TEST_CASE("the share of active lanes is of the sub-groups that execute a line, and only known in lock step") {
    const Json profile = profile_of(halving, halving_options);
    CHECK(line_of(profile, 4)["active_lanes"] == 1.0);
    CHECK(line_of(profile, 8)["active_lanes"] == 63.0 / (6 * 32));
    CHECK(line_of(profile, 11)["active_lanes"] == 1.0 / 32);
    CHECK(line_of(profile_of(halving, halving_options + " --sub-group-size 4"), 11)["active_lanes"] == 0.25);
    for (const char* other : {" --engine fiber", " --seed 3"}) {
        const session::Result result = run(halving, halving_options + " --profile" + other);
        CHECK(!report::render_json(result.profile.value())["total"].contains("active_lanes"));
        CHECK(has(report::render_text(result.profile.value(), false), "needs --seed 0, and another engine than fiber"));
    }
}

TEST_CASE("items that wait for a long loop to end do not count as divergent after it") {
    const Json profile = profile_of(R"(kernel void k(global uint *a) {
        uint x = 1;
        for (uint i = 0; i < 20000 * get_local_id(0); ++i) x = x * 3 + 1;
        a[get_local_id(0)] = x;
    })",
                                    "--group-size 8 --arg a=zeros:8");
    CHECK(line_of(profile, 3)["active_lanes"] < 0.51);
    CHECK(line_of(profile, 4)["active_lanes"] == 1.0);
}

TEST_CASE("bytes through a generic pointer count for the space that it leads to") {
    for (const runtime::Settings& settings : all_settings()) {
        const Json profile = profile_of(R"(kernel void k(global int *a, local int *b) {
            int i = get_local_id(0);
            int *p = i < 3 ? (int *)a : (int *)b;
            p[i] = i;
        })",
                                        "--group-size 8 --arg a=zeros:8 --arg b=local:8", settings);
        CHECK(profile["total"]["written"] == Json{{"private", 0}, {"global", 12}, {"constant", 0}, {"local", 20}});
    }
}

TEST_CASE("what follows a divergent barrier is not counted") {
    for (const runtime::Settings& settings : all_settings()) {
        const Json profile = profile_of(R"(kernel void k(global int *a) {
            if (get_local_id(0) > 4) return;
            barrier(CLK_GLOBAL_MEM_FENCE);
            a[get_local_id(0)] = 1;
        })",
                                        "--group-size 8 --arg a=zeros:8", settings);
        CHECK(line_of(profile, 3)["barriers"] == 5);
        CHECK(line_of(profile, 4).is_null());
    }
}

TEST_CASE("run shows the profile as a table, and in its JSON only on request") {
    const std::string path = KI_SOURCE_DIR "/examples/reduce.cl";
    const std::string text = ki_emu({"run", path, "--profile"}).output;
    CHECK(has(text, "\ninstructions  active  barriers    read  written"));
    CHECK(has(text, "   14 |             partial[lid] += partial[lid + stride];\n"));
    CHECK(
        Json::parse(ki_emu({"run", path, "--profile", "--format", "json"}).output)["profile"][0]["total"]["barriers"] ==
        256 * 6);
    CHECK(!Json::parse(ki_emu({"run", path, "--format", "json"}).output).contains("profile"));
}
