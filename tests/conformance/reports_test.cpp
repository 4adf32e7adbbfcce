// Bug reports, and the host programs in them.
#include "conformance/commands.hpp"
#include "reports/host_program.hpp"
#include "support/files.hpp"

namespace ki::test {
namespace {

namespace fs = std::filesystem;

/// Builds a host program, and runs it on the emulator.
support::ProcessResult run_host(const fs::path& source, const Folder& folder) {
    const std::string program = folder.path("host");
    std::vector<std::string> command{"cc", "-Wall", "-Werror", source, "-o", program, "-lOpenCL"};
    if (source.extension() == ".cu")
        command = {fs::path(KI_EMU_PROGRAM).replace_filename("ki-nvcc"), source, "-o", program};
    const support::ProcessResult built = support::run({.command = command});
    INFO(built.errors);
    REQUIRE(built.exit_status == 0);
    return ki_emu({"exec", "--", program});
}

void check_passes(const fs::path& source, const Folder& folder) {
    const support::ProcessResult result = run_host(source, folder);
    INFO(source << result.output << result.errors);
    CHECK(result.exit_status == 0);
    CHECK(has(result.output, "passed"));
}

} // namespace

TEST_CASE("a failed kernel gets a report, whose host program passes on a right driver") {
    const Folder folder;
    conform({"--backend", "mutant:barrier-does-nothing", "local/sized/reverse/f16", "--reports", folder.path("out/")});
    const std::string report = support::read_text(folder.path("out/local-sized-reverse/report.md"));
    for (const char* part :
         {"clause 4.2", ", expected ", "    KERNEL k(", "cc host.c -lOpenCL", "the mutant barrier-does-nothing"})
        CHECK((has(report, part) ? part : report) == part);
#ifndef __SANITIZE_ADDRESS__
    check_passes(folder.path("out/local-sized-reverse/host.c"), folder);
#endif
}

#ifndef __SANITIZE_ADDRESS__
TEST_CASE("a host program fails if an element differs, for OpenCL and for CUDA") {
    using namespace conformance;
    const std::string kernel = "KERNEL k(GLOBAL i16 *out, i16 step, LOCAL_PARAMETER(i16, pool)) {\n"
                               "    BIND_LOCAL(i16, pool);\n    pool[LOCAL_ID(1)] = step;\n    BARRIER();\n"
                               "    out[GLOBAL_ID(1)] += pool[0];\n}\n";
    Reproducer reproducer{{Array(i16, 6, 1)},
                          {Launch::Unit::Groups,
                           {1, 2},
                           {1, 3},
                           {{}, {Argument::Kind::Value, 0, Array(i16, 1, -4).bytes}, {Argument::Kind::Local, 6}}},
                          2};
    for (const Dialect* dialect : {&opencl_3_dialect, &cuda_dialect}) {
        const Folder folder;
        reproducer.wrong = {{0, 5, -7}};
        const HostProgram right = host_program(*dialect, "about \\", kernel, reproducer);
        check_passes(folder.write(right.file_name, right.text), folder);
        reproducer.wrong = {{0, 5, 3}};
        const HostProgram wrong = host_program(*dialect, "", kernel, reproducer);
        const support::ProcessResult result = run_host(folder.write(wrong.file_name, wrong.text), folder);
        CHECK(result.exit_status == 1);
        CHECK(has(result.output, "buffer0[5] is 65529, expected 3"));
    }
}

TEST_CASE("the reproducers on the page of results pass on the emulator, with no finding") {
    const Folder folder;
    std::size_t count = 0;
    for (const fs::path& source : fs::directory_iterator(KI_SOURCE_DIR "/docs/reproducers")) {
        check_passes(source, folder);
        ++count;
    }
    CHECK(count > 0);
}
#endif

} // namespace ki::test
