// The launch of a kernel object: its arguments as the session takes them, and its reports.
#include "exec/ops/scalars.hpp"
#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/kernel.hpp"
#include "hosts/opencl/core/reporter.hpp"
#include "runtime/sizes.hpp"
#include "session/files/capture.hpp"
#include "support/text.hpp"

#include <cstring>
#include <fmt/ranges.h>

namespace ki::opencl {
namespace {

/// The arguments as the runtime takes them. Their allocations lend it their undefined bytes.
class Bound {
public:
    explicit Bound(Launch& launch) : m_memories(launch.memories), m_undefined(m_memories.size()) {
        for (std::size_t i = 0; i < m_memories.size(); ++i) {
            const Memory* memory = m_memories[i].get();
            KernelObject::ArgumentValue& given = launch.arguments[i];
            if (given.host != 0) {
                arguments.push_back({.data = std::bit_cast<std::byte*>(given.host),
                                     .size = given.host_size.value_or(end_of_host - given.host),
                                     .is_shared = true,
                                     .is_boundless = !given.host_size});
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
    std::string text = fmt::format("number {}, kernel {}, global size {}, group size {}", number, launch.code.name,
                                   runtime::sizes_text(launch.range, launch.range.global_size),
                                   runtime::sizes_text(launch.range, launch.range.group_size));
    if (launch.range.offset != ir::Index{})
        text += ", offset " + runtime::sizes_text(launch.range, launch.range.offset);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const ir::Parameter& parameter = launch.code.parameters[i];
        // There may be thousands of those.
        if (parameter.declaration.empty() && message.find("'" + parameter.name + "'") == message.npos) continue;
        const KernelObject::ArgumentValue& argument = launch.arguments[i];
        std::string value = argument.memory_name.empty() ? "null" : argument.memory_name;
        if (argument.start != 0) value += fmt::format(" + {}", static_cast<std::int64_t>(argument.start));
        if (argument.host != 0) value = fmt::format("the host's memory at {:#x}", argument.host);
        if (parameter.member && !launch.memories[i] && argument.host == 0) value = "no memory that the kernel may use";
        if (parameter.space == ir::Space::Local) value = support::counted(argument.local_size, "byte");
        if (!parameter.is_pointer()) value = value_text(parameter, argument.bytes);
        text += fmt::format("\n{}{} = {}", parameter.is_anonymous() ? "argument " : "", parameter.name, value);
    }
    return text;
}

/// A plain copy of an undefined value is a fault only once the host reads it, unless the host reads unseen. Returns
/// whether `report` is kept for then.
bool defer(const Launch& launch, const session::Report& found, session::Capture* capture,
           const std::function<void()>& report) {
    const auto* use = found.record ? std::get_if<findings::UndefinedUse>(&found.record->detail) : nullptr;
    if (use == nullptr || use->use != findings::UndefinedUse::Use::Copy) return false;
    const std::size_t parameter = launch.code.objects[use->buffer].parameter;
    if (capture != nullptr) capture->print(parameter);
    const Ref<Memory>& memory = launch.memories[parameter];
    if (!memory || memory->allocation->is_open) return false;
    memory->allocation->suspicions[{launch.code.name, use->site}] = {memory->offset + use->offset, report};
    return true;
}

} // namespace

Launch::Launch(const KernelObject& kernel, const ir::Range& launched_range)
    : context(kernel.context), executable(kernel.executable), range(launched_range), arguments(kernel.arguments()),
      code(complete_arguments(kernel)) {}

const ir::Kernel& Launch::complete_arguments(const KernelObject& kernel) {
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
        report_host_fault(findings::Kind::UseAfterRelease, {whole.name, name}, message,
                          "a kernel does not keep its arguments alive; keep this one until the launch is enqueued",
                          whole.name);
        throw Error(CL_INVALID_KERNEL_ARGS, message);
    }
    return whole;
}

void Launch::run() {
    const std::uint64_t number = process_log().count_launch();
    for (std::size_t i = 0; i < memories.size(); ++i)
        if (memories[i] && !memories[i]->allocation->mappings.empty()) check_unmapped(code, i, *memories[i]);
    Ref<session::Capture> capture;
    session::Verdict verdict;
    {
        const Bound bound(*this);
        if (!options().capture.empty())
            capture =
                std::make_shared<session::Capture>(Ref<const ir::Compilation>(executable, &executable->compilation),
                                                   code, range, bound.arguments, options());
        verdict = executable->launcher(code).launch(
            {.range = range,
             .arguments = bound.arguments,
             .is_read_by_host = [](std::size_t) { return true; },
             .refine = [this](std::span<findings::Finding> found) { explain_strays(found); },
             .is_reported = [](const std::string& cause) { return process_log().has_cause(cause); }});
    }
    if (!verdict.output.empty()) {
        std::fwrite(verdict.output.data(), 1, verdict.output.size(), stdout);
        std::fflush(stdout);
    }
    if (verdict.profile) process_log().add_profile(std::move(*verdict.profile));
    process_log().count_suppressed(verdict.suppressed);

    const auto completion = [&](const findings::Diagnostic& found) -> session::ProcessLog::Completion {
        return [capture, text = describe(*this, number, found.message)](findings::Diagnostic& diagnostic) {
            diagnostic.notes.push_back({"launch", text});
            if (capture) diagnostic.notes.push_back(capture->save());
        };
    };
    // The first report writes the capture, which must by then know every buffer that it has to print.
    std::vector<std::function<void()>> due;
    for (const session::Report& found : verdict.reports) {
        auto report = [diagnostic = found.diagnostic, complete = completion(found.diagnostic)] {
            process_log().add(diagnostic, complete);
        };
        if (!defer(*this, found, capture.get(), report)) due.emplace_back(std::move(report));
    }
    for (const auto& report : due) report();
    if (verdict.stop_reason.empty()) return;

    std::optional<findings::Diagnostic> where;
    if (verdict.stopped_at) completion({})(where.emplace(verdict.stopped_at->diagnostic));
    process_log().add_failure(fmt::format("kernel {} {}", code.name, verdict.stop_reason), where);
    throw Error(CL_OUT_OF_RESOURCES, verdict.stop_reason);
}

} // namespace ki::opencl
