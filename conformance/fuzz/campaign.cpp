#include "fuzz/campaign.hpp"

#include "fuzz/reducer.hpp"
#include "protocol/jobs.hpp"
#include "support/clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace ki::conformance {
namespace {

using support::Clock;
using support::seconds_since;
using Results = std::vector<std::uint32_t>;

std::size_t lines_in(const Program& program) {
    return static_cast<std::size_t>(std::ranges::count(program.source(), '\n'));
}

class Tester {
public:
    explicit Tester(const Campaign& campaign)
        : m_campaign(campaign), m_reference(campaign.reference), m_backend(campaign.backend) {
        if (const std::string reason = m_backend.device().cannot_launch; !reason.empty())
            throw Refusal("the back end cannot launch: " + reason);
    }

    std::string description() { return m_backend.device().description; }

    /// Returns the reduced program and its results, if there is a fault.
    std::optional<std::pair<Program, Results>> test(Fault& fault) {
        const Program program = generate_program(fault.seed);
        const Results expected = program.run_on(m_reference);
        const Clock::time_point start = Clock::now();
        std::tie(fault.kind, fault.message) = compare(program, expected);
        if (fault.kind != "hang") m_slowest = std::max(m_slowest, seconds_since(start));
        if (fault.kind.empty()) return std::nullopt;

        // Each candidate that still hangs costs a whole time-out.
        if (m_slowest > 0) m_backend.set_timeout(std::min(m_campaign.backend.timeout, 1 + (2 * m_slowest)));
        const Clock::time_point found = Clock::now();
        const auto fails = [&](const Program& candidate) { return still_fails(candidate, fault.kind); };
        const std::vector<Program> steps =
            reduce(program, fails, [&] { return seconds_since(found) < m_campaign.seconds_to_reduce; });
        m_backend.set_timeout(m_campaign.backend.timeout);
        // With the whole time-out, the later steps may turn out to be merely slow.
        const Program& reduced =
            fails(steps.back()) ? steps.back() : *(std::partition_point(steps.begin() + 1, steps.end(), fails) - 1);
        Results results = reduced.run_on(m_reference);
        if (const auto [kind, message] = compare(reduced, results); kind == fault.kind) fault.message = message;
        fault.lines_before = lines_in(program);
        fault.lines = lines_in(reduced);
        return std::pair(reduced, results);
    }

private:
    /// The kind of fault and its message, or empty strings.
    std::pair<std::string, std::string> compare(const Program& program, const Results& expected) {
        try {
            const Results actual = program.run_on(m_backend);
            const auto [got, wanted] = std::ranges::mismatch(actual, expected);
            if (got == actual.end()) return {};
            return {"mismatch", fmt::format("out[{}] is {}, expected {}", got - actual.begin(), *got, *wanted)};
        } catch (const Breakdown& breakdown) {
            return {breakdown.is_hang ? "hang" : "crash", breakdown.what()};
        } catch (const Refusal& refusal) {
            return {"error", refusal.what()};
        }
    }

    /// A candidate that the emulator does not compile or finds a fault in proves nothing.
    bool still_fails(const Program& candidate, const std::string& kind) {
        Results expected;
        try {
            expected = candidate.run_on(m_reference);
        } catch (const Refusal&) {
            return false;
        }
        return compare(candidate, expected).first == kind;
    }

    const Campaign& m_campaign;
    Client m_reference;
    Client m_backend;
    double m_slowest = 0;
};

} // namespace

Tally run_campaign(const Campaign& campaign, const std::function<void(const Tally&, const Fault*)>& on_kernel) {
    Tally tally;
    std::mutex mutex;
    std::map<std::string, Fault> by_source;
    const Clock::time_point start = Clock::now();
    const auto keep = [&](Fault& fault, const Program& program, const Results& results) {
        const auto [first, is_new] = by_source.try_emplace(fault.kind + program.source(), fault);
        if (is_new) {
            std::filesystem::create_directories(campaign.folder);
            first->second.file = campaign.folder / fmt::format("{}-{}.cl", fault.kind, fault.seed);
            support::write_file(first->second.file,
                                program.as_opencl(fmt::format("On {}: {}", tally.description,
                                                              fault.message.substr(0, fault.message.find('\n'))),
                                                  results));
        }
        std::tie(fault.file, fault.same_as) = std::tie(first->second.file, first->second.seed);
        tally.faults.push_back(fault);
    };
    tally.is_interrupted = !share_jobs(campaign.jobs, campaign.count, [&](const NextJob& next) {
        Tester tester(campaign);
        while (const std::optional<std::uint64_t> index = next()) {
            if (campaign.seconds > 0 && seconds_since(start) > campaign.seconds) return;
            Fault fault{campaign.first_seed + *index};
            const auto reduced = tester.test(fault);
            const std::scoped_lock lock(mutex);
            tally.description = tester.description();
            ++tally.kernels;
            if (reduced) keep(fault, reduced->first, reduced->second);
            on_kernel(tally, reduced ? &fault : nullptr);
        }
    });
    std::ranges::sort(tally.faults, {}, &Fault::seed);
    return tally;
}

} // namespace ki::conformance
