#include "opencl/core/capture.hpp"
#include "opencl/core/device.hpp"
#include "opencl/core/floats.hpp"
#include "opencl/core/reporter.hpp"
#include "ops/scalars.hpp"
#include "report/picture.hpp"
#include "report/review.hpp"
#include "runtime/sizes.hpp"

#include <fmt/ranges.h>

#include <future>

namespace ki::opencl {
namespace {

/// The arguments as the runtime takes them. Their allocations lend it their undefined bytes.
class Bound {
public:
    explicit Bound(Launch& launch) : m_memories(launch.memories), m_undefined(m_memories.size()) {
        for (std::size_t i = 0; i < m_memories.size(); ++i) {
            const Memory* memory = m_memories[i].get();
            Kernel::Argument& given = launch.arguments[i];
            if (given.host != 0) {
                arguments.push_back({.data = std::bit_cast<std::byte*>(given.host),
                                     .size = end_of_host - given.host,
                                     .is_shared = true,
                                     .is_boundless = true});
                continue;
            }
            if (memory == nullptr) {
                arguments.push_back(
                    given.bytes.empty()
                        ? runtime::Argument{nullptr, given.local_size}
                        : runtime::Argument{reinterpret_cast<std::byte*>(given.bytes.data()), given.bytes.size()});
                continue;
            }
            runtime::Argument& argument = arguments.emplace_back(memory->data(), memory->size);
            argument.start = launch.arguments[i].start;
            argument.is_shared = memory->allocation->sharing != Sharing::None;
            if (memory->image) argument.extents = memory->image->extents();
            argument.promise = memory->promise();
            if (memory->allocation->is_open) continue;
            argument.undefined = &m_undefined[first_like(i)];
            if (first_like(i) == i)
                m_undefined[i] =
                    memory->allocation->undefined.lend(memory->offset, memory->size, is_only_part(*memory));
        }
    }
    Bound(const Bound&) = delete;
    Bound& operator=(const Bound&) = delete;

    ~Bound() {
        for (std::size_t i = 0; i < m_memories.size(); ++i)
            if (const Memory* memory = m_memories[i].get();
                memory != nullptr && !memory->allocation->is_open && first_like(i) == i)
                memory->allocation->undefined.take_back(memory->offset, memory->size, std::move(m_undefined[i]),
                                                        is_only_part(*memory));
    }

    std::vector<runtime::Argument> arguments;

private:
    static bool are_alike(const Memory& a, const Memory& b) {
        return a.allocation == b.allocation && a.offset == b.offset && a.size == b.size;
    }

    std::size_t first_like(std::size_t index) const {
        std::size_t first = 0;
        while (!m_memories[first] || !are_alike(*m_memories[first], *m_memories[index])) ++first;
        return first;
    }

    bool is_only_part(const Memory& memory) const {
        return std::ranges::none_of(m_memories, [&](const Ref<Memory>& other) {
            return other && other->allocation == memory.allocation && !are_alike(*other, memory);
        });
    }

    const std::vector<Ref<Memory>>& m_memories;
    std::vector<Undefined::Words> m_undefined;
};

/// Goes by the kernel's code, since a device may move a whole buffer whichever part of it a launch touches.
void check_unmapped(const ir::Kernel& code, std::size_t parameter, const Memory& memory) {
    bool uses = false;
    bool writes = false;
    for (const ir::Block& block : code.blocks) {
        for (const ir::Instruction& instruction : block.instructions) {
            if (!ir::is_access(instruction.op)) continue;
            const ir::Access& access = code.accesses[instruction.detail];
            const bool is_own = access.object != ir::none && code.objects[access.object].parameter == parameter;
            uses |= is_own || access.object == ir::none;
            writes |= is_own && ir::writes(instruction.op, access);
        }
    }
    if (uses)
        memory.check_unmapped(
            writes, fmt::format("kernel {}, through '{}',", code.name, code.parameters[parameter].name), code.name);
}

runtime::Outcome run_in_time(const dbk::Launcher& kernel, const ir::Range& range,
                             std::span<const runtime::Argument> arguments) {
    runtime::Control control;
    const auto run = [&] {
        const PlainEnvironment environment;
        return kernel.launch(range, arguments, control);
    };
    if (options().timeout == 0) return run();
    std::future<runtime::Outcome> outcome = std::async(std::launch::async, run);
    constexpr double longest = 1e9;
    if (outcome.wait_for(std::chrono::duration<double>(std::min(options().timeout, longest))) !=
        std::future_status::ready)
        control.stop = true;
    return outcome.get();
}

std::string describe(const Launch& launch, std::uint64_t number, std::string_view message) {
    std::string text = fmt::format("number {}, kernel {}, global size {}, group size {}", number, launch.code.name,
                                   runtime::sizes_text(launch.range, launch.range.global_size),
                                   runtime::sizes_text(launch.range, launch.range.group_size));
    if (launch.range.offset != ir::Index{})
        text += ", offset " + runtime::sizes_text(launch.range, launch.range.offset);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const ir::Parameter& parameter = launch.code.parameters[i];
        // There may be thousands of those.
        if (parameter.declaration.empty() && message.find("'" + parameter.name + "'") == message.npos) continue;
        const Kernel::Argument& argument = launch.arguments[i];
        std::string value = argument.memory_name.empty() ? "null" : argument.memory_name;
        if (argument.start != 0) value += fmt::format(" + {}", static_cast<std::int64_t>(argument.start));
        if (argument.host != 0) value = fmt::format("the host's memory at {:#x}", argument.host);
        if (parameter.member && !launch.memories[i] && argument.host == 0) value = "no memory that the kernel may use";
        if (parameter.space == ir::Space::Local) value = report::counted(argument.local_size, "byte");
        if (!parameter.is_pointer()) value = value_text(parameter, argument.bytes);
        text += fmt::format("\n{}{} = {}", parameter.is_anonymous() ? "argument " : "", parameter.name, value);
    }
    return text;
}

using Completion = std::function<void(report::Diagnostic&)>;

report::Subject subject_of(const Launch& launch) {
    const ir::Compilation& compilation = launch.executable->compilation;
    return {compilation.program, launch.code, launch.range, compilation.request.language};
}

void report_findings(const Launch& launch, std::span<const report::Finding> findings, Capture* capture,
                     const std::function<Completion(const report::Diagnostic&)>& completion) {
    const ir::Kernel& code = launch.code;
    const auto is_open = [&](std::size_t parameter) {
        return !launch.memories[parameter] || launch.memories[parameter]->allocation->is_open;
    };
    const auto is_undefined = [&](ir::ObjectId buffer, std::uint64_t offset) {
        const std::size_t parameter = code.objects[buffer].parameter;
        const Memory* memory = launch.memories[parameter].get();
        return (is_open(parameter) || memory->allocation->undefined.holds(memory->offset + offset)) &&
               ops::is_in_scalar(code.parameters[parameter].layout, offset);
    };
    report::Review review = report::review(subject_of(launch), findings, options().suppressions, is_undefined);
    count_suppressed(review.suppressed);
    std::vector<std::function<void()>> due;
    for (auto& [finding, diagnostic] : review.reports) {
        diagnostic.picture = report::picture_of(subject_of(launch), *finding);
        // A compiler that narrows one atomic's scope narrows them all.
        const bool is_general =
            diagnostic.variant == report::atomic_scope_variant && ir::is_module(subject_of(launch).language);
        due.emplace_back([complete = completion(diagnostic), name = code.name, copy = diagnostic, is_general] {
            report_finding(copy, name, complete, is_general);
        });
        const auto* use = std::get_if<report::UndefinedUse>(&finding->detail);
        if (use == nullptr || use->use != report::UndefinedUse::Use::Copy) continue;
        const std::size_t parameter = code.objects[use->buffer].parameter;
        if (capture != nullptr) capture->print(parameter);
        if (is_open(parameter)) continue;
        const Memory& memory = *launch.memories[parameter];
        memory.allocation->suspicions[{code.name, use->site}] = {memory.offset + use->offset, std::move(due.back())};
        due.pop_back();
    }
    for (const auto& report : due) report();
}

} // namespace

Launch::Launch(const Kernel& kernel, const ir::Range& launched_range)
    : context(kernel.context), executable(kernel.executable), range(launched_range), arguments(kernel.arguments()),
      code(complete_arguments(kernel)) {}

const ir::Kernel& Launch::complete_arguments(const Kernel& kernel) {
    const std::vector<Ref<Memory>> reached = add_reached(kernel);
    const ir::Kernel& whole = executable->widened(&kernel.code, arguments.size(), context->has_host_addresses);
    memories.reserve(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string& name = whole.parameters[i].name;
        require(arguments[i].is_set, CL_INVALID_KERNEL_ARGS, "argument {} of kernel {}, '{}', is not set", i,
                whole.name, name);
        if (memories.emplace_back(arguments[i].memory.lock()) || arguments[i].memory_name.empty()) continue;
        const std::string message = fmt::format("kernel {} is launched with {} as '{}', which has been released",
                                                whole.name, arguments[i].memory_name, name);
        report_host_fault(
            {.kind = "use-after-release",
             .message = message,
             .notes = {{"help",
                        "a kernel does not keep its arguments alive; keep this one until the launch is enqueued"}}},
            whole.name);
        throw Error(CL_INVALID_KERNEL_ARGS, message);
    }
    return whole;
}

void Launch::run() {
    const std::uint64_t number = count_launch();
    for (std::size_t i = 0; i < memories.size(); ++i)
        if (memories[i] && !memories[i]->allocation->mappings.empty()) check_unmapped(code, i, *memories[i]);
    Ref<Capture> capture;
    runtime::Outcome outcome;
    {
        const Bound bound(*this);
        if (!options().capture.empty()) capture = std::make_shared<Capture>(*this, bound.arguments);
        outcome = run_in_time(executable->launcher(code), range, bound.arguments);
    }
    if (!outcome.output.empty()) {
        std::fwrite(outcome.output.data(), 1, outcome.output.size(), stdout);
        std::fflush(stdout);
    }
    if (!outcome.work.empty())
        count_work(report::make_profile(subject_of(*this), outcome.work, options().settings.is_lock_step()));
    for (report::Diagnostic& finding : outcome.about_claim) {
        finding.notes.push_back({"launch", describe(*this, number, finding.message)});
        report_host_fault(std::move(finding), code.name);
    }
    if (outcome.findings.empty() && outcome.is_complete) return;

    explain_strays(outcome.findings);
    const auto completion = [&](const report::Diagnostic& found) -> Completion {
        return [capture, text = describe(*this, number, found.message)](report::Diagnostic& diagnostic) {
            diagnostic.notes.push_back({"launch", text});
            if (capture) diagnostic.notes.push_back(capture->save());
        };
    };
    report_findings(*this, outcome.findings, capture.get(), completion);
    if (outcome.is_complete) return;

    const std::string reason = fmt::format("timed out after {} s", options().timeout);
    std::optional<report::Diagnostic> where;
    if (outcome.interruption)
        completion({})(where.emplace(report::describe(subject_of(*this), *outcome.interruption, "timeout", reason)));
    if (where && options().settings.is_traced)
        where->picture = report::picture_of(subject_of(*this), *where, *outcome.interruption);
    report_failure(fmt::format("kernel {} {}", code.name, reason), where);
    throw Error(CL_OUT_OF_RESOURCES, reason);
}

} // namespace ki::opencl
