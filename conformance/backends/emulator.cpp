#include "backends/emulator.hpp"

#include "backends/backends.hpp"
#include "exec/check/races/weak_memory.hpp"
#include "preludes.hpp"
#include "report/text.hpp"
#include "runtime/compiler.hpp"
#include "runtime/device.hpp"
#include "suite/tensors/tensor_case.hpp"
#include "suite/values.hpp"

#include <fmt/format.h>

namespace ki::conformance {

Emulator::Emulator(EmulatorSettings settings) : m_settings(settings) {}

Device Emulator::device() {
    std::set<std::string> features = all_features();
    if (m_settings.is_cuda) {
        // CUDA's half needs NVIDIA's headers.
        for (const char* lacking : {"f16", "shuffle_f16", "masked_padding"}) features.erase(lacking);
        return {fmt::format("ki-emu {}, CUDA", KI_EMU_VERSION),
                cuda_prelude,
                features,
                Sizes(3, ir::max_group_size),
                runtime::max_local_size,
                "",
                &cuda_dialect};
    }
    features.merge(tensor_features());
    return {fmt::format("ki-emu {}, {} engine, sub-groups of {}", KI_EMU_VERSION, name(m_settings.engine),
                        m_settings.sub_group_size),
            opencl_prelude, features, Sizes(3, ir::max_group_size), runtime::max_local_size};
}

std::uint64_t Emulator::compile(const std::string& source) {
    m_launcher.reset();
    m_compilation = runtime::Compiler::installed().compile(
        runtime::request_for(m_settings.is_cuda ? "case.cu" : "case.cl", source));
    m_code = runtime::choose_kernel(m_compilation, "k");
    adjust(m_code);
    // Loads see older values only under a seed, and by the race checker's record of what happens before what.
    const bool is_weak = check::has_weak_loads(m_code);
    const bool is_checking = m_settings.is_checking;
    m_options.settings = {m_settings.engine,
                          "",
                          is_checking && !is_weak ? 0U : 1U,
                          {is_checking || is_weak, is_checking || is_weak},
                          is_weak ? 1U : 0U};
    m_launcher.emplace(m_compilation, m_code, m_options);
    return ir::max_group_size;
}

std::string Emulator::launch(const Launch& launch) {
    if (!m_launcher) throw Refusal("there is no kernel");
    using Unit = runtime::LaunchSizes::Unit;
    const ir::Range range = runtime::make_range(
        {launch.unit == Launch::Unit::Groups ? Unit::Groups : Unit::Problem, launch.extent, launch.group_size,
         launch.unit == Launch::Unit::MaskedProblem ? ir::Padding::Masked : ir::Padding::Run,
         m_settings.sub_group_size},
        {});
    std::vector<Argument> given = launch.arguments;
    std::vector<runtime::Argument> arguments;
    const LocalOffsets offsets = launch.local_offsets();
    for (Argument& argument : given) {
        if (argument.kind == Argument::Kind::Local && m_settings.is_cuda)
            argument = {Argument::Kind::Value, 0, Array(u64, 1, offsets.starts[arguments.size()]).bytes};
        if (argument.kind == Argument::Kind::Local) arguments.push_back({nullptr, argument.number});
        else if (argument.kind == Argument::Kind::Value)
            arguments.push_back({reinterpret_cast<std::byte*>(argument.bytes.data()), argument.bytes.size()});
        else arguments.push_back({memory_of(argument.number).data(), memory_of(argument.number).size()});
    }
    // CUDA's dynamic shared memory follows the declared parameters.
    if (m_settings.is_cuda && arguments.size() < m_code.parameters.size()) arguments.push_back({nullptr, offsets.end});
    const session::Verdict verdict = m_launcher->launch({range, arguments, [](std::size_t) { return true; }});
    if (m_options.settings.seed != 0) ++m_options.settings.seed;
    std::string text;
    for (const session::Report& found : verdict.reports) text += report::render_text(found.diagnostic, false);
    if (m_settings.is_checking && !text.empty()) throw Refusal(text);
    return verdict.output;
}

} // namespace ki::conformance
