#include "ki-emu/trial.hpp"

#include "ir/error.hpp"
#include "ki-emu/compare.hpp"
#include "ki-emu/replay.hpp"
#include "ops/scalars.hpp"
#include "report/picture.hpp"
#include "runtime/compiler.hpp"
#include "runtime/files.hpp"

#include <fmt/format.h>

#include <chrono>

namespace ki::cli {

Trial::Trial(Options options, const ir::Compilation& compilation)
    : m_options(std::move(options)), m_kernel(runtime::choose_kernel(compilation, m_options.kernel)),
      m_launcher(compilation.program, m_kernel, m_options.settings), m_range(range_for(m_options, m_kernel)),
      m_subject{compilation.program, m_kernel, m_range, compilation.request.language},
      m_arguments(std::make_shared<Arguments>(m_kernel, m_options.arguments, m_options.seed_of_data())) {
    for (const Assignment& trait : m_options.traits) m_arguments->add_trait(m_kernel, trait);
    prepare_results();
    for (const std::size_t index : m_results)
        if (buffer(index).bytes().data() == nullptr)
            throw BadInput(fmt::format("'{}' is null or an alias, and has no contents of its own",
                                       m_kernel.parameters[index].name));
}

void Trial::prepare_results() {
    for (const std::string& name : m_options.printed) m_results.insert(find_buffer(m_kernel, name, "--print"));
    for (const auto& [name, path] : m_options.saved) {
        m_results.insert(find_buffer(m_kernel, name, "--save"));
        runtime::check_folder_of(path);
    }
    for (const Assignment& expected : m_options.expected) {
        const std::size_t index = *m_results.insert(find_buffer(m_kernel, expected.name, "--expect")).first;
        const Buffer& contents = m_expected[index] =
            make_contents(m_kernel, index, expected, "--expect", m_options.seed_of_data());
        if (const std::uint64_t size = buffer(index).elements(); contents.elements() != size)
            throw BadInput(fmt::format("--expect gives {} for '{}', which has {}",
                                       report::counted(contents.elements(), "element"), expected.name, size));
    }
}

void Trial::launch(Watch& watch) {
    std::vector<std::pair<std::vector<std::byte>, std::vector<std::uint64_t>>> inputs;
    if (m_options.repeat > 1)
        for (const Buffer& input : m_arguments->buffers)
            inputs.emplace_back(std::vector(input.bytes().begin(), input.bytes().end()), input.undefined);
    std::vector<double> seconds;
    while (seconds.size() < m_options.repeat && m_outcome.is_complete) {
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const auto& [bytes, undefined] = inputs[i];
            buffer(i).undefined = undefined;
            // Writing only what changed leaves the inputs in the caches of the threads that read them.
            if (std::byte* now = buffer(i).bytes().data();
                !bytes.empty() && std::memcmp(now, bytes.data(), bytes.size()) != 0)
                std::ranges::copy(bytes, now);
        }
        watch.begin_launch(ir::volume(m_range.groups()), seconds.size(), m_options.repeat);
        const auto start = std::chrono::steady_clock::now();
        m_outcome = m_launcher.launch(m_range, m_arguments->views, watch.control());
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    m_seconds = median(seconds);
}

bool Trial::has_race_across_groups() const {
    return std::ranges::any_of(report::review(m_subject, m_outcome.findings, m_options.suppressions).reports,
                               [](const auto& entry) {
                                   const auto* race = std::get_if<report::Race>(&entry.first->detail);
                                   return race != nullptr && race->sides[0].group != race->sides[1].group;
                               });
}

/// Padding is no part of a result.
bool Trial::is_undefined_result(ir::ObjectId object, std::uint64_t offset) const {
    const std::size_t parameter = m_kernel.objects[object].parameter;
    const Buffer& contents = buffer(parameter);
    return is_result(parameter) && contents.is_undefined(offset) && ops::is_in_scalar(contents.layout(), offset);
}

Trial::Verdict Trial::judge(std::optional<report::Diagnostic> more) const {
    report::Review review = report::review(m_subject, m_outcome.findings, m_options.suppressions,
                                           std::bind_front(&Trial::is_undefined_result, this));
    Verdict verdict{.suppressed = review.suppressed};
    for (auto& [finding, diagnostic] : review.reports) {
        diagnostic.picture = report::picture_of(m_subject, *finding);
        verdict.findings.push_back(std::move(diagnostic));
    }
    const auto add = [&](std::optional<report::Diagnostic> diagnostic) {
        if (diagnostic && m_options.settings.is_traced)
            diagnostic->picture = report::picture_of(m_subject, *diagnostic);
        if (diagnostic && report::is_suppressed(*diagnostic, m_subject, m_options.suppressions)) ++verdict.suppressed;
        else if (diagnostic) verdict.findings.push_back(std::move(*diagnostic));
    };
    for (const report::Diagnostic& finding : m_outcome.about_claim) add(finding);
    for (const auto& [index, expected] : m_expected)
        if (m_outcome.is_complete)
            add(compare(m_subject, index, buffer(index), expected, {m_options.rtol, m_options.atol}));
    add(std::move(more));
    for (report::Diagnostic& finding : verdict.findings)
        finding.notes.push_back({"replay", replay_command(m_options, m_range, m_arguments->chosen)});
    return verdict;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

} // namespace ki::cli
