// The options that choose checks, schedules and findings.
#include "ki-emu/output.hpp"
#include "support.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace ki::test {
namespace {

constexpr const char* three_faults = R"(kernel void faulty(global int *out) {
    int unset;
    out[0] = 1;
    out[1] = get_local_id(0);
    if (unset) out[2] = 0;
})";
constexpr const char* two_items = "--group-size 2 --arg out=zeros:3 ";

/// "data-race:3 uninitialized-read:5", by the line of each finding.
std::string kinds(const session::Result& result) {
    std::string text = result.error;
    for (const findings::Diagnostic& finding : result.findings)
        text += fmt::format("{}{}:{}", text.empty() ? "" : " ", name(finding.kind), finding.labels.at(0).line);
    return text;
}

std::string left_by(const std::string& options) { return kinds(run(three_faults, two_items + options)); }

} // namespace

TEST_CASE("the checkers can be chosen") {
    CHECK(left_by("") == "data-race:4 uninitialized-read:5 data-race:3");
    CHECK(left_by("--check races,uninit") == left_by(""));
    CHECK(left_by("--check races") == "data-race:4 data-race:3");
    CHECK(left_by("--check basic,uninit") == "uninitialized-read:5");
    CHECK(left_by("--check basic").empty());
    CHECK(has(left_by("--check race"), "'race' is no check"));
}

TEST_CASE("findings are suppressed by kind, kernel and place") {
    CHECK(left_by("--suppress data-race") == "uninitialized-read:5");
    CHECK(left_by("--suppress data-race:same-value") == "data-race:4 uninitialized-read:5");
    CHECK(left_by("--suppress '* kernel=fau*'").empty());
    CHECK(left_by("--suppress '* kernel=other'") == left_by(""));
    CHECK(left_by("--suppress 'data-race kernel=faulty at=test.cl:4' --suppress '* at=*.cl:2'") == "data-race:3");
    CHECK(left_by("--suppress '* at=est.cl'") == left_by(""));
    CHECK(left_by("--suppress 'data-race object=o?t'") == "uninitialized-read:5");
    CHECK(left_by("--suppress '* object=other'") == left_by(""));
    CHECK(has(left_by("--suppress races"), "'races' is no kind of finding"));
    CHECK(has(left_by("--suppress deadlock:same-value"), "has no variant"));
    CHECK(has(left_by("--suppress '* at=test.cl:0'"), "counted from 1"));
    CHECK(has(left_by("--suppress '* at=test.cl kernel=faulty'"), "in this order"));
}

TEST_CASE("a suppression file of version 1 is read") {
    const Folder folder;
    const std::string kernel = folder.write("my kernels/é.cl", three_faults);
    const auto with = [&](const std::string& rules) {
        return ki_emu({"run", kernel, "--group-size=2", "--arg=out=zeros:3", "--format=json", "--suppressions",
                       folder.write("rules", rules)});
    };
    const support::ProcessResult accepted =
        with("\xef\xbb\xbf# Accepted\r\nversion 1\r\n\r\n  data-race:same-value  # a flag\r\n"
             "data-race at=my kernels/é.cl:4\r\nuninitialized-read kernel=faulty");
    CHECK(accepted.exit_status == 0);
    CHECK(nlohmann::json::parse(accepted.output)["suppressed"] == 3);
    CHECK(nlohmann::json::parse(with("").output)["findings"][2]["variant"] == "same-value");
    CHECK(has(with("data-race\n").output, "must start with the line 'version 1'"));
    CHECK(has(with("version 2\n").output, "it has version '2'"));
    CHECK(with("version 1\n\nrace\n").exit_status == 2);
    CHECK(has(with("version 1\n\nrace\n").output, "rules': line 3: 'race' is no kind"));
}

TEST_CASE("a limit on findings shortens the report and keeps the verdict") {
    const session::Result result = run(three_faults, two_items + std::string("--max-findings 1"));
    CHECK(kinds(result) == "data-race:4");
    CHECK(result.omitted == 2);
    CHECK(result.status == session::findings);
}

TEST_CASE("a seed shuffles groups and items, and runs each once") {
    const std::string source =
        "kernel void k(global int *next, global int *order) { order[atomic_inc(next)] = get_global_id(0); }";
    for (runtime::Settings settings : all_settings()) {
        settings.threads = 1;
        for (const char* launch : {"--groups 37 --group-size 1", "--groups 1 --group-size 37"}) {
            const auto order = [&](unsigned seed) {
                return printed(run(
                    source, fmt::format("{} --arg next=0 --arg order=zeros:37 --print order --seed {}", launch, seed),
                    settings));
            };
            CHECK(order(0).starts_with("0,1,2,3,"));
            CHECK(order(1) == order(1));
            CHECK(std::set{order(0), order(1), order(2), order(3)}.size() == 4);
            for (int id = 0; id < 37; ++id) CHECK(has("," + order(5) + ",", fmt::format(",{},", id)));
        }
    }
}

TEST_CASE("trying schedules names a seed that changes the result, and its replay shows that result") {
    const std::string source = R"(kernel void k(global int *out, global const int *in) {
    local int tile[8];
    tile[get_local_id(0)] = in[get_local_id(0)];
    if (WAITS) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[7 - get_local_id(0)];
})";
    const std::string launch = "--check basic --group-size 8 --arg out=zeros:8 --arg in=random:8 --print out ";
    for (const runtime::Settings& settings : all_settings()) {
        CHECK(run(source, launch + "-D WAITS=1 --schedules 6", settings).status == session::clean);
        const session::Result result = run(source, launch + "-D WAITS=0 --schedules 6", settings);
        REQUIRE(kinds(result) == "schedule-dependent-result:1");
        CHECK(result.findings[0].message.starts_with("seed 1 gives another result than seed 0"));
        const std::string& replay = result.findings[0].notes.back().text;
        CHECK(has(replay, "--seed 1 --data-seed 0"));
        CHECK(printed(run(source, replay.substr(replay.find(" -D")), settings)) != printed(result));
    }
}

TEST_CASE("a sweep over sub-group sizes shows a kernel that assumes 32") {
    const std::string source = R"(kernel void k(global int *out) {
    int sum = sub_group_reduce_add(1);
    if (get_local_id(0) % WIDTH == 0) atomic_add(out, sum);
})";
    const std::string launch = "--group-size 64 --arg out=0 --sub-group-size all ";
    CHECK(run(source, launch + "-D WIDTH=get_max_sub_group_size()").status == session::clean);
    const session::Result result = run(source, launch + "-D WIDTH=32");
    REQUIRE(kinds(result) == "sub-group-dependent-result:1");
    CHECK(has(result.findings[0].message,
              "size 64 gives another result than size 32: 1 of 1 value in 'out' differs: out[0] is 128, before 64"));
}

TEST_CASE("a brief launch takes one thread, unless more are asked for") {
    const Folder folder;
    const std::string path =
        folder.write("k.cl", "kernel void k(global int *out) { out[get_global_id(0)] = get_group_id(0); }");
    std::vector<std::string> words{"run", path, "-v", "--check", "basic", "--groups", "4", "--arg", "out=zeros:256"};
    CHECK(has(ki_emu(words).errors, "4 groups on 1 threads"));
    words.insert(words.end(), {"--threads", "3"});
    CHECK(has(ki_emu(words).errors, "4 groups on 3 threads"));
}

TEST_CASE("groups that wait for later ones finish while there is room, and are deadlocked when there is none") {
    const std::string source = R"(kernel void k(global int *arrived) {
    atomic_inc(arrived);
    while (atomic_add(arrived, 0) < get_num_groups(0)) {}
})";
    for (const runtime::Settings& settings : all_settings()) {
        const session::Result finished =
            run(source, "--group-size 1 --groups 100 --arg arrived=0 --print arrived", settings);
        CHECK(kinds(finished) == "no-forward-progress:3");
        CHECK(printed(finished) == "100");
        const session::Result result = run(source, "--group-size 1 --groups 1000 --arg arrived=0", settings);
        CHECK(kinds(result) == "deadlock:3");
        CHECK(has(cli::reports_text(result, false), "744 groups never started"));
    }
}

} // namespace ki::test
