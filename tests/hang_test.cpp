// What ends a launch that would run for hours, or tells of it.
#include "support.hpp"

namespace ki::test {

TEST_CASE("a group that runs for long is named once, with its loop") {
    for (const runtime::Settings& settings : all_settings()) {
        INFO(describe(settings));
        const session::Options options = options_for("kernel void k(global uint *out) {\n"
                                                     "    for (ulong i = 0; i != ~0UL; i++) *out += i;\n"
                                                     "}\n",
                                                     "--group-size 1 --arg out=0", settings);
        session::Progress progress;
        std::vector<std::string> notices;
        progress.patience = 0;
        progress.tell = [&](const std::string& notice) {
            notices.push_back(notice);
            progress.stop = true;
        };
        session::run(options, progress);
        REQUIRE(notices.size() == 1);
        CHECK(has(notices[0], "kernel k is still running: group 0 is in the loop at "));
        CHECK(has(notices[0], ":2 after 0 s, and 0 of 1 groups are done"));
    }
}

TEST_CASE("a loop that has run off its buffer ends with that finding") {
    for (const runtime::Settings& settings : all_settings()) {
        INFO(describe(settings));
        const session::Result result = run("kernel void k(global const int *in, global long *out) {\n"
                                           "    long i = 0;\n"
                                           "    while (in[i] != 7) i++;\n"
                                           "    *out = i;\n"
                                           "}\n",
                                           "--group-size 1 --arg in=1,2,3 --arg out=0", settings);
        REQUIRE(result.findings.size() == 1);
        CHECK(result.findings[0].kind == findings::Kind::OutOfBounds);
        CHECK(result.status == session::findings);
    }
}

TEST_CASE("the trials of other orders leave no mark on the buffers or the output") {
    const session::Result result = run("kernel void k(global int *count) {\n"
                                       "    if (atomic_inc(count) == 5) printf(\"first\\n\");\n"
                                       "}\n",
                                       "--groups 3 --group-size 4 --arg count=5 --print count");
    CHECK(printed(result) == "17");
    CHECK(result.output == "first\n");
}

} // namespace ki::test
