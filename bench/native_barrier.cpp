// What a barrier costs each item of a native kernel, beside a bare switch to a Boost.Context fiber and back.
#include <boost/context/fiber.hpp>
#include <ki/ki.hpp>

#include <chrono>
#include <cstdio>

namespace {

constexpr int switches = 1 << 21;

/// Nanoseconds per switch, in the best of several runs.
template <class Run> double best_time(Run run) {
    double best = 1e9;
    for (int round = 0; round < 9; ++round) {
        const auto start = std::chrono::steady_clock::now();
        run();
        best =
            std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return best / switches;
}

void switch_bare_fiber() {
    boost::context::fiber fiber([](boost::context::fiber&& caller) {
        for (int i = 0; i < switches; ++i) caller = std::move(caller).resume();
        return std::move(caller);
    });
    while (fiber) fiber = std::move(fiber).resume();
}

} // namespace

int main() try {
    const double bare = best_time(switch_bare_fiber);
    std::printf("bare fiber switch: %.1f ns\n", bare);
    const auto kernel = ki::backend({.threads = 1}).native([](int count) {
        for (int i = 0; i < count; ++i) ki::barrier();
    });
    for (const int items : {32, 256, 1024}) {
        const double time = best_time([&] { kernel(ki::grid{1, items}, switches / items); });
        std::printf("barrier in a group of %d: %.1f ns per item, %.1fx\n", items, time, time / bare);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
