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

constexpr double least_timeout = 0.3;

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

    Device device() { return m_backend.device(); }

    /// Returns the right results of the reduced program, if there is a fault.
    std::optional<Results> test(Fault& fault) {
        const Program program = generate_program(fault.seed, *device().dialect);
        const Results expected = program.run_on(m_reference);
        m_backend.set_timeout(patience());
        const Clock::time_point start = Clock::now();
        const Symptom found = compare(program, expected);
        if (found.kind != "hang") m_seconds.push_back(seconds_since(start));
        if (found.kind.empty()) return std::nullopt;

        fault.program = reduced(program, found.kind);
        Results results = fault.program.run_on(m_reference);
        Symptom last = found.kind == "hang" ? found : compare(fault.program, results);
        // A fault that comes and goes is reported as it was seen.
        if (last.kind != found.kind) std::tie(fault.program, results, last) = std::tie(program, expected, found);
        fault.kind = last.kind;
        fault.message = last.message;
        fault.reproducer = fault.program.reproducer();
        fault.reproducer.wrong = last.wrong;
        fault.lines_before = lines_in(program);
        fault.lines = lines_in(fault.program);
        return results;
    }

private:
    struct Symptom {
        std::string kind; ///< Empty if there is none.
        std::string message;
        std::vector<Reproducer::Element> wrong;
    };

    /// A compiler can take a thousand times its usual time over one of these kernels, and that is no hang.
    double patience() const { return 4 * m_campaign.backend.timeout; }

    Symptom compare(const Program& program, const Results& expected) {
        try {
            const Results actual = program.run_on(m_backend);
            Symptom symptom;
            for (std::size_t i = 0; i < actual.size() && symptom.wrong.size() < Reproducer::max_wrong; ++i) {
                if (actual[i] == expected[i]) continue;
                if (symptom.kind.empty())
                    symptom = {"mismatch", fmt::format("out[{}] is {}, expected {}", i, actual[i], expected[i])};
                symptom.wrong.push_back({0, i, static_cast<Real>(expected[i])});
            }
            return symptom;
        } catch (const Breakdown& breakdown) {
            return {breakdown.is_hang ? "hang" : "crash", breakdown.what()};
        } catch (const Refusal& refusal) {
            return {"error", refusal.what()};
        }
    }

    /// Each candidate that hangs costs a whole time-out, so this starts with one that is a few times the usual time of
    /// a kernel. If the later steps of a hang then turn out to be merely slow, it goes on from the last real one with
    /// more.
    Program reduced(Program program, const std::string& kind) {
        const Clock::time_point start = Clock::now();
        double waited = 0;
        const auto has_time = [&] { return seconds_since(start) - waited < m_campaign.seconds_to_reduce; };
        // A wait for a candidate that still hangs is not counted. Each such step leaves less, so they are few.
        const auto fails = [&](const Program& candidate) {
            const Clock::time_point begun = Clock::now();
            const bool is_failing = still_fails(candidate, kind);
            if (is_failing && kind == "hang") waited += seconds_since(begun);
            return is_failing;
        };
        const double whole = patience();
        std::vector<double> seconds = m_seconds;
        for (double timeout = least_timeout + (seconds.empty() ? 0 : 3 * support::median(seconds));; timeout *= 3) {
            m_backend.set_timeout(std::min(whole, kind == "hang" ? timeout : 3 * timeout));
            const std::vector<Program> steps = reduce(program, fails, has_time);
            m_backend.set_timeout(whole);
            if (steps.size() == 1 || fails(steps.back())) return steps.back();
            program = *(std::partition_point(steps.begin() + 1, steps.end() - 1, fails) - 1);
            if (timeout >= whole || !has_time()) return program;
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
        return compare(candidate, expected).kind == kind;
    }

    const Campaign& m_campaign;
    Client m_reference;
    Client m_backend;
    std::vector<double> m_seconds; ///< Of each kernel that has come back.
};

} // namespace

Tally run_campaign(const Campaign& campaign, const std::function<void(const Tally&, const Fault*)>& on_kernel) {
    Tally tally;
    std::mutex mutex;
    std::map<std::string, Fault> by_source;
    const Clock::time_point start = Clock::now();
    const auto keep = [&](Fault& fault, const Results& results) {
        const Program& program = fault.program;
        const auto [first, is_new] = by_source.try_emplace(fault.kind + program.source(), fault);
        if (is_new) {
            std::filesystem::create_directories(campaign.folder);
            first->second.file = campaign.folder / fmt::format("{}-{}.cl", fault.kind, fault.seed);
            support::write_file(first->second.file,
                                program.as_opencl(fmt::format("On {}: {}", tally.device.description,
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
            const std::optional<Results> results = tester.test(fault);
            const std::scoped_lock lock(mutex);
            tally.device = tester.device();
            ++tally.kernels;
            if (results) keep(fault, *results);
            on_kernel(tally, results ? &fault : nullptr);
        }
    });
    std::ranges::sort(tally.faults, {}, &Fault::seed);
    return tally;
}

} // namespace ki::conformance
