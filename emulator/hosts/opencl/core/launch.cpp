// The launch of a kernel object: its arguments as the session takes them.
#include "hosts/opencl/core/launch.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/launch_reports.hpp"
#include "hosts/opencl/core/reporter.hpp"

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
                                     .start = given.start,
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
            argument.is_concurrent = memory->allocation->is_concurrent;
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

} // namespace

Launch::Launch(const KernelObject& kernel, const ir::Range& launched_range)
    : context(kernel.context), executable(kernel.executable), program_creation(kernel.program->creation),
      range(launched_range), arguments(kernel.arguments()), code(complete_arguments(kernel.code, &kernel, nullptr)) {}

Launch::Launch(const Launch& parent, const ir::Kernel& block, std::vector<KernelObject::ArgumentValue> given,
               const ir::Range& launched_range)
    : context(parent.context), executable(parent.executable), program_creation(parent.program_creation),
      range(launched_range), arguments(std::move(given)), code(complete_arguments(block, nullptr, &parent)) {}

Launch::Launch(Ref<Context> own_context, Ref<Executable> built, std::vector<KernelObject::ArgumentValue> given,
               const ir::Range& launched_range)
    : context(std::move(own_context)), executable(std::move(built)),
      program_creation(std::make_shared<session::HostStack>()), range(launched_range), arguments(std::move(given)),
      code(complete_arguments(executable->compilation.program.kernels.at(0), nullptr, nullptr)) {}

const ir::Kernel& Launch::complete_arguments(const ir::Kernel& own, const KernelObject* kernel, const Launch* parent) {
    const std::vector<Ref<Memory>> reached = add_reached(own, kernel, parent);
    const ir::Kernel& whole = executable->widened(&own, arguments.size(), context->has_host_addresses);
    memories.reserve(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string& name = whole.parameters[i].name;
        require(arguments[i].is_set, CL_INVALID_KERNEL_ARGS, "argument {} of kernel {}, '{}', is not set", i,
                whole.name, name);
        if (memories.emplace_back(arguments[i].memory.lock()) || arguments[i].memory_name.empty()) continue;
        const std::string message = fmt::format("kernel {} is launched with {} as '{}', which has been released",
                                                whole.name, arguments[i].memory_name, name);
        report_fault({findings::Kind::UseAfterRelease,
                      {whole.name, name},
                      message,
                      "a kernel does not keep its arguments alive; keep this one until the launch is enqueued",
                      whole.name});
        throw Error(CL_INVALID_KERNEL_ARGS, message);
    }
    return whole;
}

bool Launch::shares_atomics_with_host() const {
    return std::ranges::any_of(memories,
                               [](const Ref<Memory>& memory) { return memory && memory->allocation->is_concurrent; });
}

session::Verdict Launch::run() {
    const std::uint64_t number = process_log().count_launch();
    LaunchUses uses(*this);
    Ref<session::Capture> capture;
    session::Verdict verdict;
    {
        Bound bound(*this);
        for (std::size_t i = 0; i < memories.size(); ++i) bound.arguments[i].footprint = uses.footprint(i);
        if (!options().capture.empty())
            capture =
                std::make_shared<session::Capture>(Ref<const ir::Compilation>(executable, &executable->compilation),
                                                   code, range, bound.arguments, options());
        verdict = executable->launcher(code).launch({.range = range,
                                                     .arguments = bound.arguments,
                                                     .is_read_by_host = [](std::size_t) { return true; },
                                                     .refine =
                                                         [this](std::span<findings::Finding> found) {
                                                             explain_strays(found);
                                                             if (inspect) std::ranges::for_each(found, inspect);
                                                         },
                                                     .is_cooperative = is_cooperative});
    }
    if (!verdict.output.empty()) {
        std::fwrite(verdict.output.data(), 1, verdict.output.size(), stdout);
        std::fflush(stdout);
    }
    if (verdict.profile) process_log().add_profile(std::move(*verdict.profile));
    process_log().count_suppressed(verdict.suppressed);
    uses.finish();
    if (!verdict.reports.empty() || !verdict.undefined_copies.empty() || !verdict.stop_reason.empty())
        report_launch(*this, number, verdict, uses, capture);
    if (!verdict.stop_reason.empty()) throw Error(CL_OUT_OF_RESOURCES, verdict.stop_reason);
    return verdict;
}

} // namespace ki::opencl
