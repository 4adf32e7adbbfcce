// Every host gives the same verdict. The programs that `ki-emu exec` runs are the hidden cases of this file.
#include "host.hpp"
#include "programs.hpp"

#include <fmt/format.h>
#include <ki/ki.hpp>

#include <numeric>

using namespace ki::test;

namespace {

/// Where it writes depends on what it overwrites, so only a second run from the same inputs finds the same race.
constexpr const char* racy = R"(#line 1 "k.cl"
kernel void k(global int *next, global int *out) {
    int i = get_global_id(0);
    int to = next[i] % 40000;
    next[i] = -1;
    out[to] += i;
})";
constexpr int items = 65536;

Ints counting() {
    Ints values(items);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

std::string essentials(const Json& finding) {
    std::string text = fmt::format("{} {} {}", finding["kind"].get<std::string>(),
                                   finding["message"].get<std::string>(), finding["count"].get<int>());
    for (const Json& place : finding["locations"])
        text += fmt::format("\n{}:{} {}", place["line"].get<int>(), place["column"].get<int>(),
                            place["label"].get<std::string>());
    return text;
}

} // namespace

TEST_CASE("program: race between groups", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel(racy);
    cl_mem out = host.buffer(Ints(items));
    Host::pass(kernel, host.buffer(counting()), out);
    REQUIRE(host.launch(kernel, items, 64) == CL_SUCCESS);
    CHECK(host.read(out)[5] == 5 + 40005);
}

TEST_CASE("the command line, the driver and the C++ API give the same finding for a race between groups") {
    const Folder folder;
    const auto by_command = [&](const char* threads) {
        return Json::parse(
            ki_emu({"run", folder.write("k.cl", racy), "--global-size", "65536", "--group-size", "64", "--arg",
                    "next=iota:65536", "--arg", "out=zeros:65536", "--format", "json", "--threads", threads})
                .output)["findings"];
    };
    const Json reference = by_command("1");
    REQUIRE(reference.size() == 1);
    const std::string expected = essentials(reference[0]);
    REQUIRE(has(expected, "of group (625,0,0)"));

    for (int round = 0; round < 5; ++round) {
        CHECK(essentials(by_command("8").at(0)) == expected);
        const Json driver = verdict_on("race between groups", {"--threads", "8"})["findings"];
        REQUIRE(driver.size() == 1);
        CHECK(essentials(driver[0]) == expected);

        ki::buffer<int> next(counting());
        ki::buffer<int> out(items);
        const ki::result api = ki::backend({.threads = 8})
                                   .compile_source(racy, {}, ki::language::opencl)
                                   .check(ki::grid{items / 64, 64}, next, out);
        REQUIRE(api.findings.size() == 1);
        Json found{
            {"kind", api.findings[0].kind}, {"message", api.findings[0].message}, {"count", api.findings[0].count}};
        for (const ki::location& place : api.findings[0].locations)
            found["locations"].push_back({{"line", place.line}, {"column", place.column}, {"label", place.label}});
        CHECK(essentials(found) == expected);
    }
}

TEST_CASE("program: tickets", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel("kernel void k(global int *next, global int *order) {\n"
                                   "order[atomic_inc(next)] = get_group_id(0) * get_max_sub_group_size();\n}",
                                   "-cl-std=CL3.0");
    for (int launch = 0; launch < 3; ++launch) {
        const std::array buffers{host.buffer({0}), host.unwritten(4)};
        Host::pass(kernel, buffers[0], buffers[1]);
        REQUIRE(host.launch(kernel, 4, 1) == CL_SUCCESS);
        CHECK(host.read(buffers[0]) == Ints{4});
        CHECK(host.read(buffers[1]) == Ints{0, 32, 64, 96});
    }
}

TEST_CASE("exec tries schedules and sub-group sizes, and the program sees the first result") {
    CHECK(verdict_on("tickets", {"--threads", "1"})["status"] == "clean");
    const Folder folder;
    const Json result = verdict_on("tickets", {"--schedules", "5", "--capture", folder.path()});
    REQUIRE(listed(result, "kind") == Words{"schedule-dependent-result"});
    CHECK(result["launches"] == 3);
    CHECK(result["findings"][0]["notes"]["found with"].get<std::string>().starts_with("seed "));
    CHECK(listed(Json::parse(ki_emu({"run", folder.path("k-1"), "--format", "json"}).output), "message") ==
          listed(result, "message"));

    CHECK(listed(verdict_on("tickets", {"--threads", "1", "--sub-group-size", "all"}), "kind") ==
          Words{"sub-group-dependent-result"});
    CHECK(verdict_on("tickets", {"--schedules", "5", "--atol", "96"})["status"] == "clean");
}

TEST_CASE("program: numbered parameters", "[.]") {
    Host host;
    cl_kernel kernel = host.kernel("kernel void k(global int *out1, global int *out2) { *out1 = *out2 = 1; }");
    for (int launch = 1; launch <= 12; ++launch) {
        const std::array buffers{host.buffer(Ints(launch)), host.buffer(Ints(launch))};
        for (cl_mem buffer : buffers)
            clEnqueueMapBuffer(host.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr);
        Host::pass(kernel, buffers[0], buffers[1]);
        host.launch(kernel, 1);
    }
}

TEST_CASE("the host's faults are one cause whatever their buffers, and two if their parameters differ by a digit") {
    const Json result = verdict_on("numbered parameters");
    REQUIRE(listed(result, "kind") == Words{"mapped-buffer-use", "mapped-buffer-use"});
    CHECK(has(result["findings"][1]["message"], "'out2'"));
    CHECK(result["findings"][1]["count"] == 12);
}
