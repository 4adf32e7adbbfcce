// Which waits end on a back end. Every wait gives up in the end, so no case hangs, and a stall is no failure.
#include "suite/run.hpp"

namespace ki::conformance {
namespace {

/// Once one item has given up, which it notes in notes[0], the others need not wait.
constexpr const char* waiting = R"(
    FUNCTION void wait_for(GLOBAL u32 *cell, u32 value, GLOBAL u32 *notes, u32 patience) {
        for (u32 j = 0; ATOMIC_ADD(cell, 0u) != value; j++) {
            if (j == patience) ATOMIC_EXCHANGE(notes, 1u);
            if (j % 256 == 0 || j == patience)
                if (ATOMIC_ADD(notes, 0u) != 0) return;
        }
    })";

constexpr const char* handshake = R"(
    if (l == 0) {
        ATOMIC_ADD(cells, 1u);
        wait_for(cells, 2, notes, patience);
        ATOMIC_ADD(cells, 1u);
    }
    else if (l == L - 1) {
        wait_for(cells, 1, notes, patience);
        ATOMIC_ADD(cells, 1u);
        wait_for(cells, 3, notes, patience);
    })";

constexpr const char* meeting = R"(
    ATOMIC_ADD(cells, 1u);
    wait_for(cells, NUM_GROUPS(0), notes, patience);)";

CaseKernel waiting_kernel(const std::string& name, const char* body, const CaseSizes& shape, const char* wait) {
    const auto judge = [=](Run& run) {
        run.pass(u32, run.stress.patience);
        run.notes = Array(u32, 2);
        run.launch();
        run.outcomes.push_back({wait, run.notes[0] == 0 ? Outcome::Kind::Progress : Outcome::Kind::Stall, 1});
    };
    return {.name = "litmus/progress/" + name,
            .body = body,
            .judge = judge,
            .shapes = {shape},
            .functions = waiting,
            .parameters = ", u32 patience"};
}

} // namespace

void add_progress_kernels(Kernels& kernels) {
    kernels.insert(
        kernels.end(),
        {waiting_kernel("lanes", handshake, {{1}, {2}}, "two neighbouring items wait for each other"),
         waiting_kernel("sub_groups", handshake, {{1}, {128}}, "the first and last of 128 items wait for each other"),
         waiting_kernel("started_groups", R"(
    const u32 ticket = ATOMIC_ADD(notes + 1, 1u);
    wait_for(cells, ticket, notes, patience);
    ATOMIC_ADD(cells, 1u);)",
                        {{256}, {1}}, "each group waits for those that have started before it"),
         waiting_kernel("earlier_groups", R"(
    wait_for(cells, g, notes, patience);
    ATOMIC_ADD(cells, 1u);)",
                        {{256}, {1}}, "each group waits for those with lower ids"),
         waiting_kernel("two_groups", meeting, {{2}, {1}}, "two groups wait for each other"),
         waiting_kernel("all_groups", meeting, {{16384}, {1}}, "16,384 groups wait for each other")});
}

} // namespace ki::conformance
