// Litmus tests, and the outcomes that the memory model allows for them.
//
// The model is that of docs/semantics.md, for items that all lie within the scope of their atomics. It is stated as
// axioms on executions, as in C++20: happens-before agrees with each location's order of writes, an update follows the
// write that it reads, and sequentially consistent operations have one order.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

namespace ki::conformance::litmus {

enum class Order : std::uint8_t { Plain, Relaxed, Acquire, Release, AcqRel, SeqCst };

struct Step {
    /// A GuardedLoad is made only if the item's load before it has not given 0, and otherwise gives 1.
    enum class Kind : std::uint8_t { Load, GuardedLoad, Store, Add, Fence, Barrier };

    Kind kind = Kind::Load;
    Order order = Order::Relaxed;
    unsigned location = 0;
    std::uint32_t value = 0;

    bool reads() const { return kind == Kind::Load || kind == Kind::GuardedLoad || kind == Kind::Add; }
    bool writes() const { return kind == Kind::Store || kind == Kind::Add; }
};

/// The steps of each item. Either none has a barrier, or each has one.
using Test = std::vector<std::vector<Step>>;

/// They start as zero.
inline constexpr unsigned locations = 2;

/// What each step that reads has got, item by item, and then the last value of each location.
using Result = std::vector<std::uint32_t>;

struct Allowed {
    std::set<Result> all;
    std::set<Result> sequential; ///< Those that an interleaving of the items gives.
};

Allowed allowed_results(const Test& test);

} // namespace ki::conformance::litmus
