#include "opencl/core/reporter.hpp"

#include "ir/error.hpp"
#include "opencl/core/device.hpp"
#include "report/json.hpp"
#include "report/page.hpp"
#include "report/text.hpp"
#include "runtime/files.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <map>
#include <mutex>
#include <set>

namespace ki::opencl {
namespace {

using Json = nlohmann::ordered_json;

void write_log(const std::function<std::string(bool colour)>& text) {
    const runtime::File file(options().log.empty() ? nullptr : std::fopen(options().log.c_str(), "ae"));
    std::FILE* const stream = file ? file.get() : stderr;
    const std::string bytes = text(report::wants_colour(stream));
    std::fwrite(bytes.data(), 1, bytes.size(), stream);
}

class Record {
public:
    /// Never destroyed, as other threads may run on during exit.
    static Record& instance() {
        static auto* const record = [] {
            std::atexit([] { instance().update([](Record& last) { return last.show_profiles(); }); });
            return new Record;
        }();
        return *record;
    }

    /// `change` returns whether the files are to be written now, so that a crash of the program loses no finding.
    template <class Change> void update(const Change& change) {
        const std::scoped_lock lock(m_mutex);
        if (change(*this)) save();
    }

    std::map<std::string, std::size_t> positions; ///< By cause. One past the shown findings is omitted.
    report::Summary summary;

private:
    /// Under `ki-emu exec`, which speaks for all processes, only the summary is left.
    static bool is_alone() { return options().results.empty(); }

    bool show_profiles() const {
        if (is_alone())
            for (const report::Profile& profile : summary.profiles)
                write_log([&](bool colour) { return report::render_text(profile, colour) + "\n"; });
        return true;
    }

    void save() {
        summary.omitted = positions.size() - summary.findings.size();
        try {
            if (!is_alone())
                runtime::write_file(options().results / fmt::format("{}{}", getpid(), runtime::summary_extension),
                                    report::serialize(summary));
            if (is_alone() && !options().json.empty()) {
                Json object = report::render_verdict(summary);
                object["launches"] = summary.launches;
                runtime::write_file(options().json, report::json_text(object) + "\n");
            }
            if (is_alone() && !options().report.empty())
                runtime::write_file(options().report, report::render_page(summary, summary.launches_text()));
        } catch (const std::runtime_error& failure) {
            say(failure.what());
        }
    }

    std::mutex m_mutex;
};

void add(std::string cause, report::Diagnostic finding, const std::function<void(report::Diagnostic&)>& complete) {
    Record::instance().update([&](Record& record) {
        const auto [entry, is_new] = record.positions.try_emplace(std::move(cause), record.positions.size());
        if (!is_new) {
            if (entry->second < record.summary.findings.size())
                record.summary.findings[entry->second].count += finding.count;
            return false;
        }
        if (entry->second >= options().max_findings) return false;
        if (complete) complete(finding);
        write_log([&](bool colour) { return report::render_text(finding, colour) + "\n"; });
        record.summary.findings.push_back(std::move(finding));
        return true;
    });
}

} // namespace

void say(std::string_view message) {
    write_log([&](bool) { return fmt::format("ki-emu: {}\n", message); });
}

void report_finding(report::Diagnostic finding, std::string_view kernel,
                    const std::function<void(report::Diagnostic&)>& complete, bool is_general) {
    std::string cause = fmt::format("{} {} {}", kernel, finding.kind, finding.variant);
    // Hosts generate many variants of a program, so a place goes by its text. Of the labels after the first, only a
    // race's do not depend on the data.
    std::set<std::string> places;
    for (const report::Label& label : finding.labels)
        if (places.empty() || finding.kind == "data-race")
            places.insert(fmt::format(" {}:{}:{}", label.line, label.column, label.source_line));
    for (const std::string& place : places) cause += place;
    if (is_general) cause = finding.variant;
    add(std::move(cause), std::move(finding), complete);
}

void report_host_fault(report::Diagnostic finding, const std::string& kernel) {
    if (report::is_suppressed(finding, {{}, {.name = kernel}, {}}, options().suppressions)) {
        count_suppressed(1);
        return;
    }
    // A loop makes the same mistake with ever new buffers, which differ in their numbers.
    std::string cause = finding.message;
    std::erase_if(cause, [](char letter) { return letter >= '0' && letter <= '9'; });
    add(kernel + " " + cause, std::move(finding), {});
}

void report_use_after_release(const std::string& object) {
    report_host_fault(
        {.kind = "use-after-release",
         .message = fmt::format("{} is given {}, which has been released", current_call, object),
         .notes = {
             {"help", "release a memory object once for its creation and once for each retain, after its last use"}}});
}

void report_failure(const std::string& message, const std::optional<report::Diagnostic>& where) {
    Record::instance().update([&](Record& record) {
        if (std::exchange(record.summary.error, message) == message) return false;
        if (where) write_log([&](bool colour) { return report::render_text(*where, colour) + "\n"; });
        if (where) record.summary.stops.push_back(*where);
        say(message);
        return true;
    });
}

std::uint64_t count_launch() {
    std::uint64_t number = 0;
    Record::instance().update([&](Record& record) { return (number = ++record.summary.launches) == 1; });
    return number;
}

void count_suppressed(std::uint64_t count) {
    Record::instance().update([&](Record& record) {
        record.summary.suppressed += count;
        return false;
    });
}

void count_work(report::Profile profile) {
    Record::instance().update([&](Record& record) {
        report::add_profile(record.summary.profiles, std::move(profile));
        return false;
    });
}

} // namespace ki::opencl
