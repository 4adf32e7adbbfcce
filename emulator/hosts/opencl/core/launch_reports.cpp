#include "hosts/opencl/core/launch_reports.hpp"

#include "exec/ops/scalars.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "runtime/sizes.hpp"
#include "support/text.hpp"

#include <fmt/ranges.h>

#include <cstring>

namespace ki::opencl {
namespace {

using findings::UndefinedUse;
using Report = std::function<void(const std::string& use)>;

/// Returns a by-value argument as its scalars, cut short if there are many.
std::string value_text(const ir::Parameter& parameter, std::string_view bytes) {
    constexpr std::size_t max_shown = 16;
    std::vector<std::string> scalars;
    for (const ir::Field& field : parameter.layout.fields) {
        for (std::size_t i = 0; i < field.count && scalars.size() <= max_shown; ++i) {
            std::uint64_t bits = 0;
            std::memcpy(&bits, bytes.data() + field.offset + (i * field.scalar.size), field.scalar.size);
            scalars.push_back(scalars.size() == max_shown ? "..." : ops::format_scalar(field.scalar, bits));
        }
    }
    return fmt::format("{}", fmt::join(scalars, ","));
}

std::string describe(const Launch& launch, std::uint64_t number, std::string_view message) {
    const bool has_grid = ir::row(launch.executable->compilation.request.language).has_threads;
    std::string text = fmt::format(
        "number {}, kernel {}, {} size {}, {} size {}", number, launch.code.name, has_grid ? "grid" : "global",
        runtime::sizes_text(launch.range, has_grid ? launch.range.groups() : launch.range.global_size),
        has_grid ? "block" : "group", runtime::sizes_text(launch.range, launch.range.group_size));
    if (launch.range.offset != ir::Index{})
        text += ", offset " + runtime::sizes_text(launch.range, launch.range.offset);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const ir::Parameter& parameter = launch.code.parameters[i];
        // There may be thousands of those.
        if ((parameter.declaration.empty() || parameter.variable) &&
            message.find("'" + parameter.name + "'") == message.npos)
            continue;
        const KernelObject::ArgumentValue& argument = launch.arguments[i];
        std::string value = argument.memory_name.empty() ? "null" : argument.memory_name;
        if (argument.start != 0) value += fmt::format(" + {}", static_cast<std::int64_t>(argument.start));
        if (argument.host != 0)
            value = fmt::format("{} {:#x}", has_grid ? "no allocation, but" : "the host's memory at",
                                argument.host + argument.start);
        if (parameter.member && !launch.memories[i] && argument.host == 0) value = "no memory that the kernel may use";
        if (parameter.space == ir::Space::Local) value = support::counted(argument.local_size, "byte");
        if (!parameter.is_pointer()) value = value_text(parameter, argument.bytes);
        text += fmt::format("\n{}{} = {}", parameter.is_anonymous() ? "argument " : "", parameter.name, value);
    }
    return text;
}

session::ProcessLog::Completion completion(const Launch& launch, std::uint64_t number,
                                           const findings::Diagnostic& found, const Ref<session::Capture>& capture) {
    Ref<const session::HostStack> creation;
    for (std::size_t i = 0; i < launch.memories.size(); ++i)
        if (launch.memories[i] && launch.code.parameters[i].name == found.object)
            creation = launch.memories[i]->creation;
    return [=, text = describe(launch, number, found.message), command = Running::current->command,
            executable = launch.executable, program = launch.program_creation,
            code = &launch.code](findings::Diagnostic& finding) {
        finding.notes.push_back({"launch", text});
        session::add_stacks(finding, command->stack, creation.get());
        locate_sources(finding, executable->compilation, *code, *program);
        // A rule may name the file that has just been found.
        if (finding.kind < findings::Kind::Timeout && session::is_suppressed(finding, code->name, options()))
            return false;
        if (capture) finding.notes.push_back(capture->save());
        return true;
    };
}

/// Returns the buffer that keeps the report of a copy to it; null if the host reads that unseen.
const Memory* keeper_of(const Launch& launch, const UndefinedUse& copy) {
    const Memory* const memory = launch.memories[launch.code.objects[copy.buffer].parameter].get();
    return memory != nullptr && !memory->allocation->is_open ? memory : nullptr;
}

/// Returns the report of the earlier launch that has put the value into the buffer that it comes from, if one has.
Report first_cause(const Launch& launch, const UndefinedUse& use, const LaunchUses& uses) {
    if (use.source.kind != findings::Source::Kind::Object) return {};
    const std::uint32_t parameter = launch.code.objects[use.source.index].parameter;
    if (parameter == ir::none || !launch.memories[parameter]) return {};
    const support::ByteSet read = uses.bytes_read(parameter);
    for (const auto& [key, suspicion] : launch.memories[parameter]->allocation->suspicions)
        if (read.first_common({suspicion.range.begin, suspicion.range.size()})) return suspicion.report;
    return {};
}

} // namespace

void report_launch(const Launch& launch, std::uint64_t number, const session::Verdict& verdict, const LaunchUses& uses,
                   const Ref<session::Capture>& capture) {
    Running::current->command->stack.capture_native();
    // The first report writes the capture, which must by then know every buffer that it has to print.
    std::vector<std::function<void()>> due;
    std::map<std::string, Report> by_cause;
    for (const session::Report& found : verdict.reports) {
        Report report = [diagnostic = found.diagnostic,
                         complete = completion(launch, number, found.diagnostic, capture)](const std::string& use) {
            findings::Diagnostic finding = diagnostic;
            if (!use.empty()) {
                finding.message = finding.message.substr(0, finding.message.rfind(", which is a result")) +
                                  ", which a later launch uses";
                finding.notes.push_back({"used by", use});
            }
            process_log().add(std::move(finding), complete);
        };
        std::string later_use;
        const auto* const use = found.record ? std::get_if<UndefinedUse>(&found.record->detail) : nullptr;
        if (Report earlier = use != nullptr ? first_cause(launch, *use, uses) : nullptr) {
            report = std::move(earlier);
            later_use = fmt::format("launch number {}, kernel {}: {}", number, launch.code.name,
                                    support::trim(found.diagnostic.labels.at(0).source_line));
        }
        by_cause[found.diagnostic.cause] = report;
        const bool is_copy = use != nullptr && use->use == UndefinedUse::Use::Copy;
        if (is_copy && capture) capture->print(launch.code.objects[use->buffer].parameter);
        if (!is_copy || keeper_of(launch, *use) == nullptr) due.emplace_back([=] { report(later_use); });
    }
    for (const auto& report : due) report();
    for (const auto& [use, cause] : verdict.undefined_copies) {
        const Memory* const memory = keeper_of(launch, use);
        if (memory == nullptr) continue;
        // What follows from a suppressed finding is suppressed too.
        const Report report = by_cause.try_emplace(cause, [](const std::string&) {}).first->second;
        memory->allocation->suspicions[{launch.code.name, use.site}] = {
            memory->offset + use.offset, {memory->offset + use.copied_begin, memory->offset + use.copied_end}, report};
    }
    if (verdict.stop_reason.empty()) return;
    std::optional<findings::Diagnostic> where;
    if (verdict.stopped_at) completion(launch, number, {}, capture)(where.emplace(verdict.stopped_at->diagnostic));
    process_log().add_failure(fmt::format("kernel {} {}", launch.code.name, verdict.stop_reason), where);
}

} // namespace ki::opencl
