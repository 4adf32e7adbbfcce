#include "suite/litmus/tests.hpp"

#include "suite/litmus/harness.hpp"

#include <algorithm>

namespace ki::conformance {
namespace litmus {
namespace {

using enum Order;
using Kind = Step::Kind;

constexpr unsigned x = 0;
constexpr unsigned y = 1;

Step load(unsigned location, Order order = Relaxed) { return {Kind::Load, order, location}; }
Step guarded_load(unsigned location) { return {Kind::GuardedLoad, Plain, location}; }
Step store(unsigned location, std::uint32_t value, Order order = Relaxed) {
    return {Kind::Store, order, location, value};
}
Step add(unsigned location, std::uint32_t value, Order order = Relaxed) { return {Kind::Add, order, location, value}; }
Step fence(Order order) { return {Kind::Fence, order}; }
constexpr Step barrier{Kind::Barrier};

Test readers_of_two_writers(Order writing, Order reading) {
    return {{store(x, 1, writing)},
            {store(y, 1, writing)},
            {load(x, reading), load(y, reading)},
            {load(y, reading), load(x, reading)}};
}

} // namespace

std::vector<NamedTest> all_tests() {
    return {
        {"message-passing/relaxed", {{store(x, 1), store(y, 1)}, {load(y), load(x)}}},
        {"message-passing/release_acquire", {{store(x, 1), store(y, 1, Release)}, {load(y, Acquire), load(x)}}},
        {"message-passing/fences", {{store(x, 1), fence(Release), store(y, 1)}, {load(y), fence(Acquire), load(x)}}},
        {"message-passing/plain_data",
         {{store(x, 1, Plain), store(y, 1, Release)}, {load(y, Acquire), guarded_load(x)}}},
        {"message-passing/plain_data_and_fences",
         {{store(x, 1, Plain), fence(Release), store(y, 1)}, {load(y), fence(Acquire), guarded_load(x)}}},
        {"message-passing/through_an_update",
         {{store(x, 1), store(y, 1, Release)}, {add(y, 2)}, {load(y, Acquire), load(x)}}},
        {"message-passing/through_a_third_item",
         {{store(x, 1)}, {load(x), store(y, 1, Release)}, {load(y, Acquire), load(x)}}},
        {"message-passing/load_buffering",
         {{load(x, Acquire), store(y, 1, Release)}, {load(y, Acquire), store(x, 1, Release)}}},

        {"coherence/read_read", {{store(x, 1)}, {load(x), load(x)}}},
        {"coherence/read_write", {{load(x), store(x, 1)}, {store(x, 2)}}},
        {"coherence/write_read", {{store(x, 1), load(x)}, {store(x, 2)}}},
        {"coherence/write_write", {{store(x, 1), store(x, 2)}, {load(x), load(x)}}},

        {"atomicity/two_updates", {{add(x, 1)}, {add(x, 2)}}},
        {"atomicity/update_and_store", {{add(x, 1, AcqRel)}, {store(x, 2), load(x)}}},

        {"barrier/store_load", {{store(x, 1), barrier, load(y)}, {store(y, 1), barrier, load(x)}}},
        {"barrier/load_store", {{load(x), barrier, store(y, 1)}, {load(y), barrier, store(x, 1)}}},
        {"barrier/store_store", {{store(x, 1), barrier, store(y, 2)}, {store(y, 1), barrier, store(x, 2)}}},

        {"total-order/store_buffering_relaxed", {{store(x, 1), load(y)}, {store(y, 1), load(x)}}},
        {"total-order/store_buffering",
         {{store(x, 1, SeqCst), load(y, SeqCst)}, {store(y, 1, SeqCst), load(x, SeqCst)}}},
        {"total-order/store_buffering_fences",
         {{store(x, 1), fence(SeqCst), load(y)}, {store(y, 1), fence(SeqCst), load(x)}}},
        {"total-order/two_readers_acquire", readers_of_two_writers(Release, Acquire)},
        {"total-order/two_readers", readers_of_two_writers(SeqCst, SeqCst)},
    };
}

} // namespace litmus

void add_litmus_kernels(Kernels& kernels) {
    using namespace litmus;
    for (const auto& [name, test] : all_tests()) {
        const auto add_at = [&](Placement placement) {
            kernels.push_back(kernel_for("litmus/" + name, test, placement));
        };
        if (std::ranges::count(test[0], Kind::Barrier, &Step::kind) == 0) add_at(Placement::DeviceGlobal);
        // OpenCL promises a total order only for the device's scope.
        if (std::ranges::count(test[0], SeqCst, &Step::order) != 0) continue;
        add_at(Placement::GroupGlobal);
        add_at(Placement::GroupLocal);
    }
}

} // namespace ki::conformance
