#include "session/order/command_order.hpp"

#include "findings/cause.hpp"
#include "session/verdict.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

namespace ki::session {
namespace {

using findings::Kind;
using support::ByteSet;

// Past each of these limits the oldest is forgotten, which can hide a race and cannot invent one.
constexpr std::size_t max_chains = 256;
constexpr std::size_t max_uses = 1024;
constexpr std::size_t max_pending = 1024;

bool writes(unsigned kind) { return (kind & ir::writing_access) != 0; }
bool conflict(unsigned first, unsigned second) {
    return writes(first | second) && (first & second & ir::atomic_access) == 0;
}

std::optional<ByteSet::Run> conflict(const Uses::Use& first, const Uses::Use& second) {
    if (!conflict(first.kind, second.kind)) return std::nullopt;
    const auto is_sure = [](const Uses::Use& own, const Uses::Use& other) {
        return own.is_exact || (other.is_exact && other.bytes.contains(own.bytes));
    };
    return is_sure(first, second) && is_sure(second, first) ? first.bytes.first_common(second.bytes) : std::nullopt;
}

/// Whether all that races with an earlier use races with a later one that follows it.
bool supersedes(const Uses::Use& later, const Uses::Use& earlier) {
    return (later.kind == earlier.kind || later.kind == ir::writing_access) && (later.is_exact || !earlier.is_exact) &&
           later.bytes.contains(earlier.bytes);
}

std::span<std::byte> memory_at(const ByteSet::Run& run) { return {std::bit_cast<std::byte*>(run.begin), run.size()}; }

std::string place_of(const std::optional<findings::Label>& label) {
    return label ? fmt::format("{}:{}", label->file, label->line) : "";
}

} // namespace

std::size_t hash_of(const ByteSet& addresses) {
    std::size_t hash = 0;
    for (const ByteSet::Run& run : addresses.runs())
        hash = (hash * 31) + std::hash<std::string_view>()({std::bit_cast<const char*>(run.begin), run.size()});
    return hash;
}

bool is_mapped(const void* start, std::size_t size) {
    const std::uintptr_t into_page = std::bit_cast<std::uintptr_t>(start) % static_cast<std::uintptr_t>(getpagesize());
    return msync(std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(start) - into_page), size + into_page, MS_ASYNC) ==
               0 ||
           errno != ENOMEM;
}

CommandOrder::CommandOrder(const Options& options, ProcessLog& log, Advice advice)
    : m_log(log), m_advice(advice),
      m_is_on(options.settings.checks.races && !is_suppressed({.kind = Kind::CommandRace}, "", options)) {}

void CommandOrder::follow_host(VectorClock& clock) const {
    const std::scoped_lock lock(m_mutex);
    clock.join(m_host);
}

void CommandOrder::start(Command& command) {
    const std::scoped_lock lock(m_mutex);
    std::size_t chain = 0;
    while (command.clock.at(chain) != m_started.at(chain)) ++chain;
    if (chain == max_chains) chain = m_reused_chain++ % max_chains;
    for (VectorClock* clock : {&m_started, &command.clock})
        clock->ticks.resize(std::max(clock->ticks.size(), chain + 1));
    command.chain = chain;
    command.tick = command.clock.ticks[chain] = ++m_started.ticks[chain];
}

void CommandOrder::wait(const VectorClock& clock) {
    const std::scoped_lock lock(m_mutex);
    m_host.join(clock);
    if (!m_pending.empty()) settle_if([this](const Pending& pending) { return pending.command->precedes(m_host); });
}

void CommandOrder::wait_for(const Uses& uses) {
    const std::scoped_lock lock(m_mutex);
    VectorClock clock;
    for (const Uses::Use& use : uses.all) clock.join(use.command->clock);
    wait(clock);
}

void CommandOrder::add_use(Uses& uses, Uses::Use use, const std::function<Target()>& target) {
    if (!m_is_on || use.bytes.is_empty()) return;
    const std::scoped_lock lock(m_mutex);
    std::erase_if(uses.all, [&](const Uses::Use& earlier) {
        if (earlier.command->precedes(use.command->clock))
            return earlier.command->precedes(m_host) || supersedes(use, earlier);
        if (const auto run = conflict(earlier, use)) {
            const auto [name, offset, creation] = target();
            report_race(earlier, use,
                        earlier.is_exact && use.is_exact
                            ? fmt::format("bytes {} to {} of {}", run->begin - offset, run->end - 1 - offset, name)
                            : name,
                        creation);
        }
        return false;
    });
    if (uses.all.size() == max_uses) uses.all.erase(uses.all.begin(), uses.all.begin() + (max_uses / 4));
    uses.all.push_back(std::move(use));
}

bool CommandOrder::is_unawaited_write(const Uses::Use& use) const {
    return use.kind == ir::writing_access && use.is_exact && !use.command->precedes(m_host);
}

bool CommandOrder::has_unawaited_writes(const Uses& uses) const {
    const std::scoped_lock lock(m_mutex);
    return std::ranges::any_of(uses.all, [this](const Uses::Use& use) { return is_unawaited_write(use); });
}

void CommandOrder::check_host_access(const Uses& uses, std::uint64_t offset, const Target& target,
                                     const HostStack& stack) {
    const std::scoped_lock lock(m_mutex);
    for (const Uses::Use& use : uses.all)
        if (is_unawaited_write(use) && use.bytes.contains({offset, 1}))
            report_race(use, {std::make_shared<Command>(Command{.call = "the host", .stack = stack})},
                        fmt::format("byte {} of {}", offset, target.name), target.creation);
}

void CommandOrder::transfer(const CommandRef& command, ByteSet addresses, bool writes, bool is_blocking,
                            const std::function<void()>& make) {
    if (!m_is_on || addresses.is_empty()) {
        make();
        return;
    }
    const std::scoped_lock lock(m_mutex);
    settle_if([&](const Pending& earlier) {
        const auto run = writes || earlier.writes ? earlier.addresses.first_common(addresses) : std::nullopt;
        if (run && !earlier.command->precedes(command->clock))
            report_race({earlier.command, earlier.writes ? ir::writing_access : 0},
                        {command, writes ? ir::writing_access : 0},
                        support::counted(run->size(), "byte") + " of the host's memory", nullptr);
        return run.has_value();
    });
    if (is_blocking) {
        make();
        return;
    }
    Pending pending{command, std::move(addresses), writes};
    if (writes)
        for (const ByteSet::Run& run : pending.addresses.runs())
            pending.withheld.insert(pending.withheld.end(), memory_at(run).begin(), memory_at(run).end());
    make();
    auto old = pending.withheld.begin();
    if (writes)
        for (const ByteSet::Run& run : pending.addresses.runs())
            old = std::swap_ranges(memory_at(run).begin(), memory_at(run).end(), old);
    pending.hash = hash_of(pending.addresses);
    add(std::move(pending));
}

void CommandOrder::withhold(const CommandRef& command, ByteSet addresses, std::function<void()> reveal) {
    const std::scoped_lock lock(m_mutex);
    add({.command = command, .addresses = std::move(addresses), .writes = true, .reveal = std::move(reveal)});
}

void CommandOrder::add(Pending pending) {
    m_pending.push_back(std::move(pending));
    if (m_pending.size() > max_pending)
        settle_if([oldest = &m_pending.front()](const Pending& any) { return &any == oldest; });
}

void CommandOrder::settle(const ByteSet& addresses) {
    const std::scoped_lock lock(m_mutex);
    settle_if([&](const Pending& pending) { return pending.addresses.first_common(addresses).has_value(); });
}

void CommandOrder::settle_if(const std::function<bool(const Pending&)>& is_due) {
    std::list<Pending> due;
    for (auto next = m_pending.begin(); next != m_pending.end();)
        if (const auto pending = next++; is_due(*pending)) due.splice(due.end(), m_pending, pending);
    for (const Pending& pending : due) deliver(pending);
}

void CommandOrder::deliver(const Pending& pending) {
    const std::vector<ByteSet::Run>& runs = pending.addresses.runs();
    if (pending.reveal) {
        pending.reveal();
    } else if (!is_mapped(memory_at(runs.front()).data(), runs.back().end - runs.front().begin)) {
        report_host(*pending.command, "frees");
    } else if (hash_of(pending.addresses) != pending.hash) {
        // The memory may have another owner by now, so nothing is written to it.
        report_host(*pending.command, "changes or frees");
    } else if (pending.writes) {
        const std::byte* next = pending.withheld.data();
        for (const ByteSet::Run& run : runs)
            std::memcpy(memory_at(run).data(), std::exchange(next, next + run.size()), run.size());
    }
}

void CommandOrder::finish() {
    const std::scoped_lock lock(m_mutex);
    for (const Pending& pending : m_pending)
        if (pending.writes && !pending.reveal) report_host(*pending.command, nullptr);
}

void CommandOrder::report_race(const Uses::Use& earlier, const Uses::Use& later, const std::string& bytes,
                               const HostStack* creation) {
    const Command& first = *earlier.command;
    const Command& second = *later.command;
    const auto verb = [](const Uses::Use& use) {
        if (use.command->queue == 0) return writes(use.kind) ? "frees" : "touches";
        return writes(use.kind) ? "writes" : "reads";
    };
    const std::vector<support::Frame> frames = first.stack.frames();
    const std::array labels{label_for(second.stack.frames(), fmt::format("(2) {} {} it", second.name(), verb(later))),
                            label_for(frames, fmt::format("(1) {} {} it", first.name(), verb(earlier)))};
    const std::set sides{first.name() + place_of(labels[1]), second.name() + place_of(labels[0])};
    findings::Diagnostic finding{.kind = Kind::CommandRace,
                                 .message = fmt::format("(1) {} {} and (2) {} {} {}, and nothing orders the two",
                                                        first.name(), verb(earlier), second.name(), verb(later), bytes),
                                 .cause = findings::cause_of(Kind::CommandRace, {*sides.begin(), *sides.rbegin()})};
    for (const auto& label : labels)
        if (label) finding.labels.push_back(*label);
    const char* help = second.queue == 0 ? m_advice.host : m_advice.across_queues;
    if (first.queue == second.queue)
        help = first.is_recorded && second.is_recorded ? m_advice.within_recording : m_advice.within_queue;
    finding.notes.push_back({"help", help});
    add_stack_note(finding, "host of (1)", frames);
    add_stacks(finding, second.stack, creation);
    m_log.add_host_fault(std::move(finding), {first.kernel, second.kernel});
}

/// Without a `fault`, the host has never waited.
void CommandOrder::report_host(const Command& command, const char* fault) {
    const auto label = label_for(command.stack.frames(), "this does not wait");
    findings::Diagnostic finding{
        .kind = Kind::CommandRace,
        .message = fault == nullptr
                       ? fmt::format("the host never waits for {}, so its data never arrives", command.call)
                       : fmt::format("the host {} the memory that it has given to {}, before it has waited for that",
                                     fault, command.call),
        .notes = {{"help", m_advice.host}},
        .cause = findings::cause_of(Kind::CommandRace, {command.call, place_of(label)})};
    if (label) finding.labels.push_back(*label);
    add_stacks(finding, command.stack, nullptr);
    m_log.add_host_fault(std::move(finding));
}

} // namespace ki::session
