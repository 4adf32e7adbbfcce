// The standard litmus tests of a memory model. Each group is one thread, and each seed one run.
#include "support.hpp"

#include <fmt/format.h>
#include <set>

namespace ki::test {
namespace {

using Outcomes = std::set<std::string>;

struct Orders {
    const char* store;
    const char* load;
};
constexpr Orders relaxed{"relaxed", "relaxed"};
constexpr Orders paired{"release", "acquire"};
constexpr Orders sequential{"seq_cst", "seq_cst"};

/// A thread's code may use the atomics x and y, W and R to write and read them, FENCE, and the four results r.
Outcomes outcomes_of(const std::vector<std::string>& threads, Orders orders, const char* fence = "seq_cst") {
    constexpr std::uint64_t seeds = 150;
    std::string source =
        fmt::format("#define W(p, v) atomic_store_explicit(p, v, memory_order_{})\n"
                    "#define R(p) atomic_load_explicit(p, memory_order_{})\n"
                    "#define FENCE atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_{}, memory_scope_device)\n"
                    "kernel void k(global atomic_int *x, global atomic_int *y, global int *r) {{\n",
                    orders.store, orders.load, fence);
    for (std::size_t i = 0; i < threads.size(); ++i)
        source += fmt::format("if (get_group_id(0) == {}) {{ {} }}\n", i, threads[i]);
    source += "}\n";

    Outcomes outcomes;
    session::Options options =
        options_for(source, fmt::format("--groups {} --group-size 1 --arg x=0 --arg y=0 --arg r=zeros:4 --print r",
                                        threads.size()));
    options.settings.threads = 1;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        options.settings.seed = seed;
        options.settings.engine = runtime::EngineKind::Simd;
        const session::Result result = session::run(options);
        REQUIRE(result.findings.empty());
        outcomes.insert(printed(result));
        options.settings.engine = runtime::EngineKind::Fiber;
        REQUIRE(printed(session::run(options)) == printed(result));
    }
    return outcomes;
}

} // namespace

TEST_CASE("message passing shows a flag before its data only without a release and an acquire") {
    const std::vector<std::string> plain{"W(x, 1); W(y, 1);", "r[0] = R(y); r[1] = R(x);"};
    const Outcomes ordered{"0,0,0,0", "0,1,0,0", "1,1,0,0"};
    CHECK(outcomes_of(plain, relaxed) == Outcomes{"0,0,0,0", "0,1,0,0", "1,0,0,0", "1,1,0,0"});
    CHECK(outcomes_of(plain, paired) == ordered);
    CHECK(outcomes_of({"W(x, 1); FENCE; W(y, 1);", "r[0] = R(y); FENCE; r[1] = R(x);"}, relaxed, "acq_rel") == ordered);
}

TEST_CASE("store buffering lets both loads miss unless it is sequentially consistent") {
    const std::vector<std::string> plain{"W(x, 1); r[0] = R(y);", "W(y, 1); r[1] = R(x);"};
    CHECK(outcomes_of(plain, relaxed).contains("0,0,0,0"));
    CHECK(outcomes_of(plain, paired).contains("0,0,0,0"));
    CHECK_FALSE(outcomes_of(plain, sequential).contains("0,0,0,0"));
    CHECK_FALSE(
        outcomes_of({"W(x, 1); FENCE; r[0] = R(y);", "W(y, 1); FENCE; r[1] = R(x);"}, relaxed).contains("0,0,0,0"));
}

TEST_CASE("load buffering never lets each load see the other's store") {
    CHECK(outcomes_of({"r[0] = R(x); W(y, 1);", "r[1] = R(y); W(x, 1);"}, paired) ==
          Outcomes{"0,0,0,0", "0,1,0,0", "1,0,0,0"});
}

TEST_CASE("loads of one atomic never go back in time, even through another thread") {
    CHECK(outcomes_of({"W(x, 1); W(x, 2);", "r[0] = R(x); r[1] = R(x);"}, relaxed) ==
          Outcomes{"0,0,0,0", "0,1,0,0", "0,2,0,0", "1,1,0,0", "1,2,0,0", "2,2,0,0"});
    const Outcomes passed_on = outcomes_of({"W(x, 1);", "r[0] = R(x); W(y, 1);", "r[1] = R(y); r[2] = R(x);"}, paired);
    CHECK(passed_on.contains("1,1,1,0"));
    CHECK_FALSE(passed_on.contains("1,1,0,0"));
}

TEST_CASE("sequentially consistent readers agree on the order of independent writes") {
    const std::vector<std::string> threads{"W(x, 1);", "W(y, 1);", "r[0] = R(x); r[1] = R(y);",
                                           "r[2] = R(y); r[3] = R(x);"};
    const Outcomes outcomes = outcomes_of(threads, sequential);
    CHECK(outcomes.contains("1,0,1,1"));
    CHECK_FALSE(outcomes.contains("1,0,1,0"));
}

} // namespace ki::test
