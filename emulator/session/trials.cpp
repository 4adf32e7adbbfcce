#include "session/trials.hpp"

#include "ir/cuda.hpp"
#include "session/progress.hpp"
#include "session/snapshot.hpp"

#include <bit>

namespace ki::session {
namespace {

using runtime::EngineKind;

constexpr std::uint64_t max_items = 1024;
constexpr std::uint64_t min_groups = 2;
constexpr double max_seconds = 0.1;
constexpr std::uint64_t max_bytes = std::uint64_t{256} << 20U;

struct Order {
    EngineKind engine;
    bool is_reversed;
};
constexpr std::array orders{Order{EngineKind::Simd, false}, Order{EngineKind::Fiber, false},
                            Order{EngineKind::Simd, true}};

bool can_be_saved(std::span<const runtime::Argument> arguments) {
    std::uint64_t bytes = 0;
    for (const runtime::Argument& argument : arguments) bytes += std::min(argument.size, max_bytes + 1);
    return bytes <= max_bytes && std::ranges::all_of(arguments, &runtime::Argument::can_be_restored);
}

void blame_unstarted_groups(findings::Finding& finding) {
    auto* const deadlock = std::get_if<findings::Deadlock>(&finding.detail);
    if (deadlock != nullptr && deadlock->unstarted_groups > 0 && !deadlock->waits.empty())
        deadlock->lack = findings::Deadlock::Lack::ResidentGroups;
}

} // namespace

bool Trials::are_worthwhile(const ir::Kernel& code) {
    // Such a kernel is launched cooperatively.
    for (const ir::Parameter& parameter : code.parameters)
        if (parameter.variable && parameter.variable->symbol == ir::grid_symbol) return false;
    return std::ranges::any_of(code.blocks, [](const ir::Block& block) {
        return std::ranges::any_of(block.instructions, [](const ir::Instruction& instruction) {
            return instruction.op == ir::Op::Atomic && instruction.results[0] != ir::none;
        });
    });
}

const runtime::PreparedKernel& Trials::kernel_for(EngineKind engine) {
    runtime::Settings settings = m_settings;
    settings.engine = engine;
    settings.seed = 0;
    settings.is_profiled = false;
    const std::scoped_lock lock(m_mutex);
    return m_kernels.try_emplace(engine, m_code, settings).first->second;
}

std::vector<Trials::Trial> Trials::run(const ir::Range& range, std::span<const runtime::Argument> arguments) {
    if (!std::has_single_bit(++m_launches) || !can_be_saved(arguments)) return {};
    const Snapshot inputs(m_code, arguments);
    const std::uint64_t groups = std::max(min_groups, max_items / ir::volume(range.group_size));
    const bool is_one_group = ir::volume(range.groups()) == 1;
    std::vector<Trial> trials;
    for (const Order order : orders) {
        // For one group, the launch itself has one of these orders.
        const EngineKind own = m_settings.engine == EngineKind::Auto ? EngineKind::Simd : m_settings.engine;
        if (is_one_group && (order.is_reversed || (order.engine == own && m_settings.seed == 0))) continue;
        const runtime::PreparedKernel& kernel = kernel_for(order.engine);
        runtime::Control control;
        const Deadline deadline(control, max_seconds);
        runtime::Outcome outcome = kernel.launch(
            range, arguments, control, {.threads = 1, .is_reversed = order.is_reversed, .serial_groups = groups});
        inputs.restore();
        if (order.is_reversed && m_code.sync.starts_groups_in_order)
            std::erase_if(outcome.findings, [](const findings::Finding& any) {
                return std::holds_alternative<findings::Deadlock>(any.detail);
            });
        std::ranges::for_each(outcome.findings, blame_unstarted_groups);
        if (!outcome.findings.empty()) trials.push_back({std::move(outcome.findings), order.is_reversed});
    }
    return trials;
}

} // namespace ki::session
