// backend::kernel() checks a native kernel as bytecode first. ki-compile builds this file for that.
#include <ki/ki.hpp>

#include "support.hpp"

namespace {

void meet() { ki::barrier(); }

void meet_in_both_arms(int* out) {
    if (ki::get_local_id().x < 2) meet();
    else *out = (meet(), *out);
}

template <class T> void add(ki::view<T> data, T step) { data[ki::get_global_id().x] += step; }

} // namespace

TEST_CASE("a native kernel's divergence by call path and by iteration is found") {
    const ki::backend backend({.check_races = false});
    ki::buffer<int> out(1);
    CHECK(backend.native(meet_in_both_arms).check(ki::grid{1, 4}, out).is_clean());
    const ki::result by_call = backend.kernel(meet_in_both_arms).check(ki::grid{1, 4}, out);
    CHECK(by_call.has("barrier-divergence"));
    CHECK(ki::test::has(by_call.report(), "native_test.cpp:8"));
    const auto by_iteration = backend.kernel([] {
        for (std::size_t i = 0; i < 2; ++i)
            if (i == ki::get_local_id().x % 2) ki::barrier();
    });
    CHECK(by_iteration.check(ki::grid{1, 4}).has("barrier-divergence"));
}

TEST_CASE("a native kernel's bad access through a pointer is found and dropped") {
    const auto kernel = ki::backend().kernel([](int* out) { out[ki::get_global_id().x] = 1; });
    CHECK(kernel.check(ki::grid{1, 4}, ki::buffer<int>(3)).has("out-of-bounds"));
}

TEST_CASE("a clean native kernel changes its buffers once") {
    ki::buffer<int> data{1, 2};
    ki::backend({.schedules = 2}).kernel (&add<int>)(ki::grid{1, 2}, data, 10);
    CHECK(data.elements() == std::vector{11, 12});
}

TEST_CASE("what bytecode cannot do still runs natively") {
    const ki::backend backend;
    int count = 0;
    backend.kernel([&] { ++count; })(ki::grid{1, 3});
    CHECK(count == 3);
    struct Counter {
        int* count;
    };
    backend.kernel([](Counter counter) { ++*counter.count; })(ki::grid{1, 1}, Counter{&count});
    backend.kernel([](int* counter) { ++*counter; })(ki::grid{1, 1}, &count);
    CHECK(count == 5);
    CHECK_THROWS_AS(backend.kernel([] { throw std::domain_error("no"); })(ki::grid{1, 1}), std::domain_error);
}
