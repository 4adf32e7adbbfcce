#include "runtime/prepared_kernel.hpp"

#include "exec/check/prepared.hpp"
#include "exec/check/races/detector.hpp"
#include "exec/check/uninit/definedness.hpp"
#include "exec/fiber/engine.hpp"
#include "exec/memory/undo_log.hpp"
#include "exec/native/obstacles.hpp"
#include "exec/simd/engine.hpp"
#include "ir/image.hpp"
#include "runtime/device.hpp"
#include "runtime/native_tier.hpp"
#include "runtime/race_free_launches.hpp"
#include "runtime/strips.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

namespace ki::runtime {
namespace {

void check_arguments(const ir::Kernel& kernel, const ir::Range& range, std::span<const Argument> arguments) {
    if (arguments.size() != kernel.parameters.size())
        throw BadInput(fmt::format("kernel {} takes {} arguments, not {}", kernel.name,
                                   kernel.declared_parameters().size(), arguments.size()));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const ir::Parameter& parameter = kernel.parameters[i];
        if (!parameter.is_pointer() && arguments[i].size != parameter.layout.size)
            throw BadInput(fmt::format("'{}' has {} bytes, not {}", parameter.declaration, parameter.layout.size,
                                       arguments[i].size));
        if (const std::size_t rank = std::max<std::size_t>(arguments[i].extents.size(), 1);
            parameter.rank != 0 && rank != parameter.rank)
            throw BadInput(
                fmt::format("'{}' needs {} extents, and has {}", parameter.declaration, parameter.rank, rank));
        if (parameter.is_image() && arguments[i].extents.size() != static_cast<std::size_t>(ir::ImageField::Count))
            throw BadInput(fmt::format("'{}' needs an image", parameter.declaration));
        if (arguments[i].size > max_buffer_size && !arguments[i].is_boundless)
            throw Unsupported(
                fmt::format("'{}' is larger than the limit of {} GiB", parameter.name, max_buffer_size >> 30U));
    }
    const auto& required = kernel.required_group_size;
    if (required[0] != 0 && !std::ranges::equal(required, range.group_size))
        throw BadInput(fmt::format("kernel {} requires the group size {}, not {}", kernel.name,
                                   fmt::join(required, ","), fmt::join(range.group_size, ",")));
    if (ir::volume(range.group_size) > kernel.group_size_limit)
        throw BadInput(fmt::format("the launch bounds of kernel {} allow {} threads, not {}", kernel.name,
                                   kernel.group_size_limit, ir::volume(range.group_size)));
    if (const std::uint32_t lanes = kernel.required_sub_group_size; lanes != 0 && lanes != range.sub_group_size)
        throw BadInput(
            fmt::format("kernel {} requires the sub-group size {}, not {}", kernel.name, lanes, range.sub_group_size));
}

void check_size(const engine::Launch& launch, ir::Space space, std::uint64_t limit, const char* owner) {
    std::uint64_t total = 0;
    std::size_t largest = 0;
    std::uint64_t largest_size = 0;
    for (std::size_t id = 0; id < launch.bindings.size(); ++id) {
        if (launch.kernel.objects[id].space != space) continue;
        const std::uint64_t size = launch.bindings[id].size;
        if (__builtin_add_overflow(total, size, &total)) total = UINT64_MAX;
        if (size > largest_size) std::tie(largest, largest_size) = std::pair(id, size);
    }
    if (total > limit)
        throw Unsupported(fmt::format(
            "kernel {} needs {} bytes of {} memory per {}, and the limit is {}; '{}' takes {}", launch.kernel.name,
            total, name(space), owner, limit, launch.kernel.objects[largest].name, largest_size));
}

memory::Binding binding_for(const Argument& argument, std::uint64_t window) {
    return {argument.data,
            argument.size,
            argument.is_shared ? reinterpret_cast<std::uintptr_t>(argument.data) : window,
            argument.is_read_only,
            argument.undefined,
            argument.promise,
            argument.start,
            argument.is_boundless};
}

/// Two parameters that are given one buffer must compare equal, so the later takes the address of the first.
void share_address(engine::Launch& launch) {
    memory::Binding& last = launch.bindings.back();
    const ir::Object& own = launch.kernel.objects[launch.bindings.size() - 1];
    const auto identity = [](const memory::Binding& binding, const ir::Object& object) {
        return std::tuple(binding.data, binding.size, binding.is_read_only, binding.promise, object.space,
                          object.is_image);
    };
    if (last.data == nullptr || last.address < ir::first_window || own.is_image) return;
    std::size_t first = 0;
    while (identity(launch.bindings[first], launch.kernel.objects[first]) != identity(last, own)) ++first;
    last.address = launch.bindings[first].address;
}

/// Makes each member's address the same in its binding and in a copy of its struct.
void bind_members(engine::Launch& launch, std::span<memory::Binding* const> by_parameter,
                  std::vector<memory::Bytes>& copies) {
    std::uint32_t copied = ir::none;
    for (std::size_t i = 0; i < by_parameter.size(); ++i) {
        const auto& member = launch.kernel.parameters[i].member;
        if (!member || by_parameter[i] == nullptr || by_parameter[member->holder] == nullptr) continue;
        memory::Binding& pointer = *by_parameter[i];
        memory::Binding& holder = *by_parameter[member->holder];
        std::uint64_t address = pointer.address + pointer.start;
        if (pointer.data == nullptr) std::memcpy(&pointer.address, holder.data + member->offset, sizeof address);
        if (pointer.data == nullptr || std::memcmp(&address, holder.data + member->offset, sizeof address) == 0)
            continue;
        if (std::exchange(copied, member->holder) != member->holder)
            holder.data =
                static_cast<std::byte*>(std::memcpy(copies.emplace_back(holder.size).data(), holder.data, holder.size));
        std::memcpy(holder.data + member->offset, &address, sizeof address);
    }
}

/// `constants` receives the memory of the kernel's own constants.
void bind(engine::Launch& launch, std::span<const Argument> arguments, std::vector<memory::Bytes>& constants) {
    const ir::Kernel& kernel = launch.kernel;
    std::vector<memory::Binding*> by_parameter(arguments.size());
    launch.bindings.reserve(kernel.objects.size());
    for (ir::ObjectId id = 0; id < kernel.objects.size(); ++id) {
        const ir::Object& object = kernel.objects[id];
        memory::Binding& binding =
            launch.bindings.emplace_back(memory::Binding{nullptr, object.size, ir::address_of(id, object.space)});
        if (object.parameter != ir::none) {
            binding = binding_for(arguments[object.parameter], binding.address);
            if (object.space != ir::Space::Local && binding.data == nullptr) binding = {};
            if (object.space == ir::Space::Global || object.space == ir::Space::Constant) share_address(launch);
            by_parameter[object.parameter] = &binding;
            if (check::Footprint* const footprint = arguments[object.parameter].footprint) {
                launch.footprints.resize(kernel.objects.size());
                launch.footprints[id] = footprint;
                // That would hide accesses from the observer.
                launch.elides_race_checks = false;
            }
        } else if (object.space == ir::Space::Constant) {
            binding.data = constants.emplace_back(object.size).data();
            std::memcpy(binding.data, object.contents.data(), object.contents.size());
        }
    }
    bind_members(launch, by_parameter, constants);
    for (const ir::Preset& preset : kernel.presets) {
        std::uint64_t& bits = launch.presets.emplace_back(preset.bits);
        if (preset.kind == ir::Preset::Kind::Extent) {
            const Argument& view = arguments[preset.parameter];
            bits = view.extents.empty() ? view.size / kernel.parameters[preset.parameter].layout.size
                                        : view.extents[preset.offset];
        }
        if (preset.kind != ir::Preset::Kind::Argument) continue;
        const memory::Binding* const binding = by_parameter[preset.parameter];
        if (!kernel.parameters[preset.parameter].is_pointer())
            std::memcpy(&bits, (binding != nullptr ? binding->data : arguments[preset.parameter].data) + preset.offset,
                        preset.size);
        else if (binding != nullptr) bits = binding->address + binding->start;
    }
}

/// Native code keeps no counts, and has one order of its own. Whoever asks for one thread gets the same order of
/// atomics in every run, so that order must not depend on when the code is ready.
bool may_run_natively(const ir::Kernel& kernel, const Settings& settings) {
    if (settings.engine < EngineKind::Native || settings.is_profiled || settings.seed != 0) return false;
    const auto has_atomics = [](const ir::Block& block) {
        return std::ranges::count(block.instructions, ir::Op::Atomic, &ir::Instruction::op) != 0;
    };
    return settings.engine == EngineKind::Native || settings.threads != 1 ||
           std::ranges::none_of(kernel.blocks, has_atomics);
}

} // namespace

PreparedKernel::PreparedKernel(const ir::Kernel& code, Settings settings, bool may_buffers_overlap)
    : m_original(code), m_settings(std::move(settings)) {
    if (!code.refusal.empty()) throw Unsupported("cannot run kernel " + code.name + ": " + code.refusal);
    const simd::Isa& isa = simd::choose_isa(m_settings.isa);
    m_prepared =
        std::make_unique<check::Prepared>(code, m_settings.checks, m_settings.is_profiled, may_buffers_overlap);
    m_engine = m_settings.engine == EngineKind::Fiber ? fiber::make_engine(m_prepared->code)
                                                      : simd::make_engine(m_prepared->code, isa, m_settings.seed != 0);
    if (m_settings.engine != EngineKind::Fiber) m_strips = std::make_unique<StripPlan>(m_prepared->code);
    if (native::Target target = native::Target::of(isa.name);
        target.register_size != 0 && may_run_natively(code, m_settings))
        m_native = std::make_unique<NativeTier>(*m_prepared, m_settings, std::move(target));
    if (m_settings.checks.races) m_race_free = std::make_unique<RaceFreeLaunches>(m_prepared->code);
}

PreparedKernel::~PreparedKernel() = default;

void PreparedKernel::validate(const ir::Range& range, std::span<const Argument> arguments) const {
    check_range(range);
    check_arguments(m_prepared->code, range, arguments);
}

Outcome PreparedKernel::launch(const ir::Range& range, std::span<const Argument> arguments, Control& control,
                               Scheduling scheduling, const Driver& driver) const {
    const ir::Kernel& code = m_prepared->code;
    validate(range, arguments);
    const engine::Patience patience{scheduling.patience, scheduling.on_long_group};
    engine::Launch launch{.kernel = code,
                          .range = range,
                          .stop = control.stop,
                          .schedule = {scheduling.seed, false, scheduling.is_reversed, scheduling.serial_groups},
                          .is_in_lock_step = m_settings.engine != EngineKind::Fiber && scheduling.seed == 0,
                          .patience = &patience,
                          .keeps_history = m_settings.keeps_history,
                          .elides_race_checks = m_settings.elides_race_checks};
    std::vector<memory::Bytes> constants;
    bind(launch, arguments, constants);
    const check::Waits& waits = m_prepared->waits;
    if (!waits.is_empty() && !waits.holds_for(launch.bindings)) {
        std::call_once(m_has_overlaps,
                       [this] { m_for_overlaps = std::make_unique<PreparedKernel>(m_original, m_settings, true); });
        return m_for_overlaps->launch(range, arguments, control, std::move(scheduling), driver);
    }
    check_size(launch, ir::Space::Local, max_local_size, "group");
    check_size(launch, ir::Space::Private, max_private_size, "work-item");

    // What this launch writes would otherwise stay undefined for the next.
    for (const Argument& argument : arguments)
        if (!m_prepared->sources && argument.undefined != nullptr && !argument.is_read_only)
            argument.undefined->clear();

    const unsigned threads = code.needs_one_thread ? 1 : scheduling.threads;
    if (!m_native || driver || scheduling.seed != 0 || scheduling.serial_groups != 0 ||
        !std::ranges::all_of(arguments, &Argument::can_be_restored) || m_native->is_brief(range)) {
        const support::Clock::time_point start = support::Clock::now();
        Outcome outcome = interpret(launch, arguments, control, threads, driver, {});
        if (m_native) m_native->note_time(range, support::seconds_since(start));
        return outcome;
    }
    return m_native->launch(launch, threads, control, [&](const GiveWay& give_way) {
        engine::Launch copy = launch;
        return interpret(copy, arguments, control, threads, {}, give_way);
    });
}

Outcome PreparedKernel::interpret(engine::Launch& launch, std::span<const Argument> arguments, Control& control,
                                  unsigned threads, const Driver& driver, const GiveWay& give_way) const {
    const ir::Kernel& code = m_prepared->code;
    const ir::Range range = launch.range;
    const check::Waits& waits = m_prepared->waits;
    std::optional<check::WeakMemory> weak_memory;
    if (m_prepared->has_weak_loads && launch.schedule.seed != 0) launch.weak_memory = &weak_memory.emplace();
    std::optional<check::SharedRaces> races;
    if (m_prepared->races)
        launch.races = &races.emplace(range, code.sites.size(),
                                      m_prepared->races->for_launch(launch.bindings, weak_memory.has_value()));
    std::optional<check::BufferDefinedness> buffers;
    if (m_prepared->sources) {
        launch.buffers = &buffers.emplace(code, launch.bindings);
        launch.sources = &*m_prepared->sources;
    }
    std::optional<check::Aliases> aliases;
    if (m_prepared->may_alias && !aliases.emplace(code, launch.bindings).is_empty()) launch.aliases = &*aliases;
    // The host may end any wait, so none can be proved endless.
    if (!waits.is_empty() && std::ranges::none_of(arguments, &Argument::is_concurrent)) {
        launch.waits = &waits;
        launch.schedule.may_groups_wait = waits.can_wait_for_other_groups();
    }
    std::optional<check::SharedProfile> profile;
    if (m_settings.is_profiled) launch.profile = &profile.emplace(m_prepared->stretches, code.sites.size());

    const bool may_choose_threads = threads == 0;
    if (may_choose_threads) threads = default_threads();
    if (m_strips && !driver && launch.schedule.serial_groups == 0) {
        if (may_choose_threads && launch.races == nullptr && m_strips->is_brief(range)) threads = 1;
        if (const std::optional<ir::Index> size = m_strips->size_for(launch, threads))
            launch.named_group_size = std::exchange(launch.range.group_size, *size);
    }
    std::shared_ptr<memory::UndoLog> undo;
    RaceFreeLaunches::Key key;

    if (races && races->plan.may_groups_race && !driver && ir::volume(range.groups()) > 1 && threads > 1 &&
        std::ranges::all_of(arguments, &Argument::can_be_restored)) {
        key = m_race_free->key_of(launch);
        if (!m_race_free->contains(key))
            undo = std::make_shared<memory::UndoLog>(launch.bindings, races->plan.written_buffers);
        launch.undo = undo.get();
    }
    Outcome outcome = driver ? driver(*m_engine, launch) : run_groups(*m_engine, launch, threads, control, give_way);
    if (outcome.has_given_way) return outcome;
    if (undo && outcome.is_complete && outcome.findings.empty()) m_race_free->add(std::move(key));
    outcome.undo = std::move(undo);
    if (buffers) buffers->write_back();
    if (buffers) outcome.undefined_holders = buffers->holders();
    for (findings::Finding& finding : outcome.findings)
        if (auto* use = std::get_if<findings::UndefinedUse>(&finding.detail); use != nullptr && buffers)
            buffers->complete(*use);
    if (races) outcome.shadow_size = races->shadow.size();
    if (profile) outcome.work = std::move(profile->by_site);
    if (profile && m_settings.engine >= EngineKind::Native) outcome.obstacles = native::find_obstacles(*m_prepared);
    return outcome;
}

} // namespace ki::runtime
