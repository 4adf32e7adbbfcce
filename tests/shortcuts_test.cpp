// The SIMD engine's quicker ways change no result and no verdict: traces, strips, and shortcuts over lanes.
// Native code is held to the same kernels.
#include "ki-emu/output.hpp"
#include "support.hpp"

#include <fmt/format.h>

#include <random>
#include <set>

namespace ki::test {
namespace {

const runtime::Settings simd_alone{.engine = runtime::EngineKind::Simd, .threads = 1};

std::string reports_of(session::Result result) {
    for (findings::Diagnostic& finding : result.findings) finding.notes.pop_back(); // It names the engine.
    return result.error + cli::reports_text(result, false);
}

/// Returns the fiber engine's result. Its first printed buffer is compared too.
session::Result check_engines_agree(const std::string& source, const std::string& options) {
    INFO(source << "\n// run: " << options);
    std::vector<runtime::Settings> all = all_settings();
    std::ranges::copy(native_settings(), std::back_inserter(all));
    session::Result reference = run(source, options, all[0]);
    REQUIRE(reference.error.empty());
    for (const runtime::Settings& settings : std::span(all).subspan(1)) {
        INFO(describe(settings));
        const session::Result result = run(source, options, settings);
        REQUIRE(reports_of(result) == reports_of(reference));
        REQUIRE(std::ranges::equal(result.printed.at(0).second->bytes(), reference.printed.at(0).second->bytes()));
    }
    return reference;
}

std::set<std::string> kinds_in(const session::Result& result) {
    std::set<std::string> kinds;
    for (const findings::Diagnostic& finding : result.findings) kinds.emplace(name(finding.kind));
    return kinds;
}

/// Accesses with fixed and with live indices, and branches that only late groups take, between barriers.
std::string kernel_of_phases(std::mt19937& random) {
    constexpr std::array statements{"barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_GLOBAL_MEM_FENCE);",
                                    "tile[lid] = x;",
                                    "tile[lid] += x;",
                                    "x += tile[lid];",
                                    "if (lid < 16) tile[lid] += tile[lid + 16];",
                                    "x += tile[lid ^ 1];",
                                    "x += tile[group == 21 ? lid ^ 1 : lid];",
                                    "if (group == 22) x += tile[31 - lid];",
                                    "if (group == 19 && lid == 3) tile[4] = x;",
                                    "if (in[gid] % 2) tile[lid] ^= 1;",
                                    "if (group != 20) spare[lid] = x; x += spare[lid];",
                                    "out[gid] += x;",
                                    "if (group == 23) x += out[gid ^ 2];"};
    std::string source = "kernel void k(global uint* out, global const uint* in) {\nlocal uint tile[32], spare[33];\n"
                         "uint lid = get_local_id(0), gid = get_global_id(0), group = get_group_id(0), x = in[gid];\n"
                         "tile[lid] = x;\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
    for (auto count = 2 + (random() % 5); count > 0; --count)
        source += statements.at(random() % statements.size()) + std::string("\n");
    return source + "out[gid] += x;\n}";
}

} // namespace

TEST_CASE("a trace hides no race or undefined value of a later group") {
    const std::string options = "--groups 24 --group-size 32 --arg out=zeros:768 --arg in=random:768 --print out";
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    const std::uint32_t count = setting("KI_SEEDS", 80);
    std::uint32_t clean = 0;
    for (std::uint32_t seed = first; seed < first + count; ++seed) {
        std::mt19937 random(seed);
        const std::string source = kernel_of_phases(random);
        INFO(source);
        const session::Result reference = run(source, options, all_settings()[0]);
        const session::Result result = run(source, options, simd_alone);
        REQUIRE(result.error.empty());
        REQUIRE(kinds_in(result) == kinds_in(reference));
        REQUIRE(reports_of(result) == reports_of(run(source, options + " --no-race-elision", simd_alone)));
        if (!reference.findings.empty()) continue;
        ++clean;
        REQUIRE(printed(result) == printed(reference));
    }
    CHECK(clean >= count / 5);
    CHECK(clean <= count * 4 / 5);
}

TEST_CASE("a race that the recorded group has is counted in every group") {
    const session::Result result =
        run("kernel void k(global int* out) { local int tile[32]; int lid = get_local_id(0);\n"
            "tile[lid / 2] = lid;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[get_global_id(0)] = tile[0]; }",
            "--groups 40 --group-size 32 --arg out=zeros:1280", simd_alone);
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].count == 40);
}

TEST_CASE("traces read rows and columns of a tile in place") {
    for (const char* type : {"float", "double", "int"})
        for (const unsigned width : {16, 32, 12})
            CHECK(check_engines_agree(
                      "kernel void k(global T* out, global const T* in) { local T a[4][W], b[W][W];\n"
                      "int x = get_local_id(0), y = get_local_id(1), gid = get_global_linear_id(); T sum = 0;\n"
                      "a[y][x] = in[gid]; for (int row = y; row < W; row += 4) b[row][x] = in[gid] + row;\n"
                      "barrier(CLK_LOCAL_MEM_FENCE);\n"
                      "for (int k = 0; k < W; k++) { sum += a[y][k] * b[k][x]; sum -= b[x][k] - a[3 - y][x]; }\n"
                      "out[gid] = sum; }",
                      fmt::format("-D T={0} -D W={1} --groups 5,4 --group-size {1},4 --arg out=zeros:2560 "
                                  "--arg in=iota:2560 --print out --check basic",
                                  type, width))
                      .findings.empty());
}

TEST_CASE("traces chain products, and store under a condition without a branch") {
    for (const char* type : {"float", "double"})
        for (const unsigned width : {16, 32})
            CHECK(
                check_engines_agree(
                    "kernel void k(global T* out, global const T* in) { local T a[4][W], b[W][W], keys[4 * W];\n"
                    "int x = get_local_id(0), y = get_local_id(1), lid = y * W + x, gid = get_global_linear_id();\n"
                    "T sum = 0;\n"
                    "a[y][x] = in[gid]; for (int row = y; row < W; row += 4) b[row][x] = in[gid] - row;\n"
                    "barrier(CLK_LOCAL_MEM_FENCE);\n"
                    "for (int k = 0; k < W; k++) sum += a[y][k] * b[k][x];\n"
                    "for (int k = 0; k < 7; k++) sum = fma(b[k * k % W][x], a[y][k], sum);\n"
                    "keys[lid] = sum;\n"
                    "for (int gap = 1; gap < 4 * W; gap *= 2) { barrier(CLK_LOCAL_MEM_FENCE); int other = lid ^ gap;\n"
                    "  if (other > lid) { T mine = keys[lid], theirs = keys[other];\n"
                    "    if (mine > theirs) { keys[lid] = theirs; keys[other] = mine; }\n"
                    "    if (mine < -40) {} else keys[lid] = 1; } }\n"
                    "barrier(CLK_LOCAL_MEM_FENCE); out[gid] = keys[lid] + sum; }",
                    fmt::format("-D T={0} -D W={1} --groups 5,4 --group-size {1},4 --arg out=zeros:2560 --arg "
                                "in=random:2560 --print out --check basic",
                                type, width))
                    .findings.empty());
}

TEST_CASE("a trace computes straight into the buffer that it stores to") {
    // Asking for the group keeps strips off. The barrier lets a store overwrite what a neighbour has loaded.
    for (const char* statement :
         {"out[i] = in[i] * 3;", "out[i] += in[i];", "out[i] = in[get_group_id(0)] * 3;", "out[i] = in[i] + (T)i;",
          "T left = out[i - 1]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = left + in[i];",
          "T right = out[i + 1]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = right + in[i];"})
        for (const char* type : {"int", "float", "double"})
            CHECK(check_engines_agree(fmt::format("kernel void k(global T* out, global const T* in) {{\n"
                                                  "int i = get_group_id(0) * 66 + get_local_id(0) + 1;\n{} }}",
                                                  statement),
                                      fmt::format("-D T={} --groups 24 --group-size 64 --arg out=iota:1584 "
                                                  "--arg in=iota:1584 --print out --check basic",
                                                  type))
                      .findings.empty());
}

TEST_CASE("columns are loaded and stored as a transposition") {
    for (const char* shape : {"--groups 3,8 --group-size 16,4", "--groups 6,4 --group-size 8,8"})
        CHECK(
            check_engines_agree("kernel void k(global int* out, global const int* in) {\n"
                                "int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_global_id(1);\n"
                                "out[x * 32 + y] = in[y * 48 + x] * 2048 + in[(47 - x) * 32 + y];\n"
                                "out[1536 + (47 - x) * 32 + y] = in[x * 32 + y] + y; }",
                                fmt::format("{} --arg out=zeros:3072 --arg in=iota:1536 --print out", shape))
                .findings.empty());
}

TEST_CASE("a kernel that runs in strips is reported in its own groups") {
    const std::string source = "kernel void k(global int* out, global const int* in, int bad) {\n"
                               "int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)"
                               " + get_global_id(0);\nout[i] = in[i == bad ? -1 : i] * 3; }";
    for (const char* shape : {"--groups 100 --group-size 32", "--global-size 3001 --group-size 7",
                              "--groups 6,10 --group-size 8,8", "--global-size 50,9,7 --group-size 4,2,3"}) {
        for (const int bad : {-1, 0, 1234, 3000}) {
            const session::Result result = check_engines_agree(
                source, fmt::format("{} --arg out=zeros:3840 --arg in=iota:3840 --arg bad={} --print out --check basic",
                                    shape, bad));
            CHECK(result.findings.size() == (bad < 0 ? 0 : 1));
        }
    }
}

TEST_CASE("indices that are consecutive by chance move the same bytes") {
    for (const char* type : {"uchar", "ushort", "uint", "ulong"})
        CHECK(check_engines_agree(
                  "kernel void k(global T* out, global const T* in, global const uint* order) {\n"
                  "uint i = get_global_id(0), own = order[i] ^ (i >= 160 ? 1 : 0);\n"
                  "if (in[i] % 3 && own >= 5) out[own - 5] = in[own - 5] + 1; }",
                  fmt::format("-D T={} --groups 2 --group-size 100 --arg out=zeros:195 --arg in=random:200 "
                              "--arg order=iota:200 --print out",
                              type))
                  .findings.empty());
}

TEST_CASE("small and large 64-bit quotients agree") {
    CHECK(check_engines_agree(
              "kernel void k(global long4* out, global const ulong* in) {\n"
              "long i = get_global_id(0), a = in[i] >> (i / 16 % 64), b = in[i + 1] >> (i / 16 % 64) | 2;\n"
              "if (i >= 1024) a = -a;\n"
              "out[i] = (long4)(a / b, a % b, (ulong)a / (b % 9 + 9), (ulong)a % (ulong)b); }",
              "--groups 8 --group-size 256 --arg out=zeros:2048 --arg in=random:2049 --print out")
              .findings.empty());
}

TEST_CASE("every half converts alike on each instruction set") {
    // Each half, and the numbers around the tie between it and the next.
    CHECK(check_engines_agree(
              "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
              "kernel void k(global uint8* out) { uint i = get_global_id(0);\n"
              "float own = as_half((ushort)i); uint tie = as_uint(own * 0.5f + as_half((ushort)(i + 1)) * 0.5f);\n"
              "if (isnan(as_float(tie))) tie = i << 16 | 0x7f800000;\n"
              "ulong wide = as_ulong((double)as_float(tie));\n"
              "#define BITS(x) as_ushort((half)(x))\n"
              "out[i] = (uint8)(as_uint(own), BITS(as_float(tie)), BITS(as_float(tie + 1)), BITS(as_float(tie - 1)),\n"
              "  BITS(as_double(wide)), BITS(as_double(wide + 1)), BITS(as_double(wide - 1)),\n"
              "  BITS(as_double((ulong)i << 48 | i))); }",
              "--groups 256 --group-size 256 --arg out=zeros:65536 --print out --check basic")
              .findings.empty());
}

TEST_CASE("arithmetic on halves rounds once on each instruction set") {
    // Few bits in a factor make for ties, and a tiny addend breaks them. Most blocks are kept free of NaNs.
    const session::Result result = check_engines_agree(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global int* wrong, global const ushort4* in) { uint i = get_global_id(0);\n"
        "ushort4 bits = in[i]; if (i % 1024 >= 32) bits = select(bits, bits ^ (ushort)0x4000, "
        "!isfinite(as_half4(bits)));\n"
        "half a = as_half((ushort)(i & 64 ? bits.x & 0xff00 : bits.x)), b = as_half(bits.y);\n"
        "half c = as_half((ushort)(i & 128 ? bits.z & 0x8003 : bits.z)); double x = a, y = b, z = c;\n"
        "half4 own = (half4)(a + b, a - b, a * b, fma(a, b, c));\n"
        "half4 exact = convert_half4((double4)(x + y, x - y, x * y, fma(x, y, z)));\n"
        "if (any(as_short4(own) != as_short4(exact) && !(isnan(own) && isnan(exact)))) atomic_inc(wrong); }",
        "--groups 256 --group-size 256 --arg wrong=zeros:1 --arg in=random:65536 --print wrong --check basic");
    CHECK(result.findings.empty());
    CHECK(std::ranges::count(result.printed.at(0).second->bytes(), std::byte{0}) == sizeof(int));
}

} // namespace ki::test
