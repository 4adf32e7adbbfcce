#include "support.hpp"

using namespace ki::test;

namespace {

constexpr const char* source =
    R"(kernel void k(global const int *in, global float *out, local int *tile, short2 scale, global int *spare) {
    int i = get_global_id(0);
    tile[get_local_id(0)] = in[i];
    out[i] += tile[get_local_id(0)] * scale.x + scale.y + (spare == 0);
})";

ki::support::ProcessResult run_sim(const std::string& arguments,
                                   const std::string& heading = "my kernel.cl\nk\n4 1 1\n2 1 1\n") {
    const Folder folder;
    folder.write("my kernel.cl", source);
    return ki_emu({"run", folder.write("k.sim", heading + arguments)});
}

} // namespace

TEST_CASE("Oclgrind's launch files run") {
    CHECK(run_sim("# the input\n<size=16 range=9:-3:0 ro>\n<size=16 fill=0.5 dump>\n<size=8>\n<size=4 hex>\na\t0x2 # "
                  "scale\n<null>")
              .output == "out = [93.5, 63.5, 33.5, 3.5]\nclean: kernel k, 2x1x1 groups of 2x1x1; all checks\n");
    CHECK(has(run_sim("<size=16 uchar> 1 0 0 0  2 0 0 0\r\n3 0 0 0  0 1 0 0\r\n<dump size=16 "
                      "range=0:0.1:0.3><size=8><size=4>1 0<size=0 fill=0>",
                      "\xef\xbb\xbfmy kernel.cl\r\nk\r\n4 1 1 2 1 1\r\n")
                  .output,
              "out = [1, 2.1, 3.2, 256.3]"));
    for (const auto& [first_two, kind] : {std::pair("<size=14 uchar fill=0><size=16 fill=0>", "out-of-bounds"),
                                          {"<size=16 noinit><size=16 fill=0>", "uninitialized-read"},
                                          {"<size=16 fill=0><size=16 fill=0 ro>", "read-only-write"},
                                          {"<size=16 fill=0 wo><size=16 fill=0>", "write-only-read"}}) {
        const auto result = run_sim(first_two + std::string("<size=8><size=4 fill=1><null>"));
        CHECK(result.exit_status == 1);
        CHECK(has(result.output, std::string("error[") + kind));
    }
}

TEST_CASE("a launch file has Oclgrind's dimensions, language, unsigned numbers and type of dump") {
    const Folder folder;
    folder.write("k.cl", "kernel void k(global uint *out, global uint *bytes) { out[0] = get_work_dim(); out[1] = "
                         "__OPENCL_C_VERSION__; }");
    const std::string file =
        folder.write("k.sim", "k.cl k 1 1 1 1 1 1 <size=12 fill=-1 dump> <size=6 short dump> 1 -2 3");
    CHECK(ki_emu({"run", file}).output.starts_with("out = [3, 120, 4294967295]\nbytes = [1, -2, 3]\n"));
    const std::string hex =
        folder.write("hex.sim", "k.cl k 1 1 1 1 1 1 <size=12 fill=0> <size=6 short hex dump> 1 -a +1f");
    CHECK(ki_emu({"run", hex}).output.starts_with("bytes = [1, -10, 31]\n"));
    CHECK(ki_emu({"run", file, "--std", "CL3.0"}).output.starts_with("out = [3, 300, "));
}

TEST_CASE("a mistake in a launch file is named") {
    for (const auto& [first, cause] : {std::pair("<size=16> 1 2 3", "16 bytes are 4 values, and 3 follow"),
                                       {"<size=16 range=0:1:4>", "the range has 5 values"},
                                       {"<size=16 range=0:0:4>", "the range has inf values"},
                                       {"<size=16 fil=0>", "'fil=0' is no type"},
                                       {"<fill=0>", "needs a size"},
                                       {"<size=16 fill=0", "does not end with '>'"},
                                       {"<size=16 fill=x>", "'x' is not a whole number"},
                                       {"", "missing argument"}}) {
        const auto result = run_sim(first + std::string("<size=16 fill=0><size=8><size=4 fill=1><null>"));
        CHECK(result.exit_status == 2);
        INFO(result.errors);
        CHECK(has(result.errors, cause));
    }
    CHECK(has(run_sim("", "my kernel.cl\nk\n4 1 1\n").errors, "three group sizes"));
    CHECK(has(run_sim("", "gone.cl k 4 1 1 2 1 1").errors, "gone.cl': No such file"));
}
