// The race checker against an oracle, on the workloads, and at scale. KI_FIRST_SEED and KI_SEEDS choose other scripts.
#include "ki-emu/output.hpp"
#include "ki-emu/suite.hpp"
#include "race_kernel.hpp"
#include "runtime/compiler.hpp"
#include "session/arguments/arguments.hpp"
#include "support.hpp"

#include <fmt/format.h>

namespace ki::test {
namespace {

RacingPair as_pair(const findings::Race& race, const ir::Kernel& kernel, const RaceKernel& generated) {
    RacingPair pair{static_cast<unsigned>(std::stoul(kernel.objects[race.object].name.substr(1))), {}};
    for (const findings::Race::Side& side : race.sides)
        pair.accesses.emplace(kernel.sites[side.site].line - RaceKernel::first_line,
                              (side.group * generated.group_size) +
                                  (side.agent == findings::Agent::Copy ? 0 : side.item));
    return pair;
}

/// A launch below the session, which shows every record of the checker.
struct BareLaunch {
    BareLaunch(const session::Options& options, const ir::Compilation& compilation)
        : code(runtime::choose_kernel(compilation, "")), range(range_for(options, code)), arguments(code, options),
          prepared(code, options.settings), subject{compilation.program, code, range} {
        runtime::Control control;
        const session::Deadline deadline(control, options.timeout);
        outcome = prepared.launch(range, arguments.views, control, {options.settings.threads, options.settings.seed});
    }

    const ir::Kernel& code;
    ir::Range range;
    session::Arguments arguments;
    runtime::PreparedKernel prepared;
    findings::Subject subject;
    runtime::Outcome outcome;
};

/// Returns the arrays that have races.
std::set<unsigned> compare_with_oracle(const RaceKernel& generated, const session::Options& options,
                                       const ir::Compilation& compilation) {
    const BareLaunch launch(options, compilation);
    std::vector<std::uint32_t> seen(launch.arguments.buffers[0].elements());
    std::memcpy(seen.data(), launch.arguments.buffers[0].bytes().data(), launch.arguments.buffers[0].bytes().size());

    const std::set<RacingPair> races = races_by_vector_clocks(generated, seen);
    std::set<unsigned> expected;
    for (const RacingPair& race : races) expected.insert(race.array);
    std::set<unsigned> found;
    for (const findings::Finding& finding : launch.outcome.findings) {
        // A script may leave a copy running.
        if (kind_of(finding) == findings::Kind::UnfinishedCopy) continue;
        const RacingPair pair = as_pair(std::get<findings::Race>(finding.detail), launch.subject.kernel, generated);
        INFO(report::describe(launch.subject, finding).message << " in statements " << pair.accesses.begin()->first
                                                               << " and " << pair.accesses.rbegin()->first);
        REQUIRE(races.contains(pair));
        found.insert(pair.array);
    }
    REQUIRE(found == expected);
    return found;
}

std::size_t shadow_size(const std::string& body, const std::string& sizes) {
    const session::Options options =
        options_for("kernel void k(global int *out, global int *in) { size_t i = get_global_id(0); " + body + " }",
                    sizes + " --arg out=zeros:4194304 --arg in=zeros:4194304");
    const ir::Compilation compilation = session::compile(options);
    const BareLaunch launch(options, compilation);
    REQUIRE(launch.outcome.findings.empty());
    return launch.outcome.shadow_size;
}

} // namespace

TEST_CASE("the race checker agrees with a vector-clock oracle") {
    const std::uint32_t first = setting("KI_FIRST_SEED", 0);
    const std::uint32_t count = setting("KI_SEEDS", 300);
    std::size_t racy_arrays = 0;
    std::size_t launches = 0;
    for (std::uint32_t seed = first; seed < first + count; ++seed) {
        const RaceKernel generated(seed);
        INFO("seed " << seed << "\n" << generated.source() << "// run: " << generated.options());
        session::Options options = options_for(generated.source(), generated.options());
        const ir::Compilation compilation = session::compile(options);
        for (const runtime::EngineKind engine : {runtime::EngineKind::Simd, runtime::EngineKind::Fiber}) {
            for (const unsigned schedule : {0, 1, 2, 3}) {
                INFO(name(engine) << ", seed " << schedule);
                options.settings = {engine, "", 1 + (schedule % 3), options.settings.checks, schedule};
                racy_arrays += compare_with_oracle(generated, options, compilation).size();
                ++launches;
            }
        }
    }
    // Otherwise the scripts have stopped testing one side.
    CHECK(racy_arrays > launches / 2);
    CHECK(racy_arrays < launches * RaceKernel::arrays / 2);
}

TEST_CASE("the workloads are clean, and each of their barriers is missed when it is removed") {
    std::size_t barriers = 0;
    for (const std::string& path : cli::find_cases({KI_SOURCE_DIR "/bench/workloads"})) {
        INFO(path);
        session::Options options = cli::load_case(path, {});
        CHECK(session::run(options).status == session::clean);
        std::ranges::fill(options.sizes.extent, 1);
        const std::string source = options.request.source;
        for (std::size_t at = 0; (at = source.find("barrier(CLK", at + 1)) != std::string::npos; ++barriers) {
            options.request.source = std::string(source).erase(at, source.find(';', at) - at);
            for (const runtime::EngineKind engine : {runtime::EngineKind::Simd, runtime::EngineKind::Fiber}) {
                options.settings.engine = engine;
                const session::Result result = session::run(options);
                INFO(options.request.source << cli::reports_text(result, false));
                REQUIRE(!result.findings.empty());
                for (const findings::Diagnostic& finding : result.findings)
                    CHECK(finding.kind == findings::Kind::DataRace);
            }
        }
    }
    CHECK(barriers >= 13);
}

TEST_CASE("shadow memory follows the bytes that can be written and are touched") {
    constexpr std::size_t bytes = std::size_t{16} << 20U;
    constexpr std::size_t fixed = std::size_t{1} << 20U;
    const std::string whole = "--global-size 4194304 --threads 2";
    CHECK(shadow_size("out[i] += in[i];", whole) <= (2 * bytes) + (2 * fixed));
    CHECK(shadow_size("out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); if (out[i ^ 1] + out[i ^ 2] < 0) out[i] = 0;",
                      whole) <= (4 * bytes) + (2 * fixed));
    CHECK(shadow_size("if (i == 0) out[0] = in[i];", whole) <= fixed);
    CHECK(shadow_size("atomic_add(out + i, in[i]);", whole) == 0);
}

TEST_CASE("the race checker keeps what atomics order when it collects its graph") {
    // Each item passes a lock on many times. Its first write is read only at the end, by the group that ends last.
    const std::string source = R"(
kernel void k(global int *first, global int *total, global atomic_int *lock, global atomic_int *done, int careless) {
    first[get_global_id(0)] = 1;
    for (int round = 0; round < 4000 && get_global_id(0) != careless;)
        if (atomic_exchange_explicit(lock, 1, memory_order_acquire) == 0) {
            total[0] += 1;
            round++;
            atomic_store_explicit(lock, 0, memory_order_release);
        }
    if (atomic_fetch_add_explicit(done, 1, memory_order_relaxed) != get_global_size(0) - 1) return;
    atomic_load_explicit(lock, memory_order_acquire);
    for (int i = 0; i < get_global_size(0); i++) total[1] += first[i];
})";
    for (const runtime::Settings& settings : all_settings()) {
        INFO(describe(settings));
        const std::string launch = "--groups 3 --group-size 4 --arg first=zeros:12 --arg total=0,0 --arg lock=0 "
                                   "--arg done=0 --print total --arg careless=";
        const session::Result clean = run(source, launch + "12", settings);
        CHECK(cli::reports_text(clean, false).empty());
        CHECK(printed(clean) == "48000,12");
        const session::Result racy = run(source, launch + "1", settings);
        REQUIRE(racy.findings.size() == 1);
        CHECK(has(racy.findings[0].message, "index 1 of global buffer 'first'"));
    }
}

TEST_CASE("one missing release among many groups is found") {
    const std::string source = R"(
kernel void k(global int *data, global atomic_int *tickets, int careless) {
    int value = data[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    int ticket = get_group_id(0) == careless ? atomic_fetch_add_explicit(tickets, 1, memory_order_acquire)
                                             : atomic_fetch_add_explicit(tickets, 1, memory_order_acq_rel);
    if (ticket == get_num_groups(0) - 1) data[0] = value + 1;
})";
    const std::string launch = "--groups 700 --group-size 2 --arg data=0 --arg tickets=0 --arg careless=";
    for (const runtime::Settings& settings : all_settings()) {
        CHECK(run(source, launch + "-1", settings).status == session::clean);
        const session::Result result = run(source, launch + "345", settings);
        REQUIRE(result.findings.size() == 1);
        CHECK(has(result.findings[0].message, "of group (345,0,0) reads"));
    }
}

TEST_CASE("a race between groups gives one report at any number of threads") {
    const std::string source = "kernel void k(global int *p) { size_t i = get_global_id(0);\np[i % 5000] = i;\nif (p[i "
                               "/ 3 % 5000] < 0) p[0] = 0; }";
    const auto report_with = [&](unsigned threads) {
        return cli::reports_text(
            run(source, fmt::format("--groups 400 --group-size 64 --arg p=zeros:5000 --threads {}", threads)), false);
    };
    const std::string alone = report_with(1);
    CHECK(has(alone, "data-race"));
    for (const unsigned threads : {2, 3, 4}) CHECK(report_with(threads) == alone);
}

} // namespace ki::test
