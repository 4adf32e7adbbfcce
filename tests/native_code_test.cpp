// Native code gives the interpreter's verdicts and results, whatever it has proved from earlier launches.
// KI_FIRST_SEED and KI_SEEDS choose other kernels.
#include "report/json.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "session/launcher.hpp"
#include "support.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <random>

namespace ki::test {
namespace {

namespace fs = std::filesystem;

/// Launches of one kernel, each made with native code and with the SIMD engine.
class Series {
public:
    Series(std::string source, std::string options, const runtime::Settings& settings)
        : m_source(std::move(source)), m_options(std::move(options)),
          m_native_options(options_for(m_source, m_options, settings)),
          m_simd_options(options_for(m_source, m_options + " --engine simd", settings)),
          m_compilation(session::compile(m_native_options)), m_code(runtime::choose_kernel(m_compilation, "")),
          m_native(m_compilation, m_code, m_native_options), m_simd(m_compilation, m_code, m_simd_options) {}

    /// Requires that both agree. Returns "native" or "interpreted", and the kind of each finding.
    std::string launch(const std::string& more = "") const {
        INFO(m_source << "\n// run: " << m_options << " " << more);
        const session::Options options = options_for(m_source, m_options + " " + more);
        const auto launch_with = [&](const session::Launcher& launcher, std::string& seen) {
            const session::Arguments arguments(m_code, options);
            const session::Verdict verdict = launcher.launch({.range = range_for(options, m_code),
                                                              .arguments = arguments.views,
                                                              .is_read_by_host = [](std::size_t) { return true; }});
            std::string summary = verdict.is_native ? "native" : "interpreted";
            for (const session::Report& report : verdict.reports) {
                summary += fmt::format(" {}", name(report.diagnostic.kind));
                seen += fmt::format("{} x{}\n", report.diagnostic.message, report.diagnostic.count);
            }
            // What a race leaves depends on the order of the items.
            for (const session::Buffer& buffer : arguments.buffers)
                if (!has(summary, "data-race") && buffer.bytes().data() != nullptr)
                    seen += support::checksum(
                        {reinterpret_cast<const char*>(buffer.bytes().data()), buffer.bytes().size()});
            for (const session::Buffer& buffer : arguments.buffers)
                if (summary.find(' ') == std::string::npos)
                    for (std::size_t word = 0; word < buffer.undefined.size(); ++word)
                        if (buffer.undefined[word] != 0) seen += fmt::format(" {}:{:x}", word, buffer.undefined[word]);
            seen += verdict.output + verdict.stop_reason;
            return summary;
        };
        std::string expected;
        std::string actual;
        launch_with(m_simd, expected);
        const std::string summary = launch_with(m_native, actual);
        REQUIRE(actual == expected);
        return summary;
    }

private:
    std::string m_source;
    std::string m_options;
    session::Options m_native_options;
    session::Options m_simd_options;
    ir::Compilation m_compilation;
    const ir::Kernel& m_code;
    session::Launcher m_native;
    session::Launcher m_simd;
};

/// Each statement is right or wrong by its neighbours, by the argument `n`, or by the data.
std::string kernel_of_statements(std::mt19937& random) {
    constexpr std::array statements{"barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_LOCAL_MEM_FENCE);",
                                    "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
                                    "barrier(CLK_GLOBAL_MEM_FENCE);",
                                    "if (n != 1 || lid != 3) barrier(CLK_LOCAL_MEM_FENCE);",
                                    "if (d != 1 || lid != 9) barrier(CLK_LOCAL_MEM_FENCE);",
                                    "for (uint i = 0; i < 2 + (d & lid); ++i) barrier(CLK_LOCAL_MEM_FENCE);",
                                    "tile[lid] += x;",
                                    "tile[lid ^ n] = x;",
                                    "x += tile[lid ^ n];",
                                    "x += tile[lid ^ d];",
                                    "x += tile[group == 4 ? lid ^ n : lid];",
                                    "if (d) x += tile[31 - lid];",
                                    "atomic_add(&tile[d ? 0 : lid], 1);",
                                    "if (lid >= n) spare[lid] = x; x += spare[lid];",
                                    "if (!d) spare[lid] = x; x += spare[lid];",
                                    "if (lid < 31) spare[lid] = x; barrier(CLK_LOCAL_MEM_FENCE); x += spare[30 + d];",
                                    "own[n] = x; x += own[0];",
                                    "own[d] = x; if (own[0] > 5) x = 1;",
                                    "x += in[gid + n];",
                                    "x += in[gid + d];",
                                    "x += in[gid - (d ? 1 : 0)];",
                                    "out[gid] += x;",
                                    "out[gid ^ (32 * n)] += x;",
                                    "x += out[gid ^ d];",
                                    "x += out[gid ^ (32 * d)];",
                                    "((global uchar*)out)[4 * gid + 4 * n % 5] = x;",
                                    "fresh[gid] = x;",
                                    "if (!d) fresh[gid] = x; x += fresh[gid];",
                                    "x += 7 / (1 - d);",
                                    "x += in[(INT_MAX + (int)n) & 1];",
                                    "x += *(d ? (uint*)&tile[lid ^ 1] : (uint*)&out[gid]);",
                                    "x += sub_group_shuffle(x, (lid + 40 * d) % 64);",
                                    "if (!d || lid != 4) x += sub_group_reduce_add(x);",
                                    "x += work_group_scan_inclusive_add(x);",
                                    "if (d && lid == 2) return;"};
    std::string source =
        "kernel void k(global uint* out, global uint* fresh, global const uint* in, global const uint* data, uint n) "
        "{\n"
        "local uint tile[32], spare[32]; uint own[3];\n"
        "uint lid = get_local_id(0), gid = get_global_id(0), group = get_group_id(0), x = in[gid], d = data[group];\n"
        "tile[lid] = x;\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
    for (auto count = 1 + (random() % 4); count > 0; --count)
        source += statements.at(random() % statements.size()) + std::string("\n");
    return source + "out[gid] += x;\n}";
}

} // namespace

TEST_CASE("no proof from a clean launch hides a fault of a later one") {
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    const std::uint32_t count = setting("KI_SEEDS", 60);
    for (runtime::Settings settings : native_settings()) {
        settings.threads = 1;
        std::uint32_t native = 0;
        std::uint32_t faulty = 0;
        for (std::uint32_t seed = first; seed < first + count; ++seed) {
            std::mt19937 random(seed);
            const Series series(
                kernel_of_statements(random),
                "--groups 6 --group-size 32 --arg out=iota:192 --arg fresh=uninit:192 --arg in=random:192", settings);
            for (int launch = 0; launch < 2; ++launch)
                native += series.launch("--arg n=0 --arg data=zeros:6") == "native" ? 1 : 0;
            std::array others{"--arg n=0 --arg data=0,0,0,0,0,1", "--arg n=1 --arg data=zeros:6"};
            if (seed % 2 == 1) std::swap(others[0], others[1]);
            for (const char* other : {others[0], others[1], others[1]})
                faulty += has(series.launch(other), " ") ? 1 : 0;
        }
        CHECK(native >= count);
        CHECK(faulty >= count);
    }
}

TEST_CASE("a launch that bails out starts again from the buffers as they were") {
    // The second buffer is saved page by page, since the launch touches little of it.
    for (const runtime::Settings& settings : native_settings()) {
        for (const char* size : {"256", "1000000"}) {
            const Series series("kernel void k(global int* a, global const int* at) {\n"
                                "a[get_global_id(0) + at[get_group_id(0)]] += 5; }",
                                fmt::format("--groups 4 --group-size 64 --arg a=iota:{}", size), settings);
            CHECK(series.launch("--arg at=zeros:4") == "native");
            CHECK(series.launch("--arg at=0,0,0,2000000") == "interpreted out-of-bounds");
            CHECK(series.launch("--arg at=zeros:4") == "native");
        }
    }
}

TEST_CASE("a known footprint defines what a launch writes, and hides no read of what is undefined") {
    for (const runtime::Settings& settings : native_settings()) {
        const Series series("kernel void k(global int* a, global const int* b) { size_t i = get_global_id(0);\n"
                            "a[300 * i] = b[i]; a[300 * i + 1] = a[300 * i] + 1; }",
                            "--groups 2 --group-size 32", settings);
        for (int launch = 0; launch < 4; ++launch)
            CHECK(series.launch("--arg a=uninit:19200 --arg b=iota:64") == "native");
        CHECK(series.launch("--arg a=uninit:19200 --arg b=uninit:64").starts_with("interpreted uninitialized-read"));
        CHECK(series.launch("--arg a=uninit:19200 --arg b=iota:64") == "native");

        // Here the data decides an overflow, so the bytes that the launch writes are saved first.
        const Series sums("kernel void k(global int* a, global const int* b) {\n"
                          "a[300 * get_global_id(0)] += b[get_group_id(0)]; }",
                          "--groups 2 --group-size 32 --arg a=iota:19200", settings);
        for (int launch = 0; launch < 4; ++launch) CHECK(sums.launch("--arg b=5,5") == "native");
        CHECK(sums.launch("--arg b=5,2147483647") == "interpreted signed-overflow");
    }
}

TEST_CASE("a fault that every launch has is reported from native code too") {
    for (const runtime::Settings& settings : native_settings()) {
        const Series series("kernel void k(global int* out) { local int flag; flag = 7;\n"
                            "barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = flag; }",
                            "--groups 3 --group-size 16 --arg out=zeros:48", settings);
        CHECK(series.launch() == "interpreted data-race");
        CHECK(series.launch() == "native data-race");

        for (const char* statement :
             {"out[i] = in[i + 1];", "if (vload4(0, in + i).x < 46) out[i] = 1;", "out[i + 20] = in[i];",
              "out[i] = in[48] + 1;", "out[i] = ((global const uchar*)in)[i * i];", "out[i] = in[i - 17] + 1;"}) {
            const Series stray(
                fmt::format("kernel void k(global int* out, global const int* in) {{ int i = get_global_id(0); {} }}",
                            statement),
                "--groups 3 --group-size 16 --arg out=zeros:48 --arg in=iota:48", settings);
            CHECK(stray.launch() == "interpreted out-of-bounds");
            for (int launch = 0; launch < 2; ++launch) CHECK(stray.launch() == "native out-of-bounds");
        }
    }
}

TEST_CASE("native code runs what real kernels have") {
    const std::string head =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global uint* out, global const uint* in) { uint i = get_global_linear_id();\n";
    const char* const bodies[] = {
        "out[i] = as_uint(convert_uchar4_sat(convert_float4(as_uchar4(in[i])).wzyx * 1.5f));",
        "float3 v = convert_float3(vload3(i / 3, in) % 99); out[i] = length(v) * exp(v.y / 40);",
        "ushort t[9]; for (int j = 0; j < 9; ++j) t[j] = in[(i + j) % 420]; t[in[i] % 9] = 1; out[i] = t[i % 9];",
        "uint n = in[i] % 50 + 1, steps = 0; for (; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2; out[i] = steps;",
        "for (int j = 0; j < 4; ++j) ((global uchar*)out)[j * 420 + i] = ((global const uchar*)in)[i * 3 + j];",
        "half4 h = vload4(i / 2, (global half*)in); half x = fma(h.x, h.y, h.z); out[i] = x == x ? as_ushort(x) : 1;",
        "atomic_inc(&out[in[i] % 7]); atomic_max(&out[9], in[i]);",
        "out[i] = mul_hi((ulong)in[i] << 31, 0x123456789abcdefUL) % (in[i] + 1UL);",
        "out[i] = work_group_reduce_max(in[i]) + sub_group_scan_exclusive_add(in[i]);"};
    for (const runtime::Settings& settings : native_settings())
        for (const char* body : bodies)
            for (const char* shape : {"--global-size 420 --group-size 64", "--groups 2,7 --group-size 10,3"})
                CHECK(Series(head + body + " }", "--arg out=zeros:420 --arg in=random:420", settings).launch(shape) ==
                      "native");
}

TEST_CASE("what native code lacks goes to the interpreter, and shows in the profile") {
    const std::string source = "kernel void k(int n) {\nif (n == get_global_id(0)) printf(\"here\\n\"); }";
    for (const runtime::Settings& settings : native_settings()) {
        const Series series(source, "--group-size 16", settings);
        CHECK(series.launch("--arg n=99") == "native");
        CHECK(series.launch("--arg n=3") == "interpreted");
    }
    const report::Profile profile = run(source, "--group-size 16 --arg n=3 --profile").profile.value();
    CHECK(has(report::render_text(profile, false), "no native code for printf at test.cl:2\n"));
    CHECK(report::render_json(profile)["no_native_code_for"][0] == "printf at test.cl:2");
}

TEST_CASE("by default a kernel starts in the interpreter, and comes to native code") {
    const std::string source = "kernel void k(global uint* a) { uint x = a[get_global_id(0)];\n"
                               "for (int i = 0; i < 200; ++i) x = x * 3 + (x >> 7); a[get_global_id(0)] = x; }";
    const Series series(source, "--group-size 64", {.uses_cache = false});
    CHECK(series.launch("--groups 1 --arg a=iota:64") == "interpreted");
    if (native_settings().empty()) return;
    // Each launch must agree with the interpreter's, also one that starts again halfway.
    std::string last;
    for (int launch = 0; launch < 2000 && last != "native"; ++launch)
        last = series.launch("--groups 4000 --arg a=iota:256000");
    CHECK(last == "native");
}

TEST_CASE("a damaged or foreign entry of native code is never run") {
    if (native_settings().empty()) return;
    const Folder folder;
    const auto outcome = [&](const std::string& value) {
        const std::string kernel = folder.write("k.cl", "kernel void k(global int *out) { *out = " + value + "; }\n");
        const support::ProcessResult result =
            ki_emu({"run", kernel, "--engine", "native", "--group-size", "1", "--arg", "out=0", "--print", "out", "-v"},
                   {"KI_EMU_CACHE_DIR=" + folder.path("cache" + value)});
        return result.output.substr(0, result.output.find('\n')) +
               (has(result.errors, "found native code") ? " cached" : " generated");
    };
    const auto entry_for = [&](const std::string& value) {
        REQUIRE(outcome(value) == "out = [" + value + "] generated");
        for (const fs::directory_entry& file : fs::directory_iterator(folder.path("cache" + value)))
            if (file.path().extension() == ".kinc") return file.path();
        throw std::runtime_error("there is no entry");
    };
    const fs::path entry = entry_for("1");
    const std::string bytes = support::read_file(entry, std::string::npos);
    std::string flipped = bytes;
    flipped[bytes.size() - 40] ^= 1;
    for (const std::string& bad : {std::string(), bytes.substr(0, bytes.size() / 2), flipped,
                                   support::read_file(entry_for("2"), std::string::npos)}) {
        CHECK(outcome("1") == "out = [1] cached");
        support::write_file(entry, bad);
        CHECK(outcome("1") == "out = [1] generated");
    }
    fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    CHECK(outcome("1") == "out = [1] generated");
    CHECK(outcome("1") == "out = [1] cached");
}

} // namespace ki::test
