#include "race_kernel.hpp"

#include <fmt/format.h>

#include <array>
#include <random>
#include <utility>

namespace ki::test {
namespace {

using Kind = Statement::Kind;

class Author {
public:
    Author(RaceKernel& generated, std::uint32_t seed) : m_script(generated), m_random(seed) {}

    void write() {
        m_script.groups = 1 + below(3);
        m_script.group_size = 1 + below(5);
        const bool has_atomic_order = below(3) != 0;
        m_has_fences = has_atomic_order && below(2) == 0;
        const bool has_sub_group_barriers = below(2) != 0;
        for (unsigned count = 10 + below(30); count > 0; --count) {
            const unsigned choice = below(20);
            if (choice < 10) add_access();
            else if (choice < 12) add({.kind = Kind::Barrier, .flags = below(3) == 0 ? below(4) : 3});
            else if (choice < 14 && has_sub_group_barriers) add({.kind = Kind::SubGroupBarrier, .flags = 1 + below(3)});
            else if (choice == 14 && below(2) == 0) add_copy_or_wait();
            else if (choice >= 15 && choice < 17 && m_has_fences)
                add({.kind = Kind::Fence, .flags = 1 + below(3), .order = 1 + below(4), .scope = scope()});
            else if (has_atomic_order) add_signal();
        }
    }

private:
    unsigned below(unsigned end) { return static_cast<unsigned>(m_random() % end); }
    unsigned items() const { return m_script.groups * m_script.group_size; }
    unsigned scope() { return below(3) == 0 ? below(3) : 2; }

    void add(Statement statement) {
        if (statement.items == 0) statement.items = (1U << items()) - 1;
        m_script.statements.push_back(statement);
    }

    void add_access() {
        Statement access{.array = below(RaceKernel::arrays - 2)};
        constexpr std::array kinds{Kind::Read,  Kind::Read,       Kind::Read,    Kind::Write,
                                   Kind::Write, Kind::AtomicLoad, Kind::Exchange};
        // With fences, these atomics would pass on what the log cannot follow.
        access.kind = kinds.at(below(!m_has_fences && below(3) == 0 ? 7 : 5));
        access.scope = scope();
        if (access.kind <= Kind::Write && below(3) == 0) access.size = 1U << below(4);
        const bool is_shared = access.kind != Kind::Write && below(2) == 0;
        access.items =
            is_shared ? below(1U << items()) : (1U << below(items())) | (below(4) == 0 ? 1U << below(items()) : 0);
        for (unsigned item = 0; item < items(); ++item)
            access.indices |= std::uint64_t{below((below(2) == 0 ? 8 : RaceKernel::array_bytes) / access.size)}
                              << (4 * item);
        add(access);
    }

    void add_signal() {
        constexpr std::array kinds{Kind::Exchange,   Kind::Exchange,   Kind::Exchange,
                                   Kind::AtomicLoad, Kind::AtomicLoad, Kind::AtomicStore};
        Statement signal{.kind = kinds.at(below(6)),
                         .items = below(2) * below(1U << items()),
                         .array = RaceKernel::arrays - 1 - below(2),
                         .order = below(5),
                         .scope = scope()};
        if (signal.order != 0 && signal.order != 4 && signal.kind != Kind::Exchange)
            signal.order = signal.kind == Kind::AtomicLoad ? 1 : 2;
        // Whether a store continues its own item's release sequence depends on an order that the log does not show.
        if (signal.kind == Kind::AtomicStore && std::exchange(m_is_written.at(signal.array % 2), true))
            signal.kind = Kind::Exchange;
        m_is_written.at(signal.array % 2) |= signal.kind == Kind::Exchange;
        add(signal);
    }

    void add_copy_or_wait() {
        if (!m_copies.empty() && below(3) != 0) {
            const auto copy = m_copies.begin() + below(static_cast<unsigned>(m_copies.size()));
            add({.kind = Kind::Wait, .source = *copy});
            m_copies.erase(copy);
            return;
        }
        m_copies.push_back(static_cast<unsigned>(m_script.statements.size()));
        const unsigned target = below(RaceKernel::arrays - 2);
        add({.kind = Kind::Copy,
             .array = target,
             .source = (2 * below((RaceKernel::arrays / 2) - 1)) + 1 - (target % 2)});
    }

    RaceKernel& m_script;
    std::mt19937 m_random;
    bool m_has_fences = false;
    std::array<bool, 2> m_is_written{};
    std::vector<unsigned> m_copies;
};

std::string code_of(const RaceKernel& generated, unsigned index) {
    constexpr std::array orders{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
    constexpr std::array scopes{"sub_group", "work_group", "device"};
    constexpr std::array types{"", "uchar", "ushort", "", "uint", "", "", "", "ulong"};
    const Statement& statement = generated.statements[index];
    const auto pointer = [&](const char* type) {
        return fmt::format("(({} {} *)a{} + ({}ul >> 4 * id & 15))", statement.array % 2 == 0 ? "local" : "global",
                           type, statement.array, statement.indices);
    };
    const std::string ordering =
        fmt::format("memory_order_{}, memory_scope_{}", orders.at(statement.order), scopes.at(statement.scope));
    const std::string number = fmt::format("{} + id", generated.number_of(index, 0));
    switch (statement.kind) {
    case Kind::Read: return fmt::format("seen[{}] = *{};", number, pointer(types.at(statement.size)));
    case Kind::Write: return fmt::format("*{} = id;", pointer(types.at(statement.size)));
    case Kind::AtomicLoad:
        return fmt::format("seen[{}] = atomic_load_explicit({}, {});", number, pointer("atomic_uint"), ordering);
    case Kind::AtomicStore:
        return fmt::format("atomic_store_explicit({}, {}, {});", pointer("atomic_uint"), number, ordering);
    case Kind::Exchange:
        return fmt::format("seen[{0}] = atomic_exchange_explicit({1}, {0}, {2});", number, pointer("atomic_uint"),
                           ordering);
    case Kind::Fence: return fmt::format("atomic_work_item_fence({}, {});", statement.flags, ordering);
    case Kind::Barrier: return fmt::format("barrier({});", statement.flags);
    case Kind::SubGroupBarrier: return fmt::format("sub_group_barrier({});", statement.flags);
    case Kind::Copy:
        return fmt::format("e[{}] = async_work_group_copy(a{}, a{}, 1, 0);", index, statement.array, statement.source);
    case Kind::Wait: return fmt::format("wait_group_events(1, e + {});", statement.source);
    }
    return "";
}

} // namespace

RaceKernel::RaceKernel(std::uint32_t seed) { Author(*this, seed).write(); }

std::string RaceKernel::source() const {
    std::string parameters;
    std::string locals;
    for (unsigned array = 0; array < arrays; array += 2) {
        locals += fmt::format("local ulong a{}[{}]; ", array, array_bytes / 8);
        parameters += fmt::format(", global ulong *a{}", array + 1);
    }
    std::string text = fmt::format(
        "kernel void k(global uint *seen{}) {{\n{}\nuint id = get_global_id(0); event_t e[64];\n", parameters, locals);
    // A barrier without a branch around it lets the checker leave out accesses.
    for (unsigned i = 0; i < statements.size(); ++i)
        text += (statements[i].kind >= Kind::Fence ? "" : fmt::format("if ({} >> id & 1) ", statements[i].items)) +
                code_of(*this, i) + "\n";
    return text + "}\n";
}

std::string RaceKernel::options() const {
    std::string text =
        fmt::format("--check races --groups {} --group-size {} --sub-group-size {} --arg seen=zeros:{}", groups,
                    group_size, sub_group_size, number_of(static_cast<unsigned>(statements.size()), 0));
    for (unsigned array = 1; array < arrays; array += 2)
        text += fmt::format(" --arg a{}=zeros:{}", array, array_bytes / 8);
    return text;
}

} // namespace ki::test
