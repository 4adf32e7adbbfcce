// Arguments, sizes, limits and refusals of a run.
#include "ki-emu/output.hpp"
#include "support.hpp"

namespace ki::test {
namespace {

std::string contents(const std::string& type, const std::string& spec, const std::string& more = "") {
    return printed(run("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global " + type + " *p) {}",
                       "--print p --arg p=" + spec + " " + more));
}

struct Refusal {
    std::string source;
    std::string options;
    session::ExitStatus status;
    std::string cause;
};

void check(const std::vector<Refusal>& refusals) {
    for (const Refusal& refusal : refusals) {
        const session::Result result = run(refusal.source, refusal.options);
        INFO(refusal.options << " should name " << refusal.cause << ", and gives: " << result.error);
        CHECK(result.status == refusal.status);
        CHECK(has(result.error, refusal.cause));
    }
}

} // namespace

TEST_CASE("buffer specs count elements") {
    CHECK(contents("int", "zeros:2") == "0,0");
    CHECK(contents("float2", "iota:2") == "0,1,2,3");
    CHECK(contents("half", "fill:0.1:2") == "0.1,0.1");
    CHECK(contents("short3", "fill:1,2,-3:2") == "1,2,-3,1,2,-3");
    CHECK(contents("char", "-128,+127,0xff") == "-128,127,-1");
    CHECK(contents("ulong", "18446744073709551615") == "18446744073709551615");
    CHECK(contents("float", "inf,-inf,nan,1e-3f,0x1p4") == "inf,-inf,nan,0.001,16");
    CHECK(contents("void", "iota:3") == "0,1,2");
    CHECK(contents("int", "random:4") == contents("int", "random:4", "--seed 0"));
    CHECK(contents("int", "random:4") != contents("int", "random:4", "--seed 1"));
    CHECK(run("kernel void k(global float *p) {}", "--arg 0=random:999 --expect p=fill:0.5:999 --atol 0.5").status ==
          session::clean);
}

TEST_CASE("a group size is chosen when none is given") {
    const auto launch = [](const std::string& options, const std::string& attribute = "") {
        return run(attribute + " kernel void k(void) {}", options).launch;
    };
    CHECK(launch("") == "kernel k, 1 group of 64");
    CHECK(launch("--groups 2,3") == "kernel k, 2x3 groups of 8x8");
    CHECK(launch("--global-size 1000") == "kernel k, 4 groups of 250");
    CHECK(launch("--global-size 1009") == "kernel k, 4 groups of 256");
    CHECK(launch("--global-size 8,8", "__attribute__((reqd_work_group_size(4, 2, 1)))") ==
          "kernel k, 2x4 groups of 4x2");
}

TEST_CASE("a difference from the expected values is a finding, within tolerances") {
    const std::string source = "kernel void k(global float *p) {}";
    const session::Result result = run(source, "--arg p=1,nan,3,100 --expect p=1,nan,3.5,101");
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].kind == findings::Kind::WrongResult);
    CHECK(result.findings[0].message == "2 of 4 values in 'p' differ: p[2] is 3, expected 3.5");
    CHECK(run(source, "--arg p=3,100 --expect p=3.5,101 --atol 0.5 --rtol 0.005").status == session::clean);
    CHECK(run(source, "--arg p=inf --expect p=-inf --rtol 9").status == session::findings);
}

TEST_CASE("each repeat starts from the same inputs") {
    CHECK(printed(run("kernel void k(global int *p) { atomic_inc(p); }",
                      "--group-size 5 --arg p=1 --repeat 4 --print p")) == "6");
}

TEST_CASE("bad arguments are answered with the kernel's signature") {
    const std::string source = "kernel void k(global const float *x, uchar n, local int *tile, int2 at) {}";
    const std::string valid = "--arg x=zeros:4 --arg n=1 --arg tile=local:4 --arg at=1,2 ";
    const std::string signature = "\n  kernel void k(global const float *x, uchar n, local int *tile, int2 at)";
    CHECK(run(source, valid).status == session::clean);
    check({
        {source, "--arg x=1 --arg at=1,2", session::bad_input,
         "missing arguments: --arg n=VALUE --arg tile=local:N" + signature},
        {source, valid + "--arg y=1", session::bad_input, "no parameter 'y'" + signature},
        {source, valid + "--arg n=2.5", session::bad_input,
         "'2.5' is not a whole number of the type uchar" + signature},
        {source, valid + "--arg n=256", session::bad_input, "'256' does not fit the type uchar"},
        {source, valid + "--arg n=-1", session::bad_input, "'-1' does not fit"},
        {source, valid + "--arg n=zeros:1", session::bad_input, "'n' takes a value, not a buffer"},
        {source, valid + "--arg at=1,2,3", session::bad_input, "2 values"},
        {source, valid + "--arg x=1e39", session::bad_input, "does not fit the type float"},
        {source, valid + "--arg x=ones:4", session::bad_input, "zeros:N, iota:N"},
        {source, valid + "--arg x=zeros:-1", session::bad_input, "'-1'"},
        {source, valid + "--arg x=@missing.npy", session::bad_input, "cannot read 'missing.npy'"},
        {source, valid + "--arg tile=zeros:4", session::bad_input, "takes local:N"},
        {source, valid + "--arg x", session::bad_input, "NAME=VALUE"},
        {source, valid + "--print n", session::bad_input, "--print needs a global or constant buffer"},
        {source, valid + "--expect x=1,2", session::bad_input, "2 elements for 'x', which has 4"},
        {source, valid + "--save x=/no/such/folder/x.npy", session::bad_input, "folder does not exist"},
        {source, valid + "--arg x=zeros:99999999999999", session::unsupported, "memory"},
        {source, valid + "--arg tile=local:9999999", session::unsupported, "'tile' takes 39999996"},
    });
}

TEST_CASE("bad options and sizes name their cause") {
    const std::string source = "kernel void k(void) {}";
    check({
        {source, "--groups 0", session::bad_input, "--groups 0: each size must be at least 1"},
        {source, "--groups 1,1,1,1", session::bad_input, "at most 3 dimensions"},
        {source, "--group-size 8x8", session::bad_input, "'8x8'"},
        {source, "--groups 2 --global-size 8", session::bad_input, "not both"},
        {source, "--group-size 32,33", session::unsupported, "32 x 33 work-items is larger than the limit of 1024"},
        {source, "--groups 4294967296,4294967296", session::unsupported, "limit"},
        {source, "--threads 0", session::bad_input, "--threads 0"},
        {source, "--timeout -1", session::bad_input, "--timeout -1"},
        {source, "--engine gpu", session::bad_input, "simd, fiber"},
        {source, "--isa mmx", session::bad_input, "'mmx'"},
        {source, "--check bounds", session::bad_input, "'bounds'"},

        {source, "--std C99", session::bad_input, "'C99'"},
        {source, "--kernel other", session::bad_input, "no kernel named 'other'"},
        {source, "--frobnicate", session::bad_input, "--frobnicate"},
        {"__attribute__((reqd_work_group_size(4, 1, 1))) " + source, "--group-size 8", session::bad_input, "4,1,1"},
    });
}

TEST_CASE("source that is wrong or unsupported is refused by name") {
    std::string doubling = "int f0(int x) { return x + 1; }\n";
    for (int i = 1; i < 40; ++i) {
        const std::string inner = "f" + std::to_string(i - 1);
        doubling.append("int f")
            .append(std::to_string(i))
            .append("(int x) { return ")
            .append(inner + "(" + inner + "(x)); }\n");
    }
    const std::string out = "--arg p=0";
    check({
        {"kernel void k(void) { int x = y; }", "", session::bad_input,
         "test.cl:1:31: error: use of undeclared identifier 'y'"},
        {"", "", session::bad_input, "has no kernel"},
        {"kernel void a(int n) {} kernel void b(void) {}", "", session::bad_input,
         "--kernel\n  kernel void a(int n)\n"},
        {"int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int *p) { *p = f(*p); }", out,
         session::unsupported, "'f' is recursive"},
        {"int f(void); kernel void k(global int *p) { *p = f(); }", out, session::unsupported,
         "test.cl:1:50: 'f' is declared but never defined"},
        {"kernel void k(read_only image2d_depth_t image) {}", "", session::unsupported, "depth images"},
        {"kernel void k(global int *p) { int a[1 << 28]; a[*p] = 1; }", out, session::unsupported,
         "'a' takes 1073741824"},
        {doubling + "kernel void k(global int *p) { *p = f39(*p); }", out, session::unsupported, "inlined"},
    });
    CHECK(run("void f(void); kernel void a(void) { f(); } kernel void b(void) {}", "--kernel b").status ==
          session::clean);
    CHECK(has(run("kernel void k(void) { char c = 300; }", "").warnings, "warning: implicit conversion"));
}

TEST_CASE("a time-out says where the items were") {
    const std::string source = R"(kernel void k(global int *p) {
    if (get_local_id(0) < 2)
        for (int i = 0; i != 1; i += 2) *p = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
})";
    for (const runtime::Settings& settings : all_settings()) {
        const session::Result result = run(source, "--group-size 5 --arg p=0 --timeout 0.5", settings);
        CHECK(result.status == session::unsupported);
        CHECK(result.error == "timed out after 0.5 s with items 0-1 of group (0,0,0) in a loop at test.cl:3");
        CHECK(has(cli::reports_text(result, false), "items 2-4 wait here"));
    }
    CHECK(has(run("kernel void k(void) {}", "--groups 4000000000000 --timeout 0.5").error,
              "of 4000000000000 groups done"));
}

TEST_CASE("endless printing is cut off") {
    const session::Result result = run(R"(kernel void k(void) { printf("%4000d\n", 1); })", "--groups 100");
    CHECK(result.output.size() < 17U << 20U);
    CHECK(result.output.ends_with("cut off at 16 MiB]\n"));
}

} // namespace ki::test
