// Finds commands that touch the same bytes with nothing that orders them, in whatever order they ran, and a host that
// touches memory of a transfer that it has not waited for.
//
// The host has one clock for all its threads, since their own synchronisation cannot be seen. Its reads cannot be seen
// either, so what a transfer brings it is withheld until it waits. Any thread may call this.
#pragma once

#include "session/order/command.hpp"
#include "session/process_log.hpp"
#include "support/byte_set.hpp"

#include <list>

namespace ki::session {

/// What commands have done to some memory, as far as a later one could race with it.
struct Uses {
    struct Use {
        CommandRef command;
        unsigned kind = 0; ///< An ir::access_kind().
        support::ByteSet bytes;
        /// Otherwise the command may have touched any of the bytes, which conflicts only with a use of all.
        bool is_exact = true;
    };

    std::vector<Use> all;
};

class CommandOrder {
public:
    /// What would order two commands, in the words of an API.
    struct Advice {
        const char* across_queues;
        const char* within_queue;
        const char* within_recording;
        const char* host;
    };

    /// The memory of a use, for a report.
    struct Target {
        std::string name;
        std::uint64_t offset = 0; ///< At which it starts.
        const HostStack* creation = nullptr;
    };

    CommandOrder(const Options& options, ProcessLog& log, Advice advice);

    /// False if races are not checked, or all of this kind are suppressed. Nothing is withheld then.
    bool is_on() const { return m_is_on; }

    /// Makes a command follow all that the host has waited for.
    void follow_host(VectorClock& clock) const;
    /// Gives a command its place, once its clock has all that precedes it.
    void start(Command& command);
    /// The host has seen that all commands in a clock have ended.
    void wait(const VectorClock& clock);
    void wait_for(const Uses& uses);

    void add_use(Uses& uses, Uses::Use use, const std::function<Target()>& target);

    /// Whether a command that the host has not waited for has written some bytes, and not by atomics.
    bool has_unawaited_writes(const Uses& uses) const;

    /// The host has touched a byte, which no command that it has not waited for may have written.
    void check_host_access(const Uses& uses, std::uint64_t offset, const Target& target, const HostStack& stack);

    /// Makes a transfer that reads or writes the host's memory at `addresses`.
    void transfer(const CommandRef& command, support::ByteSet addresses, bool writes, bool is_blocking,
                  const std::function<void()>& make);
    /// Calls `reveal` when the host waits for a command, or another command needs those addresses.
    void withhold(const CommandRef& command, support::ByteSet addresses, std::function<void()> reveal);
    /// Ends all that is pending at some addresses, which are about to change or go away.
    void settle(const support::ByteSet& addresses);

    /// Reports the transfers to the host that it has never waited for, as the process exits.
    void finish();

private:
    struct Pending {
        CommandRef command;
        support::ByteSet addresses;
        bool writes = false;
        std::size_t hash = 0; ///< Of what the host has there.
        std::vector<std::byte> withheld;
        std::function<void()> reveal; ///< In place of the last two.
    };

    void add(Pending pending);
    void settle_if(const std::function<bool(const Pending&)>& is_due);
    void deliver(const Pending& pending);
    void report_race(const Uses::Use& earlier, const Uses::Use& later, const std::string& bytes,
                     const HostStack* creation);
    void report_host(const Command& command, const char* fault);
    bool is_unawaited_write(const Uses::Use& use) const;

    ProcessLog& m_log;
    Advice m_advice;
    bool m_is_on;

    /// Ending a transfer may release memory, which comes back here.
    mutable std::recursive_mutex m_mutex;
    VectorClock m_host;
    VectorClock m_started;
    std::size_t m_reused_chain = 0;
    std::list<Pending> m_pending; ///< In the order in which they ran.
};

/// Of the memory at some addresses.
std::size_t hash_of(const support::ByteSet& addresses);

/// Whether the process still has all the addresses of a range.
bool is_mapped(const void* start, std::size_t size);

} // namespace ki::session
