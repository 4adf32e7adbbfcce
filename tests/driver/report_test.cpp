// The page, SARIF and the profile of `ki-emu exec`. The program is that of exec_test.cpp.
#include "programs.hpp"
#include "support/files.hpp"
#include "support/install.hpp"

using namespace ki::test;

TEST_CASE("exec gathers all processes in one page, one SARIF log and one profile") {
    const Folder folder;
    const auto result = ki_emu({"exec", "--report", folder.path("page.html"), "--profile", "--format", "sarif", "sh",
                                "-c", R"("$0" "$1"; "$0" "$1")", ki::support::own_executable(), "program: overrun"});
    CHECK(result.exit_status == 1);
    Json log = Json::parse(result.output)["runs"][0];
    REQUIRE(log["results"].size() == 1);
    CHECK(has(log["results"][0]["locations"][0]["physicalLocation"]["contextRegion"]["snippet"]["text"],
              "a[n + get_global_id(0)]"));
    REQUIRE(log["properties"]["profile"].size() == 1);
    CHECK(log["properties"]["profile"][0]["launches"] == 200);
    CHECK(log["properties"]["profile"][0]["total"]["written"]["global"] == 200 * 4 * 4);
    const std::string page = ki::support::read_file(folder.path("page.html"), std::string::npos);
    CHECK(has(page, "200 launches"));
    CHECK(has(page, "the fault in item 3"));
    CHECK(has(exec("overrun", {"--profile"}).errors, "profile of kernel k, 100 launches\n"));
}

TEST_CASE("the driver alone writes the page and shows the profile") {
    const Folder folder;
    const auto result =
        ki::support::run({.command = {ki::support::own_executable(), "program: overrun"},
                          .environment = {"KI_EMU_REPORT=" + folder.path("page.html"), "KI_EMU_PROFILE=1"}});
    CHECK(has(result.errors, "profile of kernel k, 100 launches\n"));
    CHECK(has(ki::support::read_file(folder.path("page.html"), std::string::npos), "the fault in item 3"));
}
