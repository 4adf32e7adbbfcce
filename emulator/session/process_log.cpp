#include "session/process_log.hpp"

#include "report/json.hpp"
#include "report/page.hpp"
#include "report/text.hpp"
#include "session/verdict.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace ki::session {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary_extension = ".summary";

} // namespace

report::Summary take_summaries(const fs::path& folder) {
    report::Summary summary;
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
        if (path.extension() != summary_extension) continue;
        summary.merge(report::deserialize_summary(support::read_file(path, std::string::npos)));
        fs::remove(path);
    }
    return summary;
}

void ProcessLog::write(const std::function<std::string(bool colour)>& text) const {
    const support::File file(m_options.log.empty() ? nullptr : std::fopen(m_options.log.c_str(), "ae"));
    std::FILE* const stream = file ? file.get() : stderr;
    const std::string bytes = text(report::wants_colour(stream));
    // The host may be in the middle of a print, with the stream's lock held, when it touches guarded memory.
    std::ignore = ::write(fileno(stream), bytes.data(), bytes.size());
}

void ProcessLog::show(const findings::Diagnostic& diagnostic) const {
    write([&](bool colour) { return report::render_text(diagnostic, colour) + "\n"; });
}

void ProcessLog::say(std::string_view message) const {
    write([&](bool) { return fmt::format("ki-emu: {}\n", message); });
}

void ProcessLog::save() {
    m_summary.findings.assign(m_major.begin(), m_major.end());
    m_summary.findings.insert(m_summary.findings.end(), m_minor.begin(), m_minor.end());
    m_summary.findings.resize(std::min<std::uint64_t>(m_summary.findings.size(), m_options.max_findings));
    m_summary.omitted = m_by_cause.size() - m_summary.findings.size();
    try {
        // A process may have loaded both drivers. A test runner removes its folder before the process exits.
        if (!is_alone() && fs::exists(m_options.results))
            support::write_file(m_options.results /
                                    fmt::format("{}-{}{}", getpid(), static_cast<const void*>(this), summary_extension),
                                report::serialize(m_summary));
        if (is_alone() && !m_options.json.empty()) {
            nlohmann::ordered_json object = report::render_verdict(m_summary);
            object["launches"] = m_summary.launches;
            support::write_file(m_options.json, report::json_text(object) + "\n");
        }
        if (is_alone() && !m_options.report.empty())
            support::write_file(m_options.report, report::render_page(m_summary, m_summary.launches_text()));
    } catch (const std::runtime_error& failure) {
        say(failure.what());
    }
}

void ProcessLog::add(findings::Diagnostic finding, const Completion& complete) {
    const std::scoped_lock lock(m_mutex);
    if (m_suppressed_causes.contains(finding.cause)) {
        ++m_summary.suppressed;
        return;
    }
    const auto [entry, is_new] = m_by_cause.try_emplace(finding.cause);
    if (entry->second != nullptr) entry->second->count += finding.count;
    std::deque<findings::Diagnostic>& list = finding.is_minor() ? m_minor : m_major;
    if (!is_new || list.size() >= m_options.max_findings) return;
    if (complete && !complete(finding)) {
        m_suppressed_causes.insert(std::move(m_by_cause.extract(entry).key()));
        ++m_summary.suppressed;
        return;
    }
    if (!finding.is_minor()) show(finding);
    if (on_report) on_report(report::render_text(finding, false));
    entry->second = &list.emplace_back(std::move(finding));
    save();
}

void ProcessLog::add_host_fault(findings::Diagnostic finding, std::initializer_list<std::string> kernels) {
    if (std::ranges::any_of(kernels,
                            [&](const std::string& kernel) { return is_suppressed(finding, kernel, m_options); }))
        count_suppressed(1);
    else add(std::move(finding));
}

void ProcessLog::add_failure(const std::string& message, const std::optional<findings::Diagnostic>& where) {
    const std::scoped_lock lock(m_mutex);
    if (std::exchange(m_summary.error, message) == message) return;
    if (where) show(m_summary.stops.emplace_back(*where));
    say(message);
    if (on_report) on_report(message);
    save();
}

std::uint64_t ProcessLog::count_launch() {
    const std::scoped_lock lock(m_mutex);
    if (++m_summary.launches == 1) save();
    return m_summary.launches;
}

void ProcessLog::count_suppressed(std::uint64_t count) {
    if (count == 0) return;
    const std::scoped_lock lock(m_mutex);
    m_summary.suppressed += count;
}

void ProcessLog::add_profile(report::Profile profile) {
    const std::scoped_lock lock(m_mutex);
    report::add_profile(m_summary.profiles, std::move(profile));
}

report::Summary ProcessLog::take() {
    const std::scoped_lock lock(m_mutex);
    save();
    m_by_cause.clear();
    m_major.clear();
    m_minor.clear();
    report::Summary own = std::exchange(m_summary, {.launches = m_summary.launches});
    return is_alone() ? own : take_summaries(m_options.results);
}

void ProcessLog::finish() {
    const std::scoped_lock lock(m_mutex);
    save();
    for (const findings::Diagnostic& finding : std::span(m_summary.findings).subspan(m_major.size())) show(finding);
    if (is_alone())
        for (const report::Profile& profile : m_summary.profiles)
            write([&](bool colour) { return report::render_text(profile, colour) + "\n"; });
}

} // namespace ki::session
