// Lets an atomic load return an older value, if the memory model allows that.
//
// Each atomic keeps its latest values in the order in which they were written, with the accesses that wrote or read
// each. A load picks at random among them, but none older than one with such an access that happens before it. Every
// other atomic, and a sequentially consistent load, sees the latest. A sequentially consistent fence forgets all older
// values, which is more than the model asks.
//
// Not shown: a load that sees a store which is made after it, as in load buffering.
#pragma once

#include "exec/check/races/happens_before.hpp"

namespace ki::check {

/// Whether an atomic may see an older value.
inline bool is_weak_load(const ir::Access& access) {
    return access.atomic == ir::AtomicOp::Load && access.ordering.order != ir::MemoryOrder::Sequential;
}

bool has_weak_loads(const ir::Kernel& kernel);

/// The values of the atomics in one kind of memory.
class WeakMemory {
    struct Value {
        std::uint64_t bits = 0;
        std::vector<Record> witnesses; ///< The earliest access of each item that has written or read it.
        std::vector<Release> releases; ///< What an acquire gets with it.
    };

public:
    void forget();

    /// One atomic operation, which is made while this exists.
    class Atomic {
    public:
        template <class T>
        Atomic(WeakMemory& memory, HappensBefore& order, std::uint32_t item, T& cell, Relation relation)
            : m_lock(memory.m_mutex), m_order(order), m_item(item),
              m_now(order.now(Agent::Item) | RecordLayout::by(item)), m_relation(relation) {
            // Under the lock, or a load could get one store's value with the releases of the next.
            find_values(memory, reinterpret_cast<std::uintptr_t>(&cell), std::atomic_ref(cell).load());
        }

        /// Returns a value that a load may see, picked by `random`, and lets `ordered` acquire with that one.
        std::uint64_t load(std::uint64_t random, std::optional<HappensBefore::Atomic>& ordered);
        /// Notes any other operation, before it releases. `written` is empty if it only reads.
        void note(std::optional<std::uint64_t> written, const std::optional<HappensBefore::Atomic>& ordered);

    private:
        void find_values(WeakMemory& memory, std::uintptr_t address, std::uint64_t latest);
        void witness(std::size_t index);

        std::scoped_lock<std::mutex> m_lock;
        HappensBefore& m_order;
        std::uint32_t m_item;
        Record m_now;
        Relation m_relation;
        std::vector<Value>* m_values = nullptr;
    };

private:
    std::mutex m_mutex;
    std::uint64_t m_collections = 0; ///< Of the release graph, which the values point into.
    std::unordered_map<std::uintptr_t, std::vector<Value>> m_atomics;
};

} // namespace ki::check
